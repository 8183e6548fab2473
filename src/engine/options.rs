//! How a run is steered and limited, and what its caller can see of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use num_bigint::BigUint;

/// The size of a state graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    /// Reachable states.
    pub states: BigUint,
    /// Pairs of a reachable state and an action enabled in it, once for each choice.
    pub edges: BigUint,
}

/// Why something is not known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The deadline passed.
    Time,
    /// The memory budget ran out.
    Memory,
    /// The caller stopped the run.
    Stopped,
    /// The model or formula is beyond what can be explored, for this reason: an unbounded net, say.
    Beyond(String),
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Time => "the time limit was reached",
            Self::Memory => "the memory limit was reached",
            Self::Stopped => "the run was interrupted",
            Self::Beyond(reason) => reason,
        })
    }
}

impl std::error::Error for Limit {}

/// A way to explore states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Both engines side by side; each question goes to the first that answers it.
    #[default]
    Auto,
    /// Stores every state.
    Explicit,
    /// Stores sets of states as decision diagrams.
    Symbolic,
}

/// How to explore, and within what limits.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The engine.
    pub engine: Engine,
    /// The number of threads; by default, one for each core.
    pub threads: Option<usize>,
    /// When to give up.
    pub deadline: Option<Instant>,
    /// The memory budget in bytes; by default, most of what the machine and the container have free.
    pub memory: Option<u64>,
    /// Whether to build no path, whatever the questions ask for.
    pub verdicts_only: bool,
    /// Shared with whoever watches the run.
    pub progress: Arc<Progress>,
}

impl Options {
    /// How many threads to use.
    pub fn threads(&self) -> usize {
        self.threads.or_else(|| Some(std::thread::available_parallelism().ok()?.get())).unwrap_or(1).max(1)
    }

    /// The options of one among several runs that go on at once, each on one thread.
    pub(crate) fn share(&self, engine: Engine, runs: usize) -> Self {
        let memory = self.memory.unwrap_or_else(super::budget::free_memory) / runs as u64;
        Self { engine, threads: Some(1), memory: Some(memory), ..self.clone() }
    }

    /// Whether there is still time, and no request to stop.
    pub fn check(&self) -> Result<(), Limit> {
        if self.progress.stop.load(Ordering::Relaxed) {
            Err(Limit::Stopped)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }
}

/// What a run has done so far, and a way to stop it, for use from another thread.
#[derive(Debug, Default)]
pub struct Progress {
    /// States that the explicit engine has stored.
    pub states: AtomicU64,
    /// Diagram nodes that the symbolic engine has made.
    pub nodes: AtomicU64,
    /// Questions asked.
    pub asked: AtomicU64,
    /// Questions that the explicit engine decided.
    pub by_explicit: AtomicU64,
    /// Questions that the symbolic engine decided.
    pub by_symbolic: AtomicU64,
    /// Set this to end the run with [`Limit::Stopped`].
    pub stop: AtomicBool,
}
