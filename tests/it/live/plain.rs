//! Random invariants and assumptions on random skillsets, and their answers by the definitions, on every state.

use fastrand::Rng;
use indexmap::IndexSet;
use itertools::Itertools;
use skillcheck::report::{Prediction, Status};

use crate::support::manager::{Manager, State, Step};
use crate::support::random_skillset::random_skillset;

#[derive(Clone)]
enum Atom {
    Is(usize, u32),
    Running(usize),
    /// More skills than this are running.
    Busy(usize),
    Did(String),
    Stopped(String),
}

/// Atoms that must all have their value, and the same as text.
#[derive(Clone)]
struct Case(Vec<(Atom, bool)>, String);

impl Case {
    fn random(rng: &mut Rng, manager: &Manager, size: usize, history: bool) -> Self {
        let atoms = (0..size).map(|_| {
            let (resource, skill) = (rng.usize(..manager.resources.len()), rng.usize(..manager.skills.len()));
            let (value, name) = (rng.u32(..manager.resources[resource].size), &manager.skills[skill].name);
            let (atom, text) = match rng.u32(..if history { 14 } else { 9 }) {
                0..5 => (Atom::Is(resource, value), format!("{} == S{value}", manager.resources[resource].name)),
                5..8 => (Atom::Running(manager.phase(skill)), format!("running({name})")),
                8 => (Atom::Busy(skill / 2 + 1), format!("count(running(m*)) > {}", skill / 2 + 1)),
                9..12 => (Atom::Stopped(name.clone()), format!("stopped({name})")),
                _ => (Atom::Did(format!("{name}.interrupt")), format!("did({name}.interrupt)")),
            };
            let sign = rng.u32(..5) > 0;
            ((atom, sign), if sign { text } else { format!("not ({text})") })
        });
        let (atoms, texts): (_, Vec<_>) = atoms.unzip();
        Self(atoms, texts.join(" and "))
    }

    fn holds(&self, manager: &Manager, state: &[u32], last: Option<&Step>) -> bool {
        self.0.iter().all(|(atom, sign)| {
            *sign
                == match atom {
                    Atom::Is(resource, value) => state[*resource] == *value,
                    Atom::Running(phase) => state[*phase] > 0,
                    Atom::Busy(most) => state[manager.phase(0)..].iter().filter(|&&phase| phase > 0).count() > *most,
                    Atom::Did(action) => last.is_some_and(|step| step.action == *action),
                    Atom::Stopped(skill) => last.is_some_and(|step| step.stopped.contains(skill)),
                }
        })
    }
}

pub struct Edge {
    pub step: Step,
    pub to: usize,
    /// Whether the assumptions allow it.
    pub expected: bool,
    pub controllable: bool,
}

/// One invariant, and for each state how it stands if it is not violated there.
pub struct Invariant {
    violation: Case,
    distance: Vec<Option<u32>>,
    inevitable: Vec<bool>,
    pub exposed: Vec<bool>,
}

pub struct Plain {
    pub skillsets: String,
    pub properties: String,
    pub manager: Manager,
    /// Reachable or not, settled or not.
    pub states: IndexSet<State>,
    pub edges: Vec<Vec<Edge>>,
    /// They are called `p0`, `p1` and so on.
    pub invariants: Vec<Invariant>,
}

impl Plain {
    /// `history` lets the invariants use `did` and `stopped`.
    pub fn random(seed: u64, invariants: usize, history: bool) -> Option<Self> {
        let ((skillsets, manager), rng) = (random_skillset(seed), &mut Rng::with_seed(!seed));
        let phases = manager.skills.iter().map(|skill| 1 + skill.endings[skill.endings.len() - 1].from);
        let sizes = manager.resources.iter().map(|resource| resource.size).chain(phases).collect_vec();
        (sizes.iter().product::<u32>() <= 800).then_some(())?;
        let states: IndexSet<State> = sizes.iter().map(|&size| 0..size).multi_cartesian_product().collect();
        let steps = states.iter().map(|state| manager.steps(state)).collect_vec();

        let actions = steps.iter().flatten().map(|step| step.action.clone()).unique().collect_vec();
        let assumptions =
            (0..rng.usize(..4)).filter_map(|_| Some((rng.choice(&actions)?, Case::random(rng, &manager, 1, false))));
        let assumptions = assumptions.collect_vec();
        let mut properties =
            assumptions.iter().map(|(action, when)| format!("assume {action} when {}\n", when.1)).join("");
        let edge = |state: &State, step: Step| Edge {
            to: states.get_index_of(&step.next).unwrap(),
            expected: assumptions
                .iter()
                .all(|(action, when)| **action != step.action || when.holds(&manager, state, None)),
            controllable: step.action.ends_with(".start") || step.action.ends_with(".interrupt"),
            step,
        };
        let edges =
            states.iter().zip(steps).map(|(state, steps)| steps.into_iter().map(|step| edge(state, step)).collect());
        let edges = edges.collect();

        let violations = (0..invariants).map(|at| {
            let size = rng.usize(1..4);
            let violation = Case::random(rng, &manager, size, history);
            properties += &format!("p{at} = {}not ({})\n", if rng.bool() { "AG " } else { "" }, violation.1);
            violation
        });
        let violations = violations.collect_vec();
        let mut plain = Self { skillsets, properties, manager, states, edges, invariants: Vec::new() };
        plain.invariants = violations.into_iter().map(|violation| plain.solve(violation)).collect();
        Some(plain)
    }

    fn solve(&self, violation: Case) -> Invariant {
        let count = self.states.len();
        let mut it = Invariant {
            violation,
            distance: vec![None; count],
            inevitable: vec![false; count],
            exposed: vec![false; count],
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (at, edges) in self.edges.iter().enumerate() {
                let edges = edges
                    .iter()
                    .filter(|edge| edge.expected)
                    .map(|edge| (edge, self.violates(&it, edge)))
                    .collect_vec();
                let answers = (
                    edges
                        .iter()
                        .filter_map(|&(edge, bad)| if bad { Some(1) } else { Some(1 + it.distance[edge.to]?) })
                        .min(),
                    !edges.is_empty() && edges.iter().all(|&(edge, bad)| bad || it.inevitable[edge.to]),
                    edges.iter().any(|&(edge, bad)| !edge.controllable && (bad || it.exposed[edge.to])),
                );
                changed |= answers != (it.distance[at], it.inevitable[at], it.exposed[at]);
                (it.distance[at], it.inevitable[at], it.exposed[at]) = answers;
            }
        }
        it
    }

    pub fn initial(&self) -> usize {
        self.states.get_index_of(&self.manager.initial()).unwrap()
    }

    pub fn is_violated(&self, invariant: &Invariant, state: usize, last: Option<&Step>) -> bool {
        invariant.violation.holds(&self.manager, &self.states[state], last)
    }

    pub fn violates(&self, invariant: &Invariant, edge: &Edge) -> bool {
        self.is_violated(invariant, edge.to, Some(&edge.step))
    }

    pub fn exposes(&self, invariant: &Invariant, edge: &Edge) -> bool {
        self.violates(invariant, edge) || invariant.exposed[edge.to]
    }

    /// The states that some edges lead to from one.
    pub fn reachable(&self, from: usize, taken: impl Fn(usize, &Edge) -> bool) -> IndexSet<usize> {
        let (mut found, mut next) = (IndexSet::from([from]), 0);
        while let Some(&at) = found.get_index(next) {
            found.extend(self.edges[at].iter().filter(|edge| taken(at, edge)).map(|edge| edge.to));
            next += 1;
        }
        found
    }

    pub fn predictions(&self, state: usize, last: Option<&Step>) -> Vec<Prediction> {
        let predictions = self.invariants.iter().enumerate().map(|(at, it)| {
            let list = |listed: &dyn Fn(&Edge) -> bool| {
                self.edges[state]
                    .iter()
                    .filter(|edge| listed(edge))
                    .map(|edge| edge.step.action.as_str().into())
                    .collect()
            };
            let (status, distance) = match (self.is_violated(it, state, last), it.inevitable[state], it.exposed[state])
            {
                (true, ..) => (Status::Violated, Some(0)),
                (_, true, _) => (Status::Inevitable, it.distance[state]),
                (_, _, true) => (Status::Exposed, it.distance[state]),
                _ => (Status::Safe, it.distance[state]),
            };
            let dangerous = list(&|edge| self.violates(it, edge) || it.inevitable[edge.to]);
            let avoid = list(&|edge| edge.controllable && self.exposes(it, edge));
            Prediction { name: format!("p{at}").into(), status, distance, dangerous, avoid, complete: true }
        });
        predictions.collect()
    }

    /// A state as a line of JSON.
    pub fn line(&self, state: usize) -> String {
        let (resources, phases) = self.states[state].split_at(self.manager.phase(0));
        let resources =
            self.manager.resources.iter().zip(resources).map(|(it, value)| format!(r#""{}": "S{value}""#, it.name));
        let phase = |phase: u32| ["ready", "running", "interrupting"][phase as usize];
        let skills =
            self.manager.skills.iter().zip(phases).map(|(it, &value)| format!(r#""{}": "{}""#, it.name, phase(value)));
        format!(r#"{{"resources": {{{}}}, "skills": {{{}}}}}"#, resources.format(", "), skills.format(", "))
    }
}
