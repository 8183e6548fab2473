//! From a [`System`] to the net that takes its managers' steps.

mod explain;
mod marks;
mod settle;
mod unsettled;

pub use explain::{Explanation, Stop};
pub(super) use marks::{EndingId, Mark, Marks};
use settle::{Change, Settler};
pub use unsettled::FullSteps;

use super::facts::Facts;
use super::leak::Leak;
use super::{Effect, EndingKind, Interrupt, Label, System};
use crate::logic::{SkillTerms, Vocabulary};
use crate::net::{Condition, GroupId, GroupKind, Net, TransitionId, Update};
use crate::source::{Diagnostic, Error};

/// The most comparisons and effects that may be copied from invariants into the actions that can break them.
const MAX_SETTLING: usize = 3_000_000;
/// The number of values that the built-in checks need to follow a step.
pub(super) const SCRATCH_SIZE: u32 = 5;

/// Skillsets and their net.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The skillsets.
    pub system: System,
    /// Its groups are the resources, then the skills' phases (`ready`, `running`, `interrupting`), then a scratch.
    /// Its transitions are exact from every settled marking, reachable or not.
    pub net: Net,
    /// The names that formulas can use.
    pub vocabulary: Vocabulary,
    pub(super) actions: Vec<Action>,
    /// Each skill's start.
    pub(super) starts: Vec<TransitionId>,
    pub(super) marks: Marks,
    /// By skill and ending.
    pub(super) leaks: Vec<Vec<(EndingId, Vec<Leak>)>>,
}

/// What a transition stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Event(usize),
    Start(usize),
    /// The first phase of a two-phase interrupt, whose second is this ending.
    Request(EndingId),
    End(EndingId),
}

impl System {
    /// The group that holds a skill's phase.
    pub(super) fn phase(&self, skill: usize) -> GroupId {
        GroupId((self.resources.len() + skill) as u32)
    }

    /// Where a skill is running or interrupting.
    pub(super) fn active(&self, skill: usize) -> Condition {
        Condition::at_least(self.phase(skill), SkillTerms::RUNNING)
    }
}

impl Compiled {
    /// The action that takes an ending, unless it is an invariant.
    pub(super) fn action_of(&self, id: EndingId) -> Option<TransitionId> {
        let mut actions = self.vocabulary.skills[id.skill].endings.iter().copied();
        actions.find(|action| self.actions[action.index()] == Action::End(id))
    }
}

/// Builds the net that takes the manager's steps. Events come first, then each skill's actions.
pub fn compile(system: System) -> Result<Compiled, Error> {
    let marks = Marks::new(&system);
    let settler = Settler::new(&system, &marks);
    let mut builder =
        Builder { system: &system, settler, net: groups(&system), actions: Vec::new(), postconditions: Vec::new() };
    for (number, event) in system.events.iter().enumerate() {
        let guard = event.guard.as_ref().map_or(Condition::TRUE, |guard| guard.condition.clone());
        let (guard, updates) = builder.guarded(guard, &event.effects, Change::None);
        builder.add(Action::Event(number), &event.label, "", guard, updates)?;
    }
    let mut skills = Vec::new();
    for skill in 0..system.skills.len() {
        let endings = builder.skill(skill)?;
        skills.push(SkillTerms { phase: system.phase(skill), endings, stopped: marks.note(Mark::Stop(skill)) });
    }
    let Builder { net, actions, postconditions, .. } = builder;
    let resources = (0..system.resources.len() as u32).map(GroupId).collect();
    let parts = system.skills.iter().flat_map(|skill| {
        let invariants = skill.endings.iter().filter(|ending| matches!(ending.kind, EndingKind::Invariant(_)));
        invariants.map(|invariant| &invariant.label).chain(skill.preconditions.iter().map(|one| &one.label))
    });
    let subjects = parts.map(|label| label.name.clone()).collect();
    let vocabulary = Vocabulary { resources, skills, postconditions, subjects, ..Vocabulary::default() };
    let starts = net.transition_ids().filter(|action| matches!(actions[action.index()], Action::Start(_))).collect();
    let leaks = (0..system.skills.len()).map(|skill| system.leaks(skill)).collect();
    let mut compiled = Compiled { system, net, vocabulary, actions, starts, marks, leaks };
    compiled.vocabulary.sides = Some(compiled.sides().into());
    Ok(compiled)
}

fn groups(system: &System) -> Net {
    let mut net = Net::default();
    for resource in &system.resources {
        let states = resource.states.iter().map(Label::to_string).collect();
        net.add_group(&resource.label.name, GroupKind::Exclusive(states), resource.initial);
    }
    for skill in &system.skills {
        let interrupting = (skill.interrupt() == Interrupt::TwoPhase).then_some("interrupting");
        let phases = ["ready", "running"].into_iter().chain(interrupting).map(str::to_owned).collect();
        net.add_group(&skill.label.name, GroupKind::Exclusive(phases), SkillTerms::READY);
    }
    net.add_group("scratch", GroupKind::Scratch(SCRATCH_SIZE), 0);
    net
}

struct Builder<'a> {
    system: &'a System,
    settler: Settler<'a>,
    net: Net,
    actions: Vec<Action>,
    postconditions: Vec<(TransitionId, Condition)>,
}

impl Builder<'_> {
    fn add(
        &mut self,
        action: Action,
        label: &Label,
        suffix: &str,
        guard: Condition,
        updates: Vec<Update>,
    ) -> Result<TransitionId, Diagnostic> {
        if self.settler.work > MAX_SETTLING {
            let message = format!(
                "checking invariants after each action takes more than the limit of {MAX_SETTLING} tests and effects"
            );
            return Err(Diagnostic::error(message).at(&label.span, "the limit is passed here"));
        }
        self.actions.push(action);
        Ok(self.net.add_transition(format!("{label}{suffix}"), guard, updates))
    }

    /// An action that is refused unless `guard` holds and its effects are feasible.
    fn guarded(&mut self, guard: Condition, effects: &[Effect], change: Change) -> (Condition, Vec<Update>) {
        let feasible = Facts::given(self.system, &guard).feasible(effects);
        let guard = guard & feasible;
        let updates = self.settler.apply(effects, Facts::given(self.system, &guard), change);
        (guard, updates)
    }

    /// Adds a skill's actions, and gives those other than its start.
    fn skill(&mut self, number: usize) -> Result<Vec<TransitionId>, Diagnostic> {
        let (skill, phase) = (&self.system.skills[number], self.system.phase(number));
        let preconditions = Condition::all(skill.preconditions.iter().map(|part| part.guard.condition.clone()));
        let (guard, mut updates) = self.guarded(preconditions, &skill.start, Change::Started(number));
        updates.insert(0, Update::Set(phase, SkillTerms::RUNNING));
        self.add(
            Action::Start(number),
            &skill.label,
            ".start",
            Condition::is(phase, SkillTerms::READY) & guard,
            updates,
        )?;
        let mut actions = Vec::new();
        for (ending, declared) in skill.endings.iter().enumerate() {
            let (id, running) = (EndingId { skill: number, ending }, Condition::is(phase, SkillTerms::RUNNING));
            match declared.kind {
                EndingKind::Invariant(_) => {}
                EndingKind::Interrupt(Interrupt::TwoPhase) => {
                    let updates = vec![Update::Set(phase, SkillTerms::INTERRUPTING)];
                    actions.push(self.add(Action::Request(id), &skill.label, ".interrupt", running, updates)?);
                    actions.push(self.ending(id, Condition::is(phase, SkillTerms::INTERRUPTING))?);
                }
                _ => actions.push(self.ending(id, running)?),
            }
        }
        Ok(actions)
    }

    fn ending(&mut self, id: EndingId, guard: Condition) -> Result<TransitionId, Diagnostic> {
        let ending = &self.system[id];
        let feasible = self.system.feasible(&ending.effects);
        let applied =
            self.settler.apply(&ending.effects, Facts::given(self.system, &feasible), Change::Ended(id.skill));
        let mut updates = Update::branch(feasible, applied, vec![self.settler.note(Mark::Skipped(id))]);
        updates.insert(0, Update::Set(self.system.phase(id.skill), SkillTerms::READY));
        let transition = self.add(Action::End(id), &ending.label, "", guard, updates)?;
        if !ending.postconditions.is_empty() {
            let promised = Condition::all(ending.postconditions.iter().map(|guard| guard.condition.clone()));
            self.postconditions.push((transition, self.system.after_ending(&ending.effects, &promised)));
        }
        Ok(transition)
    }
}
