//! Remembers the results of operations on diagrams, and forgets one when another needs its slot.

use super::forest::{Edge, Node};
use crate::engine::Limit;
use crate::engine::budget::Budget;
use crate::engine::pages::Pages;

/// An operation, which is never zero, and its arguments.
pub type Key = [u32; 4];

pub struct Cache<'a> {
    /// A key, then its result's node and cost. The padding keeps a slot within one line of the processor's cache.
    slots: Pages<'a, [Key; 2]>,
    /// Results stored since it last tried to grow.
    stored: usize,
    budget: &'a Budget,
}

impl<'a> Cache<'a> {
    pub fn new(budget: &'a Budget) -> Result<Self, Limit> {
        Ok(Self { slots: Pages::zeroed(1 << 10, budget)?, stored: 0, budget })
    }

    /// Forgets everything, and keeps no more than `most` slots.
    pub fn clear(&mut self, most: usize) {
        match (self.slots.len() > 2 * most).then(|| Self::new(self.budget)) {
            Some(Ok(small)) => *self = small,
            _ => self.slots.fill(Default::default()),
        }
    }

    #[inline(always)]
    fn slot(&self, key: Key) -> usize {
        let pair = |at: usize, seed: u64| u128::from((u64::from(key[at + 1]) << 32 | u64::from(key[at])) ^ seed);
        let product = pair(0, 0x243f_6a88_85a3_08d3) * pair(2, 0x9e37_79b9_7f4a_7c15);
        ((product >> 64) as usize ^ product as usize) & (self.slots.len() - 1)
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Edge> {
        let [held, [node, cost, ..]] = self.slots[self.slot(key)];
        (held == key).then_some(Edge { node: Node(node), cost })
    }

    /// Stores a result. It grows while it is in heavy use, but not past `most` slots, nor past the budget.
    #[inline]
    pub fn put(&mut self, key: Key, result: Edge, most: usize) {
        let slot = self.slot(key);
        self.slots[slot] = [key, [result.node.0, result.cost, 0, 0]];
        self.stored += 1;
        if self.stored > self.slots.len() / 2 {
            self.stored = 0;
            if self.slots.len() < most {
                self.grow();
            }
        }
    }

    /// Each result belongs in its old slot or in that slot's new twin, so two copies of the table have them all.
    #[cold]
    fn grow(&mut self) {
        if let Ok(mut larger) = Pages::zeroed(2 * self.slots.len(), self.budget) {
            larger.chunks_exact_mut(self.slots.len()).for_each(|half| half.copy_from_slice(&self.slots));
            (self.stored, self.slots) = (self.slots.len() / 2, larger);
        }
    }
}
