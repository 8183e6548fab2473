//! Many states side by side, word by word, so that one vector instruction serves several.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use multiversion::multiversion;

/// The most states in a batch.
pub const LANES: usize = 1024;

/// So few states are quicker one by one than in a block of vector instructions.
const FEW: usize = 4;

/// A set of a batch's states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lanes(pub [u64; LANES / 64]);

impl Lanes {
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|block| !u64::MAX.unbounded_shl(count.saturating_sub(block * 64) as u32)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, block| any | block) == 0
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|block| block.count_ones() as usize).sum()
    }

    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    pub fn lowest(&self) -> Option<usize> {
        let block = self.0.iter().position(|&block| block != 0)?;
        Some(block * 64 + self.0[block].trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (block, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                visit(block * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut kept = Self::default();
        self.for_each(|lane| kept.0[lane / 64] |= u64::from(keep(lane)) << (lane % 64));
        kept
    }

    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|block| join(self.0[block], other.0[block])))
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for Lanes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl BitOrAssign for Lanes {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for Lanes {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

/// Up to [`LANES`] packed states, with one column for each word.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    words: Vec<u64>,
    width: usize,
    len: usize,
    /// The length of a column: whole blocks of 64.
    stride: usize,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn lanes(&self) -> Lanes {
        Lanes::first(self.len)
    }

    pub fn column(&self, word: usize) -> &[u64] {
        &self.words[word * self.stride..][..self.stride]
    }

    fn column_mut(&mut self, word: usize) -> &mut [u64] {
        &mut self.words[word * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn word(&self, lane: usize, word: usize) -> u64 {
        self.words[word * self.stride + lane]
    }

    fn reshape(&mut self, width: usize, len: usize) {
        (self.width, self.len, self.stride) = (width, len, len.next_multiple_of(64));
        if self.words.len() < width * self.stride {
            self.words.resize(width * self.stride, 0);
        }
    }

    /// Becomes the first `width` words of each row.
    pub fn load(&mut self, rows: &[u64], row_width: usize, width: usize) {
        self.reshape(width, rows.len() / row_width);
        for word in 0..width {
            self.column_mut(word).iter_mut().zip(rows.chunks_exact(row_width)).for_each(|(to, row)| *to = row[word]);
        }
    }

    /// Becomes some states of another batch, in order, with zeros in any words that those lack.
    pub fn gather(&mut self, from: &Self, lanes: &Lanes, width: usize) {
        self.reshape(width, lanes.count());
        for word in 0..from.width {
            let (source, target, mut next) = (from.column(word), self.column_mut(word), 0);
            lanes.for_each(|lane| {
                target[next] = source[lane];
                next += 1;
            });
        }
        (from.width..width).for_each(|word| self.column_mut(word).fill(0));
    }

    /// The lanes, among `among`, in which `word & mask` is from `low` to `low + span`.
    pub fn within(&self, word: usize, mask: u64, low: u64, span: u64, mut among: Lanes) -> Lanes {
        if self.len <= FEW {
            let passes = |lane| u64::from((self.word(lane, word) & mask).wrapping_sub(low) <= span) << lane;
            among.0[0] &= (0..self.len).map(passes).sum::<u64>();
            return among;
        }
        within(self.column(word), mask, low, span, among)
    }

    /// Replaces a word by `(word & keep) + add` in some lanes.
    pub fn write(&mut self, word: usize, keep: u64, add: u64, lanes: &Lanes) {
        if self.len <= FEW {
            for lane in (0..self.len).filter(|lane| lanes.0[0] >> lane & 1 == 1) {
                self.column_mut(word)[lane] = (self.word(lane, word) & keep).wrapping_add(add);
            }
            return;
        }
        write(self.column_mut(word), keep, add, lanes);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn within(column: &[u64], mask: u64, low: u64, span: u64, mut among: Lanes) -> Lanes {
    for (block, wanted) in column.as_chunks::<64>().0.iter().zip(&mut among.0) {
        if *wanted != 0 {
            let mut found = 0;
            for (lane, word) in block.iter().enumerate() {
                found |= u64::from((word & mask).wrapping_sub(low) <= span) << lane;
            }
            *wanted &= found;
        }
    }
    among
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn write(column: &mut [u64], keep: u64, add: u64, lanes: &Lanes) {
    for (block, &chosen) in column.as_chunks_mut::<64>().0.iter_mut().zip(&lanes.0) {
        if chosen != 0 {
            for (lane, word) in block.iter_mut().enumerate() {
                let all_or_none = (chosen >> lane & 1).wrapping_neg();
                *word = (*word & (keep | !all_or_none)).wrapping_add(add & all_or_none);
            }
        }
    }
}
