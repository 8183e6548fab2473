//! The path that shows why a CTL formula holds or fails, followed through nested operators.

use super::ctl::refutations;
use super::walk::{Walk, astray};
use super::{Solver, Space, lasso};
use crate::engine::{Limit, Path};
use crate::logic::Formula;

impl<S: Space> Solver<'_, S> {
    /// A counterexample or a witness, if one path can be that.
    pub(super) fn witness(&mut self, formula: &Formula, fair: bool, holds: bool) -> Result<Option<Path>, Limit> {
        let mut walk = Walk::new(self.space.net());
        let shown = match self.reason(formula, holds, fair, &walk, true)? {
            Some(Formula::State(_)) => !holds,
            Some(reason) => {
                self.show(&reason, fair, &mut walk)?;
                true
            }
            None => false,
        };
        let length = walk.len();
        walk.path.settled_after.take_if(|steps| *steps == length);
        Ok(shown.then_some(walk.path))
    }

    /// Extends the walk to show a formula that starts with `E` and holds at its end.
    fn show(&mut self, formula: &Formula, fair: bool, walk: &mut Walk) -> Result<(), Limit> {
        let rest = match formula {
            Formula::Ex(next) => {
                let into = self.fairly(next, fair)?;
                walk.step_into(&self.space, &into).then_some(next).ok_or_else(astray)?
            }
            Formula::Eu(kept, goal) => {
                let (through, into) = (self.set(kept, fair)?, self.fairly(goal, fair)?);
                walk.go(&mut self.space, &through, &into)?;
                let length = walk.len();
                walk.path.settled_after.get_or_insert(length);
                goal
            }
            Formula::Eg(kept) => {
                let product = self.staying(kept, fair)?;
                return lasso::extend(&mut self.space, &product, walk);
            }
            _ => return Ok(()),
        };
        match self.reason(rest, true, fair, walk, false)? {
            Some(reason) => self.show(&reason, fair, walk),
            None => Ok(()),
        }
    }

    /// The part that gives `formula` its `value` at the end of the walk: one that starts with `E` and holds, or else
    /// a condition. There is none if all paths are to blame or, for a `whole` reason, if several are needed.
    fn reason(
        &mut self,
        formula: &Formula,
        value: bool,
        fair: bool,
        walk: &Walk,
        whole: bool,
    ) -> Result<Option<Formula>, Limit> {
        let parts = match formula {
            Formula::State(_) => return Ok(Some(formula.clone())),
            // One path cannot show a game, but it can lead to where one is lost.
            Formula::Force(_) if !value => return Ok(Some(Formula::FALSE)),
            Formula::Not(inner) => return self.reason(inner, !value, fair, walk, whole),
            Formula::Au(kept, goal) if !value => {
                return self.reason(&Formula::any(refutations(kept, goal)), true, fair, walk, whole);
            }
            Formula::Ex(_) | Formula::Eu(..) | Formula::Eg(_) if value => return Ok(Some(formula.clone())),
            Formula::All(parts) | Formula::Any(parts) => parts,
            _ => return Ok(None),
        };
        if matches!(formula, Formula::All(_)) == value {
            let temporal: Vec<_> = parts.iter().filter(|part| !matches!(part, Formula::State(_))).collect();
            if whole && temporal.len() > 1 {
                return Ok(None);
            }
            let mut reasons = temporal.into_iter().map(|part| self.reason(part, value, fair, walk, whole));
            return reasons.find(|it| whole || !matches!(it, Ok(None | Some(Formula::State(_))))).unwrap_or(Ok(None));
        }
        for part in parts.iter() {
            if self.holds(part, fair, walk.here())? == value
                && let Some(reason) = self.reason(part, value, fair, walk, whole)?
            {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }
}
