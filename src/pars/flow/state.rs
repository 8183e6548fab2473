//! States, and a path through one period with what its tests have shown.

use rustc_hash::FxHashMap;

use super::evaluate::Variables;
use super::graph::{Graph, Id};
use super::manager::Manager;
use super::task::{Basic, Task};
use super::{Event, Halt, Test, not_a_number};
use crate::pars::program::Program;
use crate::pars::value::{Relation, Value};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// The system, once it has started.
    pub task: Option<Task>,
    /// The latest argument for each watched parameter.
    pub watched: Vec<Option<Value<Id>>>,
    /// The moves already made in this instant, if the state is in the middle of one.
    pub moves: Option<Id>,
    pub manager: Manager,
}

impl State {
    pub fn new(program: &Program) -> Self {
        Self { task: None, watched: vec![None; program.watched.len()], moves: None, manager: Manager::default() }
    }

    /// Puts slots in place of its values, and gives the value and the name of each slot.
    pub fn generalise(&mut self, program: &Program, graph: &Graph, clock: Id) -> (Vec<Id>, Vec<String>) {
        let mut slots = Slots { graph, values: vec![clock], names: vec!["time".to_owned()], of: FxHashMap::default() };
        let variables = |slots: &mut Slots, variables: &mut Variables| {
            variables.iter_mut().for_each(|(&local, value)| slots.value(value, &program.locals[local]));
        };
        self.task.iter_mut().for_each(|task| {
            task.walk(&mut |task| match task {
                Task::Then(_, _, scope) => variables(&mut slots, &mut scope.variables),
                Task::Basic(_, Basic::Ran(kept) | Basic::Skill(kept)) => variables(&mut slots, kept),
                Task::Basic(_, Basic::Out(port, value)) => slots.value(value, &program.ports[*port]),
                Task::Basic(_, Basic::Delay(ticks) | Basic::Waiting(ticks) | Basic::Tied(ticks)) => {
                    slots.shared(ticks, "timer")
                }
                Task::Basic(_, Basic::Compare(tests, _)) => {
                    let operands = tests.iter_mut().flat_map(|test| [&mut test.left, &mut test.right]);
                    operands.for_each(|operand| slots.shared(operand, "operand"));
                }
                _ => {}
            });
        });
        for (watch, value) in program.watched.iter().zip(&mut self.watched) {
            value.iter_mut().for_each(|value| slots.value(value, &format!("last.{}", watch.name)));
        }
        self.moves.iter_mut().for_each(|moves| slots.number(moves, "moves"));
        program.skills.iter().for_each(|skills| self.manager.each(skills, |id, name| *id = slots.add(*id, name)));
        (slots.values, slots.names)
    }
}

struct Slots<'a> {
    graph: &'a Graph,
    values: Vec<Id>,
    names: Vec<String>,
    of: FxHashMap<Id, usize>,
}

impl Slots<'_> {
    fn value(&mut self, value: &mut Value<Id>, name: &str) {
        let mut names = value.names(name).into_iter();
        *value = value.map(&mut |mut id| {
            self.number(&mut id, &names.next().unwrap_or_default());
            id
        });
    }

    /// Variables that happen to hold equal constants do not share a slot, which would multiply the states.
    fn number(&mut self, id: &mut Id, name: &str) {
        if self.graph.known(*id).is_some() { *id = self.add(*id, name) } else { self.shared(id, name) }
    }

    /// Copies of one value share a slot, so that a test of one decides a test of another.
    fn shared(&mut self, id: &mut Id, name: &str) {
        let slot = self.of.get(id).copied().unwrap_or_else(|| self.add(*id, name));
        self.of.insert(std::mem::replace(id, slot), slot);
    }

    fn add(&mut self, id: Id, name: &str) -> Id {
        self.values.push(id);
        self.names.push(name.to_owned());
        self.values.len() - 1
    }
}

#[derive(Clone)]
pub struct Path {
    pub state: State,
    pub facts: Facts,
    pub period: Vec<Event>,
    pub draws: u64,
    pub moves: usize,
}

/// The relations that tests have left possible between pairs of nodes.
#[derive(Clone, Default)]
pub struct Facts(FxHashMap<(Id, Id), Relation>);

impl Facts {
    /// How many pairs have been tested.
    pub fn count(&self) -> usize {
        self.0.len() / 2
    }

    pub fn learn(&mut self, Test { left, relation, right }: Test, passed: bool) {
        let shown = if passed { relation } else { relation.negated() };
        for (pair, shown) in [((left, right), shown), ((right, left), shown.mirrored())] {
            let possible = self.0.entry(pair).or_insert(Relation::ANY);
            *possible = possible.and(shown);
        }
    }

    pub fn decide(&self, graph: &Graph, test: Test, span: &Span) -> Result<bool, Halt> {
        let Test { left, relation, right } = test;
        match (graph.known(left), graph.known(right)) {
            (Some(left), Some(right)) if left.is_nan() || right.is_nan() => Err(Halt::Fault(not_a_number(span))),
            (Some(left), Some(right)) => Ok(relation.holds(left, right)),
            _ => match self.0.get(&(left, right)) {
                Some(&possible) if possible.and(relation) == possible => Ok(true),
                Some(&possible) if possible.and(relation) == Relation::NEVER => Ok(false),
                _ => Err(Halt::Undecided(test, span.clone())),
            },
        }
    }

    pub fn all(&self, graph: &Graph, tests: &[Test], span: &Span) -> Result<bool, Halt> {
        tests.iter().try_fold(true, |all, &test| Ok(all && self.decide(graph, test, span)?))
    }

    /// Compares a node with a constant.
    pub fn is(&self, graph: &mut Graph, left: Id, relation: Relation, right: f64, span: &Span) -> Result<bool, Halt> {
        let right = graph.constant(right);
        self.decide(graph, Test { left, relation, right }, span)
    }
}
