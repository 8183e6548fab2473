//! Lints: questions about one event or skill at a time, over all values of the resources.

mod solve;

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::causes::listed;
use super::compile::{EndingId, Mark};
use super::facts::after;
use super::probe::{Prober, Steps};
use super::{Cause, Compiled, Effect, Guard, Kind, Label, System};
use crate::engine::Limit;
use crate::logic::SkillTerms;
use crate::net::{Condition, GroupId};
use crate::source::{Diagnostic, Error};
use solve::Example;

/// So many questions are asked whatever the limits. They take a moment, and are all that a small skillset needs.
const ALWAYS_ASKED: usize = 200;

/// What one lint found about one subject.
#[derive(Clone, Debug)]
pub struct Lint {
    /// The lint.
    pub kind: Kind,
    /// What it is about.
    pub subject: Label,
    /// What is wrong, in one line.
    pub message: String,
    /// Resources and the states that show it. The other resources make no difference.
    pub example: Vec<(String, String)>,
    /// What to change.
    pub cause: Cause,
    /// The states that show it, if it needs one: when none of them is reachable, it does no harm today.
    pub shown_by: Option<Condition>,
}

impl Compiled {
    /// Asks the lints' questions over all values of the resources, reachable or not. The gravest lints come first.
    /// The error is for a condition that is too hard to decide.
    pub fn lint(&self) -> Result<Vec<Lint>, Error> {
        Ok(self.lint_within(&|| Ok(()))?.0)
    }

    /// Like [`lint`](Self::lint), until `may_go_on` names a limit, which is given with the lints so far.
    pub fn lint_within(&self, may_go_on: &dyn Fn() -> Result<(), Limit>) -> Result<(Vec<Lint>, Option<Limit>), Error> {
        let (system, prober) = (&self.system, Prober::new(self, &self.net));
        let mut linter = Linter { compiled: self, system, prober, may_go_on, asked: 0.into(), lints: Vec::new() };
        let outcome = linter.events().and_then(|()| {
            (0..system.skills.len()).try_for_each(|skill| linter.start(skill).and_then(|()| linter.endings(skill)))
        });
        let limit = match outcome {
            Ok(()) => None,
            Err(Halt::Limit(limit)) => Some(limit),
            Err(Halt::TooHard(fault)) => return Err(fault.into()),
        };
        linter.unused_states();
        linter.lints.sort_by_key(|lint| lint.kind);
        Ok((linter.lints, limit))
    }
}

struct Linter<'a> {
    compiled: &'a Compiled,
    system: &'a System,
    prober: Prober<'a>,
    may_go_on: &'a dyn Fn() -> Result<(), Limit>,
    /// How many questions the solver has had.
    asked: Cell<usize>,
    lints: Vec<Lint>,
}

enum Halt {
    Limit(Limit),
    TooHard(Diagnostic),
}

type Outcome<T = ()> = Result<T, Halt>;

/// The states from which one of the steps is taken.
fn sources(steps: Steps) -> Option<Condition> {
    Some(Condition::any(steps.ok()?.into_iter().map(|(_, states)| states)))
}

impl Linter<'_> {
    fn satisfy(&self, subject: &Label, condition: &Condition) -> Outcome<Option<Example>> {
        if self.asked.replace(self.asked.get() + 1) >= ALWAYS_ASKED {
            (self.may_go_on)().map_err(Halt::Limit)?;
        }
        solve::satisfy(self.system, condition).map_err(|_| {
            let fault = Diagnostic::error(format!("the conditions of {subject} are too hard to lint"));
            Halt::TooHard(fault.at(&subject.span, "the solver gave up here"))
        })
    }

    fn add(&mut self, kind: Kind, subject: &Label, cause: Cause, example: Example, shown_by: Option<Condition>) {
        let spell = |(resource, state): (GroupId, u32)| {
            (self.system[resource].label.to_string(), self.system.names(resource, state).1.to_owned())
        };
        let (subject, example) = (subject.clone(), example.into_iter().map(spell).collect());
        self.lints.push(Lint { kind, subject, message: cause.summary.clone(), example, cause, shown_by });
    }

    /// Judges each guard given those before it, and gives their conjunction.
    fn guards<'g>(&mut self, guards: impl Iterator<Item = (&'g Label, &'g Guard)>, harm: &str) -> Outcome<Condition> {
        let mut given = Condition::TRUE;
        for (label, Guard { condition, span }) in guards {
            let context = if given == Condition::TRUE { "" } else { ", given the ones before it" };
            let (text, holds) = (span.one_line(), given.clone() & condition.clone());
            let Some(example) = self.satisfy(label, &holds)? else {
                let hint = format!("{harm}: look for a wrong state in `{text}`, or an `and` that should be an `or`");
                let example = self.satisfy(label, &given)?.unwrap_or_default();
                self.add(
                    Kind::NeverTrue,
                    label,
                    Cause::new(label, format!("{label} can never hold{context}"), hint),
                    example,
                    None,
                );
                // Whatever comes after it would be judged on no state at all.
                return Ok(Condition::FALSE);
            };
            if self.satisfy(label, &(given & !condition.clone()))?.is_none() {
                let hint = format!("remove `{text}`, or look for an `or` that should be an `and`");
                self.add(
                    Kind::NeverFalse,
                    label,
                    Cause::new(label, format!("{label} can never fail{context}"), hint),
                    example,
                    None,
                );
            }
            given = holds;
        }
        Ok(given)
    }

    /// Effects that can be infeasible where `allowed` holds. All that lack the same transition have one cause.
    fn effects(
        &mut self,
        subject: &Label,
        outcome: &str,
        effects: &[Effect],
        allowed: &Condition,
        shown_by: impl FnOnce(&Prober, Condition) -> Option<Condition>,
    ) -> Outcome {
        let infeasible = allowed.clone() & !self.system.feasible(effects);
        let Some(example) = self.satisfy(subject, &infeasible)? else { return Ok(()) };
        let state_of = |resource| example.get(&resource).copied();
        let (own, missing) =
            (self.system.infeasible_cause(subject, outcome, effects, state_of), self.system.missing(effects, state_of));
        let shown_by = shown_by(&self.prober, infeasible);
        self.add(Kind::InfeasibleEffect, subject, own, example, shown_by);
        if let (Some(Lint { cause, .. }), Some((resource, from, to))) = (self.lints.last_mut(), missing) {
            let label = &self.system[resource].label;
            cause.subject = Some(Label { name: format!("{label}.{from}->{to}"), span: label.span.clone() });
            cause.summary = format!("{label} has no transition from {from} to {to}, which some effects can need");
        }
        Ok(())
    }

    fn events(&mut self) -> Outcome {
        for event in &self.system.events {
            let allowed =
                self.guards(event.guard.iter().map(|guard| (&event.label, guard)), "the event never happens")?;
            self.effects(&event.label, "can be refused", &event.effects, &allowed, |_, states| Some(states))?;
        }
        Ok(())
    }

    fn start(&mut self, number: usize) -> Outcome {
        let (skill, ready) = (&self.system.skills[number], Condition::is(self.system.phase(number), SkillTerms::READY));
        let allowed =
            self.guards(skill.preconditions.iter().map(|part| (&part.label, &part.guard)), "the skill never starts")?;
        let start = self.compiled.label(self.compiled.starts[number]);
        self.effects(&start, "can be refused", &skill.start, &allowed, |_, states| Some(ready.clone() & states))?;
        let (starts, outcome) = (allowed & self.system.feasible(&skill.start), Effect::outcome(&skill.start));
        for (ending, (invariant, guard)) in skill.invariants().enumerate() {
            let broken = starts.clone() & !after(&outcome, &guard.condition);
            if let Some(example) = self.satisfy(&invariant.label, &broken)? {
                let cause = self.system.start_cause(number, Some(EndingId { skill: number, ending }));
                self.add(Kind::BrokenAtStart, &invariant.label, cause, example, Some(ready.clone() & broken));
            }
        }
        Ok(())
    }

    fn endings(&mut self, skill: usize) -> Outcome {
        let invariants = self.system.skills[skill].invariants().map(|(invariant, guard)| (&invariant.label, guard));
        let running = self.guards(invariants, "the skill is stopped whenever it starts")?;
        for (id, mut leaks) in self.compiled.leaks[skill].clone() {
            let ending = &self.system[id];
            let allowed = ending.guard().map_or(running.clone(), |guard| !guard.condition.clone());
            let skipping = |prober: &Prober, _| sources(prober.steps(Mark::Skipped(id), &Condition::TRUE));
            self.effects(&ending.label, "can skip all its effects", &ending.effects, &allowed, skipping)?;
            let mut first_example = None;
            for leak in std::mem::take(&mut leaks).into_iter().filter(|leak| !leak.if_skipped) {
                if let Some(example) = self.satisfy(&ending.label, &(allowed.clone() & leak.is_held()))? {
                    first_example.get_or_insert(example);
                    leaks.push(leak);
                }
            }
            if let Some(example) = first_example {
                let shown_by = sources(self.prober.leaking(id, &leaks));
                self.add(
                    Kind::UnreleasedResource,
                    &ending.label,
                    self.system.leak_cause(id, &leaks),
                    example,
                    shown_by,
                );
            }
        }
        Ok(())
    }

    fn unused_states(&mut self) {
        let set: FxHashSet<_> = self.system.effects().map(|effect| (effect.resource, effect.state)).collect();
        for (id, resource) in (0..).map(GroupId).zip(&self.system.resources) {
            let states = (0..).zip(&resource.states);
            let unused: Vec<_> =
                states.filter(|&(state, _)| state != resource.initial && !set.contains(&(id, state))).collect();
            let (label, names) = (&resource.label, listed(unused.iter().map(|(_, state)| state.to_string())));
            let hint = "add the event or the effect that leads there, or remove what is not needed";
            let cause = Cause::new(label, format!("no effect puts {label} in {names}"), hint);
            self.lints.extend(unused.into_iter().map(|(_, state)| Lint {
                kind: Kind::UnusedState,
                subject: Label { name: format!("{label}.{state}"), span: state.span.clone() },
                message: format!("no effect puts {label} in {state}"),
                example: Vec::new(),
                cause: cause.clone(),
                shown_by: None,
            }));
        }
    }
}
