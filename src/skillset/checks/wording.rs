//! Findings in a roboticist's words.

use rustc_hash::FxHashSet;

use super::blame::Step;
use super::{Check, Evidence, Topic};
use crate::engine::Path;
use crate::net::{Condition, Net, TransitionId};
use crate::skillset::compile::{Action, EndingId, Mark};
use crate::skillset::{Case, Cause, Compiled, Finding, Label};

const DEADLOCK: &str = "the system can reach a state in which nothing more can happen";

impl Check<'_> {
    /// The message and the cause of an offence.
    pub(super) fn tell(&self, evidence: &Evidence) -> (String, Cause) {
        let stuck = || Cause { subject: None, summary: DEADLOCK.to_owned(), hint: None };
        let Some((compiled, topic)) = self.about else { return (DEADLOCK.to_owned(), stuck()) };
        let run = compiled.run(self.net, evidence.path.as_ref().map_or(&[], |path| &path.steps));
        let (system, last) = (&compiled.system, run.last());
        let cause = match topic {
            Topic::Deadlock => {
                let cause = compiled.blame(self.kind, &run, &Condition::TRUE, &self.start_guards(compiled, None));
                return (DEADLOCK.to_owned(), cause.unwrap_or_else(stuck));
            }
            Topic::DeadSkill(skill) | Topic::LostSkill(skill) => compiled.dead_skill(self.net, skill, evidence.clue),
            Topic::LostSkillset(skillset) => {
                let label = &system.skillsets[skillset];
                Cause::new(
                    label,
                    format!("no skill of {label} can ever run"),
                    "see the dead_skill finding of each skill",
                )
            }
            Topic::SkippedEffect(id) => compiled.skipped(id, last),
            Topic::StoppedAtStart(skill) => system.start_cause(skill, first_broken(last, skill)),
            Topic::UnsettledInvariant(skill) => compiled.unsettled(skill, last),
            Topic::LeakedResource(id) => system.leak_cause(id, &compiled.leaked(id, last)),
            Topic::DeadAction(action) => compiled.dead_action(self.net, action),
            Topic::FalsePostcondition(id) => {
                let (label, promise) = (&system[id].label, &system[id].postconditions[evidence.missing]);
                let summary = format!("the postcondition `{}` is false after every {label}", promise.span.one_line());
                let hint = "a postcondition changes nothing: add the effect or the event that makes it true";
                Cause::new(&Label { name: label.name.clone(), span: promise.span.clone() }, summary, hint)
            }
        };
        (cause.summary.clone(), cause)
    }

    /// The finding for a lost skill or skillset, from a path for each step of no return.
    pub(super) fn tell_loss(&self, paths: &[Path]) -> Finding {
        let (Some((compiled, topic)), Some(loss), Some(subject)) = (self.about, &self.loss, &self.subject) else {
            unreachable!("only a skill or a skillset can be lost");
        };
        let (message, phrases, guards) = match topic {
            Topic::LostSkill(skill) => (
                format!("{subject} can be lost: it may never run again"),
                compiled.needs(self.net, skill),
                loss.needs.clone(),
            ),
            _ => {
                let skillset = if let Topic::LostSkillset(skillset) = topic { Some(skillset) } else { None };
                let message = format!("{subject} can reach a state after which none of its skills can run");
                (message, Vec::new(), self.start_guards(compiled, skillset))
            }
        };
        let untraced = || Cause { subject: Some(subject.clone()), summary: message.clone(), hint: None };
        let case = |path: &Path| {
            let run = compiled.run(self.net, &path.steps[..path.settled_after.unwrap_or(path.steps.len())]);
            let unmet: Vec<_> = path.unmet.iter().map(|&need| loss.needs[need].clone()).collect();
            let cause = compiled.blame(self.kind, &run, &loss.goal, if unmet.is_empty() { &guards } else { &unmet });
            let unmet = path.unmet.iter().map(|&need| phrases[need].0.clone()).collect();
            Case { cause: cause.unwrap_or_else(untraced), path: Some(path.clone()), unmet }
        };
        let mut cases: Vec<_> = paths.iter().map(case).collect();
        if cases.is_empty() {
            cases.push(Case { cause: untraced(), path: None, unmet: Vec::new() });
        }
        Finding { message, cases }
    }

    /// The guards of the starts of one skillset, or of all.
    fn start_guards(&self, compiled: &Compiled, skillset: Option<usize>) -> Vec<Condition> {
        let starts = compiled.system.skills.iter().zip(&compiled.starts);
        let chosen = starts.filter(|(skill, _)| skillset.is_none_or(|skillset| skill.skillset == skillset));
        chosen.map(|(_, &start)| self.net[start].guard.clone()).collect()
    }
}

fn first_broken(step: Option<&Step>, skill: usize) -> Option<EndingId> {
    step?.broken().find(|id| id.skill == skill)
}

impl Compiled {
    fn dead_skill(&self, net: &Net, skill: usize, starts: bool) -> Cause {
        let (label, start) = (&self.system.skills[skill].label, self.starts[skill]);
        if starts {
            let hint = "make its preconditions and start effects imply its invariants";
            return Cause::new(label, format!("{label} never runs: an invariant stops it whenever it starts"), hint);
        }
        let hint = self.why_never(net, start, "its preconditions never hold together with feasible start effects");
        Cause::new(label, format!("{label} can never start"), hint)
    }

    fn dead_action(&self, net: &Net, action: TransitionId) -> Cause {
        let hint = match self.actions[action.index()] {
            Action::Event(_) => self.why_never(net, action, "its guard never holds together with feasible effects"),
            _ => "the assumptions rule it out whenever the skill runs".to_owned(),
        };
        let label = self.label(action);
        Cause::new(&label, format!("{label} can never happen"), hint)
    }

    /// Why an action is never enabled, as far as the text tells.
    fn why_never(&self, net: &Net, action: TransitionId, general: &str) -> String {
        let (guard, resources) = (&self.net[action].guard, &self.system.resources);
        let required: Vec<_> = guard
            .conjuncts()
            .iter()
            .filter_map(|part| match *part {
                Condition::Between(group, state, last)
                    if state == last && resources.get(group.index())?.initial != state =>
                {
                    Some((group, state))
                }
                _ => None,
            })
            .collect();
        let mut unset: FxHashSet<_> = required.iter().copied().collect();
        self.system.effects().for_each(|effect| _ = unset.remove(&(effect.resource, effect.state)));
        match required.into_iter().find(|pair| unset.contains(pair)) {
            Some((resource, state)) => {
                format!("it needs {}, and no effect sets that", self.system.spell(resource, "==", state))
            }
            None if net[action].guard != *guard && net[action].guard == Condition::FALSE => {
                "an assumption forbids it".to_owned()
            }
            None if net[action].guard != *guard => format!("{general} where the assumptions allow it"),
            None => format!("{general} in a reachable state"),
        }
    }

    fn unsettled(&self, skill: usize, step: Option<&Step>) -> Cause {
        let label = &self.system.skills[skill].label;
        let invariant = first_broken(step, skill)
            .map_or("an invariant".to_owned(), |id| format!("its invariant {}", self.system[id].label.short()));
        let summary = format!("a generated manager can leave {label} running although {invariant} is false");
        // The skill that the pass before this one stopped last.
        let silent = step.and_then(|step| {
            let earlier = step.marks.split(|&mark| mark == Mark::Stop(skill)).next()?;
            let passes = &earlier[..earlier.iter().rposition(|&mark| mark == Mark::Pass)?];
            passes
                .iter()
                .rev()
                .find_map(|mark| if let Mark::Broken(id) = mark { Some(&self.system[*id].label) } else { None })
        });
        let hint = format!(
            "the manager checks invariants again only if the last skill that it stopped applied an effect: declare {} \
             after the skills whose effects can stop it, or give {} an effect that is always feasible",
            label.short(),
            silent.map_or("every invariant", |silent| &silent.name)
        );
        Cause::new(label, summary, hint)
    }
}
