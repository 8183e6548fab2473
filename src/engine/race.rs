//! Runs one engine, or both side by side.

use super::budget::Budget;
use super::{Engine, Halt, Job, Limit, Options, explicit, symbolic};

/// What the explicit engine may hold once the states are known to be too many for it. It can still find short traces.
const SCOUTING_MEMORY: u64 = 128 << 20;

/// About what the explicit engine needs for one state.
const BYTES_PER_STATE: f64 = 32.0;

pub fn run(job: &Job, options: &Options) -> Result<(), Halt> {
    let budget = Budget::new(options);
    match options.engine {
        // A diagram needs at least one level.
        _ if job.net.state_groups().next().is_none() => explicit::run(job, &budget),
        Engine::Explicit => explicit::run(job, &budget),
        Engine::Symbolic => symbolic::run(job, &budget, &|_| {}),
        Engine::Auto => race(job, options),
    }
}

fn race(job: &Job, options: &Options) -> Result<(), Halt> {
    let for_explicit = Budget::new(options);
    let for_symbolic = for_explicit.rival();
    let sized = |states: f64| {
        if !for_explicit.allows((states * BYTES_PER_STATE) as u64) {
            for_explicit.confine(SCOUTING_MEMORY);
        }
    };
    let end = |outcome: Result<(), Halt>, rival: &Budget| {
        if !matches!(outcome, Err(Halt::Limit(_))) {
            rival.cancel();
        }
        outcome
    };
    let outcomes = std::thread::scope(|scope| {
        let running = scope.spawn(|| end(symbolic::run(job, &for_symbolic, &sized), &for_explicit));
        let explicit = end(explicit::run(job, &for_explicit), &for_symbolic);
        (explicit, running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    match outcomes {
        (Ok(()), _) | (_, Ok(())) => Ok(()),
        (Err(Halt::Overflow(path)), _) | (_, Err(Halt::Overflow(path))) => Err(Halt::Overflow(path)),
        // Each may have lacked only what the other held.
        (Err(Halt::Limit(Limit::Memory)), Err(Halt::Limit(Limit::Memory))) => {
            match symbolic::run(job, &Budget::new(options), &sized) {
                Err(Halt::Limit(Limit::Memory)) if !for_explicit.is_confined() => {
                    explicit::run(job, &Budget::new(options))
                }
                outcome => outcome,
            }
        }
        (Err(Halt::Limit(Limit::Memory)), outcome) | (outcome, _) => outcome,
    }
}
