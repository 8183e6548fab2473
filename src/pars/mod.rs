//! Missions in PARS, and how likely they are to succeed.
//!
//! This is the VIPARS method of Lyons, Arkin and others. The processes are unfolded into flow functions, which two
//! independent methods then solve: a filter over mixtures of Gaussians, and a sampler.
//!
//! ```
//! use skillcheck::pars::{Analysis, Mission};
//! use skillcheck::source::Source;
//!
//! let text = "Toss = Delay<1> ; Ran<uniform(0, 1)><u> ; (Lss<u, 0.5> | Gte<u, 0.5> ; Toss)
//!             system Toss
//!             guarantee soon: P(stops within 3) >= 0.8";
//! let prediction = Mission::read(&Source::new("toss.pars", text), &[])?.predict(&Analysis::default())?;
//! assert_eq!(prediction.guarantees[0].filter.as_ref().map(|filter| filter.probability), Some(0.875));
//! # Ok::<(), skillcheck::source::Error>(())
//! ```

mod assess;
mod black_box;
mod client;
mod conclude;
mod explain;
mod filter;
mod flow;
mod maths;
mod pool;
mod prediction;
mod program;
mod read;
mod sampler;
mod statistics;
mod sweep;
mod tally;
mod trails;
mod trials;
mod value;

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

pub(crate) use client::{Client, Remark};
pub use explain::{Case, Dependency, ExplainedState, Explanation};
pub use prediction::*;
pub(crate) use program::linear;
pub use statistics::Validation;
pub(crate) use sweep::label;
pub use sweep::{Sweep, SweepPoint, Swept};
pub use trails::{OnMap, Spot, Trail};
pub use trials::read_trials;
// For the plain interpreter that the tests compare with.
#[doc(hidden)]
pub use {flow::Noise, read::LIBRARY, sampler::draw, statistics::interval};

use crate::engine::{Options, STACK};
use crate::shard::Shard;
use crate::source::provenance::Provenance;
use crate::source::{Diagnostic, Error, Source};
use assess::Results;
use flow::System;
use program::{Program, TICKS_PER_SECOND};
use sampler::Runs;
use tally::Scorer;

/// The latest time that a guarantee can name, in seconds.
pub const LONGEST_TIME: f64 = 1e9;
/// How long runs are followed for a guarantee that names no time, in seconds.
const DEFAULT_HORIZON: f64 = 3600.0;

/// How to analyse a mission.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// How many runs the sampler makes, if it is used.
    pub runs: Option<u64>,
    /// Which runs those are.
    pub seed: u64,
    /// The most members in the filter's mixture, if it is used.
    pub members: Option<usize>,
    /// The time in seconds up to which time curves go, if that is past their guarantee's limit.
    pub until: Option<f64>,
    /// Whether to follow the watched numbers over time.
    pub tracks: bool,
    /// If the programs that the mission names may be started: how long each may take over one reply.
    pub programs: Option<Duration>,
    /// The part of the work to do, if others do the rest. The first part has the filter and the tracks.
    pub shard: Option<Shard>,
    /// The threads, the deadline, and the signal to stop.
    pub options: Options,
}

impl Analysis {
    /// The default number of runs.
    pub const RUNS: u64 = 100_000;
    /// The default bound on members.
    pub const MEMBERS: usize = 2048;
}

impl Default for Analysis {
    fn default() -> Self {
        let (runs, members) = (Some(Self::RUNS), Some(Self::MEMBERS));
        Self {
            runs,
            seed: 0,
            members,
            until: None,
            tracks: false,
            programs: None,
            shard: None,
            options: Options::default(),
        }
    }
}

/// What can end an analysis early.
struct Limits<'a> {
    options: &'a Options,
    /// As in [`Analysis::programs`].
    programs: Option<Duration>,
}

impl Limits<'_> {
    fn reached(&self) -> bool {
        self.options.check().is_err()
    }
}

/// A system of processes, with the guarantees that it should meet.
#[derive(Debug)]
pub struct Mission {
    program: Program,
    /// The mission's own file comes last.
    sources: Vec<Arc<Source>>,
    settings: Vec<String>,
}

impl Mission {
    /// Reads a mission and what it imports. `settings` gives other values to constants, by name.
    pub fn read(source: &Arc<Source>, settings: &[(String, String)]) -> Result<Self, Error> {
        let (program, sources) = with_threads(Some(1), || read::read(source, settings))?;
        Ok(Self {
            program,
            sources,
            settings: settings.iter().map(|(name, value)| format!("{name}={value}")).collect(),
        })
    }

    /// The files that it was read from.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.sources.iter()
    }

    /// What is legal in those files, but unlikely to be meant.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_skills = self.program.skills.iter().flat_map(|it| it.warnings.iter().chain(&it.requirements.warnings));
        of_skills.chain(&self.program.warnings)
    }

    /// Its states, their periods and their flow functions.
    pub fn explain(&self) -> Result<Explanation, Error> {
        with_threads(Some(1), || Ok(explain::explain(&System::new(&self.program, f64::MAX, Vec::new())?)?))
    }

    /// Assesses each guarantee. An error that some run reaches, such as a deadlock, is an error of the mission.
    pub fn predict(&self, analysis: &Analysis) -> Result<Prediction, Error> {
        with_threads(analysis.options.threads, || Ok(self.assess(analysis).map_err(read::blame_caller)?))
    }

    fn assess(&self, analysis: &Analysis) -> Result<Prediction, Diagnostic> {
        let until = analysis.until.map(|seconds| (seconds * TICKS_PER_SECOND).round());
        let unlimited = until.unwrap_or(DEFAULT_HORIZON * TICKS_PER_SECOND);
        let horizons = self.program.guarantees.iter().map(|it| it.limit.unwrap_or(unlimited)).collect_vec();
        let until = until.filter(|until| horizons.iter().any(|horizon| horizon < until));
        // A guarantee reads the values at its own limit, so each limit has a pass. They all make the same runs.
        let mut passes = horizons.iter().copied().chain(until).sorted_by(f64::total_cmp).dedup().collect_vec();
        if passes.is_empty() {
            passes.push(unlimited);
        }
        let (mut assessments, mut tracks, mut map) = (vec![None::<Assessment>; horizons.len()], Vec::new(), None);
        for &horizon in &passes {
            let judged = horizons.iter().positions(|&own| own == horizon || (own < horizon && until == Some(horizon)));
            let system = System::new(&self.program, horizon, judged.collect())?;
            let scorer = Scorer::new(&system, analysis.tracks && passes.last() == Some(&horizon));
            let results = solve(&scorer, analysis)?;
            for &index in &system.guarantees {
                let longer = results.assess(index);
                let Some(own) = &mut assessments[index] else {
                    assessments[index] = Some(longer);
                    continue;
                };
                own.curves.iter_mut().zip(longer.curves).filter(|(own, _)| own.is_time).for_each(|(own, it)| *own = it);
            }
            (tracks, map) = (results.tracks(), results.on_map());
        }
        if analysis.shard.is_none() {
            assessments.iter_mut().flatten().for_each(Assessment::drop_slight_failures);
        }
        Ok(Prediction {
            provenance: Provenance::of(self.sources()),
            mission: self.sources.last().map_or("", |source| source.name()).to_owned(),
            settings: self.settings.clone(),
            seed: analysis.seed,
            guarantees: assessments.into_iter().flatten().collect(),
            tracks,
            map,
        })
    }
}

fn solve<'a>(scorer: &'a Scorer<'a>, analysis: &Analysis) -> Result<Results<'a>, Diagnostic> {
    let limits = &Limits { options: &analysis.options, programs: analysis.programs };
    let shard = analysis.shard.unwrap_or(Shard::WHOLE);
    let sample = |runs| sampler::sample(scorer, analysis.seed, &runs, limits).map(|tally| (tally, runs));
    let sampled = analysis.runs.map(|total| sample(Runs::new(total, shard))).transpose()?;
    let members = analysis.members.filter(|_| shard.is_first());
    if let Some(reason) = members.and_then(|_| filter::unfit(scorer.system.program)) {
        return Ok(Results { scorer, sampled, filtered: Some(Err(reason)) });
    }
    let samples = filter::Samples::new(members.unwrap_or(0), limits);
    let filtered = members.map(|most| filter::filter(scorer, most.max(1), &samples, limits));
    samples.fault().map_or(Ok(()), Err)?;
    let filtered = match filtered {
        None => None,
        Some(Ok(filtered)) => Some(filtered.map_err(str::to_owned)),
        // The filter approximates, so an error that no sampled run reached may be its own doing.
        Some(Err(fault)) if sampled.is_some() => Some(Err(format!("it reached an error, {}", Error::from(fault)))),
        Some(Err(fault)) => return Err(fault),
    };
    Ok(Results { scorer, sampled, filtered })
}

fn with_threads<T: Send>(threads: Option<usize>, job: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(STACK).build();
    pool.map_err(|cause| Diagnostic::error(format!("cannot start a thread: {cause}")))?.install(job)
}
