//! Which checks a system needs, and what offends in each.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Check, Offence, Topic};
use crate::engine::{Limit, Loss};
use crate::net::{Condition, Net, Note, TransitionId};
use crate::skillset::compile::{Action, EndingId, Mark};
use crate::skillset::probe::Prober;
use crate::skillset::{Compiled, Kind, Label};
use crate::source::Span;

impl Compiled {
    /// The built-in checks, posed on `net`: this net, perhaps with narrower guards. A check that cannot find
    /// anything, whatever is reachable, is left out. Where very many skills can stop one another, some checks are
    /// [not posed](Check::is_posed), and [`sifted_checks`](Self::sifted_checks) does better.
    pub fn checks<'a>(&'a self, net: &'a Net) -> Vec<Check<'a>> {
        self.pose(net, Prober::new(self, net).frugal())
    }

    /// The same checks, without the steps that a first search shows to be harmless. `may_reach` tells of each
    /// condition whether it may be reachable in `net`.
    pub fn sifted_checks<'a>(
        &'a self,
        net: &'a Net,
        may_reach: impl FnOnce(Vec<Condition>) -> Vec<bool>,
    ) -> Vec<Check<'a>> {
        self.pose(net, Prober::new(self, net).sifted(may_reach))
    }

    fn pose<'a>(&'a self, net: &'a Net, prober: Prober<'a>) -> Vec<Check<'a>> {
        let deadlock = Check { about: Some((self, Topic::Deadlock)), ..Check::deadlock(net) };
        let causes = self.system.ending_ids().map(|id| self.marks.note(Mark::Broken(id))).collect();
        let mut poser = Poser { compiled: self, net, prober, causes, checks: vec![deadlock] };
        poser.skills();
        poser.skillsets();
        poser.endings();
        poser.actions();
        poser.checks.sort_by_key(|check| check.kind);
        poser.checks
    }

    /// Each postcondition that may be false after its ending: the ending, the condition's place, and the states from
    /// which taking the ending in `net` leaves it false.
    pub fn breaches<'a>(&'a self, net: &'a Net) -> impl Iterator<Item = (&'a Label, &'a Span, Condition)> {
        let endings = net.transition_ids().filter_map(|action| match self.actions[action.index()] {
            Action::End(id) => Some((&self.system[id], &net[action].guard)),
            _ => None,
        });
        let breaches = endings.flat_map(|(ending, enabled)| {
            ending.postconditions.iter().map(|promise| {
                let met = self.system.after_ending(&ending.effects, &promise.condition);
                (&ending.label, &promise.span, enabled.clone() & !met)
            })
        });
        breaches.filter(|(.., states)| *states != Condition::FALSE)
    }

    /// What a skill's start needs in `net`, each part with a phrase for it.
    pub(super) fn needs(&self, net: &Net, skill: usize) -> Vec<(Label, Condition)> {
        let (declared, start) = (&self.system.skills[skill], self.starts[skill]);
        let need = |name, span: &Span, condition| (Label { name, span: span.clone() }, condition);
        let preconditions = declared.preconditions.iter().map(|part| {
            let phrase = format!("precondition {}: {}", part.label.short(), part.guard.span.one_line());
            need(phrase, &part.label.span, part.guard.condition.clone())
        });
        let effects = declared.start.iter().map(|effect| {
            let phrase = format!("a transition for the start effect {}", effect.span.one_line());
            need(phrase, &effect.span, self.system.feasible(std::slice::from_ref(effect)))
        });
        let own: FxHashSet<_> = self.net[start].guard.conjuncts().iter().collect();
        let assumed = Condition::all(net[start].guard.conjuncts().iter().filter(|part| !own.contains(part)).cloned());
        let assumed = need(format!("what is assumed of {}", net[start].name), &declared.label.span, assumed);
        preconditions.chain(effects).chain([assumed]).filter(|(_, condition)| *condition != Condition::TRUE).collect()
    }
}

struct Poser<'a> {
    compiled: &'a Compiled,
    net: &'a Net,
    prober: Prober<'a>,
    /// The notes that tell steps of no return apart.
    causes: Arc<[Note]>,
    checks: Vec<Check<'a>>,
}

impl Poser<'_> {
    fn add(&mut self, topic: Topic, offence: Result<Offence, Limit>, loss: Option<Loss>) {
        if loss.is_none() && offence.as_ref().is_ok_and(|offence| offence.occasions.is_empty()) {
            return;
        }
        let (compiled, system) = (self.compiled, &self.compiled.system);
        let (kind, subject) = match topic {
            Topic::Deadlock => (Kind::Deadlock, None),
            Topic::DeadSkill(skill) => (Kind::DeadSkill, Some(system.skills[skill].label.clone())),
            Topic::LostSkill(skill) => (Kind::LostSkill, Some(system.skills[skill].label.clone())),
            Topic::LostSkillset(skillset) => (Kind::LostSkillset, Some(system.skillsets[skillset].clone())),
            Topic::SkippedEffect(id) => (Kind::SkippedEffect, Some(system[id].label.clone())),
            Topic::StoppedAtStart(skill) => (Kind::StoppedAtStart, Some(system.skills[skill].label.clone())),
            Topic::UnsettledInvariant(skill) => (Kind::UnsettledInvariant, Some(system.skills[skill].label.clone())),
            Topic::LeakedResource(id) => (Kind::LeakedResource, Some(system[id].label.clone())),
            Topic::DeadAction(action) => (Kind::DeadAction, Some(compiled.label(action))),
            Topic::FalsePostcondition(id) => (Kind::FalsePostcondition, Some(system[id].label.clone())),
        };
        self.checks.push(Check { kind, subject, net: self.net, about: Some((compiled, topic)), offence, loss });
    }

    fn loss(&self, goal: Condition, needs: Vec<Condition>, every_step: bool) -> Option<Loss> {
        Some(Loss { goal, accepted: Condition::FALSE, needs, causes: self.causes.clone(), every_step })
    }

    fn skills(&mut self) {
        let (compiled, late) = (self.compiled, self.prober.late_stops());
        for (skill, &start) in compiled.starts.iter().enumerate() {
            let (active, stop) = (compiled.system.active(skill), Mark::Stop(skill));
            let stoppable = self.prober.passing(stop).binary_search(&start).is_ok();
            let clue = stoppable.then(|| self.net[start].guard.clone());
            self.add(
                Topic::DeadSkill(skill),
                Ok(Offence { clue, ..Offence::never(active.clone(), Condition::TRUE) }),
                None,
            );
            let needs = compiled.needs(self.net, skill).into_iter().map(|(_, condition)| condition).collect();
            self.add(Topic::LostSkill(skill), Ok(Offence::default()), self.loss(active, needs, true));
            if stoppable {
                let stopped = self.prober.passes(start, stop, &Condition::TRUE);
                self.add(Topic::StoppedAtStart(skill), stopped.map(|states| Offence::steps([(start, states)])), None);
            }
            let steps = late
                .get(&skill)
                .into_iter()
                .flatten()
                .map(|&action| Ok((action, self.prober.stops_late(action, Some(skill))?)));
            self.add(Topic::UnsettledInvariant(skill), steps.collect::<Result<Vec<_>, _>>().map(Offence::steps), None);
        }
    }

    fn skillsets(&mut self) {
        let system = &self.compiled.system;
        let skills = Vec::from_iter(0..system.skills.len());
        for skills in skills.chunk_by(|&one, &other| system.skills[one].skillset == system.skills[other].skillset) {
            let goal = Condition::any(skills.iter().map(|&skill| system.active(skill)));
            // A skillset none of whose skills ever runs is lost from the start.
            let offence = Offence { traced: true, ..Offence::never(goal.clone(), Condition::TRUE) };
            self.add(
                Topic::LostSkillset(system.skills[skills[0]].skillset),
                Ok(offence),
                self.loss(goal, Vec::new(), false),
            );
        }
    }

    fn endings(&mut self) {
        for &(id, ref leaks) in self.compiled.leaks.iter().flatten() {
            self.add(
                Topic::SkippedEffect(id),
                self.prober.steps(Mark::Skipped(id), &Condition::TRUE).map(Offence::steps),
                None,
            );
            self.add(Topic::LeakedResource(id), self.prober.leaking(id, leaks).map(Offence::steps), None);
        }
    }

    fn actions(&mut self) {
        let (compiled, net, system) = (self.compiled, self.net, &self.compiled.system);
        let narrowed = |action: TransitionId| net[action].guard != compiled.net[action].guard;
        let removed = |action: TransitionId| narrowed(action) && net[action].guard == Condition::FALSE;
        let mut request = None;
        for action in net.transition_ids() {
            let guard = &net[action].guard;
            // An action, and the interrupt request that must come before it, if any.
            let chain = [action].into_iter().chain(request.take());
            let given = match compiled.actions[action.index()] {
                Action::Event(_) => (*guard != Condition::TRUE).then_some(Condition::TRUE),
                // A skill that runs has started, and can take each of its endings that no assumption restricts.
                Action::Start(_) => None,
                Action::Request(id) => {
                    request = Some(action);
                    narrowed(action).then(|| system.active(id.skill))
                }
                Action::End(id) => {
                    self.postconditions(action, id);
                    chain.clone().any(narrowed).then(|| system.active(id.skill))
                }
            };
            if let Some(given) = given.filter(|_| !chain.clone().any(removed)) {
                self.add(Topic::DeadAction(action), Ok(Offence::never(guard.clone(), given)), None);
            }
        }
    }

    fn postconditions(&mut self, action: TransitionId, id: EndingId) {
        let (system, enabled) = (&self.compiled.system, &self.net[action].guard);
        let met = system[id]
            .postconditions
            .iter()
            .map(|promise| system.after_ending(&system[id].effects, &promise.condition));
        let expected: Vec<_> = met.map(|met| enabled.clone() & met).collect();
        if expected.iter().any(|met| met != enabled) {
            let offence = Offence { expected, ..Offence::steps([(action, enabled.clone())]) };
            self.add(Topic::FalsePostcondition(id), Ok(offence), None);
        }
    }
}
