//! The skillsets' net, fired on symbols.
//!
//! Skills' phases follow from what the processes do, so they are part of a state. Resources are slots, so that events
//! do not multiply the states; a condition on them that decides something forks the flow.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Halt;
use super::graph::{Graph, Id, Op};
use super::state::Facts;
use super::unfold::Unfolder;
use crate::net::{Condition, Net, Note, Place, TransitionId, Update};
use crate::pars::maths::Binary;
use crate::pars::program::{Monitor, Skills};
use crate::pars::value::Relation;

/// The state of the skillsets, and of the properties that follow them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Manager {
    resources: Vec<Id>,
    pub phases: Vec<u32>,
    /// For each state of each monitor, 1 if the run so far can have led there, and else 0.
    monitors: Vec<Vec<Id>>,
    /// Whether it is known that no process can move.
    pub is_at_rest: bool,
}

impl Manager {
    /// Visits each of its values, with a name for it.
    pub fn each(&mut self, skills: &Skills, mut visit: impl FnMut(&mut Id, &str)) {
        self.resources.iter_mut().zip(&skills.net.groups).for_each(|(id, group)| visit(id, &group.name));
        for (states, monitor) in self.monitors.iter_mut().zip(&skills.monitors) {
            states.iter_mut().for_each(|id| visit(id, &monitor.property));
        }
    }

    /// 1 if none of these monitors has seen a violation, and else 0.
    pub fn kept(&self, monitors: Range<usize>, graph: &mut Graph) -> Id {
        let each: Vec<_> = self.monitors[monitors].iter().map(|states| join(graph, false, states.clone())).collect();
        join(graph, true, each)
    }

    /// A node for each group of a net: the skillsets', then scratch and observers at zero.
    pub fn marking(&self, net: &Net, graph: &mut Graph) -> Vec<Id> {
        let mut marking = self.resources.clone();
        marking.extend(self.phases.iter().map(|&phase| graph.constant(phase.into())));
        marking.resize(net.groups.len(), graph.constant(0.0));
        marking
    }
}

/// 1 if all of some truth values are, or else if any is.
fn join(graph: &mut Graph, all: bool, parts: Vec<Id>) -> Id {
    let (function, neutral) = if all { (Binary::Multiply, 1.0) } else { (Binary::Max, 0.0) };
    if let Some(&decisive) = parts.iter().find(|&&part| graph.known(part) == Some(1.0 - neutral)) {
        return decisive;
    }
    let open: Vec<_> = parts.into_iter().filter(|&part| graph.known(part).is_none()).collect();
    open.into_iter()
        .reduce(|left, right| graph.binary(function, left, right))
        .unwrap_or_else(|| graph.constant(neutral))
}

/// 1 if a number lies between two bounds, and else 0.
fn between(graph: &mut Graph, number: Id, low: f64, high: f64) -> Id {
    let mut nearest = graph.constant(low);
    if low != high {
        nearest = graph.binary(Binary::Max, number, nearest);
        nearest = graph.with(Binary::Min, nearest, high);
    }
    let (gap, [no, yes]) = (graph.binary(Binary::Subtract, number, nearest), [0.0, 1.0].map(|it| graph.constant(it)));
    graph.known(gap).map_or_else(|| graph.add(Op::IfZero(gap, yes, no)), |gap| if gap == 0.0 { yes } else { no })
}

/// 1 where a condition holds, and else 0.
pub fn truth(graph: &mut Graph, condition: &Condition, marking: &[Id]) -> Id {
    match condition {
        Condition::Constant(value) => graph.constant(f64::from(*value)),
        Condition::Between(group, low, high) => between(graph, marking[group.index()], (*low).into(), (*high).into()),
        Condition::AtMost(sum) => {
            let total = sum.terms.iter().fold(graph.constant(0.0), |total, &(place, weight)| {
                let Place::Member(group, value) = place else { unreachable!("skillsets have no counters") };
                let tokens = truth(graph, &Condition::is(group, value), marking);
                let term = graph.with(Binary::Multiply, tokens, weight as f64);
                graph.binary(Binary::Add, total, term)
            });
            between(graph, total, f64::NEG_INFINITY, sum.bound as f64)
        }
        Condition::Not(inner) => {
            let (one, inner) = (graph.constant(1.0), truth(graph, inner, marking));
            graph.binary(Binary::Subtract, one, inner)
        }
        Condition::All(parts) | Condition::Any(parts) => {
            let parts = parts.iter().map(|part| truth(graph, part, marking)).collect();
            join(graph, matches!(condition, Condition::All(_)), parts)
        }
        _ => unreachable!("guards and properties of skillsets speak of one marking"),
    }
}

/// The states of a monitor after it has read a marking. If that is the last, only the verdict is left.
fn advance(graph: &mut Graph, monitor: &Monitor, states: &[Id], marking: &[Id], is_last: bool) -> Vec<Id> {
    let mut ways = vec![Vec::new(); states.len()];
    for (state, &is_there) in monitor.automaton.states.iter().zip(states) {
        let moves = state.edges.iter().map(|edge| (&edge.label, edge.target)).filter(|_| !is_last);
        for (label, target) in moves.chain(is_last.then_some((&state.at_rest, 0))) {
            let fits = truth(graph, label, marking);
            ways[target].push(join(graph, true, vec![is_there, fits]));
        }
    }
    ways.into_iter().map(|ways| join(graph, false, ways)).collect()
}

impl Unfolder<'_> {
    pub(super) fn initial(&mut self, skills: &Skills) -> Manager {
        let (is_free, graph, system) = (self.is_free(), &mut self.graph, &skills.compiled.system);
        let resources = system.resources.iter().map(|resource| graph.constant(resource.initial.into())).collect();
        let mut manager = Manager { resources, phases: vec![0; system.skills.len()], ..Manager::default() };
        for monitor in skills.monitors.iter().filter(|_| !is_free) {
            let marking = manager.marking(&skills.requirements.views[monitor.view].net, graph);
            let states: Vec<_> =
                (0..monitor.automaton.states.len()).map(|at| graph.constant(f64::from(at == 0))).collect();
            manager.monitors.push(advance(graph, monitor, &states, &marking, false));
        }
        manager
    }

    pub(super) fn meets(&mut self, condition: &Condition, marking: &[Id], facts: &Facts) -> Result<bool, Halt> {
        // Steps set only constants, so a resource that is not known is as it was when the period began.
        let open = condition.map_atoms(&mut |atom| match *atom {
            Condition::Between(group, low, high) => match self.graph.known(marking[group.index()]) {
                Some(value) => Condition::Constant((low..=high).contains(&(value as u32))),
                None => atom.clone(),
            },
            _ => atom.clone(),
        });
        if let Condition::Constant(value) = open {
            return Ok(value);
        }
        let (node, span) = (truth(&mut self.graph, &open, marking), self.span());
        self.conditions.insert(node, open);
        facts.is(&mut self.graph, node, Relation::GREATER, 0.0, &span)
    }

    /// Takes a step that is enabled, and gives the notes that it passes.
    pub(super) fn fire(
        &mut self,
        skills: &Skills,
        action: TransitionId,
        manager: &Manager,
        facts: &Facts,
    ) -> Result<(Manager, Vec<Note>), Halt> {
        let (mut markings, mut notes) = (FxHashMap::default(), Vec::new());
        let followed = || skills.monitors.iter().zip(&manager.monitors);
        for view in followed().map(|(monitor, _)| monitor.view).chain([0]).unique() {
            let net = &skills.requirements.views[view].net;
            let mut marking = manager.marking(net, &mut self.graph);
            notes.clear();
            self.apply(&net[action].updates, &mut marking, facts, &mut notes)?;
            markings.insert(view, marking);
        }
        let (graph, is_last) = (&mut self.graph, skills.is_own(action));
        let monitors =
            followed().map(|(monitor, states)| advance(graph, monitor, states, &markings[&monitor.view], is_last));
        let (monitors, (resources, rest)) = (monitors.collect(), markings[&0].split_at(manager.resources.len()));
        let phases = rest[..manager.phases.len()].iter().map(|&id| graph.known(id).unwrap_or_default() as u32);
        Ok((Manager { resources: resources.to_vec(), phases: phases.collect(), monitors, is_at_rest: false }, notes))
    }

    fn apply(
        &mut self,
        updates: &[Update],
        marking: &mut [Id],
        facts: &Facts,
        notes: &mut Vec<Note>,
    ) -> Result<(), Halt> {
        for update in updates {
            match update {
                Update::Set(group, value) => marking[group.index()] = self.graph.constant((*value).into()),
                Update::If(condition, then, otherwise) => {
                    let taken = if self.meets(condition, marking, facts)? { then } else { otherwise };
                    self.apply(taken, marking, facts, notes)?;
                }
                Update::Repeat(pass) => loop {
                    let before = marking.to_vec();
                    self.apply(pass, marking, facts, notes)?;
                    if before == marking {
                        break;
                    }
                },
                Update::Note(note) => notes.push(*note),
                Update::Add(..) => unreachable!("skillsets have no counters"),
            }
        }
        Ok(())
    }
}
