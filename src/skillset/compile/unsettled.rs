//! Steps from a state in which a skill is active although one of its invariants is false.
//!
//! No run of the model has such a state, but a running manager can report one.

use super::settle::Settler;
use super::{Action, Compiled};
use crate::logic::SkillTerms;
use crate::net::{Condition, Note, TransitionId, Update};
use crate::skillset::Effect;

/// The step rules with no short cut: an action's own effects, then every invariant.
#[derive(Clone, Debug)]
pub struct FullSteps {
    /// By action.
    effects: Vec<Vec<Update>>,
    settling: [Update; 1],
}

impl FullSteps {
    /// Takes an enabled action from any state, and hands over the notes of its settling.
    pub fn take(&self, action: TransitionId, marking: &mut [u32], noted: &mut dyn FnMut(Note)) {
        Update::apply(&self.effects[action.index()], marking, noted);
        Update::apply(&self.settling, marking, noted);
    }
}

impl Compiled {
    /// Where every active skill's invariants hold.
    pub fn settled(&self) -> Condition {
        Condition::all(self.system.skills.iter().enumerate().map(|(number, skill)| {
            !self.system.active(number) | Condition::all(skill.invariants().map(|(_, guard)| guard.condition.clone()))
        }))
    }

    /// The steps that are exact from unsettled states too.
    pub fn full_steps(&self) -> FullSteps {
        let system = &self.system;
        let effects = self.actions.iter().map(|&action| {
            let (phase, effects): (_, &[Effect]) = match action {
                Action::Event(event) => (None, &system.events[event].effects),
                Action::Start(skill) => (Some((skill, SkillTerms::RUNNING)), &system.skills[skill].start),
                Action::Request(id) => (Some((id.skill, SkillTerms::INTERRUPTING)), &[]),
                Action::End(id) => (Some((id.skill, SkillTerms::READY)), &system[id].effects),
            };
            let sets = effects.iter().map(|effect| Update::Set(effect.resource, effect.state)).collect();
            let mut updates = Update::branch(system.feasible(effects), sets, Vec::new());
            updates.extend(phase.map(|(skill, phase)| Update::Set(system.phase(skill), phase)));
            updates
        });
        FullSteps { effects: effects.collect(), settling: [Settler::new(system, &self.marks).in_full()] }
    }
}
