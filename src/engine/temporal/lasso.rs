//! Builds an accepted path: a stem, then a fair loop or a deadlock.

use super::Space;
use super::product::{Component, Duty, Move, Product, Ring, Sets};
use super::walk::{Walk, astray};
use crate::engine::Limit;

/// A walk through the product.
struct Tour<'t, S: Space> {
    space: &'t mut S,
    product: &'t Product<'t, S>,
    walk: &'t mut Walk,
    /// The automaton's state at the end of the walk.
    state: usize,
    /// The steps that the walk had taken before.
    departure: usize,
}

/// Extends a walk, which ends in an accepted state, to an accepted path.
pub fn extend<S: Space>(space: &mut S, product: &Product<S>, walk: &mut Walk) -> Result<(), Limit> {
    let mut rings = Vec::new();
    product.accepted(space, &mut |ring| rings.push(ring))?;
    let ends = product.ends(space)?;
    let mut tour = Tour { space, product, departure: walk.len(), walk, state: 0 };
    if !tour.follow(&product.every_move(), &rings, &ends)? {
        return Err(astray());
    }
    if tour.is_in(&product.rests) {
        return Ok(());
    }
    let component = product.components.iter().find(|it| it.states.contains(&tour.state)).ok_or_else(astray)?;
    while !tour.try_loop(component)? {}
    Ok(())
}

impl<S: Space> Tour<'_, S> {
    fn is_in(&self, sets: &Sets<S>) -> bool {
        self.space.contains(&sets[self.state], self.walk.here())
    }

    /// Closes a loop at the present state, or else moves on to a state that cannot come back to it.
    fn try_loop(&mut self, component: &Component) -> Result<bool, Limit> {
        let (product, start, state) = (self.product, self.walk.len(), self.state);
        let mut anchor = vec![self.space.none(); product.cores.len()];
        anchor[state] = self.space.only(self.walk.here())?;
        let mut rings = Vec::new();
        let returning = product
            .reach(self.space, &component.moves, &product.cores, anchor.clone(), &mut |ring| rings.push(ring))?;
        for &duty in &component.duties {
            let done = match duty {
                Duty::Visit(condition) => self.walk.markings[start..].iter().any(|marking| condition.holds(marking)),
                Duty::Step if self.walk.len() > start => true,
                Duty::Step => self.shortest_round(component, &returning, &anchor)?,
                Duty::Keep(_) => false,
            };
            if !done && !self.perform(component, duty, &returning)? {
                self.walk.truncate(start);
                self.state = state;
                return if self.perform(component, duty, &product.cores)? { Ok(false) } else { Err(astray()) };
            }
        }
        if !self.follow(&component.moves, &rings, &anchor)? {
            return Err(astray());
        }
        self.walk.close_loop(start, self.departure);
        Ok(true)
    }

    /// Leaves the anchor and comes back, if that is possible.
    fn shortest_round(&mut self, component: &Component, kept: &Sets<S>, anchor: &Sets<S>) -> Result<bool, Limit> {
        let last = Product::entering(self.space, self.product.chosen(&component.moves), kept, anchor)?;
        Ok(self.go(component, kept, &last)? && self.step(self.product.chosen(&component.moves), anchor))
    }

    /// Does a duty without leaving `kept`, if that is possible.
    fn perform(&mut self, component: &Component, duty: Duty, kept: &Sets<S>) -> Result<bool, Limit> {
        let goal = self.product.doing(self.space, component, duty, kept)?;
        let moves = self.product.chosen(&component.moves).filter(|step| duty.is_done_by(step));
        Ok(self.go(component, kept, &goal)? && (matches!(duty, Duty::Visit(_)) || self.step(moves, kept)))
    }

    fn go(&mut self, component: &Component, kept: &Sets<S>, goal: &Sets<S>) -> Result<bool, Limit> {
        if self.is_in(goal) {
            return Ok(true);
        }
        let mut rings = Vec::new();
        self.product.reach(self.space, &component.moves, kept, goal.clone(), &mut |ring| rings.push(ring))?;
        self.follow(&component.moves, &rings, goal)
    }

    /// Goes from ring to earlier ring until it comes to the goal. It does not move if it is in no ring.
    fn follow(&mut self, moves: &[usize], mut rings: &[Ring<S>], goal: &Sets<S>) -> Result<bool, Limit> {
        loop {
            let here = |ring: &Ring<S>| ring.state == self.state && self.space.contains(&ring.closed, self.walk.here());
            let Some(at) = rings.iter().position(here) else { return Ok(false) };
            self.walk.go(self.space, &rings[at].kept, &rings[at].base)?;
            if self.is_in(goal) {
                return Ok(true);
            }
            rings = &rings[..at];
            let mut into = |ring: &Ring<S>| {
                self.product.chosen(moves).any(|step| step.to == ring.state && self.take(step, &ring.closed))
            };
            if !rings.iter().any(&mut into) {
                return Err(astray());
            }
        }
    }

    /// Takes the first of the moves that has a step into `into`.
    fn step<'m>(&mut self, mut moves: impl Iterator<Item = &'m Move<S>>, into: &Sets<S>) -> bool
    where
        S: 'm,
    {
        moves.any(|step| self.take(step, &into[step.to]))
    }

    fn take(&mut self, step: &Move<S>, into: &S::Set) -> bool {
        let open = step.from == self.state && self.space.contains(&step.label, self.walk.here());
        let taken = open && self.walk.step_into(self.space, into);
        if taken {
            self.state = step.to;
        }
        taken
    }
}
