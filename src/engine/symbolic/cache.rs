//! Remembers the results of operations on diagrams, and forgets one when another needs its slot.

use super::forest::Edge;
use crate::engine::budget::{Account, Budget};

/// An operation, which is never zero, and its arguments.
pub type Key = [u32; 4];

const SMALLEST: usize = 1 << 10;

pub struct Cache<'a> {
    slots: Vec<(Key, Edge)>,
    /// Results stored since it last tried to grow.
    stored: usize,
    account: Account<'a>,
}

impl<'a> Cache<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { slots: vec![Default::default(); SMALLEST], stored: 0, account: budget.account() }
    }

    #[inline]
    fn slot(&self, key: Key) -> usize {
        let [low, high] = [[key[0], key[1]], [key[2], key[3]]].map(|[a, b]| u64::from(a) << 32 | u64::from(b));
        let product = u128::from(low ^ 0x243f_6a88_85a3_08d3) * u128::from(high ^ 0x9e37_79b9_7f4a_7c15);
        ((product >> 64) as usize ^ product as usize) & (self.slots.len() - 1)
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Edge> {
        let (held, result) = self.slots[self.slot(key)];
        (held == key).then_some(result)
    }

    /// Stores a result. It grows while it is in heavy use, but not past `most` slots, nor past the budget.
    #[inline]
    pub fn put(&mut self, key: Key, result: Edge, most: usize) {
        let slot = self.slot(key);
        self.slots[slot] = (key, result);
        self.stored += 1;
        if self.stored > self.slots.len() / 2 {
            self.stored = 0;
            if self.slots.len() < most && self.account.set(2 * size_of_val(&self.slots[..])).is_ok() {
                self.grow();
            }
        }
    }

    /// Each result belongs in its old slot or in that slot's new twin, so a copy of the table has them all.
    #[cold]
    fn grow(&mut self) {
        self.slots.extend_from_within(..);
        self.stored = self.slots.len() / 4;
    }
}
