//! From text to a syntax tree.

use std::sync::Arc;

use pest::Parser;
use pest::iterators::Pair;

use crate::source::{Diagnostic, Source, Span, syntax};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/rl.pest"]
struct Grammar;

/// A rule of the grammar where it matched.
pub struct Node {
    pub rule: Rule,
    pub span: Span,
    pub children: Vec<Node>,
}

impl Node {
    /// Parses a whole file.
    pub fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        syntax::check_nesting(source, &[("//", "\n"), ("/*", "*/"), ("\"", "\"")])?;
        let pairs = syntax::parse::<Grammar, _>(source, Rule::file, describe).map_err(explain)?;
        let children = pairs.map(|pair| Self::new(source, pair)).collect();
        Ok(Self { rule: Rule::file, span: source.span(0..source.text().len()), children })
    }

    fn new(source: &Arc<Source>, pair: Pair<Rule>) -> Self {
        let (rule, matched) = (pair.as_rule(), pair.as_span());
        let children: Vec<_> = pair.into_inner().map(|child| Self::new(source, child)).collect();
        // A pair may take in the comments after it; its last token does not.
        let end = children.last().map_or(matched.end(), |last| last.span.range.end);
        Self { rule, span: source.span(matched.start()..end), children }
    }

    /// Its children of one rule.
    pub fn all(&self, rule: Rule) -> impl Iterator<Item = &Self> + Clone {
        self.children.iter().filter(move |child| child.rule == rule)
    }

    /// Its first child of a rule.
    pub fn first(&self, rule: Rule) -> Option<&Self> {
        self.all(rule).next()
    }

    /// The name or keyword that it starts with.
    pub fn head(&self) -> &Span {
        &self.children[0].span
    }

    /// The token that it ends with.
    pub fn tail(&self) -> &Span {
        &self.children[self.children.len() - 1].span
    }
}

/// Whether the text could be written as a name.
pub fn is_name(text: &str) -> bool {
    Grammar::parse(Rule::name, text).is_ok_and(|pairs| pairs.as_str() == text)
}

fn describe(rule: Rule) -> Option<String> {
    let phrase = match rule {
        Rule::EOI => "the end of the file",
        Rule::condition | Rule::operand | Rule::postcondition => "a condition such as `battery == Good`",
        Rule::name => "a name",
        Rule::number => "a number",
        Rule::path => "a file name in double quotes",
        Rule::open => "`{`",
        Rule::close => "`}`",
        Rule::left => "`(`",
        Rule::right => "`)`",
        Rule::less => "`<`",
        Rule::greater => "`>`",
        Rule::comma => "`,`",
        Rule::colon => "`:`",
        Rule::arrow => "`->`",
        Rule::implies => "`=>`",
        Rule::equal => "`==`",
        Rule::unequal => "`!=`",
        _ => return format!("{rule:?}").strip_prefix("kw_").map(|keyword| format!("`{keyword}`")),
    };
    Some(phrase.to_owned())
}

/// Names the cause of the slips that habits from other languages bring.
fn explain(error: Diagnostic) -> Diagnostic {
    const SLIPS: [(&str, &str); 8] = [
        ("/*", "this comment is never closed with `*/`"),
        ("#", "comments start with `//`"),
        ("&", "write `and`"),
        ("|", "write `or`"),
        ("!(", "write `not`"),
        (";", "statements need no `;`"),
        (",", "items are separated by spaces, not commas"),
        ("= ", "compare with `==`, and change a resource with `->`"),
    ];
    let rest = error.span().map_or("", |span| &span.source.text()[span.range.start..]);
    match SLIPS.iter().find(|(start, _)| rest.starts_with(start)) {
        Some(&(_, hint)) => error.help(hint.to_owned()),
        None => error,
    }
}
