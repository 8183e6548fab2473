//! Free choice, and the logic that reacts to it: the part of a net that a synchronous controller needs.

use std::ops::Not;

use super::{Condition, GroupId};

/// For each of a circuit's free groups, whether it gets the number 1. A net without a circuit has only the empty choice.
pub type Choice = Vec<bool>;

/// What every step of a net does between the guard and the updates of its transition: the environment makes a
/// [`Choice`], and then all latches change at once.
///
/// Gates are shared and have no group, so no engine has to store them or to enumerate their cases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    /// The groups that the environment sets to 0 or 1. Each keeps that number, unless it has a latch.
    pub free: Vec<GroupId>,
    /// The choices that may be made, as a condition on the free groups alone. There is at least one.
    pub allowed: Condition,
    /// Each reads only earlier ones.
    pub gates: Vec<Gate>,
    /// At most one for each group.
    pub latches: Vec<Latch>,
    /// Pairs of groups that work together, in the order of the program. A hint for speed, which is never trusted.
    pub ties: Vec<[GroupId; 2]>,
}

/// One operation of a [`Circuit`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// A condition on the marking as the choice leaves it.
    Test(Condition),
    /// Both wires are high.
    And(Wire, Wire),
}

/// The output of a gate, or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(u32);

/// Gives a group the number beside the first of these wires that is high, or else 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Latch {
    /// The group.
    pub group: GroupId,
    /// Its wires and their numbers.
    pub cases: Vec<(Wire, u32)>,
}

impl Wire {
    /// The output of the gate at this position.
    pub const fn of(gate: usize) -> Self {
        Self(2 * gate as u32)
    }

    /// The position of its gate.
    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    /// Whether it carries the opposite of its gate.
    pub fn is_inverted(self) -> bool {
        self.0 % 2 == 1
    }

    /// Whether it is high, given the output of each gate.
    pub fn is_high(self, outputs: &[bool]) -> bool {
        outputs[self.gate()] != self.is_inverted()
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Circuit {
    /// The most choices that are ever listed one by one.
    pub const MAX_CHOICES: usize = 1 << 12;

    /// Writes a choice into a marking.
    pub fn choose(&self, choice: &[bool], marking: &mut [u32]) {
        self.free.iter().zip(choice).for_each(|(group, &value)| marking[group.index()] = value.into());
    }

    /// The output of each gate in a marking that holds the choice.
    pub fn outputs(&self, marking: &[u32]) -> Vec<bool> {
        let mut outputs = Vec::with_capacity(self.gates.len());
        for gate in &self.gates {
            outputs.push(match gate {
                Gate::Test(condition) => condition.holds(marking),
                Gate::And(a, b) => a.is_high(&outputs) && b.is_high(&outputs),
            });
        }
        outputs
    }

    /// Makes a choice and reacts to it, unless it is not allowed.
    pub(super) fn react(&self, choice: &[bool], marking: &mut [u32]) -> Option<()> {
        self.choose(choice, marking);
        let outputs =
            (choice.len() == self.free.len() && self.allowed.holds(marking)).then(|| self.outputs(marking))?;
        for Latch { group, cases } in &self.latches {
            marking[group.index()] = cases.iter().find(|(wire, _)| wire.is_high(&outputs)).map_or(0, |case| case.1);
        }
        Some(())
    }

    /// The allowed choices from the least up, unless they are too many to list.
    pub fn choices(&self) -> Option<Vec<Choice>> {
        let mut begun = vec![(Choice::new(), self.allowed.clone())];
        for &group in &self.free {
            let longer = begun.iter().flat_map(|(choice, rest)| {
                [false, true].map(|value| ([&choice[..], &[value]].concat(), rest.given(group, value.into())))
            });
            begun = longer.filter(|(_, rest)| *rest != Condition::FALSE).collect();
            if begun.len() > Self::MAX_CHOICES {
                return None;
            }
        }
        Some(begun.into_iter().map(|(choice, _)| choice).collect())
    }
}
