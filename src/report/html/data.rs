//! What the page's script draws: sources, traces and the skillsets' structure.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::report::{self, Mention, Role, Variable};
use crate::skillset::{self, Interrupt, Label, System};
use crate::source::{Source, Span};

/// Steps and traces are stored once and named by position, since those of a fleet are mostly the same.
#[derive(Default, Serialize)]
pub struct Data {
    #[serde(serialize_with = "texts")]
    files: IndexMap<String, Arc<Source>>,
    #[serde(serialize_with = "lanes")]
    variables: Arc<[Variable]>,
    steps: IndexSet<Step>,
    traces: IndexSet<Trace>,
    skillsets: usize,
    resources: Vec<Resource>,
    events: Vec<Action>,
    skills: Vec<Skill>,
}

/// A position in `files`, and the first and last line.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Lines(pub usize, pub usize, pub usize);

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Quote {
    text: String,
    at: Lines,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Step {
    action: String,
    at: Option<Lines>,
    undeclared: bool,
    /// A variable, and its values before and after.
    changes: Vec<(usize, u32, u32)>,
    /// A skill, and an invariant that stopped it.
    stopped: Vec<(String, Quote)>,
    skipped: Vec<Quote>,
    /// An expression on the data of a controller or a mission, and the value picked for it.
    guesses: Vec<(Quote, bool)>,
    remarks: Vec<Quote>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
struct Trace {
    steps: Vec<usize>,
    loop_from: Option<usize>,
    no_return: Option<usize>,
    decided_after: Option<usize>,
    deadlock: bool,
    lost: Option<String>,
    unmet: Vec<Quote>,
    watched: Vec<usize>,
}

#[derive(Serialize)]
struct Resource {
    name: String,
    at: Lines,
    states: Vec<String>,
    initial: u32,
    sources: Option<Vec<Vec<u32>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Skill {
    name: String,
    at: Lines,
    start: Action,
    endings: Vec<Action>,
    two_phase: bool,
}

#[derive(Serialize)]
struct Action {
    name: String,
    /// Whether it is the interrupt of a skill that has no `interrupt` block.
    undeclared: bool,
    at: Lines,
    guards: Vec<Quote>,
    /// A resource, the state that it is put in, and where that is written.
    effects: Vec<(usize, u32, Lines)>,
}

impl Data {
    /// Stores the file of a span.
    pub fn lines(&mut self, span: &Span) -> Lines {
        let name = span.source.name();
        let known = self.files.get_index_of(name);
        let file = known.unwrap_or_else(|| self.files.insert_full(name.to_owned(), span.source.clone()).0);
        Lines(file, span.line(), span.line() + span.text().trim_end().matches('\n').count())
    }

    /// Stores a trace, and gives its position.
    pub fn trace(&mut self, trace: &report::Trace) -> usize {
        self.variables = trace.variables.clone();
        let trace = Trace {
            steps: trace.steps.iter().map(|step| self.step(step)).collect(),
            loop_from: trace.loop_from,
            no_return: trace.no_return,
            decided_after: trace.decided_after,
            deadlock: trace.deadlock,
            lost: trace.lost.clone(),
            unmet: trace.unmet.iter().map(|need| self.quote(need)).collect(),
            watched: trace.watched.clone(),
        };
        self.traces.insert_full(trace).0
    }

    fn step(&mut self, step: &report::Step) -> usize {
        let stopped = step.stopped.iter().flat_map(|stop| stop.invariants.iter().map(move |broken| (stop, broken)));
        let step = Step {
            action: step.title(),
            at: step.location.as_ref().map(|span| self.lines(span)),
            undeclared: step.undeclared,
            changes: step.changes.iter().map(|change| (change.variable, change.from, change.to)).collect(),
            stopped: stopped.map(|(stop, broken)| (stop.skill.clone(), self.quote(broken))).collect(),
            skipped: step.skipped.iter().map(|ending| self.quote(ending)).collect(),
            remarks: step.remarks.iter().map(|remark| self.quote(remark)).collect(),
            guesses: step
                .guesses()
                .iter()
                .map(|it| (Quote { text: it.text.clone(), at: self.lines(&it.location) }, it.value))
                .collect(),
        };
        self.steps.insert_full(step).0
    }

    fn quote(&mut self, mention: &Mention) -> Quote {
        Quote { text: mention.text.clone(), at: self.lines(&mention.location) }
    }

    /// Stores what the diagrams show.
    pub fn describe(&mut self, system: &System) {
        self.skillsets = system.skillsets.len();
        for resource in &system.resources {
            let at = self.lines(&resource.label.span);
            self.resources.push(Resource {
                name: resource.label.name.clone(),
                at,
                states: resource.states.iter().map(Label::to_string).collect(),
                initial: resource.initial,
                sources: resource.sources.clone(),
            });
        }
        let events = system.events.iter();
        self.events = events.map(|event| self.action(&event.label, &event.guard, &event.effects)).collect();
        self.skills = system.skills.iter().map(|skill| self.skill(skill)).collect();
    }

    fn skill(&mut self, skill: &skillset::Skill) -> Skill {
        let guards = skill.preconditions.iter().map(|precondition| &precondition.guard);
        let start = self.action(&skill.label, guards, &skill.start);
        let endings = skill.endings.iter().map(|ending| Action {
            undeclared: ending.is_undeclared(),
            ..self.action(&ending.label, ending.guard(), &ending.effects)
        });
        Skill {
            name: skill.label.name.clone(),
            at: start.at,
            start: Action { name: format!("{}.start", skill.label), ..start },
            endings: endings.collect(),
            two_phase: skill.interrupt() == Interrupt::TwoPhase,
        }
    }

    fn action<'a>(
        &mut self,
        label: &Label,
        guards: impl IntoIterator<Item = &'a skillset::Guard>,
        effects: &[skillset::Effect],
    ) -> Action {
        let guards = guards.into_iter().map(|guard| &guard.span);
        let guards = guards.map(|span| Quote { text: span.one_line(), at: self.lines(span) }).collect();
        let effects = effects.iter().map(|one| (one.resource.index(), one.state, self.lines(&one.span))).collect();
        Action { name: label.name.clone(), undeclared: false, at: self.lines(&label.span), guards, effects }
    }
}

fn texts<S: serde::Serializer>(files: &IndexMap<String, Arc<Source>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(files.iter().map(|(name, source)| (name, source.text())))
}

fn lanes<S: serde::Serializer>(variables: &[Variable], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(variables.iter().map(|Variable { name, role, values, initial }| {
        let role = match role {
            Role::Resource => "resource",
            Role::Skill => "skill",
            Role::Place => "place",
            Role::Input => "input",
            Role::Output => "output",
        };
        serde_json::json!({ "name": name, "role": role, "values": values, "initial": initial })
    }))
}
