//! Runs one engine, or both side by side.

use super::budget::Budget;
use super::{Engine, Halt, Job, Limit, Options, explicit, symbolic};

/// What the explicit engine may hold once the states are known to be too many for it. It can still find short traces.
const SCOUTING_MEMORY: u64 = 128 << 20;

/// About what the explicit engine needs for one state.
const BYTES_PER_STATE: f64 = 32.0;

/// With more, a circuit's choices are too many or too long to be worth listing.
const FEW_INPUTS: usize = 64;

pub fn run(job: &Job, options: &Options) -> Result<(), Halt> {
    let budget = Budget::new(options);
    match options.engine {
        // A diagram needs at least one level.
        _ if job.net.state_groups().next().is_none() => explicit::run(job, &budget),
        Engine::Explicit => explicit::run(job, &budget),
        Engine::Symbolic => symbolic::run(job, &budget, &|_| {}),
        Engine::Auto
            if job.net.circuit.as_ref().is_some_and(|it| it.free.len() > FEW_INPUTS || it.choices().is_none()) =>
        {
            symbolic::run(job, &budget, &|_| {})
        }
        Engine::Auto => race(job, options),
    }
}

fn race(job: &Job, options: &Options) -> Result<(), Halt> {
    let for_explicit = Budget::new(options);
    let (for_symbolic, for_second) = (for_explicit.rival(), for_explicit.rival());
    let sized = |states: f64| {
        if !for_explicit.allows((states * BYTES_PER_STATE) as u64) {
            for_explicit.confine(SCOUTING_MEMORY);
        }
    };
    let end = |outcome: Result<(), Halt>| {
        if !matches!(outcome, Err(Halt::Limit(_))) {
            [&for_explicit, &for_symbolic, &for_second].into_iter().for_each(Budget::cancel);
        }
        outcome
    };
    let outcomes = std::thread::scope(|scope| {
        let running = scope.spawn(|| end(symbolic::run(job, &for_symbolic, &sized)));
        let mut outcome = explicit::run(job, &for_explicit);
        // Where there are too many states to store, a second symbolic engine takes over the free core.
        if is_out_of_memory(&outcome) && for_explicit.is_confined() && for_second.threads() > 1 {
            outcome = symbolic::run(&Job { reversed: true, ..*job }, &for_second, &sized);
        }
        (end(outcome), running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    match outcomes {
        (Ok(()), _) | (_, Ok(())) => Ok(()),
        (Err(Halt::Overflow(path)), _) | (_, Err(Halt::Overflow(path))) => Err(Halt::Overflow(path)),
        (first, _) if !is_out_of_memory(&first) => first,
        (_, second) if !is_out_of_memory(&second) => second,
        // Each may have lacked only what the other held.
        _ => match symbolic::run(job, &Budget::new(options), &sized) {
            alone if is_out_of_memory(&alone) && !for_explicit.is_confined() => {
                explicit::run(job, &Budget::new(options))
            }
            alone => alone,
        },
    }
}

fn is_out_of_memory(outcome: &Result<(), Halt>) -> bool {
    matches!(outcome, Err(Halt::Limit(Limit::Memory)))
}
