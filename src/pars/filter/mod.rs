//! The filter: propagates a mixture of Gaussians over the joint state through the flow functions.
//!
//! Each round takes every member through one period. A member is cut where a test parts it, and where sigma points
//! show that a function is not linear over it. The pieces become Gaussians again, and those in one discrete state are
//! merged while that loses little. No step drops probability. It never sees the sampler's runs.

mod extension;
mod mixture;
mod overlap;
mod piece;
mod propagate;
mod source;
mod unfit;

use itertools::Itertools;
use rayon::prelude::*;

pub use extension::Samples;
use mixture::{Key, Member};
use propagate::{Arrivals, Bench, Propagator};
pub use unfit::unfit;

use super::Limits;
use super::flow::{Id, Noise, Op, START, System, needed};
use super::tally::{Scorer, Tally};
use crate::source::Diagnostic;

/// The members that one thread takes at a time.
const CHUNK: usize = 64;
/// A Gaussian's tails reach where no run can, so an error counts only from this probability on.
const FAULTY: f64 = 1e-3;
/// The bases of the second and later axes of Hammersley's points.
const BASES: [usize; 3] = [3, 5, 7];

pub struct Filtered {
    pub tally: Tally,
    /// The most members that the mixture had.
    pub members: usize,
    /// Whether the bound on members made it move a notable weight between unlike members.
    pub thinned: bool,
}

/// Filters with at most `most` members, or says why it has no answer.
pub fn filter(
    scorer: &Scorer,
    most: usize,
    samples: &Samples,
    limits: &Limits,
) -> Result<Result<Filtered, &'static str>, Diagnostic> {
    let tolerance = 1.0 / most as f64;
    let lattice = lattice(scorer.system, most)?;
    let start = (Key { state: START, slots: vec![Some(0)] }, Member::certain(1.0 / lattice.len() as f64));
    let (mut members, mut peak) = (vec![start; lattice.len()], 1);
    let mut sum = Arrivals { tally: Tally { total: 1.0, ..scorer.empty() }, ..Arrivals::default() };
    let mut chooser = fastrand::Rng::with_seed(0);
    while !members.is_empty() {
        let seed = chooser.u64(..);
        let advance = |bench: &mut Bench, (chunk, members): (usize, &[(Key, Member)])| {
            let arrivals = &mut Arrivals { tally: scorer.empty(), ..Arrivals::default() };
            let chooser = &mut fastrand::Rng::with_seed(seed.wrapping_add(chunk as u64));
            for (index, (key, member)) in (chunk * CHUNK..).zip(members).take_while(|_| !limits.reached()) {
                let flow = &bench.flows.get(scorer.system, key.state)?;
                let pinned = if key.state == START { &lattice[index][..] } else { &[] };
                Propagator { scorer, samples, limits, flow, bench, arrivals, tolerance, chooser, work: 0 }
                    .run(key, member, pinned)?;
            }
            Ok(std::mem::take(arrivals))
        };
        let chunks = members.par_chunks(CHUNK).enumerate().map_init(Bench::default, advance);
        for arrivals in chunks.collect::<Vec<Result<_, Diagnostic>>>() {
            let Arrivals { members, tally, fault, gambled, overworked } = arrivals?;
            if overworked {
                return Ok(Err("one step depends on too many random numbers"));
            }
            sum.members.extend(members);
            sum.tally.absorb(&tally);
            sum.gambled += gambled;
            fault.into_iter().for_each(|(weight, fault)| sum.fault.get_or_insert((0.0, fault)).0 += weight);
        }
        if limits.reached() {
            return Ok(Err("it was stopped"));
        } else if let Some((_, fault)) = sum.fault.take_if(|(weight, _)| *weight >= FAULTY) {
            return Err(fault);
        }
        members = mixture::merge(sum.members.drain(..), tolerance);
        sum.gambled += mixture::thin(&mut members, most, chooser.f64());
        peak = peak.max(members.len());
    }
    // The tails that reached an error stand for no run, so the rest is the whole.
    sum.tally.total -= sum.fault.map_or(0.0, |(weight, _)| weight);
    Ok(Ok(Filtered { tally: sum.tally, members: peak, thinned: sum.gambled.sqrt() > 0.01 }))
}

/// Points at which to pin the uniform draws that are made at the start and then kept, such as a target's place. A
/// pinned slot is certain, so each point has a mixture of its own, and their sum integrates the draws out.
fn lattice(system: &System, most: usize) -> Result<Vec<Vec<(Id, f64)>>, Diagnostic> {
    let (start, mut kept) = (system.flow(START)?, Vec::new());
    for next in start.tree.nexts() {
        let flow = system.flow(next.state)?;
        kept.extend(flow.tree.nexts().iter().flat_map(|later| &later.values).filter_map(|&id| next.values.get(id)));
    }
    let is_kept = needed(&start.ops, kept);
    let fixed = start.draws.iter().filter(|&&id| is_kept[id] && matches!(start.ops[id], Op::Draw(Noise::Uniform, _)));
    let fixed = fixed.copied().collect_vec();
    let size = match fixed.len() {
        0 => 1,
        1 => most.div_ceil(8),
        _ => most.div_ceil(2),
    };
    let point = |index: usize| {
        let places = std::iter::once(size).chain(BASES).map(|base| mirrored(index, base, size));
        fixed.iter().copied().zip(places).collect()
    };
    Ok((0..size).map(point).collect())
}

/// The digits of an index below `size`, mirrored behind the point, and moved to the middle of their cell.
fn mirrored(index: usize, base: usize, size: usize) -> f64 {
    if size <= 1 {
        return 0.5;
    }
    ((index % base) as f64 + mirrored(index / base, base, size.div_ceil(base))) / base as f64
}
