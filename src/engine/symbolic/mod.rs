//! The symbolic engine: sets of states as decision diagrams, explored by saturation.

mod algebra;
mod cache;
mod circuit;
mod count;
mod diagrams;
mod encoding;
mod forest;
mod meter;
mod order;
mod paths;
mod region;
mod relation;
mod saturation;
mod sinks;
mod system;
mod tables;
#[cfg(test)]
mod tests;
mod veto;

use diagrams::Diagrams;
use meter::Stop;
use system::System;
pub use tables::Tables;
pub use veto::vetoes;

use super::budget::Budget;
use super::temporal::{Space, astray, solve};
use super::{Halt, Job, Limit, STACK};
use crate::net::Net;

/// The work that the first order gets before another is tried, on top of a share for the size of the net.
const FIRST_TURN: u64 = 1 << 17;

/// Does a job. `sized` is told roughly how many states there are, as soon as that is known.
pub fn run(job: &Job, budget: &Budget, sized: &(dyn Fn(f64) + Sync)) -> Result<(), Halt> {
    on_deep_stack(job.net, || work(job, budget, sized))?
}

/// Operations on diagrams recurse once for each level.
fn on_deep_stack<T: Send>(net: &Net, work: impl FnOnce() -> T + Send) -> Result<T, Limit> {
    let thread = std::thread::Builder::new().stack_size(STACK + 4096 * net.groups.len());
    std::thread::scope(|scope| {
        let running = thread.spawn_scoped(scope, work).map_err(|_| Limit::Memory)?;
        Ok(running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn work(job: &Job, budget: &Budget, sized: &dyn Fn(f64)) -> Result<(), Halt> {
    let mut space = explore(job.net, budget).map_err(Limit::from)?;
    sized(count::estimate(&space.system.forest, space.all.node()));
    if space.reaches(job.overflow)? {
        let overflowing = space.satisfying(job.overflow)?;
        return Err(Halt::Overflow(space.path(&job.net.initial(), &space.all(), &overflowing)?.ok_or_else(astray)?));
    }
    if let Some(counts) = job.counts {
        let counted = space.attempt(|Diagrams { system, all, .. }| {
            let guards = job.net.transitions.iter().map(|transition| system.encoding.test(&transition.guard, true));
            let guards = guards.collect::<Result<Vec<_>, _>>()?;
            let mut counts = count::count(&system.forest, &system.encoding.relations, all.node(), &guards)?;
            if let Some(circuit) = &job.net.circuit {
                counts.edges *= system.count_choices(circuit)?;
            }
            Ok(counts)
        });
        let _ = counts.set(counted.map_err(Limit::from)?);
    }
    Ok(solve(space, job, &budget.progress().by_symbolic, Some(budget))?)
}

/// Finds the reachable markings under several orders in turns, each turn twice as long as the last, and keeps the first
/// order that finishes. Less promising ones get shorter turns.
fn explore<'a>(net: &'a Net, budget: &'a Budget) -> Result<Diagrams<'a>, Stop> {
    let (mut orders, mut systems) = (order::candidates(net), Vec::new());
    let mut turn = FIRST_TURN + 256 * (net.groups.len() + net.transitions.len()) as u64;
    let mut at = 0;
    loop {
        if at == systems.len() {
            match orders.next() {
                Some(order) => systems.push(System::new(net, order, budget)?),
                None if systems.is_empty() => return Err(Stop::Memory),
                None => (at, turn) = (0, turn.saturating_mul(2)),
            }
        }
        match systems[at].explore(turn / (1 + at as u64 / 2)) {
            Ok(reachable) => return Ok(Diagrams::new(systems.swap_remove(at), reachable)),
            Err(Stop::Spent) => at += 1,
            Err(Stop::Memory) => drop(systems.remove(at)),
            Err(stop) => return Err(stop),
        }
    }
}
