//! A system's states, periods and flow functions, in words.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;

use super::flow::{Branch, Ending, Event, Flow, Id, Next, Noise, Op, System, needed};
use super::maths::{Binary, Unary};
use super::program::Program;
use crate::source::Diagnostic;

/// The most states that are explained.
const SHOWN: usize = 24;
/// An expression longer than this gets a name and a line of its own.
const LONGEST: usize = 48;

/// How a mission unfolds.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The states, breadth first. The system starts in state 0.
    pub states: Vec<ExplainedState>,
    /// Whether these are all the states.
    pub complete: bool,
}

/// A behavioural state.
#[derive(Clone, Debug, Serialize)]
pub struct ExplainedState {
    /// The basic processes that it is at.
    pub at: Vec<String>,
    /// The names that the flow functions give to draws and to long expressions, as `name = meaning`.
    pub terms: Vec<String>,
    /// The ways in which its period can go.
    pub cases: Vec<Case>,
    /// Its slice of the dynamic Bayesian network, over all cases.
    pub network: Vec<Dependency>,
}

/// One way through a period.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    /// The tests that lead here.
    pub when: Vec<String>,
    /// The port traffic, draws, calls and delay.
    pub period: Vec<String>,
    /// Where it leads.
    pub then: String,
    /// The flow functions, as `variable' = expression`.
    pub flows: Vec<String>,
}

/// A variable of the next state, and what it is a function of.
#[derive(Clone, Debug, Serialize)]
pub struct Dependency {
    /// Its name.
    pub variable: String,
    /// Variables of this state.
    pub parents: BTreeSet<String>,
    /// Draws.
    pub draws: BTreeSet<String>,
}

pub fn explain(system: &System) -> Result<Explanation, Diagnostic> {
    let (flows, has_more) = system.survey(SHOWN)?;
    let state = |flow: &Flow| {
        let mut writer = Writer::new(system, flow);
        writer.branch(&flow.tree, &mut Vec::new())?;
        Ok(writer.state)
    };
    Ok(Explanation {
        states: flows.iter().map(|flow| state(flow)).collect::<Result<_, Diagnostic>>()?,
        complete: !has_more,
    })
}

/// The names of a flow's slots, numbered where several have the same.
fn slot_names(flow: &Flow) -> Vec<String> {
    let mut seen = rustc_hash::FxHashMap::<_, usize>::default();
    let name = |name: &String| match *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name.clone(),
        count => format!("{name}#{count}"),
    };
    flow.slots.iter().map(name).collect()
}

struct Writer<'a> {
    system: &'a System<'a>,
    flow: &'a Flow,
    /// Each node that has been written, with how tightly it binds.
    written: Vec<Option<(String, u8)>>,
    state: ExplainedState,
}

impl<'a> Writer<'a> {
    fn new(system: &'a System<'a>, flow: &'a Flow) -> Self {
        let at = flow.at.iter().map(|&node| system.program.nodes[node].span.one_line()).collect();
        let mut written = slot_names(flow).into_iter().map(|name| Some((name, 3))).collect_vec();
        written.resize(flow.ops.len(), None);
        Self { system, flow, written, state: ExplainedState { at, terms: vec![], cases: vec![], network: vec![] } }
    }

    /// A node as text, in brackets if it binds less tightly than `least`.
    fn text(&mut self, id: Id, least: u8) -> String {
        let (text, binding) = self.written[id].clone().unwrap_or_else(|| self.write(id));
        self.written[id] = Some((text.clone(), binding));
        if binding < least { format!("({text})") } else { text }
    }

    fn write(&mut self, id: Id) -> (String, u8) {
        let (text, binding) = match self.flow.ops[id] {
            Op::Constant(bits) => (format!("{}", f64::from_bits(bits) as f32), 3),
            Op::Slot => unreachable!("slots have names"),
            Op::Draw(noise, index) => {
                let (letter, law) = if noise == Noise::Normal { ('z', "normal") } else { ('u', "uniform") };
                self.state.terms.push(format!("{letter}{index} = a draw from {law}(0, 1)"));
                (format!("{letter}{index}"), 3)
            }
            Op::Answer(_) => {
                self.state.terms.push(format!("a{id} = a number from a program"));
                (format!("a{id}"), 3)
            }
            Op::Clearance(x, y) => (format!("map_clearance([{}, {}])", self.text(x, 0), self.text(y, 0)), 3),
            Op::Slope(of, axis) => (format!("gradient({})[{axis}]", self.text(of, 0)), 3),
            Op::Range(beam) => {
                let [x, y, along, up, limit] = beam.map(|id| self.text(id, 0));
                (format!("map_range([{x}, {y}], [{along}, {up}], {limit})"), 3)
            }
            Op::Unary(Unary::Negate, x) => (format!("-{}", self.text(x, 3)), 2),
            Op::Unary(function, x) => (format!("{}({})", function.name(), self.text(x, 0)), 3),
            Op::Binary(function @ (Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide), x, y) => {
                let binding = if matches!(function, Binary::Add | Binary::Subtract) { 1 } else { 2 };
                (format!("{} {} {}", self.text(x, binding), function.name(), self.text(y, binding + 1)), binding)
            }
            Op::Binary(function, x, y) => (format!("{}({}, {})", function.name(), self.text(x, 0), self.text(y, 0)), 3),
            Op::IfZero(x, y, z) => {
                (format!("if {} == 0 then {} else {}", self.text(x, 1), self.text(y, 1), self.text(z, 0)), 0)
            }
        };
        if text.len() <= LONGEST {
            return (text, binding);
        }
        let name = format!("e{}", self.state.terms.len() + 1);
        self.state.terms.push(format!("{name} = {text}"));
        (name, 3)
    }

    fn branch(&mut self, branch: &Branch, when: &mut Vec<String>) -> Result<(), Diagnostic> {
        let program = self.system.program;
        let (period, then, flows) = match branch {
            // Running out of time is no part of the mission.
            Branch::Test { yes, no, .. } if matches!(**yes, Branch::End(Ending::Late, ..)) => {
                return self.branch(no, when);
            }
            Branch::Test { test, yes, no, .. } => {
                let (left, right) = (self.text(test.left, 1), self.text(test.right, 1));
                for (relation, side) in [(test.relation, yes), (test.relation.negated(), no)] {
                    when.push(format!("{left} {} {right}", relation.symbol()));
                    self.branch(side, when)?;
                    when.pop();
                }
                return Ok(());
            }
            Branch::Ask(_, then) => return self.branch(then, when),
            Branch::Next(next) => (&next.period[..], format!("state {}", next.state), self.flows(next)?),
            Branch::End(Ending::Aborted(node), period, _) => {
                (&period[..], format!("aborts at {}", program.nodes[*node].span), Vec::new())
            }
            Branch::End(_, period, _) => (&period[..], "stops".to_owned(), Vec::new()),
            Branch::Fault(fault) => (&[][..], format!("error: {fault}"), Vec::new()),
            Branch::Judged(_) => return Ok(()),
        };
        let period = period.iter().map(|event| self.event(program, *event)).collect();
        self.state.cases.push(Case { when: when.clone(), period, then, flows });
        Ok(())
    }

    fn event(&mut self, program: &Program, event: Event) -> String {
        match event {
            Event::Meet(port) => format!("port {}", program.ports[port]),
            Event::Call(process) => program.processes[process].name.clone(),
            Event::Draw(node) => program.nodes[node].span.one_line(),
            Event::Step(action, _) => program.skills.iter().map(|skills| &skills.net[action].name).join(""),
            Event::Refusal(node) => format!("{} is refused", program.nodes[node].span.one_line()),
            Event::Collision(_) => "a collision".to_owned(),
            Event::Wait(ticks) => format!("wait {} µs", self.text(ticks, 3)),
        }
    }

    fn flows(&mut self, next: &Next) -> Result<Vec<String>, Diagnostic> {
        let (target, mut flows) = (self.system.flow(next.state)?, Vec::new());
        let slots = itertools::izip!(slot_names(&target), &next.values, &target.reads);
        for (variable, &id, _) in slots.filter(|(.., is_read)| **is_read) {
            flows.push(format!("{variable}' = {}", self.text(id, 0)));
            let (flow, needed) = (self.flow, needed(&self.flow.ops, [id]));
            let parents = (0..flow.slots.len()).filter(|&id| needed[id]).map(|id| self.text(id, 0)).collect();
            let draws = flow.draws.iter().filter(|&&id| needed[id]).map(|&id| self.text(id, 0)).collect();
            match self.state.network.iter_mut().find(|known| known.variable == variable) {
                Some(known) => {
                    known.parents.extend::<BTreeSet<_>>(parents);
                    known.draws.extend::<BTreeSet<_>>(draws);
                }
                None => self.state.network.push(Dependency { variable, parents, draws }),
            }
        }
        Ok(flows)
    }
}
