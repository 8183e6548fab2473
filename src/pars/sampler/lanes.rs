//! Sets of the runs in a batch.

use multiversion::multiversion;

use crate::pars::value::Relation;

/// The most runs in a batch. A flow's columns should fit in the processor's nearest caches.
pub const LANES: usize = 512;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Lanes([u64; LANES / 64]);

impl Lanes {
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|word| u64::MAX.unbounded_shr(64 - count.saturating_sub(word * 64).min(64) as u32)))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (word, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                visit(word * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    /// Those in which the relation holds and those in which it does not, unless an operand is not a number.
    pub fn part(&self, left: &[f64], relation: Relation, right: &[f64]) -> Option<[Self; 2]> {
        let parts = [relation, relation.negated()].map(|relation| among(self, left, relation, right));
        (0..self.0.len()).all(|word| parts[0].0[word] | parts[1].0[word] == self.0[word]).then_some(parts)
    }
}

/// The columns' lengths are multiples of 64.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn among(lanes: &Lanes, left: &[f64], relation: Relation, right: &[f64]) -> Lanes {
    let mut found = *lanes;
    macro_rules! keep {
        ($x:ident, $y:ident => $test:expr) => {
            for (word, left, right) in
                itertools::izip!(&mut found.0, left.as_chunks::<64>().0, right.as_chunks::<64>().0)
            {
                let mut bits = 0;
                for (lane, ($x, $y)) in left.iter().zip(right).enumerate() {
                    bits |= u64::from($test) << lane;
                }
                *word &= bits;
            }
        };
    }
    match relation {
        Relation::LESS => keep!(x, y => x < y),
        Relation::AT_MOST => keep!(x, y => x <= y),
        Relation::GREATER => keep!(x, y => x > y),
        Relation::AT_LEAST => keep!(x, y => x >= y),
        _ => keep!(x, y => relation.holds(*x, *y)),
    }
    found
}
