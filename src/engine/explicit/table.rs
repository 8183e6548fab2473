//! A growing hash set of whole packed states.

use super::batch::LANES;
use super::layout::specialised;
use crate::engine::Limit;
use crate::engine::budget::Budget;
use crate::engine::pages::Pages;

/// How many rows ahead of the probe their slots are fetched.
pub const LOOKAHEAD: usize = 24;

/// The high bits choose the slot, and the low bits the table among several.
#[inline(always)]
pub fn hash(state: impl Iterator<Item = u64>) -> u64 {
    state.fold(0x243f_6a88_85a3_08d3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(8)
    })
}

/// Open addressing with linear probing. A slot is `width` words, and empty if the first is zero.
pub struct Table<'a> {
    words: Pages<'a, u64>,
    width: usize,
    /// A power of two, and at least one batch.
    slots: usize,
    len: usize,
    budget: &'a Budget,
}

impl<'a> Table<'a> {
    pub fn new(width: usize, budget: &'a Budget) -> Result<Self, Limit> {
        Ok(Self { words: Pages::zeroed(LANES * width, budget)?, width, slots: LANES, len: 0, budget })
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Inserts the states of rows that have one more word, a tag. The rows of new states are appended to `fresh`.
    pub fn insert(&mut self, rows: &[u64], fresh: &mut Vec<u64>) -> Result<(), Limit> {
        let width = self.width;
        for rows in rows.chunks(4 * LANES * (width + 1)) {
            while (self.len + rows.len() / (width + 1)) * 5 > self.slots * 4 {
                self.grow()?;
            }
            let (before, slots) = (fresh.len(), self.slots);
            let words = &mut self.words;
            specialised!(width, insert(words, slots, width, rows, fresh));
            self.len += (fresh.len() - before) / (width + 1);
        }
        Ok(())
    }

    fn grow(&mut self) -> Result<(), Limit> {
        let (width, slots) = (self.width, self.slots * 2);
        let mut larger = Pages::zeroed(slots * width, self.budget)?;
        let words: &mut [u64] = &mut larger;
        // States keep their order, so both tables are read and written from start to end.
        specialised!(
            width,
            for state in self.words().chunks_exact(width).filter(|state| state[0] != 0) {
                let (Ok(slot) | Err(slot)) = probe(words, slots, state, hash(state.iter().copied()));
                words[slot * width..][..width].copy_from_slice(state);
            }
        );
        (self.words, self.slots) = (larger, slots);
        Ok(())
    }
}

#[inline(always)]
fn insert(words: &mut [u64], slots: usize, width: usize, rows: &[u64], fresh: &mut Vec<u64>) {
    let mut hashes = [0; 32];
    let count = rows.len() / (width + 1);
    let row = |at: usize| &rows[at * (width + 1)..][..=width];
    for at in 0..count + LOOKAHEAD {
        if at < count {
            hashes[at % 32] = hash(row(at)[..width].iter().copied());
            prefetch(words, slots, width, hashes[at % 32]);
        }
        if let Some(at) = at.checked_sub(LOOKAHEAD)
            && let Err(slot) = probe(words, slots, &row(at)[..width], hashes[at % 32])
        {
            words[slot * width..][..width].copy_from_slice(&row(at)[..width]);
            fresh.extend_from_slice(row(at));
        }
    }
}

#[inline(always)]
fn first_slot(slots: usize, hash: u64) -> usize {
    (hash >> (u64::BITS - slots.trailing_zeros())) as usize
}

/// The slot that holds a state, or else the one in which it belongs.
#[inline(always)]
pub fn probe(words: &[u64], slots: usize, state: &[u64], hash: u64) -> Result<usize, usize> {
    let mut slot = first_slot(slots, hash);
    loop {
        let held = &words[slot * state.len()..][..state.len()];
        if held.iter().zip(state).all(|(a, b)| a == b) {
            return Ok(slot);
        }
        if held[0] == 0 {
            return Err(slot);
        }
        slot = (slot + 1) & (slots - 1);
    }
}

/// Starts loading the first four slots for a hash, within which most probes end.
#[inline(always)]
pub fn prefetch(words: &[u64], slots: usize, width: usize, hash: u64) {
    let _address = words.as_ptr().wrapping_add(first_slot(slots, hash) * width);
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
        _mm_prefetch::<_MM_HINT_T0>(_address.wrapping_add(4 * width - 1).cast());
    }
}
