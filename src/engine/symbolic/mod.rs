//! The symbolic engine: sets of states as decision diagrams, explored by saturation.

mod algebra;
mod cache;
mod count;
mod diagrams;
mod encoding;
mod forest;
mod meter;
mod order;
mod relation;
mod saturation;
mod system;

use diagrams::Diagrams;
use meter::Stop;
use system::System;

use super::budget::Budget;
use super::temporal::{Solver, Space, astray};
use super::{Halt, Job, Limit};
use crate::net::Net;

/// Does a job. `sized` is told roughly how many states there are, as soon as that is known.
pub fn run(job: &Job, budget: &Budget, sized: &(dyn Fn(f64) + Sync)) -> Result<(), Halt> {
    // Operations on diagrams recurse once for each level.
    let thread = std::thread::Builder::new().stack_size((64 << 20) + 4096 * job.net.groups.len());
    std::thread::scope(|scope| {
        let running = thread.spawn_scoped(scope, || work(job, budget, sized)).map_err(|_| Limit::Memory)?;
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn work(job: &Job, budget: &Budget, sized: &dyn Fn(f64)) -> Result<(), Halt> {
    let mut space = explore(job.net, budget)?;
    sized(count::estimate(&space.system.forest, space.all.node()));
    if space.reaches(job.overflow)? {
        let overflowing = space.satisfying(job.overflow)?;
        return Err(Halt::Overflow(space.path(&job.net.initial(), &space.all(), &overflowing)?.ok_or_else(astray)?));
    }
    if let Some(counts) = job.counts {
        let counted = space.attempt(|Diagrams { system, all, .. }| {
            let guards = job.net.transitions.iter().map(|transition| system.encoding.test(&transition.guard, true));
            let guards = guards.collect::<Result<Vec<_>, _>>()?;
            count::count(&system.forest, &system.encoding.relations, all.node(), &guards)
        });
        let _ = counts.set(counted.map_err(Limit::from)?);
    }
    Ok(Solver::new(space, job.fairness).solve(job.questions, job.board, &budget.progress().by_symbolic)?)
}

/// Finds the reachable markings under several orders in turns, and keeps the first that finishes.
fn explore<'a>(net: &'a Net, budget: &'a Budget) -> Result<Diagrams<'a>, Limit> {
    let pick = "l:cluster+s w:cluster+s";
    let mut candidates = order::candidates(net);
    candidates.retain(|(label, _)| pick.split(' ').any(|it| label.split(' ').next() == Some(it)));
    let mut systems: Vec<_> = candidates.into_iter().rev().map(|(_, order)| System::new(net, order, budget)).collect();
    let mut allowed = 1 << 24;
    loop {
        for at in 0..systems.len() {
            match systems[at].explore(Some(allowed)) {
                Ok(reachable) => return Ok(Diagrams::new(systems.swap_remove(at), reachable)),
                Err(Stop::Spent) => {}
                Err(stop) => return Err(stop.into()),
            }
        }
        allowed *= 2;
    }
}
