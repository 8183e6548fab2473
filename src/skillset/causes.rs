//! The wording of the causes that several checks and lints share, so that their findings read as one.

use super::compile::EndingId;
use super::leak::Leak;
use super::{Cause, Effect, Label, System};
use crate::net::GroupId;

impl Cause {
    pub(super) fn new(subject: &Label, summary: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { subject: Some(subject.clone()), summary: summary.into(), hint: Some(hint.into()) }
    }
}

/// `a`, `a and b`, `a, b and c`; a long list ends in `and 12 more`.
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    const MOST: usize = 8;
    match &Vec::from_iter(items)[..] {
        many if many.len() > MOST + 1 => format!("{} and {} more", many[..MOST].join(", "), many.len() - MOST),
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        few => few.concat(),
    }
}

impl System {
    /// The bare names of a resource and one of its states.
    pub(super) fn names(&self, resource: GroupId, state: u32) -> (&str, &str) {
        (self[resource].label.short(), &self[resource].states[state as usize].name)
    }

    /// `motion == Used`, or `motion -> Free`.
    pub(super) fn spell(&self, resource: GroupId, operator: &str, state: u32) -> String {
        let (resource, state) = self.names(resource, state);
        format!("{resource} {operator} {state}")
    }

    /// An ending keeps resources that the skill's other endings give back.
    pub(super) fn leak_cause(&self, id: EndingId, leaks: &[Leak]) -> Cause {
        let (skill, ending) = (&self.skills[id.skill].label, &self[id]);
        let held = listed(leaks.iter().map(|leak| self.spell(leak.resource, "==", leak.held)));
        let effect = |state: fn(&Leak) -> u32| {
            let effects: Vec<_> = leaks.iter().map(|leak| self.spell(leak.resource, "->", state(leak))).collect();
            if let [only] = &effects[..] {
                format!("effect {only}")
            } else {
                format!("effect {{ {} }}", effects.join("  "))
            }
        };
        let (release, keep) = (effect(|leak| leak.released), effect(|leak| leak.held));
        let label = &ending.label;
        if ending.is_undeclared() {
            let summary = format!("interrupting {skill} leaves {held}");
            let hint = format!(
                "a skill with no interrupt block can still be interrupted, with no effect: add \
                 `interrupt {{ interrupting false  {release} }}` to {}, or `assume never {label}` to the properties \
                 if no client interrupts it",
                skill.short()
            );
            return Cause::new(label, summary, hint);
        }
        let verb = if ending.guard().is_some() { "stops the skill" } else { "ends the skill" };
        let hint = if leaks.iter().all(|leak| leak.if_skipped) {
            "its effects are skipped as infeasible: allow them with a transition".to_owned()
        } else {
            format!("add `{release}`, as in the skill's other endings, or `{keep}` if that is meant")
        };
        Cause::new(label, format!("{label} {verb} and leaves {held}"), hint)
    }

    /// The first transition that a list of effects lacks: its resource, and the states that it would join.
    /// `state_of` gives the state in which they find a resource, if that is known.
    pub(super) fn missing(
        &self,
        effects: &[Effect],
        state_of: impl Fn(GroupId) -> Option<u32>,
    ) -> Option<(GroupId, &str, &str)> {
        effects.iter().find_map(|&Effect { resource, state, .. }| {
            let (from, sources) = (state_of(resource)?, &self[resource].sources.as_ref()?[state as usize]);
            let name = |state| self.names(resource, state).1;
            (from != state && !sources.contains(&from)).then(|| (resource, name(from), name(state)))
        })
    }

    /// An action's or invariant's effects are infeasible.
    pub(super) fn infeasible_cause(
        &self,
        owner: &Label,
        outcome: &str,
        effects: &[Effect],
        state_of: impl Fn(GroupId) -> Option<u32>,
    ) -> Cause {
        let Some((resource, from, to)) = self.missing(effects, state_of) else {
            let summary = format!("{owner} {outcome}, because one of its effects has no transition");
            return Cause::new(owner, summary, "add the missing transition to the resource");
        };
        let resource = self[resource].label.short();
        let summary = format!("{owner} {outcome}, because {resource} cannot go from {from} to {to}");
        let hint =
            format!("add `{from} -> {to}` to the transitions of {resource}, or rule out {resource} == {from} here");
        Cause::new(owner, summary, hint)
    }

    /// An ending's effects are skipped.
    pub(super) fn skip_cause(&self, id: EndingId, state_of: impl Fn(GroupId) -> Option<u32>) -> Cause {
        self.infeasible_cause(&self[id].label, "can skip all its effects", &self[id].effects, state_of)
    }

    /// A skill's invariant is false as soon as it has started.
    pub(super) fn start_cause(&self, skill: usize, invariant: Option<EndingId>) -> Cause {
        let label = &self.skills[skill].label;
        let Some((invariant, guard)) = invariant.and_then(|id| Some((&self[id].label, self[id].guard()?))) else {
            let hint = "make its preconditions and start effects imply its invariants";
            return Cause::new(label, format!("{label} can be stopped by the step that starts it"), hint);
        };
        let summary = format!("{label} can start and be stopped at once by its invariant {}", invariant.short());
        let hint = format!(
            "make `{}` true after the start: require it in a precondition, or bring it about with the start effects",
            guard.span.one_line()
        );
        Cause::new(&Label { name: label.name.clone(), span: invariant.span.clone() }, summary, hint)
    }
}
