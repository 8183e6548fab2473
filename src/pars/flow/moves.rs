//! One move of the system, and the passing of time when none is left.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::graph::Id;
use super::state::Path;
use super::task::{Basic, MAX_TASKS, Scope, Starter, Task};
use super::unfold::Unfolder;
use super::{Event, Halt, Test};
use crate::pars::maths::Binary;
use crate::pars::program::{Kind, NodeId, Port};
use crate::pars::value::Relation;
use crate::source::Diagnostic;

/// Up to this many unknown delays are ordered by tests, which suits the filter. More would fork the flow too often, so
/// each is shortened by the least of them, and sees at its own turn whether it has ended.
const ORDERED: usize = 3;

/// The basic processes of a task, from left to right.
pub fn basics(task: &mut Task) -> Vec<(NodeId, Basic)> {
    let mut basics = Vec::new();
    task.walk(&mut |task| {
        if let Task::Basic(node, basic) = task {
            basics.push((*node, basic.clone()));
        }
    });
    basics
}

/// Replaces some basic processes, given by their positions from the left.
pub fn replace(task: &mut Task, changes: impl IntoIterator<Item = (usize, Task)>) {
    let (mut changes, mut position): (FxHashMap<_, _>, _) = (changes.into_iter().collect(), 0);
    task.walk(&mut |task| {
        if let Task::Basic(..) = task {
            changes.remove(&position).into_iter().for_each(|change| *task = change);
            position += 1;
        }
    });
}

impl Unfolder<'_> {
    /// Lets the leftmost process that can move do so, and tells whether one could. A halt for a test changes nothing.
    pub(super) fn make_move(&mut self, path: &mut Path) -> Result<bool, Halt> {
        let program = self.system.program;
        let mut task = path.state.task.clone();
        if let Some(task) = &mut task {
            let basics = basics(task);
            self.check_size(task, &basics)?;
            if !self.manage(task, &basics, path)? {
                let Some(ends) = self.choose(&basics, path)? else { return Ok(false) };
                replace(task, ends);
            }
        } else if let Some(skills) = &program.skills {
            path.state.manager = self.initial(skills);
        }
        path.state.task = Some(self.settle(task, path)?);
        path.moves += 1;
        Ok(true)
    }

    /// Takes the steps that follow from a move, or those with which the system starts.
    pub(super) fn settle(&mut self, task: Option<Task>, path: &mut Path) -> Result<Task, Halt> {
        let program = self.system.program;
        let (watched, steering) = (&mut path.state.watched, self.system.steering.as_deref());
        let mut starter = Starter { program, graph: &mut self.graph, watched, calls: vec![], steering, depth: 0 };
        let mut task = match task {
            Some(task) => starter.settle(task)?,
            None if program.skills.is_some() => Task::Managed(vec![starter.start(program.system, &Scope::default())?]),
            None => starter.start(program.system, &Scope::default())?,
        };
        path.period.extend(starter.calls.into_iter().map(Event::Call));
        self.instances(&mut task)?;
        Ok(task)
    }

    /// The next move, as the ends of the one or two basic processes that take part in it.
    fn choose(&mut self, basics: &[(NodeId, Basic)], path: &mut Path) -> Result<Option<Vec<(usize, Task)>>, Halt> {
        let (program, ports) = (self.system.program, self.ports(basics)?);
        for (position, &(node, ref basic)) in basics.iter().enumerate() {
            let (span, mut results) = (&program.nodes[node].span, Vec::new());
            let stops = match basic {
                Basic::Ready(stops) => *stops,
                Basic::Waiting(_) | Basic::Tied(_) | Basic::Skill(_) => continue,
                Basic::Delay(ticks) => {
                    if path.facts.is(&mut self.graph, *ticks, Relation::GREATER, 0.0, span)? {
                        continue;
                    } else if self.is_wrong(&path.facts, *ticks, Relation::LESS, 0.0, span)? {
                        return Err(Halt::Fault(Diagnostic::error("a delay is negative").at(span, "in some run")));
                    }
                    true
                }
                Basic::Compare(tests, expected) => path.facts.all(&self.graph, tests, span)? == *expected,
                Basic::Ran(variables) => {
                    let Kind::Ran(law) = &program.nodes[node].kind else { unreachable!() };
                    let mut draws = path.draws;
                    results.push(self.draw(law, variables, &path.facts, &mut draws, span)?);
                    path.draws = draws;
                    path.period.push(Event::Draw(node));
                    true
                }
                Basic::In(port) | Basic::Out(port, _) => {
                    let [Some(reader), Some(writer)] = ports[port] else { continue };
                    let Basic::Out(_, value) = &basics[writer].1 else { unreachable!() };
                    path.period.push(Event::Meet(*port));
                    return Ok(Some(vec![
                        (reader, Task::Stopped(vec![value.clone()])),
                        (writer, Task::Stopped(vec![])),
                    ]));
                }
            };
            return Ok(Some(vec![(position, if stops { Task::Stopped(results) } else { Task::Aborted(node) })]));
        }
        Ok(None)
    }

    /// The positions of the reader and the writer that are ready on each port.
    pub(super) fn ports(&self, basics: &[(NodeId, Basic)]) -> Result<FxHashMap<Port, [Option<usize>; 2]>, Halt> {
        let (program, mut ports) = (self.system.program, FxHashMap::<_, [Option<usize>; 2]>::default());
        for (position, (node, basic)) in basics.iter().enumerate() {
            let (port, side, role) = match basic {
                Basic::In(port) => (*port, 0, "readers"),
                Basic::Out(port, _) => (*port, 1, "writers"),
                _ => continue,
            };
            if let Some(rival) = ports.entry(port).or_default()[side].replace(position) {
                let error = Diagnostic::error(format!("port `{}` has two {role} ready at once", program.ports[port]))
                    .at(&program.nodes[*node].span, "this one")
                    .at(&program.nodes[basics[rival].0].span, "and this one")
                    .help("give each its own port, or put them in sequence with `;`".to_owned());
                return Err(Halt::Fault(error));
            }
        }
        Ok(ports)
    }

    fn check_size(&self, task: &mut Task, basics: &[(NodeId, Basic)]) -> Result<(), Halt> {
        let mut size = 0;
        task.walk(&mut |_| size += 1);
        if size <= MAX_TASKS {
            return Ok(());
        }
        let error = Diagnostic::error(format!("more than the limit of {MAX_TASKS} processes run at once"))
            .at(&self.system.program.nodes[basics[0].0].span, "this is one of them")
            .help(
                "a call takes no space only in last position, outside `#`, once the other branches have ended"
                    .to_owned(),
            );
        Err(Halt::Fault(error))
    }

    /// The watched processes that run in a task. Two instances side by side would make a watched name ambiguous.
    fn instances(&self, task: &mut Task) -> Result<Vec<usize>, Halt> {
        let (program, mut running) = (self.system.program, Vec::new());
        for child in task.children() {
            for process in self.instances(child)? {
                if running.contains(&process) {
                    let definition = &program.processes[process];
                    let message = format!("two instances of `{}` run at once", definition.name);
                    let error = Diagnostic::error(message).at(&program.nodes[definition.body].span, "this process");
                    let help = "a guarantee that reads its parameter cannot tell which is meant".to_owned();
                    return Err(Halt::Fault(error.help(help)));
                }
                running.push(process);
            }
        }
        match task {
            Task::Instance(process, _) if !running.contains(process) => running.push(*process),
            _ => {}
        }
        Ok(running)
    }

    /// Lets time pass until the first delay ends. Gives the ticks that takes, and the task then.
    pub(super) fn wait(&mut self, path: &Path) -> Result<(Id, Task), Halt> {
        let program = self.system.program;
        let mut task = path.state.task.clone().expect("a system that cannot move has started");
        let basics = basics(&mut task);
        let timer = |(position, (node, basic)): (usize, &(NodeId, Basic))| match basic {
            Basic::Delay(ticks) | Basic::Waiting(ticks) => Some((position, *node, *ticks)),
            _ => None,
        };
        let timers: Vec<_> = basics.iter().enumerate().filter_map(timer).collect();
        let Some(&(_, _, mut least)) = timers.first() else { return Err(Halt::Fault(self.deadlock(&basics))) };
        if timers.iter().map(|(.., ticks)| *ticks).filter(|&it| self.graph.known(it).is_none()).unique().count()
            > ORDERED
        {
            let least = timers.iter().fold(least, |least, &(.., ticks)| self.graph.binary(Binary::Min, least, ticks));
            let mut left = |ticks| Basic::Delay(self.graph.binary(Binary::Subtract, ticks, least));
            replace(&mut task, timers.into_iter().map(|(at, node, ticks)| (at, Task::Basic(node, left(ticks)))));
            return Ok((least, task));
        }
        let mut due = Vec::new();
        for &(position, node, ticks) in &timers {
            let is = |relation| {
                path.facts.decide(&self.graph, Test { left: ticks, relation, right: least }, &program.nodes[node].span)
            };
            if ticks != least && is(Relation::GREATER)? {
                continue;
            } else if ticks != least && is(Relation::LESS)? {
                (least, due) = (ticks, Vec::new());
            }
            due.push(position);
        }
        let after = |(position, node, ticks)| match due.binary_search(&position) {
            Ok(_) => (position, Task::Basic(node, Basic::Ready(true))),
            Err(_) => (position, Task::Basic(node, Basic::Waiting(self.graph.binary(Binary::Subtract, ticks, least)))),
        };
        replace(&mut task, timers.into_iter().map(after));
        Ok((least, task))
    }

    pub(super) fn deadlock(&self, basics: &[(NodeId, Basic)]) -> Diagnostic {
        let program = self.system.program;
        let error = Diagnostic::error("deadlock: every process waits on a port");
        let label = |basic: &Basic| match basic {
            Basic::In(port) => format!("nothing writes to `{}`", program.ports[*port]),
            Basic::Out(port, _) => format!("nothing reads from `{}`", program.ports[*port]),
            _ => unreachable!("any other process can move or wait"),
        };
        let places = basics.iter().map(|(node, basic)| format!("{}: {}", program.nodes[*node].span, label(basic)));
        let is_spread = !basics.iter().map(|(node, _)| program.nodes[*node].span.source.name()).all_equal();
        let error = error.help(is_spread.then(|| places.collect::<Vec<_>>().join("\n")));
        basics.iter().fold(error, |error, (node, basic)| error.at(&program.nodes[*node].span, label(basic)))
    }
}
