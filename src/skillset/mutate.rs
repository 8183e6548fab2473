//! The parts of a system that can be taken out one at a time, to see whether anything notices.

use serde::Serialize;

use super::{Effect, EndingKind, Label, System};
use crate::net::Condition;
use crate::source::Span;

/// A precondition, invariant, guard or effect.
#[derive(Clone, Debug)]
pub struct Clause {
    /// Which of those it is.
    pub kind: ClauseKind,
    /// Its whole name or, for a guard or an effect, that of the action or invariant that it belongs to.
    pub subject: String,
    /// Its condition, or the effect.
    pub span: Span,
    site: Site,
}

/// What a [`Clause`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ClauseKind {
    /// A skill's precondition.
    Precondition,
    /// A skill's invariant, with its effects.
    Invariant,
    /// An event's guard.
    Guard,
    /// One `resource -> state`.
    Effect,
}

/// Positions: the event or the skill, then the precondition or ending, then the effect.
#[derive(Clone, Copy, Debug)]
enum Site {
    Guard(usize),
    EventEffect(usize, usize),
    Precondition(usize, usize),
    StartEffect(usize, usize),
    Invariant(usize, usize),
    EndingEffect(usize, usize, usize),
}

impl Clause {
    fn new(kind: ClauseKind, label: &Label, span: &Span, site: Site) -> Self {
        Self { kind, subject: label.name.clone(), span: span.clone(), site }
    }

    fn effects(subject: String, effects: &[Effect], site: impl Fn(usize) -> Site) -> impl Iterator<Item = Self> {
        effects.iter().enumerate().map(move |(at, Effect { span, .. })| Self {
            kind: ClauseKind::Effect,
            subject: subject.clone(),
            span: span.clone(),
            site: site(at),
        })
    }
}

impl System {
    /// Every clause: those of the events, then those of each skill.
    pub fn clauses(&self) -> Vec<Clause> {
        let mut all = Vec::new();
        for (number, event) in self.events.iter().enumerate() {
            let guard = event.guard.iter();
            all.extend(guard.map(|it| Clause::new(ClauseKind::Guard, &event.label, &it.span, Site::Guard(number))));
            all.extend(Clause::effects(event.label.name.clone(), &event.effects, |at| Site::EventEffect(number, at)));
        }
        for (number, skill) in self.skills.iter().enumerate() {
            all.extend(skill.preconditions.iter().enumerate().map(|(at, it)| {
                Clause::new(ClauseKind::Precondition, &it.label, &it.guard.span, Site::Precondition(number, at))
            }));
            all.extend(Clause::effects(format!("{}.start", skill.label), &skill.start, |at| {
                Site::StartEffect(number, at)
            }));
            for (position, ending) in skill.endings.iter().enumerate() {
                let (label, site) = (&ending.label, Site::Invariant(number, position));
                all.extend(ending.guard().map(|guard| Clause::new(ClauseKind::Invariant, label, &guard.span, site)));
                let site = |at| Site::EndingEffect(number, position, at);
                all.extend(Clause::effects(label.name.clone(), &ending.effects, site));
            }
        }
        all
    }

    /// The system as if one of its clauses were not there. Every name stays, so property files still fit it.
    pub fn without(&self, clause: &Clause) -> Self {
        let mut system = self.clone();
        let Self { events, skills, .. } = &mut system;
        match clause.site {
            Site::Guard(event) => events[event].guard = None,
            Site::EventEffect(event, at) => drop(events[event].effects.remove(at)),
            Site::Precondition(skill, at) => skills[skill].preconditions[at].guard.condition = Condition::TRUE,
            Site::StartEffect(skill, at) => drop(skills[skill].start.remove(at)),
            Site::EndingEffect(skill, ending, at) => drop(skills[skill].endings[ending].effects.remove(at)),
            Site::Invariant(skill, at) => {
                let invariant = &mut skills[skill].endings[at];
                invariant.effects.clear();
                if let EndingKind::Invariant(guard) = &mut invariant.kind {
                    guard.condition = Condition::TRUE;
                }
            }
        }
        system
    }
}
