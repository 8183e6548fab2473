//! Says why an action is not enabled.

use std::collections::BTreeSet;

use super::Checker;
use crate::net::{Condition, TransitionId};
use crate::skillset::{Effect, Guard, System};

/// The most values that a reason names.
const FACTS: usize = 6;

impl Checker {
    /// Why the model or an assumption refuses an action, unless neither does.
    pub(crate) fn refusal(&self, action: TransitionId, marking: &[u32]) -> Option<String> {
        if self.requirements.net[action].guard.holds(marking) {
            return None;
        }
        let transition = &self.model.net()[action];
        if transition.guard.holds(marking) {
            let assumptions = self.requirements.assumptions.iter().filter(|one| one.actions.contains(&action));
            let quoted: Vec<_> = assumptions.map(|one| format!("`{}` ({})", one.span.one_line(), one.span)).collect();
            return Some(format!("it is ruled out by {}", quoted.join(" or ")));
        }
        let declared = self.model.skillsets().and_then(|all| self.declared(&all.system, &transition.name, marking));
        Some(declared.unwrap_or_else(|| match self.facts(&transition.guard, marking) {
            facts if facts.is_empty() => "it is never enabled".to_owned(),
            facts => format!("it is not enabled while {facts}"),
        }))
    }

    /// The guard, precondition or effect in the way of an event or a start, as the skillset words it.
    fn declared(&self, system: &System, action: &str, marking: &[u32]) -> Option<String> {
        let broken = |what: &str, Guard { condition, span }: &Guard| {
            let facts = Some(self.facts(condition, marking)).filter(|facts| !facts.is_empty());
            let facts = facts.map(|facts| format!(", but {facts}")).unwrap_or_default();
            (!condition.holds(marking)).then(|| format!("{what} needs `{}` ({span}){facts}", span.one_line()))
        };
        let infeasible = |effects: &[Effect]| {
            effects.iter().find_map(|effect| {
                let (resource, from) = (&system[effect.resource], marking[effect.resource.index()]);
                let feasible =
                    from == effect.state || resource.sources.as_ref()?[effect.state as usize].contains(&from);
                let [from, to] = [from, effect.state].map(|state| &resource.states[state as usize]);
                (!feasible).then(|| format!("{} has no transition {from} -> {to} ({})", resource.label, effect.span))
            })
        };
        if let Some(event) = system.events.iter().find(|event| event.label.name == action) {
            return event
                .guard
                .iter()
                .find_map(|guard| broken("its guard", guard))
                .or_else(|| infeasible(&event.effects));
        }
        let started = action.strip_suffix(".start")?;
        let position = system.skills.iter().position(|skill| skill.label.name == started)?;
        if marking[self.model.vocabulary().skills[position].phase.index()] != crate::logic::SkillTerms::READY {
            return Some(format!("{started} has not ended yet"));
        }
        let skill = &system.skills[position];
        let mut preconditions = skill.preconditions.iter();
        let precondition =
            preconditions.find_map(|one| broken(&format!("precondition {}", one.label.short()), &one.guard));
        precondition.or_else(|| infeasible(&skill.start))
    }

    /// The values that make a condition false.
    fn facts(&self, condition: &Condition, marking: &[u32]) -> String {
        let mut groups = BTreeSet::new();
        for part in condition.conjuncts().iter().filter(|part| !part.holds(marking)) {
            part.reads(&mut |group| groups.extend([group.index()]));
        }
        let facts = groups.into_iter().filter_map(|at| Some(self.variables.get(at)?.fact(marking[at])));
        facts.take(FACTS).collect::<Vec<_>>().join(" and ")
    }
}
