//! Tina's `.net` format.

use std::borrow::Cow;
use std::sync::Arc;

use pest::iterators::Pair;
use rustc_hash::FxHashMap;

use super::priority::{self, Priority};
use super::{Imported, connect, finish, tokens, unsupported};
use crate::net::ordinary::{ArcKind, Ordinary};
use crate::source::{Diagnostic, Source, Span, suggest, syntax};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/tina.pest"]
struct Grammar;

/// Reads a net in Tina's `.net` format.
pub fn read_tina(source: &Arc<Source>) -> Result<Imported, Diagnostic> {
    let (places, transitions, needed) = Default::default();
    let mut reader = Reader { source, net: Ordinary::default(), places, transitions, needed };
    let mut priorities = Vec::new();
    for declaration in syntax::parse::<Grammar, _>(source, Rule::file, describe)? {
        match declaration.as_rule() {
            Rule::transition | Rule::place => reader.node(declaration)?,
            Rule::priority => priorities.push(declaration),
            _ => {}
        }
    }
    let priorities: Vec<_> = priorities.into_iter().map(|pair| reader.priority(pair)).collect::<Result<_, _>>()?;
    let warnings = reader.strays();
    let mut net = finish(reader.net, source)?;
    priority::apply(&mut net, &priorities)?;
    Ok(Imported { net, warnings, ..Imported::default() })
}

fn describe(rule: Rule) -> Option<String> {
    Some(match rule {
        Rule::tr | Rule::pl | Rule::pr | Rule::net | Rule::lb | Rule::nt => format!("`{rule:?}`"),
        Rule::name | Rule::names | Rule::arc => "a name".into(),
        Rule::number => "a whole number".into(),
        Rule::arrow => "`->`".into(),
        Rule::close => "`)`".into(),
        Rule::order => "`<` or `>`".into(),

        _ => return None,
    })
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    net: Ordinary,
    places: FxHashMap<Cow<'a, str>, usize>,
    transitions: FxHashMap<Cow<'a, str>, usize>,
    /// For each place: its first mention, for as long as only transitions that need it have named it.
    needed: Vec<Option<Span>>,
}

impl<'a> Reader<'a> {
    /// Reads a `tr` or a `pl` declaration, which mirror each other.
    fn node(&mut self, declaration: Pair<'a, Rule>) -> Result<(), Diagnostic> {
        let is_place = declaration.as_rule() == Rule::place;
        let (mut node, mut into_place) = (0, is_place);
        for part in declaration.into_inner() {
            let span = self.span(&part);
            match part.as_rule() {
                Rule::name => {
                    node = self.mention(&part, is_place)?;
                    if is_place {
                        self.needed[node] = None;
                    }
                }
                Rule::interval if !part.as_str().chars().filter(|c| !c.is_whitespace()).eq("[0,w[".chars()) => {
                    return Err(unsupported(format!("the time interval `{}` is", part.as_str()), &span));
                }
                Rule::number => {
                    let total = u64::from(self.number(&part)?) + u64::from(self.net.places[node].1);
                    self.net.places[node].1 = tokens(Some(total), &span)?;
                }
                Rule::arrow => into_place = !into_place,
                Rule::arc => {
                    let mut parts = part.into_inner();
                    let other = self.mention(&parts.next().expect("an arc starts with a name"), !is_place)?;
                    let kind = arc_kind(parts.next().map_or("*", |kind| kind.as_str()), into_place, &span)?;
                    if !is_place && kind == ArcKind::Output {
                        self.needed[other] = None;
                    }
                    let weight = parts.next().map_or(Ok(1), |weight| self.number(&weight))?;
                    connect(&mut self.net, if is_place { (node, other) } else { (other, node) }, kind, weight, &span)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The position of a place or a transition, which exists from its first mention.
    fn mention(&mut self, name: &Pair<'a, Rule>, is_place: bool) -> Result<usize, Diagnostic> {
        // Two names that differ only in bytes that could not be decoded would become one node.
        if name.as_str().contains(char::REPLACEMENT_CHARACTER) {
            return Err(syntax::not_utf8(&self.span(name)));
        }
        let span = self.span(name);
        let known = if is_place { &mut self.places } else { &mut self.transitions };
        let next = known.len();
        Ok(*known.entry(unquote(name.as_str())).or_insert_with_key(|name| {
            match is_place {
                true => self.net.places.push((name.to_string(), 0)),
                false => self.net.transitions.push((name.to_string(), Default::default())),
            }
            self.needed.extend(is_place.then_some(Some(span)));
            next
        }))
    }

    /// Warns of the first few places that only a slip of the pen has made.
    fn strays(&self) -> Vec<Diagnostic> {
        let help = "look for a misspelt name, or a weight without its `*`; if it is meant, declare it with `pl`";
        let warning = |span: &Span| {
            let warning = Diagnostic::warning(format!("place `{}` can never hold a token", span.text()));
            warning.at(span, "nothing declares it or feeds it").help(help.to_owned())
        };
        self.needed.iter().flatten().take(20).map(warning).collect()
    }

    fn priority(&self, declaration: Pair<'a, Rule>) -> Result<Priority, Diagnostic> {
        let span = self.span(&declaration);
        let side = |names: &Pair<Rule>| -> Result<Vec<_>, _> {
            names.clone().into_inner().map(|name| self.transition(&name)).collect()
        };
        let parts: Vec<_> = declaration.into_inner().collect();
        let [_, left, order, right] = &parts[..] else { unreachable!("a priority has four parts") };
        let (above, below) = if order.as_str() == ">" { (left, right) } else { (right, left) };
        Ok(Priority { above: side(above)?, below: side(below)?, span })
    }

    /// A transition that only a priority names would have no arcs, and so block all below it for ever.
    fn transition(&self, pair: &Pair<Rule>) -> Result<usize, Diagnostic> {
        let name = unquote(pair.as_str());
        self.transitions.get(&*name).copied().ok_or_else(|| {
            Diagnostic::error(format!("there is no transition `{name}`"))
                .at(&self.span(pair), "only priorities name it")
                .help(suggest(&name, self.transitions.keys().map(AsRef::as_ref)))
        })
    }

    fn number(&self, pair: &Pair<Rule>) -> Result<u32, Diagnostic> {
        let digits = pair.as_str().trim_end_matches(char::is_alphabetic);
        let thousands = pair.as_str().chars().last().and_then(|last| "KMGTPE".find(last)).map_or(0, |at| at + 1);
        let number = digits.parse::<u64>().ok().and_then(|digits| digits.checked_mul(1000_u64.pow(thousands as u32)));
        tokens(number, &self.span(pair))
    }

    fn span(&self, pair: &Pair<Rule>) -> Span {
        syntax::span_of(self.source, pair)
    }
}

fn arc_kind(mark: &str, into_place: bool, span: &Span) -> Result<ArcKind, Diagnostic> {
    match (mark, into_place) {
        ("!" | "!-", _) => Err(unsupported(format!("the stopwatch arc `{}` is", span.text()), span)),
        ("*", true) => Ok(ArcKind::Output),
        ("*", false) => Ok(ArcKind::Input),
        ("?", false) => Ok(ArcKind::Test),
        (_, false) => Ok(ArcKind::Inhibitor),
        (_, true) => Err(super::backwards(span)),
    }
}

/// A name without its braces and escapes.
fn unquote(name: &str) -> Cow<'_, str> {
    let Some(inner) = name.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else { return name.into() };
    let mut chars = inner.chars().peekable();
    let next = || match chars.next()? {
        '\\' => chars.next_if(|next| matches!(next, '{' | '}' | '\\')).or(Some('\\')),
        other => Some(other),
    };
    std::iter::from_fn(next).collect()
}
