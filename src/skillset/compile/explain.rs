//! A step of the net, told in the skillset's terms.

use super::{Action, Compiled, Mark};
use crate::logic::Sides;
use crate::net::{Note, TransitionId};
use crate::skillset::{EndingKind, Interrupt, Label};
use crate::source::Span;

/// What happened within one step.
#[derive(Clone, Debug)]
pub struct Explanation<'a> {
    /// Where the action is declared.
    pub span: &'a Span,
    /// Whether the action interrupts a skill that has no `interrupt` block.
    pub undeclared: bool,
    /// The skills that invariants stopped, in order.
    pub stopped: Vec<Stop<'a>>,
    /// The endings and invariants whose effects were skipped as infeasible.
    pub skipped: Vec<&'a Label>,
}

/// A skill that was stopped.
#[derive(Clone, Debug)]
pub struct Stop<'a> {
    /// The skill.
    pub skill: &'a Label,
    /// Its invariants that were false.
    pub invariants: Vec<&'a Label>,
}

impl Compiled {
    /// Explains a step from the notes that [`Net::fire_noting`](crate::net::Net::fire_noting) passed.
    pub fn explain(&self, action: TransitionId, notes: &[Note]) -> Explanation<'_> {
        let system = &self.system;
        let (mut stopped, mut skipped) = (Vec::new(), Vec::new());
        for &note in notes {
            match self.marks.mark(note) {
                Mark::Stop(skill) => stopped.push(Stop { skill: &system.skills[skill].label, invariants: Vec::new() }),
                Mark::Broken(id) => {
                    stopped.last_mut().into_iter().for_each(|stop| stop.invariants.push(&system[id].label))
                }
                Mark::Skipped(id) => skipped.push(&system[id].label),
                Mark::Pass | Mark::Applied(_) => {}
            }
        }
        let undeclared = matches!(self.actions[action.index()], Action::End(id) if system[id].is_undeclared());
        Explanation { span: self.span(action), undeclared, stopped, skipped }
    }

    /// Where an action is declared.
    pub fn span(&self, action: TransitionId) -> &Span {
        match self.actions[action.index()] {
            Action::Event(event) => &self.system.events[event].label.span,
            Action::Start(skill) => &self.system.skills[skill].label.span,
            Action::Request(id) | Action::End(id) => &self.system[id].label.span,
        }
    }

    /// An action's name and place.
    pub(in crate::skillset) fn label(&self, action: TransitionId) -> Label {
        Label { name: self.net[action].name.clone(), span: self.span(action).clone() }
    }

    pub(super) fn sides(&self) -> Sides {
        let (controller, environment) = self.net.transition_ids().partition(|&action| self.is_controllable(action));
        let skills = self.vocabulary.skills.iter().map(|skill| {
            (skill.phase, skill.endings.iter().copied().filter(|&action| !self.is_controllable(action)).collect())
        });
        Sides { controller, environment, skills: skills.collect() }
    }

    /// Whether the client decides on an action: it is a start or an interrupt request.
    pub fn is_controllable(&self, action: TransitionId) -> bool {
        match self.actions[action.index()] {
            Action::Event(_) => false,
            Action::Start(_) | Action::Request(_) => true,
            Action::End(id) => {
                matches!(self.system[id].kind, EndingKind::Interrupt(Interrupt::Undeclared | Interrupt::OnePhase))
            }
        }
    }
}
