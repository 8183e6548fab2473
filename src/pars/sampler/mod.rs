//! The sampler: runs the flow functions on many runs at once.
//!
//! Runs wait in a pool for each state. A batch from the fullest pool goes through that state's flow, a test parts it
//! into two sets of lanes, and each set joins the pool of its next state. So runs that branch apart still fill the
//! vectors. Nothing that a run does depends on its batch, and tallies hold whole numbers, so their order is immaterial.

mod lanes;
mod random;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use lanes::{LANES, Lanes};
pub use random::draw;

use super::Limits;
use super::flow::{Branch, CLOCK, Columns, Flow, Flows, Id, Next, Op, START, StateId, not_a_number};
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
        let (mut worker, mut sum) = (Worker::default(), scorer.empty());
        loop {
            let first = next.fetch_add(*block, Relaxed);
            let is_wanted = || !limits.reached() && first < range.end.min(faulty.load(Relaxed));
            let streams = (first..range.end.min(first + block)).map(|run| random::stream(seed, run)).collect();
            match worker.run(scorer, streams, first == 0, is_wanted) {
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

/// The runs in one state: each one's place in its stream of draws, and a column for each slot.
#[derive(Default)]
struct Pool {
    streams: Vec<u64>,
    slots: Vec<Vec<f64>>,
}

#[derive(Default)]
struct Worker {
    flows: Flows,
    columns: Columns,
    pools: IndexMap<StateId, Pool, FxBuildHasher>,
    /// The streams of the batch.
    streams: Vec<u64>,
    /// The lanes that are being moved.
    chosen: Vec<usize>,
}

impl Worker {
    fn run(
        &mut self,
        scorer: &Scorer,
        streams: Vec<u64>,
        tracks: bool,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Option<Tally>, Diagnostic> {
        let mut tally = Tally { total: streams.len() as f64, ..scorer.empty() };
        self.pools.clear();
        self.pools.insert(START, Pool { slots: vec![vec![0.0; streams.len()]], streams });
        while is_wanted() {
            let fullest = self.pools.iter_mut().max_by_key(|(_, pool)| pool.streams.len());
            let Some((&state, pool)) = fullest.filter(|(_, pool)| !pool.streams.is_empty()) else {
                return Ok(Some(tally));
            };
            let (flow, left) = (self.flows.get(scorer.system, state)?, pool.streams.len().saturating_sub(LANES));
            self.streams.clear();
            self.streams.extend(pool.streams.drain(left..));
            self.columns.reset(flow.ops.len(), self.streams.len().next_multiple_of(64));
            for (slot, numbers) in pool.slots.iter_mut().enumerate().filter(|(slot, _)| flow.reads[*slot]) {
                let load = &mut |_, out: &mut [f64]| out[..numbers.len() - left].copy_from_slice(&numbers[left..]);
                self.columns.compute(&flow.ops, slot, load);
                numbers.truncate(left);
            }
            let lanes = Lanes::first(self.streams.len());
            let tracks = tracks && scorer.times.is_some();
            Batch { worker: self, scorer, flow: &flow, tally: &mut tally, tracks }.follow(&flow.tree, &lanes)?;
        }
        Ok(None)
    }
}

struct Batch<'a> {
    worker: &'a mut Worker,
    scorer: &'a Scorer<'a>,
    flow: &'a Flow,
    tally: &'a mut Tally,
    tracks: bool,
}

impl Batch<'_> {
    fn compute(&mut self, id: Id) {
        let (Worker { columns, streams, .. }, ops) = (&mut *self.worker, &self.flow.ops);
        columns.compute(ops, id, &mut |id, out| {
            let Op::Draw(noise, index) = ops[id] else { unreachable!("the slots that a flow reads are loaded") };
            random::fill(noise, streams, index, out);
        });
    }

    fn follow(&mut self, branch: &Branch, lanes: &Lanes) -> Result<(), Diagnostic> {
        match branch {
            _ if lanes.is_empty() => {}
            Branch::Test { test, span, yes, no } => {
                self.compute(test.left);
                self.compute(test.right);
                let columns = &self.worker.columns;
                let parts = lanes.part(columns.get(test.left), test.relation, columns.get(test.right));
                let [passed, failed] = parts.ok_or_else(|| not_a_number(span))?;
                self.follow(yes, &passed)?;
                self.follow(no, &failed)?;
            }
            Branch::Next(next) => self.go_on(next, lanes)?,
            Branch::End(.., judges) => judges.iter().try_for_each(|judge| self.follow(judge, lanes))?,
            Branch::Judged(judgement) => {
                self.scorer.judge(self.tally, judgement, lanes.count() as f64);
                for &(criterion, id) in &judgement.measures {
                    self.compute(id);
                    let (column, guarantee) = (self.worker.columns.get(id), judgement.guarantee);
                    lanes.for_each(|lane| {
                        self.scorer.measure(self.tally, guarantee, criterion, 1.0, (column[lane], 0.0))
                    });
                }
            }
            Branch::Fault(fault) => return Err(fault.clone()),
        }
        Ok(())
    }

    fn go_on(&mut self, next: &Next, lanes: &Lanes) -> Result<(), Diagnostic> {
        let flow = self.worker.flows.get(self.scorer.system, next.state)?;
        let values = || next.values.iter().enumerate().filter(|(slot, _)| flow.reads[*slot]);
        values().for_each(|(_, &id)| self.compute(id));
        if self.tracks {
            self.track(next, lanes);
        }
        let Worker { columns, pools, streams, chosen, .. } = &mut *self.worker;
        let pool = pools.entry(next.state).or_default();
        pool.slots.resize_with(next.values.len(), Vec::new);
        let advanced = |stream: &u64| random::advance(*stream, next.draws);
        if lanes.count() == streams.len() {
            pool.streams.extend(streams.iter().map(advanced));
            values().for_each(|(slot, &id)| pool.slots[slot].extend_from_slice(&columns.get(id)[..streams.len()]));
        } else {
            chosen.clear();
            lanes.for_each(|lane| chosen.push(lane));
            pool.streams.extend(chosen.iter().map(|&lane| advanced(&streams[lane])));
            for (slot, column) in values().map(|(slot, &id)| (slot, columns.get(id))) {
                pool.slots[slot].extend(chosen.iter().map(|&lane| column[lane]));
            }
        }
        Ok(())
    }

    fn track(&mut self, next: &Next, lanes: &Lanes) {
        for (name, id) in &next.watched {
            self.compute(*id);
            let [from, to, numbers] = [CLOCK, next.values[CLOCK], *id].map(|id| self.worker.columns.get(id));
            lanes.for_each(|lane| {
                self.scorer.track(self.tally, name, [from[lane], to[lane]], 1.0, (numbers[lane], 0.0))
            });
        }
    }
}
