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
        let (net, here) = (space.net(), self.here());
        let step = net.transition_ids().find_map(|transition| {
            let choice = if net.circuit.is_some() { Some(space.choice(transition, here, into)?) } else { None };
            let next = net.fire_choosing(transition, choice.as_deref().unwrap_or_default(), here, &mut drop)?;
            space.contains(into, &next).then_some((transition, choice, next))
        });
        let Some((transition, choice, next)) = step else { return false };
        self.path.steps.push(transition);
        self.path.choices.extend(choice);
        self.markings.push(next);
        true
    }

    /// Goes through `kept` to `goal`, which the caller knows to be possible.
    pub fn go<S: Space>(&mut self, space: &mut S, kept: &S::Set, goal: &S::Set) -> Result<(), Limit> {
        if space.net().circuit.is_some() {
            return self.go_choosing(space, kept, goal);
        }
        if !space.contains(goal, self.here()) {
            for transition in space.path(self.here(), kept, goal)?.ok_or_else(astray)? {
                self.fire(space.net(), transition)?;
            }
        }
        Ok(())
    }

    /// The engines' own paths have no choices, so this goes through the rings of states around the goal.
    fn go_choosing<S: Space>(&mut self, space: &mut S, kept: &S::Set, goal: &S::Set) -> Result<(), Limit> {
        let (mut ring, mut unseen, mut nearer) = (goal.clone(), kept.clone(), Vec::new());
        while !space.contains(&ring, self.here()) {
            if space.is_empty(&ring) {
                return Err(astray());
            }
            unseen = space.minus(&unseen, &ring)?;
            let wider = space.before(&unseen, &ring)?;
            nearer.push(std::mem::replace(&mut ring, wider));
        }
        nearer.iter().rev().all(|ring| self.step_into(space, ring)).then_some(()).ok_or_else(astray)
    }

    /// Forgets all but the first `steps` steps.
    pub fn truncate(&mut self, steps: usize) {
        self.path.steps.truncate(steps);
        self.path.choices.truncate(steps);
        self.markings.truncate(steps + 1);
    }

    /// Marks the steps from `start` on as a loop, which begins as near `earliest` as the same infinite run allows.
    pub fn close_loop(&mut self, mut start: usize, earliest: usize) {
        while start > earliest
            && self.path.steps.last() == Some(&self.path.steps[start - 1])
            && self.path.choices.last() == self.path.choices.get(start - 1)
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
