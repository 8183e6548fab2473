//! Free choice, and the logic that reacts to it: the part of a net that a synchronous controller needs.

use std::ops::Not;

use rustc_hash::FxHashSet;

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
        // Each holds the first values of a choice, what is asked of the others, and those that must be 0.
        let mut begun = vec![(Choice::new(), self.allowed.clone(), FxHashSet::default())];
        let mut choices = Vec::new();
        while let Some((mut choice, rest, mut barred)) = begun.pop() {
            let mut rest = without_barred(&rest, &mut barred);
            for &group in &self.free[choice.len()..] {
                if !barred.contains(&group) {
                    let high = rest.given(group, 1);
                    begun.extend(
                        (high != Condition::FALSE).then(|| ([&choice[..], &[true]].concat(), high, barred.clone())),
                    );
                    rest = rest.given(group, 0);
                }
                choice.push(false);
                if begun.len() > Self::MAX_CHOICES {
                    return None;
                }
            }
            choices.extend((rest != Condition::FALSE).then_some(choice));
            if choices.len() > Self::MAX_CHOICES {
                return None;
            }
        }
        Some(choices)
    }
}

/// Adds the free groups that a condition plainly holds at 0, and gives what is left of it. One input of an exclusion bars
/// all the others, which would otherwise be found out one by one.
fn without_barred(condition: &Condition, barred: &mut FxHashSet<GroupId>) -> Condition {
    for part in condition.conjuncts() {
        let Condition::Not(inner) = part else { continue };
        let ruled_out = if let Condition::Any(all) = &**inner { all } else { std::slice::from_ref(&**inner) };
        barred.extend(
            ruled_out
                .iter()
                .filter_map(|it| if let Condition::Between(group, 1, 1) = *it { Some(group) } else { None }),
        );
    }
    condition.map_atoms(&mut |atom| match *atom {
        Condition::Between(group, low, _) if barred.contains(&group) => Condition::Constant(low == 0),
        _ => atom.clone(),
    })
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn choices_are_all_that_are_allowed_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let free = (0..6).map(GroupId).collect_vec();
        for _ in 0..500 {
            let mut some = || Condition::any((0..random.u32(1..4)).map(|_| Condition::is(GroupId(random.u32(..6)), 1)));
            let allowed = !(some() & some()) & !(some() & some()) & (!some() | some()) & (some() | some());
            let every = free.iter().map(|_| [false, true]).multi_cartesian_product();
            let plain =
                every.filter(|choice| allowed.holds(&choice.iter().map(|&it| it.into()).collect_vec())).collect_vec();
            let circuit = Circuit { free: free.clone(), allowed, gates: vec![], latches: vec![], ties: vec![] };
            assert_eq!(circuit.choices(), Some(plain));
        }
    }
}
