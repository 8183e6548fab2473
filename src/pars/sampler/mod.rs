//! The sampler: runs the flow functions on many runs at once.
//!
//! Runs wait in a pool for each state. A batch from the fullest pool goes through that state's flow, a test parts it
//! into two sets of lanes, and each set joins the pool of its next state. So runs that branch apart still fill the
//! vectors. Nothing that a run does depends on its batch, and tallies hold whole numbers, so their order is immaterial.

mod asking;
mod batch;
mod kernel;
mod lanes;
mod random;
mod survey;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use asking::Programs;
use batch::Batch;
use kernel::{Kernel, Tiles};
use lanes::{LANES, Lanes};
pub use random::draw;
pub use survey::survey;

use super::Limits;
use super::flow::{Columns, Flow, Flows, Id, START, StateId};
use super::tally::{Scorer, Tally};
use crate::shard::Shard;
use crate::source::Diagnostic;

/// The most runs that one thread takes at a time.
const LARGEST_BLOCK: u64 = 8192;
/// A job has about this many blocks, if they are neither too large nor too small for that.
const BLOCKS: u64 = 16;

/// The runs to make.
pub struct Runs {
    pub range: Range<u64>,
    /// How many one thread takes at a time. The job's first block alone gives the tracks, whose sums are not whole and
    /// so depend on their order.
    pub block: u64,
}

impl Runs {
    pub fn new(total: u64, shard: Shard) -> Self {
        let block = (total / BLOCKS).next_power_of_two().clamp(LANES as u64, LARGEST_BLOCK);
        Self { range: shard.stretch(total, block), block }
    }
}

/// Tallies the runs, or the blocks of them that end before a limit.
pub fn sample(scorer: &Scorer, seed: u64, Runs { range, block }: &Runs, limits: &Limits) -> Result<Tally, Diagnostic> {
    // Of several faults, the earliest block's is reported, whichever thread finds one first.
    let (next, faulty) = (AtomicU64::new(range.start), AtomicU64::new(u64::MAX));
    let work = |_| {
        let (mut worker, mut sum) = (Worker::new(limits), scorer.empty());
        loop {
            let first = next.fetch_add(*block, Relaxed);
            let is_wanted = || !limits.reached() && first < range.end.min(faulty.load(Relaxed));
            let start = Pool::start(seed, first..range.end.min(first + block));
            match worker.run(scorer, start, first == 0, is_wanted) {
                Ok(Some(tally)) => sum.absorb(&tally),
                Ok(None) => return Ok(sum),
                Err(fault) => {
                    faulty.fetch_min(first, Relaxed);
                    return Err((first, fault));
                }
            }
        }
    };
    let mut shares: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
    shares.sort_by_key(|share| share.as_ref().err().map(|(first, _)| *first));
    shares.into_iter().try_fold(scorer.empty(), |mut sum, share| {
        sum.absorb(&share.map_err(|(_, fault)| fault)?);
        Ok(sum)
    })
}

/// The runs in one state: each one's number and its place in its stream of draws, and a column for each slot.
#[derive(Default)]
struct Pool {
    runs: Vec<u64>,
    streams: Vec<u64>,
    slots: Vec<Vec<f64>>,
}

impl Pool {
    fn start(seed: u64, runs: Range<u64>) -> Self {
        let streams: Vec<_> = runs.clone().map(|run| random::stream(seed, run)).collect();
        Self { runs: runs.collect(), slots: vec![vec![0.0; streams.len()]], streams }
    }
}

struct Worker<'a> {
    flows: Flows,
    columns: Columns,
    pools: IndexMap<StateId, Pool, FxBuildHasher>,
    /// The runs of the batch, and their streams.
    runs: Vec<u64>,
    streams: Vec<u64>,
    /// The lanes that are being moved.
    chosen: Vec<usize>,
    /// The nodes that the tests on the way to the present branch have computed.
    tested: Vec<Id>,
    /// For each way out of a flow, by its address.
    kernels: FxHashMap<usize, Kernel>,
    tiles: Tiles,
    programs: Programs<'a>,
}

impl<'a> Worker<'a> {
    fn new(limits: &'a Limits<'a>) -> Self {
        let (flows, columns, pools, runs, streams, chosen, tested, kernels, tiles) = Default::default();
        Self { flows, columns, pools, runs, streams, chosen, tested, kernels, tiles, programs: Programs::new(limits) }
    }

    fn run(
        &mut self,
        scorer: &'a Scorer<'a>,
        start: Pool,
        tracks: bool,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Option<Tally>, Diagnostic> {
        let mut tally = Tally { total: start.runs.len() as f64, ..scorer.empty() };
        self.pools.clear();
        self.pools.insert(START, start);
        let mut fullest = Vec::new();
        while is_wanted() {
            // Among many pools, as a fleet has, the search would cost more than one batch, so it finds several.
            if fullest.is_empty() {
                let waiting = self.pools.iter().enumerate().filter(|(_, (_, pool))| !pool.runs.is_empty());
                let sizes = waiting.map(|(at, (&state, pool))| (pool.runs.len(), at, state));
                fullest.extend(sizes.k_largest_relaxed(1 + self.pools.len() / 64).rev());
            }
            let Some((.., state)) = fullest.pop() else { return Ok(Some(tally)) };
            let (flow, mut pool) = (self.flows.get(scorer.system, state)?, std::mem::take(&mut self.pools[&state]));
            self.load(&mut pool, &flow);
            self.pools[&state] = pool;
            self.follow(scorer, &flow, &mut tally, tracks && scorer.times.is_some())?;
        }
        Ok(None)
    }

    /// Takes a batch from a pool.
    fn load(&mut self, pool: &mut Pool, flow: &Flow) {
        let left = pool.runs.len().saturating_sub(LANES);
        for (batch, waiting) in [(&mut self.runs, &mut pool.runs), (&mut self.streams, &mut pool.streams)] {
            batch.clear();
            batch.extend_from_slice(&waiting[left..]);
            waiting.truncate(left);
        }
        self.columns.reset(flow.ops.len(), self.runs.len().next_multiple_of(64));
        for (slot, numbers) in pool.slots.iter_mut().enumerate().filter(|(slot, _)| flow.reads[*slot]) {
            let load = &mut |_, out: &mut [f64]| out[..numbers.len() - left].copy_from_slice(&numbers[left..]);
            self.columns.compute(flow, slot, load);
            numbers.truncate(left);
        }
    }

    /// Takes the batch through its flow.
    fn follow(
        &mut self,
        scorer: &'a Scorer<'a>,
        flow: &Flow,
        tally: &mut Tally,
        tracks: bool,
    ) -> Result<(), Diagnostic> {
        let lanes = Lanes::first(self.runs.len());
        Batch { worker: self, scorer, flow, tally, tracks }.follow(&flow.tree, &lanes)
    }
}
