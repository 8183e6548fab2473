//! The markings that are one step from another.

use std::ops::Range;

use crate::net::{GroupId, Marking};

/// Each is kept as what it changes. A fleet has both many steps and long markings, so copies would be quadratic.
#[derive(Clone, Debug, Default)]
pub struct Successors {
    from: Marking,
    /// Equal to `from`, except during a step.
    scratch: Marking,
    /// Groups and their new values.
    changes: Vec<(usize, u32)>,
    /// Each step's changes, and whether it is expected.
    steps: Vec<(Range<usize>, bool)>,
}

impl Successors {
    /// Starts again, with no step yet.
    pub fn begin(&mut self, from: &[u32]) {
        from.clone_into(&mut self.from);
        from.clone_into(&mut self.scratch);
        self.changes.clear();
        self.steps.clear();
    }

    /// Adds a step that changes at most the sorted groups `written`.
    pub fn add(&mut self, written: &[GroupId], expected: bool, step: impl FnOnce(&mut [u32])) {
        step(&mut self.scratch);
        let first = self.changes.len();
        for group in written.iter().map(|group| group.index()) {
            let value = std::mem::replace(&mut self.scratch[group], self.from[group]);
            self.changes.extend((value != self.from[group]).then_some((group, value)));
        }
        debug_assert!(self.scratch == self.from);
        self.steps.push((first..self.changes.len(), expected));
    }

    /// What `look` makes of each marking, and of whether its step is expected.
    pub fn each<T>(&self, mut look: impl FnMut(&[u32], bool) -> T) -> impl Iterator<Item = T> {
        let mut marking = self.from.clone();
        self.steps.iter().map(move |(range, expected)| {
            let changes = &self.changes[range.clone()];
            changes.iter().for_each(|&(group, value)| marking[group] = value);
            let seen = look(&marking, *expected);
            changes.iter().for_each(|&(group, _)| marking[group] = self.from[group]);
            seen
        })
    }

    /// The positions of the steps that lead to a marking.
    pub fn leading_to(&self, to: &[u32]) -> impl Iterator<Item = usize> + use<'_> {
        let wanted: Vec<_> =
            to.iter().copied().enumerate().filter(|&(group, value)| value != self.from[group]).collect();
        (0..self.steps.len()).filter(move |&step| self.changes[self.steps[step].0.clone()] == wanted)
    }
}
