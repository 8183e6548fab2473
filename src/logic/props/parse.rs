//! From text to statements and atoms.

use std::sync::Arc;

use pest_derive::Parser;

use super::ast::{Atom, Expr, Says, Statement, Term, Test};
use super::{mistakes, precedence};
use crate::logic::SkillTerms;
use crate::logic::atoms::{Relation, number};
use crate::logic::names::{Kind, Name};
use crate::source::{Diagnostic, Source, Span, syntax};

#[derive(Parser)]
#[grammar = "../grammar/props.pest"]
struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// The statements of a file, or the fault in each.
pub fn file(source: &Arc<Source>) -> Vec<Result<Statement, Diagnostic>> {
    match parse(source, Rule::file) {
        Ok(file) => {
            let statements = file.into_inner().filter(|pair| pair.as_rule() != Rule::EOI);
            statements.map(|pair| Text(source).statement(pair)).collect()
        }
        Err(fault) => vec![Err(fault)],
    }
}

/// A formula with nothing around it.
pub fn formula(source: &Arc<Source>) -> Result<Expr, Diagnostic> {
    precedence::formula(Text(source), part(&parse(source, Rule::bare_formula)?, Rule::formula))
}

fn parse(source: &Arc<Source>, rule: Rule) -> Result<Pair<'_>, Diagnostic> {
    syntax::check_nesting(source, &syntax::LIKE_C)?;
    let mut pairs = syntax::parse::<Grammar, _>(source, rule, mistakes::describe).map_err(mistakes::explain)?;
    Ok(pairs.next().expect("a match has a root"))
}

fn parts<'a>(pair: &Pair<'a>, rule: Rule) -> impl Iterator<Item = Pair<'a>> + use<'a> {
    pair.clone().into_inner().filter(move |part| part.as_rule() == rule)
}

/// The first part that follows a rule.
pub fn part<'a>(pair: &Pair<'a>, rule: Rule) -> Pair<'a> {
    parts(pair, rule).next().expect("the grammar requires this part")
}

/// Reads the pairs of one source.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a Arc<Source>);

impl Text<'_> {
    pub fn span(self, pair: &Pair) -> Span {
        syntax::tight_span_of(self.0, pair)
    }

    pub fn name(self, pair: &Pair) -> Name {
        let written = pair.as_str();
        let text = written.strip_prefix('"').map_or_else(|| written.to_owned(), unquote);
        Name { text, span: self.span(pair) }
    }

    fn patterns(self, pair: &Pair) -> Vec<Name> {
        parts(pair, Rule::pattern).map(|pattern| self.name(&pattern)).collect()
    }

    fn statement(self, pair: Pair) -> Result<Statement, Diagnostic> {
        let name = |rule| self.name(&part(&pair, rule));
        let optional_name = |rule| parts(&pair, rule).next().map(|pair| self.name(&pair));
        let formula = || precedence::formula(self, part(&pair, Rule::formula));
        let when = || parts(&pair, Rule::kw_when).next().map(|_| formula()).transpose();
        let says = match pair.as_rule() {
            Rule::property => Says::Property(name(Rule::label), formula()?),
            Rule::definition => Says::Let(name(Rule::word), formula()?),
            Rule::assume_postconditions => Says::AssumePostconditions,
            Rule::assume_tied => Says::AssumeInputs {
                present: parts(&pair, Rule::kw_absent).next().is_none(),
                inputs: self.patterns(&pair),
            },
            Rule::fair_skills => Says::FairSkills,
            Rule::fair => Says::Fair(formula()?),
            Rule::expect => Says::Expect { property: name(Rule::expected), reason: name(Rule::text).text },
            Rule::allow => Says::Allow {
                check: name(Rule::check),
                subject: optional_name(Rule::subject),
                when: when()?,
                reason: optional_name(Rule::text).map(|reason| reason.text),
            },
            rule => Says::Assume { never: rule == Rule::assume_never, actions: self.patterns(&pair), when: when()? },
        };
        let span = self.span(&pair);
        Ok(Statement { description: description(&self.0.text()[..span.range.start]), span, says })
    }

    pub fn atom(self, pair: &Pair) -> Result<Atom, Diagnostic> {
        Ok(match pair.as_rule() {
            Rule::constant => pair.as_str().parse().map_or(Atom::Deadlock, Atom::Constant),
            Rule::enabled => Atom::Enabled(self.patterns(pair)),
            Rule::did => Atom::Did(self.patterns(pair)),
            Rule::stopped => Atom::Stopped(self.patterns(pair)),
            Rule::signal => {
                let kind = parts(pair, Rule::kw_present).next().map_or(Kind::Output, |_| Kind::Input);
                Atom::Signal(kind, self.patterns(pair))
            }
            Rule::skinet => Atom::Skinet {
                skillset: self.name(&part(pair, Rule::pattern)),
                state: self.name(&part(pair, Rule::state)),
            },
            Rule::comparison => self.comparison(pair)?,
            _ => Atom::Test(self.test(pair)),
        })
    }

    fn test(self, pair: &Pair) -> Test {
        if pair.as_rule() == Rule::equality {
            let [resource, state] = [Rule::pattern, Rule::state].map(|rule| self.name(&part(pair, rule)));
            return Test::State { resource, state, equal: parts(pair, Rule::equal).next().is_some() };
        }
        let (phase, equal) = match part(pair, Rule::kw_phase).as_str() {
            "ready" => (SkillTerms::READY, true),
            "running" => (SkillTerms::READY, false),
            _ => (SkillTerms::INTERRUPTING, true),
        };
        Test::Phase { skills: self.patterns(pair), phase, equal }
    }

    fn comparison(self, pair: &Pair) -> Result<Atom, Diagnostic> {
        let mut terms = Vec::new();
        for (sum, side) in parts(pair, Rule::sum).zip([1, -1]) {
            let mut sign = side;
            for item in sum.into_inner() {
                match item.as_rule() {
                    Rule::plus => sign = side,
                    Rule::minus => sign = -side,
                    Rule::number => terms.push((sign, Term::Number(number(item.as_str(), &self.span(&item))?))),
                    Rule::tokens => terms.push((sign, Term::Tokens(self.patterns(&item)))),
                    _ => {
                        let tests =
                            item.into_inner().filter(|test| matches!(test.as_rule(), Rule::phase | Rule::equality));
                        terms.push((sign, Term::Count(tests.map(|test| self.test(&test)).collect())));
                    }
                }
            }
        }
        let relation = match pair.clone().into_inner().nth(1).map(|relation| relation.as_rule()) {
            Some(Rule::less) => Relation::Less,
            Some(Rule::at_most) => Relation::AtMost,
            Some(Rule::at_least) => Relation::AtLeast,
            Some(Rule::greater) => Relation::Greater,
            Some(Rule::equal) => Relation::Equal,
            _ => Relation::Unequal,
        };
        Ok(Atom::Compare(terms, relation))
    }
}

/// The text between an opening quote and the closing one. A backslash escapes only a quote or a backslash.
fn unquote(rest: &str) -> String {
    let pieces = rest[..rest.len() - 1].split(r"\\").map(|piece| piece.replace("\\\"", "\""));
    pieces.collect::<Vec<_>>().join(r"\")
}

/// The `///` lines among the comments at the end of `before`, as one line.
fn description(before: &str) -> Option<String> {
    let above = before.trim_end_matches(|c: char| c != '\n' && c.is_whitespace()).strip_suffix('\n')?;
    let comments = above.lines().rev().map(str::trim).take_while(|line| line.is_empty() || line.starts_with("//"));
    let lines = comments.filter_map(|line| line.strip_prefix("///")).filter(|text| !text.starts_with('/'));
    let mut words: Vec<_> = lines.flat_map(|line| line.split_whitespace().rev()).collect();
    words.reverse();
    (!words.is_empty()).then(|| words.join(" "))
}
