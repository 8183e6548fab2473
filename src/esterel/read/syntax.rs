//! The parse tree, and syntax errors in the user's words.

use std::cell::Cell;
use std::sync::Arc;

use pest_derive::Parser;

use crate::source::syntax;
use crate::source::{Diagnostic, Source, Span};

#[derive(Parser)]
#[grammar = "../grammar/esterel.pest"]
struct Grammar;

/// The marks of comments and strings.
pub const SKIPPED: [(&str, &str); 3] = [("%{", "}%"), ("%", "\n"), ("\"", "\"")];

/// A part of a file.
#[derive(Clone)]
pub struct Node<'a> {
    source: &'a Arc<Source>,
    pair: pest::iterators::Pair<'a, Rule>,
}

impl<'a> Node<'a> {
    pub fn parse(source: &'a Arc<Source>) -> Result<Self, Diagnostic> {
        syntax::check_nesting(source, &SKIPPED)?;
        let deep = Cell::new(false);
        let noting = |rule| {
            deep.update(|deep| deep || rule == Rule::shallow);
            describe(rule)
        };
        let mut pairs = syntax::parse::<Grammar, _>(source, Rule::file, noting).map_err(|error| {
            error.span().filter(|_| deep.get()).map(syntax::too_deep).unwrap_or_else(|| explain(error))
        })?;
        Ok(Self { source, pair: pairs.next().expect("a match has a root") })
    }

    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    pub fn text(&self) -> &'a str {
        self.pair.as_str()
    }

    pub fn span(&self) -> Span {
        syntax::tight_span_of(self.source, &self.pair)
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = Self> + use<'a> {
        let source = self.source;
        self.pair.clone().into_inner().map(move |pair| Self { source, pair })
    }

    pub fn all(&self, rule: Rule) -> impl DoubleEndedIterator<Item = Self> + use<'a> {
        self.children().filter(move |child| child.rule() == rule)
    }

    pub fn find(&self, rule: Rule) -> Option<Self> {
        self.all(rule).next()
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.find(rule).is_some()
    }

    /// The first child that follows a rule.
    pub fn part(&self, rule: Rule) -> Self {
        self.find(rule).expect("the grammar requires this part")
    }

    pub fn name(&self) -> Self {
        self.part(Rule::name)
    }

    /// The last child.
    pub fn last(&self) -> Self {
        self.children().next_back().expect("the grammar requires a part")
    }

    pub fn error(&self, message: impl Into<String>, label: &str) -> Diagnostic {
        Diagnostic::error(message).at(&self.span(), label)
    }
}

/// What to call a rule after "expected". Of the many ways to begin a statement, one stands for all.
fn describe(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::file | Rule::module | Rule::kw_module => "`module`",
        Rule::block | Rule::sequence | Rule::nothing => "a statement",
        Rule::inputs => "a declaration",
        Rule::name | Rule::declared | Rule::initialized | Rule::carried => "a name",
        Rule::delay | Rule::signals | Rule::signal_literal | Rule::present_then | Rule::unhandled => "a signal",
        Rule::negation | Rule::factor | Rule::expression => "an expression",
        Rule::renamings => "`signal` or `constant`",
        Rule::assign => "`:=`",
        Rule::colon => "`:`",
        Rule::semicolon => "`;`",
        Rule::comma => "`,`",
        Rule::bars => "`||`",
        Rule::slash => "`/`",
        Rule::implies => "`=>`",
        Rule::excludes => "`#`",
        Rule::close => "`)`",
        Rule::close_square => "`]`",
        Rule::kw_end => "`end`",
        Rule::kw_when => "`when`",
        Rule::kw_each => "`each`",
        Rule::kw_do => "`do`",
        Rule::kw_then => "`then`",
        Rule::kw_in => "`in`",
        Rule::kw_times => "`times`",
        Rule::otherwise => "`else`",
        Rule::present_case | Rule::delay_case => "`case`",
        _ => return None,
    };
    Some(words.to_owned())
}

/// Refuses the rest of Esterel by name.
fn explain(error: Diagnostic) -> Diagnostic {
    let Some(span) = error.span() else { return error };
    let rest = &span.source.text()[span.range.start..];
    let has_word = |word| rest.split(|c: char| !c.is_alphanumeric()).any(|it| it == word);
    let (name, help) = match span.text() {
        "pre" => ("pre", "emit a local signal after a `pause` instead"),
        name @ ("exec" | "task" | "return") => {
            (name, "start the task with an output, and `await` an input for its end")
        }
        "do" if has_word("watching") => ("do ... watching", "write `abort ... when`"),
        "do" if has_word("upto") => ("do ... upto", "write `abort ...; halt when`"),
        "%" => return error.help("this comment is never closed with `}%`".to_owned()),
        _ => return error,
    };
    Diagnostic::error(format!("`{name}` is not supported")).at(span, "here").help(help.to_owned())
}
