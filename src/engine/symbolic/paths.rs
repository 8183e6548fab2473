//! Shortest paths through sets of markings.
//!
//! Breadth-first layers are cheap near their start and grow fast; the distances of all markings, by saturation, cost
//! the same however far the goal is. Neither can tell its cost beforehand, so they get work in turns.

use super::diagrams::{Diagrams, Set};
use super::meter::Stop;
use super::saturation::Reach;
use super::system::{BACKWARD, FORWARD};
use crate::engine::Limit;
use crate::engine::temporal::{Space, astray};
use crate::net::TransitionId;

/// The work that layers get before distances are first tried.
const HEAD_START: u64 = 1 << 16;

/// What is known about the ways from one marking through one set.
pub struct Origin {
    kept: Set,
    /// The markings at each distance.
    layers: Vec<Set>,
    unseen: Set,
    distances: Option<Set>,
    /// The work spent on layers, and the amount at which distances get their next turn.
    spent: u64,
    due: u64,
}

impl Origin {
    pub fn new(start: Set, kept: Set) -> Self {
        Self { unseen: kept.clone(), kept, layers: vec![start], distances: None, spent: 0, due: HEAD_START }
    }

    /// Of the shortest paths to `goal`, the one with the earliest transitions.
    pub fn path(&mut self, space: &mut Diagrams, from: &[u32], goal: &Set) -> Result<Option<Vec<TransitionId>>, Limit> {
        let Some((mut ring, distance)) = self.nearest(space, goal)? else { return Ok(None) };
        // Each ring holds the markings at one distance that are on some shortest path.
        let mut rings = Vec::new();
        for distance in (0..distance).rev() {
            let closer = match &self.distances {
                None => space.before(&self.layers[distance], &ring)?,
                Some(distances) => space.set(|system| {
                    let around = system.step(BACKWARD, ring.node(), self.kept.node())?;
                    Ok(system.forest.nearest(distances.node(), around)?.node)
                })?,
            };
            rings.push(std::mem::replace(&mut ring, closer));
        }
        let (mut here, mut steps) = (from.to_vec(), Vec::new());
        for ring in rings.iter().rev() {
            let step = space.net().successors(&here).find(|(_, next)| space.contains(ring, next));
            let (transition, next) = step.ok_or_else(astray)?;
            steps.push(transition);
            here = next;
        }
        Ok(Some(steps))
    }

    /// The nearest markings of `goal`, and their distance.
    fn nearest(&mut self, space: &mut Diagrams, goal: &Set) -> Result<Option<(Set, usize)>, Limit> {
        let mut distance = 0;
        loop {
            if let Some(distances) = &self.distances {
                let least = space.attempt(|it| it.system.forest.cheapest(distances.node(), goal.node()))?;
                let found = space.set(|system| Ok(system.forest.nearest(distances.node(), goal.node())?.node))?;
                return Ok((!space.is_empty(&found)).then_some((found, least.cost as usize)));
            }
            let before = space.system.forest.meter.work;
            if distance == self.layers.len() {
                let last = &self.layers[distance - 1];
                self.unseen = space.minus(&self.unseen, last)?;
                let next = space.set(|system| system.step(FORWARD, last.node(), self.unseen.node()))?;
                self.layers.push(next);
            }
            let found = space.and(goal, &self.layers[distance])?;
            if !space.is_empty(&found) || space.is_empty(&self.layers[distance]) {
                return Ok((!space.is_empty(&found)).then_some((found, distance)));
            }
            self.spent += space.system.forest.meter.work - before;
            if self.spent >= self.due {
                self.try_distances(space)?;
            }
            distance += 1;
        }
    }

    fn try_distances(&mut self, space: &mut Diagrams) -> Result<(), Stop> {
        self.due = 2 * self.spent;
        let distances = space.set(|system| {
            system.forest.begin(Some(self.due));
            Ok(system.mover(FORWARD, Reach::Distance).saturate(0, self.layers[0].node(), self.kept.node())?.node)
        });
        match distances {
            Ok(distances) => (self.distances, self.layers) = (Some(distances), Vec::new()),
            Err(Stop::Spent | Stop::Memory) => {}
            Err(stop) => return Err(stop),
        }
        Ok(())
    }
}
