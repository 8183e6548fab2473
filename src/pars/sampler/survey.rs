//! The samples on which the filter tries the user's programs.
//!
//! A localiser's answer depends on all that it has been told, so a sample cannot be drawn afresh at each step. Each is
//! a whole run with its own history. When half have ended, the rest are split in two, histories and all, so that late
//! and unlikely parts of a mission have as many samples as its start.

use super::asking::Observations;
use super::{Pool, START, Worker, random};
use crate::pars::Limits;
use crate::pars::tally::Scorer;
use crate::source::Diagnostic;

/// The number of the first sample, which is past those of the sampler's runs.
const FIRST: u64 = 1 << 40;
/// After this many splits, the runs that go on have a probability of under 1 in 8,000.
const SPLITS: usize = 12;

/// What the programs answer to about `count` samples at a time. It is not complete if a limit is reached.
pub fn survey(scorer: &Scorer, count: usize, limits: &Limits) -> Result<Observations, Diagnostic> {
    let (mut worker, mut tally, mut fresh) = (Worker::new(limits), scorer.empty(), FIRST + count as u64..);
    worker.programs.observations = Some(Observations::new());
    worker.pools.insert(START, Pool::start(0, FIRST..fresh.start));
    let mut splits = 0;
    while !limits.reached() {
        for (state, mut pool) in std::mem::take(&mut worker.pools) {
            while !pool.runs.is_empty() {
                let flow = worker.flows.get(scorer.system, state)?;
                worker.load(&mut pool, &flow);
                worker.follow(scorer, &flow, &mut tally, false)?;
            }
        }
        let going: usize = worker.pools.values().map(|pool| pool.runs.len()).sum();
        if 2 * going > count {
            continue;
        } else if going == 0 || splits == SPLITS {
            break;
        }
        splits += 1;
        for Pool { runs, streams, slots } in worker.pools.values_mut() {
            for (index, twin) in (0..runs.len()).zip(&mut fresh) {
                worker.programs.copy(runs[index], twin);
                runs.push(twin);
                streams.push(random::stream(0, twin));
            }
            slots.iter_mut().for_each(|numbers| numbers.extend_from_within(..));
        }
    }
    Ok(worker.programs.observations.take().unwrap_or_default())
}
