//! From text to a syntax tree.

use std::sync::Arc;

use pest::Parser;

use crate::source::{Diagnostic, Source, Span, syntax};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/rl.pest"]
struct Grammar;

pub type Node = syntax::Tree<Rule>;

impl Node {
    /// Parses a whole file.
    pub fn of_skillsets(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        syntax::check_nesting(source, &syntax::LIKE_C)?;
        let pairs = syntax::parse::<Grammar, _>(source, Rule::file, describe).map_err(explain)?;
        let parts = pairs.map(|pair| Self::new(source, pair, |_| true)).collect();
        Ok(Self { rule: Rule::file, span: source.span(0..source.text().len()), parts })
    }

    /// The name or keyword that it starts with.
    pub fn head(&self) -> &Span {
        &self.parts[0].span
    }

    /// The token that it ends with.
    pub fn tail(&self) -> &Span {
        &self.parts[self.parts.len() - 1].span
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
    if error.label() == Some("expected `:`") && (rest.starts_with("==") || rest.starts_with("!=")) {
        return error.help("this condition needs a name, as in `precondition idle: arm == Free`".to_owned());
    }
    match SLIPS.iter().find(|(start, _)| rest.starts_with(start)) {
        Some(&(_, hint)) => error.help(hint.to_owned()),
        None => error,
    }
}
