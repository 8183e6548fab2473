//! SysGen and FloGen: from processes to flow functions.
//!
//! The system is run with symbols in place of numbers. A *state* is what is left of the processes when time passes,
//! with a numbered slot for each value. Its *period* is the port traffic from there until time passes again, and its
//! [`Flow`] gives the next state's slots as functions of its own and of fresh draws. A comparison that the symbols do
//! not decide forks the flow. States are unfolded when a run first reaches them, so there may be infinitely many.

mod acts;
mod columns;
mod draw;
mod evaluate;
mod graph;
mod judge;
mod manager;
mod moves;
mod skills;
mod state;
mod steering;
mod surroundings;
mod task;
mod timing;
mod unfold;

use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use columns::Columns;
pub use evaluate::constant;
pub use graph::{Id, Noise, Op, needed};
use state::State;
pub use surroundings::Question;

use super::program::{NodeId, Port, Program};
use super::value::Relation;
use crate::map::Field;
use crate::net::{Condition, TransitionId};
use crate::source::{Diagnostic, Span};

/// A position in a [`System`]. It depends on the order of discovery, so results must not.
pub type StateId = usize;

/// The state before anything has run.
pub const START: StateId = 0;
/// The slot that holds the time, in every state.
pub const CLOCK: Id = 0;

/// The most states of one system.
const MAX_STATES: usize = 20_000;
/// How many states are unfolded before any run, which finds wrong types on paths that runs seldom take.
const SURVEYED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub left: Id,
    pub relation: Relation,
    pub right: Id,
}

/// The flow functions of one state.
#[derive(Debug)]
pub struct Flow {
    pub ops: Vec<Op>,
    /// The name of each slot.
    pub slots: Vec<String>,
    /// Whether anything reads each slot.
    pub reads: Vec<bool>,
    /// The nodes that are draws or answers, in order.
    pub draws: Vec<Id>,
    /// Whether each node depends on more than draws that only programs are told of, such as the noise of a scan.
    pub tied: Vec<bool>,
    /// The basic processes that the state is at.
    pub at: Vec<NodeId>,
    pub tree: Branch,
    pub map: Option<Arc<Field>>,
    /// The tested nodes that say whether the skillsets' marking meets a condition when the period begins.
    pub conditions: FxHashMap<Id, Condition>,
}

#[derive(Debug)]
pub enum Branch {
    Test {
        test: Test,
        span: Span,
        yes: Box<Branch>,
        no: Box<Branch>,
    },
    /// A program is asked, and then the period goes on.
    Ask(Question, Box<Branch>),
    Next(Next),
    /// The run is over, and each guarantee's branch judges it.
    End(Ending, Vec<Event>, Vec<Branch>),
    Judged(Judgement),
    /// An error, if a run gets here.
    Fault(Diagnostic),
}

#[derive(Debug)]
pub struct Next {
    pub state: StateId,
    /// The value of each of its slots.
    pub values: Vec<Id>,
    /// How many draws the period made.
    pub draws: u64,
    /// The watched numbers, by name, until then.
    pub watched: Vec<(String, Id)>,
    pub period: Vec<Event>,
}

/// A step of a period.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Meet(Port),
    Call(usize),
    Draw(NodeId),
    /// This many ticks pass.
    Wait(Id),
    /// The skillsets' net takes a step, with the node that asked for it.
    Step(TransitionId, Option<NodeId>),
    /// A start is refused, for this cause.
    Refusal(NodeId),
    /// The robot touches an obstacle, at this place.
    Collision([Id; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ending {
    Stopped,
    /// With the basic process that began the abort.
    Aborted(NodeId),
    /// Still running at the horizon.
    Late,
}

/// How a run fared by one guarantee.
#[derive(Debug)]
pub struct Judgement {
    pub guarantee: usize,
    pub ending: Ending,
    /// Whether it met each criterion.
    pub met: Vec<bool>,
    /// Each criterion on which alone success hangs, with the number that it bounds.
    pub measures: Vec<(usize, Id)>,
}

/// Why a move could not be made.
enum Halt {
    /// It depends on this test.
    Undecided(Test, Span),
    /// The mission is wrong if a run gets here.
    Fault(Diagnostic),
    /// The mission is wrong.
    Wrong(Diagnostic),
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Self {
        Self::Wrong(error)
    }
}

/// The error for a test whose operand is not a number.
pub fn not_a_number(span: &Span) -> Diagnostic {
    let help = "look for 0 / 0, the root or logarithm of a negative number, or an index out of range".to_owned();
    Diagnostic::error("a value here is not a number").at(span, "in some run").help(help)
}

/// A state's slot names, and its flow once that is known.
type Entry = Arc<(Vec<String>, OnceLock<Result<Arc<Flow>, Diagnostic>>)>;

/// A mission's states and their flows, up to a time. Threads share it.
pub struct System<'a> {
    pub program: &'a Program,
    /// The last instant that is run, in ticks.
    pub horizon: f64,
    /// The guarantees that judge the runs.
    pub guarantees: Vec<usize>,
    /// If chance and timing are free choices: whether each variable steers the mission. A period then ends with each
    /// step of the net, no clock runs, and a test of a draw stands for a choice.
    steering: Option<Vec<bool>>,
    states: Mutex<IndexMap<State, Entry>>,
}

impl<'a> System<'a> {
    pub fn new(program: &'a Program, horizon: f64, guarantees: Vec<usize>) -> Result<Self, Diagnostic> {
        let system = Self { program, horizon, guarantees, steering: None, states: Mutex::default() };
        system.intern(State::new(program), vec!["time".to_owned()]);
        system.survey(SURVEYED)?;
        Ok(system)
    }

    /// The flows of the first states, breadth first, and whether there are more.
    pub fn survey(&self, most: usize) -> Result<(Vec<Arc<Flow>>, bool), Diagnostic> {
        let mut flows = Vec::new();
        while flows.len() < self.states().len().min(most) {
            flows.push(self.flow(flows.len())?);
        }
        Ok((flows, self.states().len() > most))
    }

    pub fn flow(&self, id: StateId) -> Result<Arc<Flow>, Diagnostic> {
        let entry = self.states()[id].clone();
        let unfold = || {
            let state = self.states().get_index(id).expect("a flow leads to known states").0.clone();
            unfold::flow(self, state, &entry.0).map(Arc::new)
        };
        entry.1.get_or_init(unfold).clone()
    }

    /// The number of a state, unless there are too many.
    fn intern(&self, state: State, slots: Vec<String>) -> Option<StateId> {
        let mut states = self.states();
        let is_full = states.len() >= MAX_STATES;
        match states.entry(state) {
            indexmap::map::Entry::Vacant(_) if is_full => None,
            entry => {
                let id = entry.index();
                entry.or_insert_with(|| Arc::new((slots, OnceLock::new())));
                Some(id)
            }
        }
    }

    fn states(&self) -> std::sync::MutexGuard<'_, IndexMap<State, Entry>> {
        self.states.lock().expect("no thread panics while it holds the states")
    }
}

/// One thread's flows, which it reads without taking a lock.
#[derive(Default)]
pub struct Flows(Vec<Option<Arc<Flow>>>);

impl Flows {
    pub fn get(&mut self, system: &System, id: StateId) -> Result<Arc<Flow>, Diagnostic> {
        if self.0.len() <= id {
            self.0.resize(id + 1, None);
        }
        match &self.0[id] {
            Some(flow) => Ok(flow.clone()),
            None => Ok(self.0[id].insert(system.flow(id)?).clone()),
        }
    }
}

impl Branch {
    /// Visits this branch and all below it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Branch)) {
        visit(self);
        match self {
            Self::Test { yes, no, .. } => [yes, no].into_iter().for_each(|branch| branch.walk(visit)),
            Self::Ask(_, then) => then.walk(visit),
            Self::End(.., judges) => judges.iter().for_each(|branch| branch.walk(visit)),
            Self::Next(_) | Self::Judged(_) | Self::Fault(_) => {}
        }
    }

    /// The ways in which it goes on.
    pub fn nexts(&self) -> Vec<&Next> {
        let mut nexts = Vec::new();
        self.walk(&mut |branch| nexts.extend(if let Self::Next(next) = branch { Some(next) } else { None }));
        nexts
    }
}
