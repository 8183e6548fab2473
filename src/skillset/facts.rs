//! What is known of the resources at some point, for folding away the tests whose outcome it tells.

use bitvec::vec::BitVec;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Effect, System};
use crate::net::{Condition, GroupId};

/// For each resource, the states that it may be in.
#[derive(Clone)]
pub struct Facts<'a> {
    system: &'a System,
    /// A resource that is not here may be in any state.
    possible: FxHashMap<GroupId, BitVec>,
}

impl<'a> Facts<'a> {
    /// What follows from the comparisons that `known` requires outright.
    pub fn given(system: &'a System, known: &Condition) -> Self {
        let mut facts = Self { system, possible: FxHashMap::default() };
        for part in known.conjuncts() {
            let (atom, holds) = if let Condition::Not(atom) = part { (&**atom, false) } else { (part, true) };
            if let &Condition::Between(resource, low, high) = atom {
                let (states, low, high) = (facts.states(resource), low as usize, high as usize);
                if holds {
                    states[..low].fill(false);
                    states[high + 1..].fill(false);
                } else {
                    states[low..=high].fill(false);
                }
            }
        }
        facts
    }

    fn states(&mut self, resource: GroupId) -> &mut BitVec {
        self.possible.entry(resource).or_insert_with(|| BitVec::repeat(true, self.system[resource].states.len()))
    }

    /// The resource has just been put in this state. Says whether that can have changed it.
    pub fn set(&mut self, resource: GroupId, state: u32) -> bool {
        let changes = self.fold(&Condition::is(resource, state)) != Condition::TRUE;
        self.states(resource).fill(false);
        self.admit(resource, state);
        changes
    }

    /// The resource may also be in this state.
    pub fn admit(&mut self, resource: GroupId, state: u32) {
        if let Some(states) = self.possible.get_mut(&resource) {
            states.set(state as usize, true);
        }
    }

    /// The number of states that a resource may be in, in all and between two bounds.
    fn count(&self, resource: GroupId, low: u32, high: u32) -> (usize, usize) {
        match self.possible.get(&resource) {
            Some(states) => (states.count_ones(), states[low as usize..=high as usize].count_ones()),
            None => (self.system[resource].states.len(), (high - low + 1) as usize),
        }
    }

    /// The condition without the comparisons whose outcome is known.
    pub fn fold(&self, condition: &Condition) -> Condition {
        condition.map_atoms(&mut |atom| match *atom {
            Condition::Between(resource, low, high) => match self.count(resource, low, high) {
                (_, 0) => Condition::FALSE,
                (all, within) if all == within => Condition::TRUE,
                _ => atom.clone(),
            },
            _ => atom.clone(),
        })
    }

    /// Where every effect of a list is feasible.
    pub fn feasible(&self, effects: &[Effect]) -> Condition {
        Condition::all(effects.iter().map(|&Effect { resource, state, .. }| {
            let Some(sources) = &self.system[resource].sources else { return Condition::TRUE };
            let mut from = [&sources[state as usize][..], &[state]].concat();
            from.retain(|&source| self.possible.get(&resource).is_none_or(|states| states[source as usize]));
            from.sort_unstable();
            from.dedup();
            if from.len() == self.count(resource, state, state).0 {
                return Condition::TRUE;
            }
            Condition::one_of(resource, from)
        }))
    }
}

/// Where a condition would hold once these resources were put in these states.
pub fn after(outcome: &IndexMap<GroupId, u32>, condition: &Condition) -> Condition {
    condition.map_atoms(&mut |atom| match *atom {
        Condition::Between(resource, low, high) if outcome.contains_key(&resource) => {
            Condition::Constant((low..=high).contains(&outcome[&resource]))
        }
        _ => atom.clone(),
    })
}

impl System {
    /// Where every effect of a list is feasible.
    pub(super) fn feasible(&self, effects: &[Effect]) -> Condition {
        Facts::given(self, &Condition::TRUE).feasible(effects)
    }

    /// Where a condition would hold after an ending, whose effects are skipped if they are infeasible.
    pub(super) fn after_ending(&self, effects: &[Effect], condition: &Condition) -> Condition {
        let (feasible, applied) = (self.feasible(effects), after(&Effect::outcome(effects), condition));
        if applied == *condition { applied } else { feasible.clone() & applied | !feasible & condition.clone() }
    }
}
