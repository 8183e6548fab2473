//! The predecessors of every state, in flat arrays.

use std::sync::Mutex;

use rayon::prelude::*;

use super::batch::{LANES, Lanes};
use super::stepper::{Program, Stepper, append_rows};
use super::store::Store;
use crate::engine::Limit;
use crate::engine::budget::{Account, Budget};

/// Edges are sorted within blocks of this many targets, which fit a cache.
const BLOCK: usize = 1 << 16;

/// How many edges a thread gathers for a block before it hands them over.
const PILE: usize = 1 << 12;

/// A source in the first two words, and a target within its block in the third.
type Edge = [u16; 3];

pub struct Predecessors<'a>(Vec<Block<'a>>);

struct Block<'a> {
    /// Where each target's sources begin, and then their total.
    starts: Vec<u32>,
    sources: Vec<u32>,
    _account: Account<'a>,
}

impl<'a> Predecessors<'a> {
    pub fn of(program: &Program, store: &Store, all: &[Lanes], budget: &'a Budget) -> Result<Self, Limit> {
        let blocks = store.slots().div_ceil(BLOCK);
        let piles: Vec<_> = (0..blocks).map(|_| Mutex::new((Vec::new(), budget.account()))).collect();
        let hand_over = |block: usize, pile: &mut Vec<Edge>| -> Result<(), Limit> {
            let (piles, account) = &mut *piles[block].lock().expect("no thread panicked");
            account.add(size_of_val(&pile[..]))?;
            piles.push(pile.clone());
            pile.clear();
            Ok(())
        };
        let threads = rayon::current_num_threads();
        (0..threads).into_par_iter().try_for_each(|thread| {
            let _account = budget.claim((blocks - 1) * PILE * size_of::<Edge>())?;
            let (mut stepper, mut rows, mut own) = (Stepper::new(program), Vec::new(), vec![Vec::new(); blocks]);
            let mut file = |rows: &mut Vec<u64>| {
                let mut outcome = Ok(());
                store.find_rows(rows, |target, source| {
                    let pile = &mut own[target / BLOCK];
                    pile.push([source as u16, (source >> 16) as u16, target as u16]);
                    if pile.len() == PILE && outcome.is_ok() {
                        outcome = hand_over(target / BLOCK, pile);
                    }
                });
                rows.clear();
                outcome
            };
            for (batch, &lanes) in all.iter().enumerate().skip(thread).step_by(threads) {
                budget.check()?;
                stepper.load(store.rows(batch * LANES), store.width);
                stepper.expand(lanes, std::iter::empty(), |_, lanes, next| {
                    append_rows(&mut rows, lanes, next, store.width, |lane| (batch * LANES + lane) as u64);
                    if rows.len() < 4 * PILE { Ok(()) } else { file(&mut rows) }
                })?;
            }
            file(&mut rows)?;
            own.iter_mut().enumerate().try_for_each(|(block, pile)| hand_over(block, pile))
        })?;
        let sorted = piles.into_par_iter().map(|piles| {
            let (piles, _account) = piles.into_inner().expect("no thread panicked");
            Block::sort(&piles, BLOCK.min(store.slots()), budget)
        });
        Ok(Self(sorted.collect::<Result<_, _>>()?))
    }

    pub fn before(&self, target: usize) -> impl Iterator<Item = usize> {
        let (block, at) = (&self.0[target / BLOCK], target % BLOCK);
        block.sources[block.starts[at] as usize..block.starts[at + 1] as usize].iter().map(|&source| source as usize)
    }
}

impl<'a> Block<'a> {
    fn sort(piles: &[Vec<Edge>], targets: usize, budget: &'a Budget) -> Result<Self, Limit> {
        budget.check()?;
        let total = u32::try_from(piles.iter().map(Vec::len).sum::<usize>()).map_err(|_| Limit::Memory)? as usize;
        let _account = budget.claim(4 * (targets + total))?;
        let (mut starts, mut sources) = (vec![0_u32; targets + 1], vec![0; total]);
        piles.iter().flatten().for_each(|edge| starts[usize::from(edge[2])] += 1);
        (1..=targets).for_each(|at| starts[at] += starts[at - 1]);
        piles.iter().flatten().for_each(|&[low, high, target]| {
            starts[usize::from(target)] -= 1;
            sources[starts[usize::from(target)] as usize] = u32::from(low) | u32::from(high) << 16;
        });
        Ok(Self { starts, sources, _account })
    }
}
