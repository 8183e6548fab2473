//! The guarantees' criteria as the last tests of a flow, so that both methods judge a run in the same way.

use super::evaluate::{Evaluator, Variables};
use super::graph::Id;
use super::state::Path;
use super::task::{Basic, comparison};
use super::unfold::Unfolder;
use super::{Branch, CLOCK, Ending, Halt, Judgement};
use crate::pars::program::Claim;
use crate::pars::value::{Expr, Relation, Value};
use crate::source::Span;

impl Unfolder<'_> {
    pub(super) fn end(&mut self, path: &Path, ending: Ending) -> Result<Branch, Halt> {
        let guarantees = &self.system.guarantees;
        let judge = |&guarantee| self.fork(path.clone(), &|this, path| this.judge(path, guarantee, ending));
        let judges = guarantees.iter().map(judge).collect::<Result<_, _>>()?;
        Ok(Branch::End(ending, path.period.clone(), judges))
    }

    fn judge(&mut self, path: &Path, guarantee: usize, ending: Ending) -> Result<Branch, Halt> {
        let criteria = &self.system.program.guarantees[guarantee].criteria;
        let met = criteria.iter().map(|criterion| self.holds(&criterion.claim, path, ending, &criterion.span));
        let (met, mut measures) = (met.collect::<Result<Vec<_>, _>>()?, Vec::new());
        let missed = met.iter().filter(|met| !**met).count();
        for (index, criterion) in criteria.iter().enumerate().filter(|&(index, _)| missed == usize::from(!met[index])) {
            match &criterion.claim {
                Claim::Ends { stops: true, .. } if ending == Ending::Stopped => measures.push((index, CLOCK)),
                Claim::Compare { left, relation, bound: Some(_), .. } if relation.is_ordering() => {
                    measures.extend(self.read(left, path)?.map(|value| (index, value.numbers()[0])));
                }
                _ => {}
            }
        }
        Ok(Branch::Judged(Judgement { guarantee, ending, met, measures }))
    }

    fn holds(&mut self, claim: &Claim, path: &Path, ending: Ending, span: &Span) -> Result<bool, Halt> {
        Ok(match claim {
            Claim::Ends { stops, by } => {
                ending != Ending::Late
                    && (ending == Ending::Stopped) == *stops
                    && (*by >= self.system.horizon
                        || path.facts.is(&mut self.graph, CLOCK, Relation::AT_MOST, *by, span)?)
            }
            Claim::Compare { left, relation, right, span, .. } => {
                let (Some(left), Some(right)) = (self.read(left, path)?, self.read(right, path)?) else {
                    return Ok(false);
                };
                let Basic::Compare(tests, expected) = comparison(&left, *relation, &right, span)? else {
                    unreachable!()
                };
                path.facts.all(&self.graph, &tests, span)? == expected
            }
            Claim::Keeps(monitors) => {
                let kept = path.state.manager.kept(monitors.clone(), &mut self.graph);
                path.facts.is(&mut self.graph, kept, Relation::GREATER, 0.0, span)?
            }
            Claim::Not(inner) => !self.holds(inner, path, ending, span)?,
            Claim::All(parts) | Claim::Any(parts) => {
                let decisive = matches!(claim, Claim::Any(_));
                for part in parts {
                    if self.holds(part, path, ending, span)? == decisive {
                        return Ok(decisive);
                    }
                }
                !decisive
            }
        })
    }

    /// An expression's value, unless it reads a process that was never called.
    fn read(&mut self, expression: &Expr, path: &Path) -> Result<Option<Value<Id>>, Halt> {
        let watched = &path.state.watched;
        let is_known = expression.watches().into_iter().all(|watch| watched[watch].is_some());
        let mut evaluator = Evaluator::new(self.system.program, &mut self.graph, watched);
        Ok(is_known.then(|| evaluator.value(expression, &Variables::new())).transpose()?)
    }
}
