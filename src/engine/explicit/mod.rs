//! The explicit engine: stores every reachable state, packed, and works on batches of them in parallel.

mod batch;
mod circuit;
mod code;
mod directed;
mod edges;
mod graph;
mod layout;
mod lookahead;
mod partial;
mod search;
mod stepper;
mod store;
mod table;
mod tree;

use code::Test;
pub use directed::Quest;
use graph::Graph;
pub use lookahead::Lookahead;
use search::Search;
use stepper::Program;
use store::Store;
use tree::Tree;

use super::budget::Budget;
use super::temporal::{astray, solve};
use super::{Counts, Halt, Job, Limit, Path, STACK};
use crate::net::TransitionId;

/// Does a job, on as many threads as the budget allows.
pub fn run(job: &Job, budget: &Budget) -> Result<(), Halt> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(budget.threads()).stack_size(STACK).build();
    pool.map_err(|cause| Limit::Beyond(format!("cannot start threads: {cause}")))?.install(|| explore(job, budget))
}

fn explore(job: &Job, budget: &Budget) -> Result<(), Halt> {
    let program = job.net.circuit.iter().try_fold(Program::of(job.net), Program::choosing)?;
    let initial = job.net.initial();
    let (mut search, mut tree) = (Search::new(&program, &initial, budget)?, Tree::new(&program, &initial, budget)?);
    let mut path_to = |test: &Test| -> Result<Vec<TransitionId>, Limit> {
        tree.path(None, &|batch| test.passing(batch, batch.lanes()))?.ok_or_else(astray)
    };
    let (overflow, score) = (Test::compile(job.overflow, &program.layout), &budget.progress().by_explicit);

    // Questions about single states are answered on the way, and may spare the rest of the search.
    let (mut watched, mut need_graph) = (Vec::new(), Vec::new());
    for (question, entry) in job.questions.iter().zip(job.board.entries()) {
        // Only the graph gives paths with choices.
        match question.target().filter(|_| job.net.circuit.is_none()) {
            Some((target, verdict)) => watched.push((Test::compile(target, &program.layout), verdict, question, entry)),
            None => need_graph.push(entry),
        }
    }
    while !search.is_done() {
        watched.retain(|(.., entry)| !entry.is_complete());
        let tests: Vec<_> = watched.iter().map(|(test, ..)| test).chain([&overflow]).collect();
        let seen = search.sees(&tests)?;
        let hits = || watched.iter().zip(&seen).filter(|(_, seen)| **seen).map(|(watch, _)| watch);
        hits().for_each(|(_, verdict, question, entry)| entry.decide(question, *verdict, score));
        for (test, .., entry) in hits().filter(|(.., entry)| !entry.is_complete()) {
            entry.show(vec![Path { steps: path_to(test)?, ..Path::default() }]);
        }
        let mut entries = watched.iter().map(|(.., entry)| entry).chain(&need_graph);
        if job.counts.is_none() && entries.all(|entry| entry.is_complete()) {
            return Ok(());
        }
        if seen[watched.len()] {
            return Err(Halt::Overflow(path_to(&overflow)?));
        }
        search.advance()?;
    }
    for (_, verdict, question, entry) in watched.iter().filter(|(.., entry)| !entry.is_complete()) {
        entry.decide(question, !verdict, score);
    }
    if let Some(counts) = job.counts {
        counts.get_or_init(|| Counts { states: search.states.into(), edges: search.edges.into() });
    }
    if need_graph.iter().all(|entry| entry.is_complete()) {
        return Ok(());
    }
    let store = Store::new(search.into_tables(), program.layout.width)?;
    let graph = Graph::new(job.net, &program, store, tree, budget)?;
    Ok(solve(graph, job, score, None)?)
}
