//! Shows at a glance that a condition can always come true, even where not every marking returns to the initial one.
//!
//! If every marking leads to one of a few others, then whatever lies ahead of each of those is always possible. So a
//! fleet with one fault needs a search for the skills that the fault loses, and none for the rest.

use super::diagrams::{Diagrams, Set};
use super::forest::Node;
use super::saturation::Reach;
use super::system::FORWARD;
use crate::engine::Limit;
use crate::engine::temporal::Space;
use crate::net::{Condition, Marking, Net, Update};

/// The question at which the sinks are sought. Fewer are quicker to answer one by one.
const WORTHWHILE: usize = 8;
/// The most sinks.
const MOST: usize = 8;
/// How often a random walk tries each transition, on average.
const TRIES: usize = 32;

#[derive(Default)]
pub struct Sinks {
    asked: usize,
    /// All that lies ahead of each sink, or nothing if they are not known.
    ahead: Vec<Set>,
}

impl Diagrams<'_> {
    pub fn lies_ahead_of_every_sink(&mut self, condition: &Condition) -> Result<bool, Limit> {
        self.sinks.asked += 1;
        if self.sinks.asked == WORTHWHILE && self.net().circuit.is_none() {
            self.ration(2 * self.system.forest.meter.work);
            let found = self.find_sinks();
            self.ration(u64::MAX);
            self.sinks.ahead =
                found.or_else(|limit| if limit == Limit::Memory { Ok(Vec::new()) } else { Err(limit) })?;
        }
        for ahead in self.sinks.ahead.clone() {
            if !self.meets(&ahead, condition)? {
                return Ok(false);
            }
        }
        Ok(!self.sinks.ahead.is_empty())
    }

    fn find_sinks(&mut self) -> Result<Vec<Set>, Limit> {
        let (all, mut left, mut ahead) = (self.all(), self.all(), Vec::new());
        for _ in 0..MOST {
            let sink = self.only(&wander(self.net(), self.member(&left)))?;
            let behind = self.until(&all, &sink)?;
            ahead.push(self.set(|it| Ok(it.mover(FORWARD, Reach::Closure).saturate(0, sink.node(), Node::ANY)?.node))?);
            left = self.minus(&left, &behind)?;
            if self.is_empty(&left) {
                return Ok(ahead);
            }
        }
        Ok(Vec::new())
    }
}

/// Where a random walk ends. It tends to have met every fault, so that many markings lead there.
fn wander(net: &Net, mut marking: Marking) -> Marking {
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..TRIES * net.transitions.len() {
        let transition = &net.transitions[random.usize(..net.transitions.len())];
        if transition.guard.holds(&marking) {
            Update::apply(&transition.updates, &mut marking, &mut |_| {});
        }
    }
    marking
}
