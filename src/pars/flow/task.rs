//! Running processes, with nodes of a graph for their values, and the rules of `;`, `#` and `|`.

use std::collections::BTreeMap;

use super::evaluate::{Evaluator, Variables, mismatch};
use super::graph::{Graph, Id};
use super::{Halt, Test};
use crate::pars::program::{Kind, NodeId, Port, Program};
use crate::pars::value::{Relation, Value};
use crate::source::Diagnostic;

/// The most processes and operators that run at once, and the most that start in one move.
pub const MAX_TASKS: usize = 2000;
/// How deep the processes that start in one move may lie within one another, through calls too.
const MAX_DEPTH: usize = 4 * MAX_TASKS;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    pub variables: Variables,
    /// The ports that a caller has connected to others.
    ports: BTreeMap<Port, Port>,
}

impl Scope {
    pub fn port(&self, port: Port) -> Port {
        self.ports.get(&port).copied().unwrap_or(port)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    Stopped(Vec<Value<Id>>),
    /// With the basic process that began the abort.
    Aborted(NodeId),
    Basic(NodeId, Basic),
    /// The first part of a [`Kind::Then`] or a [`Kind::Else`].
    Then(Box<Task>, NodeId, Scope),
    /// The branches that still run, and whether another has stopped.
    Parallel(Vec<Task>, bool),
    Race(Vec<Task>),
    /// A branch that has passed its `->`, and takes the place of its race.
    Winner(Box<Task>),
    /// A call of a process whose parameters are watched.
    Instance(usize, Box<Task>),
    /// What a skill does until it ends, with its `Act::Run` unless it is being interrupted.
    Skill(usize, Option<NodeId>, Box<Task>),
    /// The whole of a mission that calls skills: those that are being interrupted, and last the system.
    Managed(Vec<Task>),
}

/// A basic process that has yet to move.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Basic {
    /// It stops, or else aborts, at its turn.
    Ready(bool),
    /// A delay of this many ticks, which may be none.
    Delay(Id),
    /// A delay that has ticks left.
    Waiting(Id),
    /// A delay that may have ended together with one to its left.
    Tied(Id),
    Ran(Variables),
    /// A move that involves the skillsets.
    Skill(Variables),
    In(Port),
    Out(Port, Value<Id>),
    /// It stops if the result of "all these tests pass" is the one given.
    Compare(Vec<Test>, bool),
}

impl Task {
    pub fn children(&mut self) -> &mut [Task] {
        match self {
            Self::Stopped(_) | Self::Aborted(_) | Self::Basic(..) => &mut [],
            Self::Then(inner, ..) | Self::Winner(inner) | Self::Instance(_, inner) | Self::Skill(.., inner) => {
                std::slice::from_mut(inner)
            }
            Self::Parallel(branches, _) | Self::Race(branches) | Self::Managed(branches) => branches,
        }
    }

    /// Visits this task and all within it, from left to right.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Task)) {
        self.children().iter_mut().for_each(|child| child.walk(visit));
        visit(self);
    }

    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Stopped(_) | Self::Aborted(_))
    }
}

/// Takes the steps that are not moves: calls, and what follows from a process's end.
pub struct Starter<'a> {
    pub program: &'a Program,
    pub graph: &'a mut Graph,
    pub watched: &'a mut [Option<Value<Id>>],
    /// The processes that it has called.
    pub calls: Vec<usize>,
    /// Whether each variable steers the mission, if the others are to be forgotten.
    pub steering: Option<&'a [bool]>,
    /// How many processes are in the middle of starting.
    pub depth: usize,
}

impl Starter<'_> {
    pub fn start(&mut self, node: NodeId, scope: &Scope) -> Result<Task, Halt> {
        if self.depth >= MAX_DEPTH {
            let error = Diagnostic::error(format!("processes nest deeper than the limit of {MAX_DEPTH} levels"));
            return Err(Halt::Fault(error.at(&self.program.nodes[node].span, "with the calls that lead here")));
        }
        self.depth += 1;
        let task = self.begin(node, scope);
        self.depth -= 1;
        task
    }

    fn begin(&mut self, node: NodeId, scope: &Scope) -> Result<Task, Halt> {
        let program = self.program;
        let (span, variables) = (&program.nodes[node].span, &scope.variables);
        let mut evaluator = Evaluator::new(program, self.graph, &[]);
        let basic = match &program.nodes[node].kind {
            Kind::Stop => Basic::Ready(true),
            Kind::Abort => Basic::Ready(false),
            Kind::Delay(seconds) => {
                let seconds = evaluator.number(seconds, variables)?;
                Basic::Delay(self.graph.ticks(seconds))
            }
            Kind::Ran(_) => Basic::Ran(self.keep(scope, node).variables),
            Kind::In(port) => Basic::In(scope.port(*port)),
            Kind::Out(port, value) => Basic::Out(scope.port(*port), evaluator.value(value, variables)?),
            Kind::Compare(left, relation, right) => {
                let (left, right) = (evaluator.value(left, variables)?, evaluator.value(right, variables)?);
                comparison(&left, *relation, &right, span)?
            }
            Kind::Let(values) => return Ok(Task::Stopped(evaluator.values(values, variables)?)),
            Kind::Call { process, arguments, ports } => {
                let arguments = evaluator.values(arguments, variables)?;
                let mut connected = scope.ports.clone();
                connected.extend(ports.iter().map(|&(listed, given)| (listed, scope.port(given))));
                return self.call(node, *process, arguments, connected);
            }
            Kind::Then { first, rest, .. } | Kind::Else { first, rest } => {
                let first = self.start(*first, scope)?;
                return self.then(first, node, self.keep(scope, *rest));
            }
            Kind::Parallel(branches) => return Ok(parallel(self.start_all(branches, scope)?, false)),
            Kind::Race(branches) => return Ok(race(self.start_all(branches, scope)?)),
            Kind::Skill(act) => return self.act(node, act, scope),
        };
        Ok(Task::Basic(node, basic))
    }

    fn start_all(&mut self, nodes: &[NodeId], scope: &Scope) -> Result<Vec<Task>, Halt> {
        nodes.iter().map(|&node| self.start(node, scope)).collect()
    }

    /// The part of a scope that a node needs.
    pub fn keep(&self, scope: &Scope, node: NodeId) -> Scope {
        let free = self.program.nodes[node].free.iter();
        let variables = free.filter_map(|local| Some((*local, scope.variables.get(local)?.clone()))).collect();
        Scope { variables, ports: scope.ports.clone() }
    }

    fn call(
        &mut self,
        node: NodeId,
        process: usize,
        mut arguments: Vec<Value<Id>>,
        ports: BTreeMap<Port, Port>,
    ) -> Result<Task, Halt> {
        self.calls.push(process);
        if self.calls.len() > MAX_TASKS {
            let error = Diagnostic::error(format!("one move makes more than the limit of {MAX_TASKS} calls"));
            let help = "a process must take a step, such as a `Delay` or a test, before it calls itself".to_owned();
            return Err(Halt::Fault(error.at(&self.program.nodes[node].span, "this call").help(help)));
        }
        self.forget(process, &mut arguments);
        let mut is_watched = false;
        for (watch, value) in self.program.watched.iter().zip(self.watched.iter_mut()) {
            if watch.process == process {
                (*value, is_watched) = (Some(arguments[watch.parameter].clone()), true);
            }
        }
        let definition = &self.program.processes[process];
        let variables = definition.parameters.iter().copied().zip(arguments).collect();
        let body = self.start(definition.body, &Scope { variables, ports })?;
        Ok(if is_watched { instance(process, body) } else { body })
    }

    /// Goes on from the first part of a `;` or an `else`. It loops, since any number of parts can end without a move.
    fn then(&mut self, mut first: Task, mut node: NodeId, mut scope: Scope) -> Result<Task, Halt> {
        loop {
            node = match (first, &self.program.nodes[node].kind) {
                (Task::Stopped(values), Kind::Then { results, rest, wins, .. }) => {
                    scope.variables.extend(results.iter().copied().zip(values));
                    if *wins {
                        return Ok(Task::Winner(self.start(*rest, &scope)?.into()));
                    }
                    *rest
                }
                (Task::Aborted(_), Kind::Else { rest, .. }) => *rest,
                (first, _) if first.has_ended() => return Ok(first),
                (first, _) => return Ok(Task::Then(first.into(), node, scope)),
            };
            let (Kind::Then { first: next, rest, .. } | Kind::Else { first: next, rest }) =
                self.program.nodes[node].kind
            else {
                return self.start(node, &scope);
            };
            (first, scope) = (self.start(next, &scope)?, self.keep(&scope, rest));
        }
    }

    /// Draws the consequences of the processes that have just ended.
    pub fn settle(&mut self, mut task: Task) -> Result<Task, Halt> {
        for child in task.children() {
            *child = self.settle(std::mem::replace(child, Task::Aborted(0)))?;
        }
        Ok(match task {
            Task::Then(first, node, scope) => self.then(*first, node, scope)?,
            Task::Parallel(branches, stopped) => parallel(branches, stopped),
            Task::Race(branches) => race(branches),
            Task::Instance(process, body) => instance(process, *body),
            Task::Skill(skill, run, body) => self.skill(skill, run, *body)?,
            _ => task,
        })
    }
}

/// Tests of two numbers, or of two vectors for equality.
pub fn comparison(
    left: &Value<Id>,
    relation: Relation,
    right: &Value<Id>,
    span: &crate::source::Span,
) -> Result<Basic, Diagnostic> {
    if left.map(&mut drop) != right.map(&mut drop) {
        return Err(mismatch(relation.symbol(), left, right, span));
    } else if relation.is_ordering() && matches!(left, Value::Vector(_)) {
        let error = Diagnostic::error("vectors have no order").at(span, "this compares two vectors");
        return Err(error.help("compare their `norm`s, or elements such as `v[0]`".to_owned()));
    }
    let expected = relation != Relation::UNEQUAL;
    let relation = if expected { relation } else { Relation::EQUAL };
    let tests = left.numbers().into_iter().zip(right.numbers()).map(|(left, right)| Test { left, relation, right });
    Ok(Basic::Compare(tests.collect(), expected))
}

/// Drops the branches that have ended, so that recursion in the last one takes no space.
fn parallel(branches: Vec<Task>, mut stopped: bool) -> Task {
    let (mut running, mut cause) = (Vec::new(), 0);
    for branch in branches {
        match branch {
            Task::Stopped(_) => stopped = true,
            Task::Aborted(node) => cause = node,
            Task::Parallel(inner, inner_stopped) => {
                running.extend(inner);
                stopped |= inner_stopped;
            }
            _ => running.push(branch),
        }
    }
    match (running.len(), stopped) {
        (0, true) => Task::Stopped(Vec::new()),
        (0, false) => Task::Aborted(cause),
        (1, false) => running.remove(0),
        _ => Task::Parallel(running, stopped),
    }
}

fn race(mut branches: Vec<Task>) -> Task {
    let first = branches.iter().position(|branch| branch.has_ended() || matches!(branch, Task::Winner(_)));
    match first.map(|first| branches.swap_remove(first)) {
        Some(Task::Winner(rest)) => *rest,
        Some(ended) => ended,
        None => Task::Race(branches),
    }
}

/// A call in last position takes the place of its caller.
fn instance(process: usize, body: Task) -> Task {
    match body {
        Task::Instance(..) | Task::Stopped(_) | Task::Aborted(_) => body,
        Task::Parallel(mut rest, stopped) if rest.len() == 1 => {
            Task::Parallel(vec![instance(process, rest.remove(0))], stopped)
        }
        _ => Task::Instance(process, body.into()),
    }
}
