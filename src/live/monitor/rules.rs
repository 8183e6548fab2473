//! The steps that the managers accept, whatever is assumed.

use crate::logic::SkillTerms;
use crate::net::{Condition, GroupId, Marking, Net, Note, TransitionId, Update};
use crate::skillset::{Compiled, FullSteps};

/// A two-phase interrupt. A manager publishes nothing when it enters the first phase.
struct Interrupt {
    phase: GroupId,
    request: TransitionId,
    end: TransitionId,
}

pub struct Rules {
    pub net: Net,
    settled: Condition,
    full_steps: FullSteps,
    interrupts: Vec<Interrupt>,
}

impl Rules {
    pub fn new(skillsets: &Compiled) -> Self {
        let net = skillsets.net.clone();
        let interrupts = skillsets.vocabulary.skills.iter().filter_map(|skill| {
            let &[request, end] = skill.endings.last_chunk()?;
            (net[skill.phase].max() == SkillTerms::INTERRUPTING).then_some(Interrupt {
                phase: skill.phase,
                request,
                end,
            })
        });
        Self { interrupts: interrupts.collect(), settled: skillsets.settled(), full_steps: skillsets.full_steps(), net }
    }

    pub fn is_settled(&self, marking: &[u32]) -> bool {
        self.settled.holds(marking)
    }

    pub fn enabled(&self, marking: &[u32]) -> impl Iterator<Item = TransitionId> {
        self.net.transition_ids().filter(|&action| self.net[action].guard.holds(marking))
    }

    /// Takes an enabled action. `settled` promises that the marking is, which makes the step quicker.
    pub fn step(&self, action: TransitionId, marking: &mut [u32], settled: bool) {
        match settled {
            true => Update::apply(&self.net[action].updates, marking, &mut |_| {}),
            false => self.step_in_full(action, marking, &mut |_| {}),
        }
    }

    pub fn step_in_full(&self, action: TransitionId, marking: &mut [u32], noted: &mut dyn FnMut(Note)) {
        self.full_steps.take(action, marking, noted);
    }

    /// The marking after some actions, if each is enabled in its turn.
    fn after(&self, actions: &[TransitionId], marking: &[u32], mut settled: bool) -> Option<Marking> {
        let mut marking = marking.to_vec();
        for &action in actions {
            self.net[action].guard.holds(&marking).then(|| self.step(action, &mut marking, settled))?;
            settled = true;
        }
        Some(marking)
    }

    /// An action, after the unpublished request that it needs if any, unless it cannot be taken.
    pub fn leading_to(&self, action: TransitionId, marking: &[u32]) -> Option<Vec<TransitionId>> {
        if self.net[action].guard.holds(marking) {
            return Some(vec![action]);
        }
        let steps = vec![self.interrupts.iter().find(|interrupt| interrupt.end == action)?.request, action];
        self.after(&steps, marking, self.is_settled(marking)).map(|_| steps)
    }

    /// The ways from one state to another that have at most one published step. `single` are the steps that lead there.
    pub fn direct_ways(
        &self,
        from: &[u32],
        settled: bool,
        single: impl Iterator<Item = TransitionId>,
        to: &[u32],
    ) -> Vec<Vec<TransitionId>> {
        let mut ways = Vec::from_iter((from == to).then(Vec::new));
        ways.extend(single.map(|action| vec![action]));

        let now_in = |phase: u32| {
            let phases = move |it: &Interrupt| (from[it.phase.index()], to[it.phase.index()]);
            self.interrupts.iter().filter(move |it| phases(it) == (SkillTerms::RUNNING, phase))
        };
        let requests: Vec<_> = now_in(SkillTerms::INTERRUPTING).map(|interrupt| interrupt.request).collect();
        let mut endings: Vec<_> = now_in(SkillTerms::READY).map(|it| vec![it.request, it.end]).collect();
        let Some(requested) = self.after(&requests, from, settled).filter(|_| requests.len() + endings.len() > 0)
        else {
            return ways;
        };
        if !requests.is_empty() {
            endings.extend(std::iter::once(Vec::new()).chain(self.enabled(&requested).map(|action| vec![action])));
        }
        let settled = settled || !requests.is_empty();
        endings.retain(|ending| self.after(ending, &requested, settled).is_some_and(|marking| marking == to));
        ways.extend(endings.into_iter().map(|ending| [requests.clone(), ending].concat()));
        ways
    }
}
