//! Skillsets with every name resolved.

use indexmap::IndexMap;

use crate::net::{Condition, GroupId};
use crate::source::Span;

/// One or more skillsets that run side by side. Every list is in declaration order.
///
/// Conditions and effects name a resource by a [`GroupId`] that is its position in [`resources`](Self::resources),
/// and a state by its position in the resource. The compiled net keeps both numbers.
#[derive(Clone, Debug, Default)]
pub struct System {
    /// The skillsets, under their instance names.
    pub skillsets: Vec<Label>,
    /// The resources of all the skillsets.
    pub resources: Vec<Resource>,
    /// Their events.
    pub events: Vec<Event>,
    /// Their skills.
    pub skills: Vec<Skill>,
}

/// What something is called, and where it is declared.
#[derive(Clone, Debug)]
pub struct Label {
    /// Its whole name, spelled like an action: `robot.go_to.invariant.powered`.
    pub name: String,
    /// Its name in the source, or the nearest thing to it.
    pub span: Span,
}

/// A state machine that events and skills read and change.
#[derive(Clone, Debug)]
pub struct Resource {
    /// `robot.battery`.
    pub label: Label,
    /// Its states, under their bare names.
    pub states: Vec<Label>,
    /// The state that it starts in.
    pub initial: u32,
    /// For each state, the states that have a transition to it. `None` allows every transition.
    pub sources: Option<Vec<Vec<u32>>>,
}

/// A condition on resources, and its text.
#[derive(Clone, Debug)]
pub struct Guard {
    /// What it means.
    pub condition: Condition,
    /// Where it is written.
    pub span: Span,
}

/// `resource -> state`.
#[derive(Clone, Debug)]
pub struct Effect {
    /// The resource.
    pub resource: GroupId,
    /// The state that it is put in.
    pub state: u32,
    /// Where it is written.
    pub span: Span,
}

/// Something that the environment does.
#[derive(Clone, Debug)]
pub struct Event {
    /// `robot.drain`.
    pub label: Label,
    /// When it can happen.
    pub guard: Option<Guard>,
    /// What it does.
    pub effects: Vec<Effect>,
}

/// Something that the robot can be asked to do.
#[derive(Clone, Debug)]
pub struct Skill {
    /// `robot.go_to`.
    pub label: Label,
    /// Its position in [`System::skillsets`].
    pub skillset: usize,
    /// Whether a request for it carries an input.
    pub has_input: bool,
    /// What must hold for it to start.
    pub preconditions: Vec<Precondition>,
    /// The effects of starting it.
    pub start: Vec<Effect>,
    /// Every way for it to end: its invariants, successes and failures, then its one interrupt.
    pub endings: Vec<Ending>,
}

/// One condition for starting a skill.
#[derive(Clone, Debug)]
pub struct Precondition {
    /// `robot.go_to.precondition.idle`.
    pub label: Label,
    /// What must hold.
    pub guard: Guard,
}

/// One way for a skill to become ready again.
#[derive(Clone, Debug)]
pub struct Ending {
    /// The name of its action (`robot.go_to.success.arrived`), or `robot.go_to.invariant.powered`.
    pub label: Label,
    /// What brings it about.
    pub kind: EndingKind,
    /// What it does, if that is feasible.
    pub effects: Vec<Effect>,
    /// What the skill's implementation promises.
    pub postconditions: Vec<Guard>,
}

/// What ends a skill.
#[derive(Clone, Debug)]
pub enum EndingKind {
    /// This guard became false.
    Invariant(Guard),
    /// The skill succeeded.
    Success,
    /// The skill failed.
    Failure,
    /// The client interrupted it.
    Interrupt(Interrupt),
}

/// How a skill answers an interrupt request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    /// It has no `interrupt` block, so it ends at once and with no effect.
    Undeclared,
    /// It ends at once.
    OnePhase,
    /// It is interrupting until its implementation says that it has stopped.
    TwoPhase,
}

impl Label {
    /// The last part of the name: `powered`.
    pub fn short(&self) -> &str {
        self.name.rsplit_once('.').map_or(&self.name, |(_, last)| last)
    }
}

impl System {
    /// Every effect of every event and skill.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        let of_skills = self
            .skills
            .iter()
            .flat_map(|skill| skill.start.iter().chain(skill.endings.iter().flat_map(|ending| &ending.effects)));
        self.events.iter().flat_map(|event| &event.effects).chain(of_skills)
    }
}

impl Skill {
    /// Its invariants, in order, each with its guard. They are the first of its [`endings`](Self::endings).
    pub fn invariants(&self) -> impl Iterator<Item = (&Ending, &Guard)> {
        self.endings.iter().map_while(|ending| Some((ending, ending.guard()?)))
    }

    /// How it answers an interrupt request.
    pub fn interrupt(&self) -> Interrupt {
        match self.endings.last() {
            Some(Ending { kind: EndingKind::Interrupt(interrupt), .. }) => *interrupt,
            _ => Interrupt::Undeclared,
        }
    }
}

impl Ending {
    /// Its guard, if it is an invariant.
    pub fn guard(&self) -> Option<&Guard> {
        match &self.kind {
            EndingKind::Invariant(guard) => Some(guard),
            _ => None,
        }
    }

    /// Whether it is the interrupt of a skill that has no `interrupt` block.
    pub fn is_undeclared(&self) -> bool {
        matches!(self.kind, EndingKind::Interrupt(Interrupt::Undeclared))
    }
}

impl Effect {
    /// What a list of effects comes to: for each resource that it names, the state that it names last.
    pub fn outcome(effects: &[Self]) -> IndexMap<GroupId, u32> {
        effects.iter().map(|effect| (effect.resource, effect.state)).collect()
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl std::ops::Index<GroupId> for System {
    type Output = Resource;

    fn index(&self, resource: GroupId) -> &Resource {
        &self.resources[resource.index()]
    }
}
