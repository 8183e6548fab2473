//! Answers questions about a net's reachable states.
//!
//! Two engines find the states: `explicit` stores each one, and `symbolic` stores sets of them as decision diagrams.
//! `temporal` decides formulas and builds traces on either, so no answer depends on which engine gave it.

mod board;
mod budget;
mod explicit;
mod forecast;
mod game;
mod options;
mod pages;
mod question;
mod race;
mod signals;
mod slices;
mod successors;
mod symbolic;
mod temporal;

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

pub use forecast::Horizon;
pub use options::{Counts, Engine, Limit, Options, Progress};
// What the inner layers ask with.
#[doc(hidden)]
pub use {
    explicit::Quest,
    forecast::{Forecast, Forecaster, Outlook, Situation},
    game::{Game, Literals, Veto},
    question::*,
    successors::Successors,
};

use crate::net::{Condition, Folding, Net, TransitionId, Unbounded};
use board::Board;

/// The stack of a thread that we start. The limits on nesting keep all recursion within it. A cap on virtual memory, as
/// batch systems set, counts all of it for each thread.
pub(crate) const STACK: usize = 32 << 20;

/// Counts the reachable states and their edges.
#[doc(hidden)]
pub fn count(net: &Net, options: &Options) -> Result<Counts, Limit> {
    let counts = OnceLock::new();
    let outcome = run(net, &[], &[], &Board::new(0, true), Some(&counts), options);
    counts.into_inner().ok_or_else(|| outcome.err().unwrap_or(Limit::Stopped))
}

/// Answers each question. `fairness` lists the conditions that fair infinite paths satisfy infinitely often.
#[doc(hidden)]
pub fn answer(net: &Net, fairness: &[Condition], questions: &[Question], options: &Options) -> Vec<Answer> {
    let search = |net: &Net, questions: &[Question]| {
        options.progress.asked.fetch_add(questions.len() as u64, Relaxed);
        let board = Board::new(questions.len(), options.verdicts_only);
        let outcome = if questions.is_empty() { Ok(()) } else { run(net, fairness, questions, &board, None, options) };
        board.into_answers(&outcome.err().unwrap_or(Limit::Stopped))
    };
    slices::answer(net, questions, |net, questions| signals::answer(net, fairness, questions, options, search))
}

/// What an engine is to do, on a net whose groups are all finite.
#[derive(Clone, Copy)]
struct Job<'a> {
    net: &'a Net,
    /// Where the net's bounds turn out too tight.
    overflow: &'a Condition,
    fairness: &'a [Condition],
    questions: &'a [Question],
    board: &'a Board,
    /// Where the counts go, if they are wanted.
    counts: Option<&'a OnceLock<Counts>>,
    /// Whether to take the questions from the last to the first, towards an engine that takes them in order.
    reversed: bool,
}

/// Why an engine left its job undone.
#[derive(Debug)]
enum Halt {
    Limit(Limit),
    /// The shortest path to a marking that overflows.
    Overflow(Vec<TransitionId>),
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<Unbounded> for Limit {
    fn from(unbounded: Unbounded) -> Self {
        Self::Beyond(unbounded.to_string())
    }
}

/// Runs the engines on the folded net, with wider bounds for as long as they overflow.
fn run(
    net: &Net,
    fairness: &[Condition],
    questions: &[Question],
    board: &Board,
    counts: Option<&OnceLock<Counts>>,
    options: &Options,
) -> Result<(), Limit> {
    let mut folding = Folding::of(net)?;
    loop {
        let fold = |condition: &Condition| folding.condition(condition);
        let fairness = &fairness.iter().map(fold).collect::<Vec<_>>();
        let questions = &match folding.net {
            Cow::Borrowed(_) => Cow::Borrowed(questions),
            Cow::Owned(_) => questions.iter().map(|question| question.map_conditions(&fold)).collect(),
        };
        let (net, overflow) = (&*folding.net, &folding.overflow);
        let job = Job { net, overflow, fairness, questions, board, counts, reversed: false };
        match race::run(&job, options) {
            Ok(()) => return Ok(()),
            Err(Halt::Limit(limit)) => return Err(limit),
            Err(Halt::Overflow(path)) => folding = folding.widen(&path)?,
        }
    }
}
