//! The steps after which a goal is lost for good.

use super::walk::Walk;
use super::{Solver, Space};
use crate::engine::{Limit, Loss, Path};
use crate::logic::Formula;
use crate::net::Condition;

impl<S: Space> Solver<'_, S> {
    /// The states from which a condition can be reached.
    fn able(&mut self, condition: &Condition) -> Result<S::Set, Limit> {
        self.set(&Formula::from(condition.clone()).ef(), false)
    }

    /// The states in which the goal is lost and that is not accepted.
    pub(super) fn offending(&mut self, loss: &Loss) -> Result<S::Set, Limit> {
        let able = self.able(&loss.goal)?;
        if self.space.is_empty(&able) {
            return Ok(able);
        }
        let lost = self.space.not(&able)?;
        self.space.filter(&lost, &!loss.accepted.clone())
    }

    /// One path for each distinct step of no return, so that a short one does not mask another.
    pub(super) fn steps_of_no_return(&mut self, loss: &Loss) -> Result<Vec<Path>, Limit> {
        let (all, able, offending) = (self.space.all(), self.able(&loss.goal)?, self.offending(loss)?);
        let lost = self.space.not(&able)?;
        let doomed = self.space.until(&lost, &offending)?;
        let transitions = if loss.every_step {
            self.space.crossings(&able, &doomed)?
        } else {
            let mut walk = Walk::new(self.space.net());
            walk.go(&mut self.space, &all, &doomed)?;
            Vec::from_iter(walk.path.steps.pop())
        };
        let mut paths = Vec::new();
        for transition in transitions {
            let mut brinks = self.space.before_by(transition, &able, &doomed)?;
            while !self.space.is_empty(&brinks) && (loss.every_step || paths.is_empty()) {
                let mut walk = Walk::new(self.space.net());
                walk.go(&mut self.space, &all, &brinks)?;
                let (net, mut noted) = (self.space.net(), Vec::new());
                net.fire_noting(transition, walk.here(), &mut |note| noted.push(note));
                noted.retain(|note| loss.causes.binary_search(note).is_ok());
                let same_notes = Condition::all(noted.iter().map(|&it| net.noting(transition, it, Condition::TRUE)));
                walk.fire(net, transition)?;
                walk.path.settled_after = Some(walk.len());

                let mut same_end = doomed.clone();
                for (position, need) in loss.needs.iter().enumerate() {
                    let meetable = if need.holds(walk.here()) { all.clone() } else { self.able(need)? };
                    if !self.space.contains(&meetable, walk.here()) {
                        walk.path.unmet.push(position);
                        same_end = self.space.minus(&same_end, &meetable)?;
                    }
                }
                // A step that passes these notes and ends these needs, and perhaps more, tells nothing new.
                let told = self.space.before_by(transition, &brinks, &same_end)?;
                let told = self.space.filter(&told, &same_notes)?;
                brinks = self.space.minus(&brinks, &told)?;

                walk.go(&mut self.space, &doomed, &offending)?;
                paths.push(walk.path);
            }
        }
        paths.sort_by(|a, b| (a.steps.len(), &a.steps).cmp(&(b.steps.len(), &b.steps)));
        Ok(paths)
    }
}
