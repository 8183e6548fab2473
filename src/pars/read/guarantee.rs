//! Guarantees and `watch` lines.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::syntax::{Rule, Tree};
use super::{Reader, Result, distinct, every};
use crate::pars::LONGEST_TIME;
use crate::pars::flow::constant;
use crate::pars::program::{Claim, Criterion, Guarantee, TICKS_PER_SECOND};
use crate::pars::value::{Expr, Relation, Value};
use crate::source::{Diagnostic, Error};

/// A guarantee's comparisons can come out in every combination, so their number is limited.
const MAX_COMPARISONS: usize = 10;
/// Each time forks the judging of a run.
const MAX_DEADLINES: usize = 100;
/// Each may need its own pass over the runs.
const MAX_GUARANTEES: usize = 1000;

impl<'a> Reader<'a> {
    pub(super) fn guarantees(&mut self, mission: &'a Tree) -> Result<(), Error> {
        self.enter("guarantee", &[])?;
        self.called = Some(self.program.called());
        every(mission.all(Rule::watch).flat_map(|watch| &watch.parts), |member| self.member(member).map(drop))?;
        if let Some(excess) = mission.all(Rule::guarantee).nth(MAX_GUARANTEES) {
            let message = format!("there are more than the limit of {MAX_GUARANTEES} guarantees");
            return Err(Diagnostic::error(message).at(&excess.span, "from here on").into());
        }
        every(distinct(mission.all(Rule::guarantee))?.into_values(), |tree| self.guarantee(tree))
    }

    fn guarantee(&mut self, tree: &Tree) -> Result<()> {
        let [name, event, relation, threshold] = &tree.parts[..] else { unreachable!("the grammar has four parts") };
        let limits = [
            (&[Rule::comparison, Rule::keeps][..], MAX_COMPARISONS, "comparisons"),
            (&[Rule::deadline], MAX_DEADLINES, "times"),
        ];
        if let Some((_, limit, noun)) = limits.into_iter().find(|(rules, limit, _)| occurrences(event, rules) > *limit)
        {
            let message = format!("this has more than the limit of {limit} {noun}");
            return Err(Diagnostic::error(message).at(&event.span, "split it into several guarantees"));
        }
        if !relation_of(relation).is_ordering() {
            let error = Diagnostic::error("a probability cannot be tested for equality");
            return Err(error.at(&relation.span, "use `>=` or `<=`"));
        }
        let event = event.core();
        let parts = if event.rule == Rule::conjunction { &event.parts[..] } else { std::slice::from_ref(event) };
        let mut limit = None;
        let criterion = |part: &Tree| Ok(Criterion { span: part.span.clone(), claim: self.claim(part, &mut limit)? });
        let guarantee = Guarantee {
            name: name.text().to_owned(),
            span: tree.span.clone(),
            criteria: parts.iter().map(criterion).collect::<Result<_>>()?,
            limit,
            relation: relation_of(relation),
            threshold: self.number(threshold, "probability", 0.0..=1.0)?,
        };
        self.program.guarantees.push(guarantee);
        Ok(())
    }

    /// Reads a claim, and raises `limit` to the latest time in it.
    fn claim(&mut self, tree: &Tree, limit: &mut Option<f64>) -> Result<Claim> {
        let tree = tree.core();
        Ok(match (tree.rule, &tree.parts[..]) {
            (Rule::deadline, [ending, time]) => {
                let by = (self.number(time, "time in seconds", 0.0..=LONGEST_TIME)? * TICKS_PER_SECOND).round();
                *limit = Some(by.max(limit.unwrap_or(0.0)));
                Claim::Ends { stops: ending.text() == "stops", by }
            }
            (Rule::keeps, [property]) => Claim::Keeps(self.monitors(property)?),
            (Rule::comparison, [left, relation, right]) => {
                let (mut left, mut right) = (self.expression(left)?, self.expression(right)?);
                let mut relation = relation_of(relation);
                if left.watches().is_empty() {
                    (left, relation, right) = (right, relation.mirrored(), left);
                }
                Claim::Compare { bound: self.fixed(&right)?, left, relation, right, span: tree.span.clone() }
            }
            (Rule::literal, [nots @ .., inner]) if nots.len() % 2 == 0 => self.claim(inner, limit)?,
            (Rule::literal, [.., inner]) => Claim::Not(self.claim(inner, limit)?.into()),
            (rule, parts) => {
                let parts = parts.iter().map(|part| self.claim(part, limit)).try_collect()?;
                if rule == Rule::conjunction { Claim::All(parts) } else { Claim::Any(parts) }
            }
        })
    }

    /// The value of an expression, if it is a constant number.
    fn fixed(&self, expression: &Expr) -> Result<Option<f64>> {
        let value = expression.watches().is_empty().then(|| constant(&self.program, expression)).transpose()?;
        Ok(if let Some(Value::Number(number)) = value { Some(number) } else { None })
    }

    pub(super) fn number(&mut self, tree: &Tree, noun: &str, range: RangeInclusive<f64>) -> Result<f64> {
        let expression = self.expression(tree)?;
        self.fixed(&expression)?.filter(|number| range.contains(number)).ok_or_else(|| {
            let label = format!("expected a constant from {} to {}", range.start(), range.end());
            Diagnostic::error(format!("this is not a {noun}")).at(&tree.span, label)
        })
    }
}

fn occurrences(tree: &Tree, rules: &[Rule]) -> usize {
    if rules.contains(&tree.rule) { 1 } else { tree.parts.iter().map(|part| occurrences(part, rules)).sum() }
}

fn relation_of(tree: &Tree) -> Relation {
    match tree.text() {
        "<" => Relation::LESS,
        "<=" | "≤" => Relation::AT_MOST,
        ">" => Relation::GREATER,
        ">=" | "≥" => Relation::AT_LEAST,
        "==" => Relation::EQUAL,
        _ => Relation::UNEQUAL,
    }
}
