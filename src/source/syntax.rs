//! What the parsers share: a nesting limit, and syntax errors in the user's words.

use std::sync::Arc;

use itertools::Itertools;
use pest::RuleType;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};
use roxmltree::{Document, Node};

use super::{Diagnostic, Source, Span, suggest};

/// How deep brackets and operators may nest. Parsers and evaluators recurse, so this bounds their stack.
pub const MAX_NESTING: usize = 200;
/// The largest text in a language that people write, in bytes. Its tree and its model take some hundred times as much.
const MAX_PROGRAM: usize = 16 << 20;
/// The most namespace prefixes in an XML file. An element that declares one keeps a copy of all the others.
const MAX_PREFIXES: usize = 100;

/// The marks of comments and strings in skillsets and property files.
pub const LIKE_C: [(&str, &str); 3] = [("/*", "*/"), ("//", "\n"), ("\"", "\"")];

/// Parses `source` from `rule`. `describe` words a rule for "expected ..." messages: a token in backquotes, a phrase
/// such as "a name", or `None` to leave it out.
pub fn parse<P: pest::Parser<R>, R: RuleType>(
    source: &Arc<Source>,
    rule: R,
    describe: impl Fn(R) -> Option<String>,
) -> Result<Pairs<'_, R>, Diagnostic> {
    P::parse(rule, source.text()).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let mut expected: Vec<String> = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives.into_iter().filter_map(describe).collect(),
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        expected.sort();
        expected.dedup();
        unexpected(source, at, &expected)
    })
}

/// A rule of a grammar where it matched.
#[derive(Clone, Debug)]
pub struct Tree<R> {
    pub rule: R,
    pub span: Span,
    pub parts: Box<[Self]>,
}

impl<R: RuleType> Tree<R> {
    /// The tree of a pair, with the parts whose rules are `kept`.
    pub fn new(source: &Arc<Source>, pair: Pair<R>, kept: fn(R) -> bool) -> Self {
        let (rule, mut span) = (pair.as_rule(), span_of(source, &pair));
        let inner = pair.into_inner();
        let mut parts = Vec::with_capacity(inner.clone().filter(|part| kept(part.as_rule())).count());
        for part in inner.map(|part| Self::new(source, part, kept)) {
            // A pair may take in the comments after it; its last token does not.
            span.range.end = part.span.range.end;
            parts.extend(kept(part.rule).then_some(part));
        }
        Self { rule, span, parts: parts.into() }
    }

    pub fn text(&self) -> &str {
        self.span.text()
    }

    /// Its parts of one rule.
    pub fn all(&self, rule: R) -> impl Iterator<Item = &Self> + Clone {
        self.parts.iter().filter(move |part| part.rule == rule)
    }

    /// Its first part of a rule.
    pub fn first(&self, rule: R) -> Option<&Self> {
        self.all(rule).next()
    }
}

/// Parses an XML file.
pub fn parse_xml(source: &Arc<Source>) -> Result<Document<'_>, Diagnostic> {
    let prefixes = source.text().split("xmlns:").skip(1).map(|rest| rest.split('=').next());
    if prefixes.unique().nth(MAX_PREFIXES).is_some() {
        let name = source.name();
        return Err(Diagnostic::error(format!("{name} has more than the limit of {MAX_PREFIXES} namespace prefixes")));
    }
    Document::parse(source.text()).map_err(|error| {
        let (text, position) = (source.text(), error.pos());
        let line: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
        let at = text[line..].char_indices().nth(position.col as usize - 1).map_or(text.len(), |(at, _)| line + at);
        Diagnostic::error(format!("this is not well-formed XML: {error}")).at(&source.span(at..at), "here")
    })
}

/// An element's name, whatever its namespace.
pub fn tag<'a>(element: Node<'_, 'a>) -> &'a str {
    element.tag_name().name()
}

fn unexpected(source: &Arc<Source>, at: usize, expected: &[String]) -> Diagnostic {
    let rest = &source.text()[at..];
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    let found = source.span(at..at + word.max(rest.chars().next().map_or(0, char::len_utf8)));
    let label = match expected {
        [] => "here".to_owned(),
        [only] => format!("expected {only}"),
        [others @ .., last] => format!("expected {} or {last}", others.join(", ")),
    };
    if rest.is_empty() {
        let end = source.text().trim_end().len();
        return Diagnostic::error("the text ends too early").at(&source.span(end..end), label);
    }
    if rest.starts_with(char::REPLACEMENT_CHARACTER) {
        return not_utf8(&found);
    }
    let keywords = expected.iter().filter_map(|token| token.strip_prefix('`')?.strip_suffix('`'));
    let hint = if word > 1 { suggest(found.text(), keywords) } else { None };
    let hint = hint.or_else(|| {
        let pasted = [("\x1b", "a terminal's colour codes"), ("```", "the fence of a Markdown block")];
        let (_, what) = pasted.into_iter().find(|(start, _)| rest.starts_with(start))?;
        Some(format!("the file has {what} in it, which must be removed"))
    });
    Diagnostic::error(format!("unexpected `{}`", found.text().escape_debug())).at(&found, label).help(hint)
}

/// Refuses a text that is too long, or has brackets nested past [`MAX_NESTING`], before a recursive parser meets it.
/// `skipped` lists the opening and closing marks of comments and strings.
pub fn check_nesting(source: &Arc<Source>, skipped: &[(&str, &str)]) -> Result<(), Diagnostic> {
    let text = source.text();
    if text.len() > MAX_PROGRAM {
        let (name, limit) = (source.name(), MAX_PROGRAM >> 20);
        return Err(Diagnostic::error(format!("{name} is larger than the limit of {limit} MiB")));
    }
    let mut depth = 0_usize;
    for (at, piece) in pieces(text, skipped) {
        match piece {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(too_deep(&source.span(at..at + 1)));
        }
    }
    Ok(())
}

/// Each character with its offset, but a comment or a string as one piece.
fn pieces<'a>(text: &'a str, skipped: &'a [(&str, &str)]) -> impl Iterator<Item = (usize, &'a str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (at, rest) = (next, &text[next..]);
        next += match skipped.iter().find(|(open, _)| rest.starts_with(open)) {
            Some((open, close)) => {
                rest[open.len()..].find(close).map_or(rest.len(), |it| open.len() + it + close.len())
            }
            None => rest.chars().next()?.len_utf8(),
        };
        Some((at, &text[at..next]))
    })
}

/// Warns of the first block comment that has another's opening in it: its own end was likely forgotten, so that it
/// hides what lies between the two. The first of `skipped` are the marks of a block comment.
pub fn runaway_comment(source: &Arc<Source>, skipped: &[(&str, &str)]) -> Option<Diagnostic> {
    let (text, (open, close)) = (source.text(), skipped[0]);
    text.matches(open).nth(1)?;
    let (at, inner) = pieces(text, skipped).find_map(|(at, piece)| {
        let body = piece.strip_prefix(open)?.strip_suffix(close)?;
        Some((at, at + open.len() + body.find(open)?))
    })?;
    let warning = Diagnostic::warning("this comment runs on into another")
        .at(&source.span(at..at + open.len()), "it begins here")
        .at(&source.span(inner..inner + open.len()), "and is still open here");
    Some(warning.help(format!("close it with `{close}`, or all that lies between is passed over")))
}

/// The error for passing [`MAX_NESTING`].
pub fn too_deep(span: &Span) -> Diagnostic {
    Diagnostic::error(format!("this nests deeper than the limit of {MAX_NESTING} levels")).at(span, "here")
}

/// The error for bytes that could not be decoded, where they matter.
pub fn not_utf8(span: &Span) -> Diagnostic {
    Diagnostic::error("this is not UTF-8 text").at(span, "save the file as UTF-8")
}

/// Where a pair stands, without the space that pest leaves after an absent optional part.
pub fn span_of<R: RuleType>(source: &Arc<Source>, pair: &Pair<R>) -> Span {
    let start = pair.as_span().start();
    source.span(start..start + pair.as_str().trim_end().len())
}

/// The same, up to its last token: pest's own span can include the comments after it.
pub fn tight_span_of<R: RuleType>(source: &Arc<Source>, pair: &Pair<R>) -> Span {
    let tokens = std::iter::successors(Some(pair.clone()), |pair| pair.clone().into_inner().next_back());
    source.span(pair.as_span().start()..tokens.last().map_or(0, |last| last.as_span().end()))
}
