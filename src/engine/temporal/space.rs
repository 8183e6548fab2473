//! What an engine offers to temporal logic.

use crate::engine::Limit;
use crate::net::{Choice, Condition, Net, TransitionId};

/// The reachable states of a net, and operations on sets of them.
pub trait Space {
    /// A set of reachable states, cheap to clone.
    type Set: Clone + PartialEq;

    fn net(&self) -> &Net;
    fn all(&self) -> Self::Set;
    fn none(&self) -> Self::Set;
    fn is_empty(&self, set: &Self::Set) -> bool;
    fn contains(&self, set: &Self::Set, marking: &[u32]) -> bool;

    /// The set of one reachable marking.
    fn only(&mut self, marking: &[u32]) -> Result<Self::Set, Limit>;
    fn and(&mut self, left: &Self::Set, right: &Self::Set) -> Result<Self::Set, Limit>;
    fn or(&mut self, left: &Self::Set, right: &Self::Set) -> Result<Self::Set, Limit>;
    fn minus(&mut self, left: &Self::Set, right: &Self::Set) -> Result<Self::Set, Limit>;

    /// The members that satisfy a condition.
    fn filter(&mut self, set: &Self::Set, condition: &Condition) -> Result<Self::Set, Limit>;

    /// Whether any state satisfies a condition.
    fn reaches(&mut self, condition: &Condition) -> Result<bool, Limit>;

    /// Whether it is known without a search that every state leads to one which satisfies a condition.
    fn is_plainly_always_possible(&mut self, _: &Condition) -> Result<bool, Limit> {
        Ok(false)
    }

    /// The states of `from` that have a step into `into`.
    fn before(&mut self, from: &Self::Set, into: &Self::Set) -> Result<Self::Set, Limit>;

    /// The states of `from` that one transition takes into `into`.
    fn before_by(&mut self, transition: TransitionId, from: &Self::Set, into: &Self::Set) -> Result<Self::Set, Limit>;

    /// The states of `from` that one of some sorted transitions takes into `into`.
    fn before_among(&mut self, among: &[TransitionId], from: &Self::Set, into: &Self::Set) -> Result<Self::Set, Limit>;

    /// The transitions, in order, that take some state of `from` into `into`.
    fn crossings(&mut self, from: &Self::Set, into: &Self::Set) -> Result<Vec<TransitionId>, Limit>;

    /// The states from which some path stays in `kept` until it comes to `goal`.
    fn until(&mut self, kept: &Self::Set, goal: &Self::Set) -> Result<Self::Set, Limit>;

    /// The states from which some path stays in `kept` for ever, or until it comes to `exits`.
    fn stay(&mut self, kept: &Self::Set, exits: &Self::Set) -> Result<Self::Set, Limit>;

    /// The shortest path from a marking through `kept` to `goal`. Of several, the one with the earliest transitions.
    fn path(&mut self, from: &[u32], kept: &Self::Set, goal: &Self::Set) -> Result<Option<Vec<TransitionId>>, Limit>;

    /// In a net with a circuit, the least choice with which a transition takes a marking into a set.
    fn choice(&self, transition: TransitionId, from: &[u32], into: &Self::Set) -> Option<Choice> {
        self.net().circuit.as_ref()?.choices()?.into_iter().find(|choice| {
            let next = self.net().fire_choosing(transition, choice, from, &mut drop);
            next.is_some_and(|next| self.contains(into, &next))
        })
    }

    /// Like [`until`](Self::until), by some sorted transitions only.
    fn until_among(&mut self, among: &[TransitionId], kept: &Self::Set, goal: &Self::Set) -> Result<Self::Set, Limit> {
        let (mut reached, mut layer) = (goal.clone(), goal.clone());
        while !self.is_empty(&layer) {
            let open = self.minus(kept, &reached)?;
            layer = self.before_among(among, &open, &layer)?;
            reached = self.or(&reached, &layer)?;
        }
        Ok(reached)
    }

    /// Of conditions that together rule out a set, some that still do and of which none can go. Earlier ones are
    /// preferred. (Junker's QuickXplain.)
    fn ruling_out(&mut self, set: &Self::Set, conditions: &[Condition]) -> Result<Vec<Condition>, Limit> {
        if self.is_empty(set) {
            return Ok(Vec::new());
        }
        if conditions.len() <= 1 {
            return Ok(conditions.to_vec());
        }
        let (early, late) = conditions.split_at(conditions.len() / 2);
        let despite_early = self.filter(set, &Condition::all(early.iter().cloned()))?;
        let late = self.ruling_out(&despite_early, late)?;
        let despite_late = self.filter(set, &Condition::all(late.iter().cloned()))?;
        Ok([self.ruling_out(&despite_late, early)?, late].concat())
    }

    /// The reachable states outside a set.
    fn not(&mut self, set: &Self::Set) -> Result<Self::Set, Limit> {
        self.minus(&self.all(), set)
    }

    /// The reachable states that satisfy a condition.
    fn satisfying(&mut self, condition: &Condition) -> Result<Self::Set, Limit> {
        self.filter(&self.all(), condition)
    }
}
