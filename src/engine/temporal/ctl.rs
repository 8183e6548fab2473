//! The states that satisfy a CTL formula.

use super::local::cheapest_first;
use super::product::Product;
use super::{Solver, Space, force};
use crate::engine::Limit;
use crate::logic::Formula;
use crate::net::Condition;

/// How many formulas' sets are remembered.
const REMEMBERED: usize = 256;

impl<'a, S: Space> Solver<'a, S> {
    /// The states that satisfy a formula.
    pub(super) fn set(&mut self, formula: &Formula, fair: bool) -> Result<S::Set, Limit> {
        let key = (formula.clone(), fair && !matches!(formula, Formula::State(_)));
        if let Some(set) = self.sets.get(&key) {
            return Ok(set.clone());
        }
        let set = self.compute(formula, fair)?;
        if self.sets.len() == REMEMBERED {
            self.sets.clear();
        }
        self.sets.insert(key, set.clone());
        Ok(set)
    }

    fn compute(&mut self, formula: &Formula, fair: bool) -> Result<S::Set, Limit> {
        match formula {
            Formula::State(condition) => self.space.satisfying(condition),
            Formula::Not(inner) => {
                let inner = self.set(inner, fair)?;
                self.space.not(&inner)
            }
            Formula::All(parts) | Formula::Any(parts) => {
                let (all, none) = (self.space.all(), self.space.none());
                let conjunction = matches!(formula, Formula::All(_));
                let (mut joined, decisive) = if conjunction { (all, none) } else { (none, all) };
                for part in cheapest_first(parts) {
                    if joined != decisive {
                        let part = self.set(part, fair)?;
                        joined = if conjunction { S::and } else { S::or }(&mut self.space, &joined, &part)?;
                    }
                }
                Ok(joined)
            }
            Formula::Ex(inner) => {
                let next = self.fairly(inner, fair)?;
                self.space.before(&self.space.all(), &next)
            }
            Formula::Eu(kept, goal) => {
                if let (&Formula::TRUE, Formula::State(goal), false) = (&**kept, &**goal, fair) {
                    // Where every state can return to the initial one, what is reachable is reachable from everywhere.
                    if self.home()? == self.space.all() {
                        return Ok(if self.space.reaches(goal)? { self.space.all() } else { self.space.none() });
                    } else if self.space.is_plainly_always_possible(goal)? {
                        return Ok(self.space.all());
                    }
                }
                let goal = self.fairly(goal, fair)?;
                if self.space.is_empty(&goal) || goal == self.space.all() {
                    return Ok(goal);
                }
                let kept = self.set(kept, fair)?;
                if kept == self.space.all() { self.leading_to(&goal) } else { self.space.until(&kept, &goal) }
            }
            Formula::Eg(kept) if !fair || self.fairness.is_empty() => {
                let (kept, deadlocks) = (self.set(kept, fair)?, self.deadlocks()?);
                let ends = self.space.and(&kept, &deadlocks)?;
                self.space.stay(&kept, &ends)
            }
            Formula::Eg(kept) => self.staying(kept, fair)?.accepted(&mut self.space, &mut drop),
            Formula::Au(kept, goal) => self.set(&!Formula::any(refutations(kept, goal)), fair),
            Formula::Force(game) => {
                let goal = self.set(&game.goal, fair)?;
                force::winning(&mut self.space, &game.sides, &goal, &mut drop)
            }
            Formula::Next(_) | Formula::Until(..) => Err(Limit::Beyond("a CTL formula has an LTL operator".into())),
        }
    }

    /// The states that satisfy a formula and, if only fair paths count, have one.
    pub(super) fn fairly(&mut self, formula: &Formula, fair: bool) -> Result<S::Set, Limit> {
        let set = self.set(formula, fair)?;
        if !fair {
            return Ok(set);
        }
        let with_path = self.with_fair_path()?;
        self.space.and(&set, &with_path)
    }

    pub(super) fn with_fair_path(&mut self) -> Result<S::Set, Limit> {
        if let Some(set) = &self.with_fair_path {
            return Ok(set.clone());
        }
        let set = self.set(&Formula::TRUE.eg(), true)?;
        Ok(self.with_fair_path.insert(set).clone())
    }

    /// The paths on which a formula always holds.
    pub(super) fn staying(&mut self, kept: &Formula, fair: bool) -> Result<Product<'a, S>, Limit> {
        let (kept, deadlocks) = (self.set(kept, fair)?, self.deadlocks()?);
        let fairness: &[Condition] = if fair { self.fairness } else { &[] };
        Product::within(&mut self.space, &kept, &deadlocks, fairness)
    }

    pub(super) fn deadlocks(&mut self) -> Result<S::Set, Limit> {
        if let Some(set) = &self.deadlocks {
            return Ok(set.clone());
        }
        let set = self.space.satisfying(&self.space.net().deadlock())?;
        Ok(self.deadlocks.insert(set).clone())
    }

    /// The states from which a set can be reached. Those that can return to the initial state reach everything, so
    /// one search for them is shared by all questions.
    pub(super) fn leading_to(&mut self, goal: &S::Set) -> Result<S::Set, Limit> {
        if self.space.is_empty(goal) {
            return Ok(goal.clone());
        }
        let home = self.home()?;
        let known = self.space.or(&home, goal)?;
        self.space.until(&self.space.all(), &known)
    }

    /// The states from which the initial one can be reached.
    fn home(&mut self) -> Result<S::Set, Limit> {
        if let Some(set) = &self.home {
            return Ok(set.clone());
        }
        let initial = self.space.only(&self.initial)?;
        let set = self.space.until(&self.space.all(), &initial)?;
        Ok(self.home.insert(set).clone())
    }
}

/// The two ways in which `A[kept U goal]` fails: `kept` ends too early, or `goal` never comes.
pub(super) fn refutations(kept: &Formula, goal: &Formula) -> [Formula; 2] {
    let waiting = !goal.clone();
    [waiting.clone().eu(Formula::all([waiting.clone(), !kept.clone()])), waiting.eg()]
}
