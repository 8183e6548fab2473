//! Reading a run for the step that is at fault.

use rustc_hash::FxHashSet;

use crate::net::{Condition, GroupId, Marking, Net, TransitionId};
use crate::skillset::compile::{Action, EndingId, Mark};
use crate::skillset::leak::Leak;
use crate::skillset::{Cause, Compiled, Effect, Kind, Label};

/// One step of a run, and all that happened in it.
pub struct Step {
    pub action: TransitionId,
    pub before: Marking,
    pub after: Marking,
    pub marks: Vec<Mark>,
}

impl Step {
    /// The invariants that were false, in order.
    pub fn broken(&self) -> impl DoubleEndedIterator<Item = EndingId> {
        self.marks.iter().filter_map(|mark| if let Mark::Broken(id) = mark { Some(*id) } else { None })
    }
}

impl Compiled {
    /// Takes the steps, for as long as they are enabled.
    pub(super) fn run(&self, net: &Net, actions: &[TransitionId]) -> Vec<Step> {
        let mut marking = net.initial();
        let take = |&action: &TransitionId| {
            let mut marks = Vec::new();
            let after = net.fire_noting(action, &marking, &mut |note| marks.push(self.marks.mark(note)))?;
            Some(Step { action, before: std::mem::replace(&mut marking, after.clone()), after, marks })
        };
        actions.iter().map_while(take).collect()
    }

    /// The resources that an ending in this step left as its skill's start set them.
    pub(super) fn leaked(&self, id: EndingId, step: Option<&Step>) -> Vec<Leak> {
        let mut leaks = self.leaks[id.skill][id.ending].1.clone();
        if let Some(Step { after, marks, .. }) = step {
            leaks
                .retain(|leak| leak.is_held().holds(after) && (!leak.if_skipped || marks.contains(&Mark::Skipped(id))));
        }
        leaks
    }

    /// Why an ending's effects were skipped in this step.
    pub(super) fn skipped(&self, id: EndingId, step: Option<&Step>) -> Cause {
        let Some(step) = step else { return self.system.skip_cause(id, |_| None) };
        // The resources as the ending found them: after the effects that came before it.
        let own = match self.actions[step.action.index()] {
            Action::Event(event) => &self.system.events[event].effects[..],
            Action::Start(skill) => &self.system.skills[skill].start,
            Action::End(ended) if ended != id => &self.system[ended].effects,
            Action::End(_) | Action::Request(_) => &[],
        };
        let earlier = step.marks.iter().take_while(|&&mark| mark != Mark::Skipped(id)).flat_map(|mark| match mark {
            Mark::Applied(invariant) => &self.system[*invariant].effects[..],
            _ => &[],
        });
        let mut found = step.before.clone();
        own.iter().chain(earlier).for_each(|effect| found[effect.resource.index()] = effect.state);
        self.system.skip_cause(id, |resource| Some(found[resource.index()]))
    }

    /// What is to blame for `needs` failing after the last step of a run, where `goal` is lost.
    pub(super) fn blame(&self, kind: Kind, run: &[Step], goal: &Condition, needs: &[Condition]) -> Option<Cause> {
        let last = run.last()?;
        let mut blocking = FxHashSet::default();
        for need in needs.iter().flat_map(Condition::conjuncts).filter(|need| !need.holds(&last.after)) {
            need.reads(&mut |group| _ = blocking.insert(group));
        }
        blocking.retain(|group| group.index() < self.system.resources.len());
        // If the last step only ended the skill's last run, the harm was done earlier.
        let suspects = if goal.holds(&last.before) { run } else { std::slice::from_ref(last) };
        let found = suspects.iter().rev().find_map(|step| self.fault(kind, step, &blocking));
        found.or_else(|| {
            let action = self.label(last.action);
            let hint = "add an event or an ending that undoes this step, or a guard that prevents it";
            Some(Cause::new(&action, format!("after {action} there is no way back"), hint))
        })
    }

    /// What in a step, if anything, left one of the `blocking` resources as it is.
    fn fault(&self, kind: Kind, step: &Step, blocking: &FxHashSet<GroupId>) -> Option<Cause> {
        let ended = if let Action::End(id) = self.actions[step.action.index()] { Some(id) } else { None };
        let blocks = |effect: &Effect| blocking.contains(&effect.resource);
        for id in ended.into_iter().chain(step.broken()) {
            if step.marks.contains(&Mark::Skipped(id)) && self.system[id].effects.iter().any(blocks) {
                return Some(self.skipped(id, Some(step)));
            }
            let leaks = self.leaked(id, Some(step));
            if leaks.iter().any(|leak| blocking.contains(&leak.resource)) {
                return Some(self.system.leak_cause(id, &leaks));
            }
        }
        let changed = |resource: &GroupId| step.before[resource.index()] != step.after[resource.index()];
        let resource = blocking.iter().copied().filter(changed).min()?;
        let sets_it = |id: &EndingId| {
            step.marks.contains(&Mark::Applied(*id))
                && self.system[*id].effects.iter().any(|effect| effect.resource == resource)
        };
        let writer =
            step.broken().rfind(sets_it).map_or_else(|| self.label(step.action), |id| self.system[id].label.clone());
        Some(self.blocking_cause(kind, &writer, resource, step.after[resource.index()]))
    }

    fn blocking_cause(&self, kind: Kind, writer: &Label, resource: GroupId, state: u32) -> Cause {
        let (whole, (name, state)) = (&self.system[resource].label, self.system.names(resource, state));
        let summary = format!("{writer} sets {name} to {state}, which can block skills for good");
        let hint = format!(
            "add an event or an ending that takes {name} out of {state} or, if this is meant, add \
             `allow {} when {whole} == {state} because \"...\"` to the properties",
            kind.name()
        );
        Cause::new(writer, summary, hint)
    }
}
