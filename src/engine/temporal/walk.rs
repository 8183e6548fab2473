//! A path under construction.

use super::Space;
use crate::engine::{Limit, Path};
use crate::net::{Marking, Net, TransitionId};

/// A run from the initial marking, taken on the net's plain firing rule.
#[derive(Clone)]
pub struct Walk {
    pub path: Path,
    /// The initial marking, and the one after each step.
    pub markings: Vec<Marking>,
}

impl Walk {
    pub fn new(net: &Net) -> Self {
        Self { path: Path::default(), markings: vec![net.initial()] }
    }

    pub fn len(&self) -> usize {
        self.path.steps.len()
    }

    pub fn here(&self) -> &[u32] {
        &self.markings[self.len()]
    }

    pub fn fire(&mut self, net: &Net, transition: TransitionId) -> Result<(), Limit> {
        self.markings.push(net.fire(transition, self.here()).ok_or_else(astray)?);
        self.path.steps.push(transition);
        Ok(())
    }

    /// Takes the first step that leads into a set, if there is one.
    pub fn step_into<S: Space>(&mut self, space: &S, into: &S::Set) -> bool {
        let step = space.net().successors(self.here()).find(|(_, next)| space.contains(into, next));
        let Some((transition, next)) = step else { return false };
        self.path.steps.push(transition);
        self.markings.push(next);
        true
    }

    /// Goes through `kept` to `goal`, which the caller knows to be possible.
    pub fn go<S: Space>(&mut self, space: &mut S, kept: &S::Set, goal: &S::Set) -> Result<(), Limit> {
        if !space.contains(goal, self.here()) {
            for transition in space.path(self.here(), kept, goal)?.ok_or_else(astray)? {
                self.fire(space.net(), transition)?;
            }
        }
        Ok(())
    }

    /// Forgets all but the first `steps` steps.
    pub fn truncate(&mut self, steps: usize) {
        self.path.steps.truncate(steps);
        self.markings.truncate(steps + 1);
    }

    /// Marks the steps from `start` on as a loop, which begins as near `earliest` as the same infinite run allows.
    pub fn close_loop(&mut self, mut start: usize, earliest: usize) {
        while start > earliest
            && self.path.steps.last() == Some(&self.path.steps[start - 1])
            && self.markings[self.len() - 1] == self.markings[start - 1]
        {
            self.truncate(self.len() - 1);
            start -= 1;
        }
        self.path.loop_from = Some(start);
    }
}

/// The sets promised a path that the firing rule does not give. It is reported, since no wrong trace may be shown.
pub fn astray() -> Limit {
    Limit::Beyond("a trace did not replay, which is a bug in skillcheck".into())
}
