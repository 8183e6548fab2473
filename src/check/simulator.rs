//! Takes a model's steps one at a time, on the plain firing rule.

use std::collections::HashMap;

use super::Checker;
use crate::logic::{Formula, Logic, Property};
use crate::net::{Marking, TransitionId};
use crate::report::Trace;
use crate::source::suggest;

/// A run in the making, under the checker's assumptions.
#[derive(Clone, Debug)]
pub struct Simulator<'a> {
    pub(super) checker: &'a Checker,
    pub(super) by_name: HashMap<&'a str, TransitionId>,
    actions: Vec<TransitionId>,
    /// The present marking of each view, since invariants may speak of the last step.
    markings: Vec<Marking>,
    trace: Trace,
}

impl Checker {
    /// A simulator in the initial state. It takes steps by their actions alone, so it is of no use for a controller.
    pub fn simulator(&self) -> Simulator<'_> {
        let net = &self.requirements.net;
        let aliases = self.model.vocabulary().transition_aliases.iter().map(|(alias, action)| (&**alias, *action));
        let by_name = aliases.chain(net.transition_ids().map(|action| (&*net[action].name, action))).collect();
        let mut simulator =
            Simulator { checker: self, by_name, actions: Vec::new(), markings: Vec::new(), trace: Trace::default() };
        simulator.rewind(0);
        simulator
    }
}

impl<'a> Simulator<'a> {
    /// The run so far.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The actions taken so far.
    pub fn actions(&self) -> &[TransitionId] {
        &self.actions
    }

    /// The present state: a value for each of the trace's variables, at the same position.
    pub fn marking(&self) -> &[u32] {
        &self.markings[0]
    }

    /// The name of an action.
    pub fn name(&self, action: TransitionId) -> &'a str {
        &self.checker.requirements.net[action].name
    }

    /// The action with this name. The skillset may be left out where only one action fits.
    pub fn find(&self, name: &str) -> Result<TransitionId, String> {
        if let Some(&action) = self.by_name.get(name) {
            return Ok(action);
        }
        let all = || self.checker.requirements.net.transition_ids();
        let short = |action| self.name(action).split_once('.').map_or("", |(_, rest)| rest);
        match all().filter(|&action| short(action) == name).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [one, other, ..] => Err(format!("`{name}` fits both {} and {}", self.name(one), self.name(other))),
            [] => {
                let hint = suggest(name, all().flat_map(|action| [self.name(action), short(action)]));
                Err(format!("there is no action `{name}`{}", hint.map(|hint| format!("; {hint}")).unwrap_or_default()))
            }
        }
    }

    /// The actions that can be taken now, in order.
    pub fn enabled(&self) -> impl Iterator<Item = TransitionId> {
        let net = &self.checker.requirements.net;
        net.transition_ids().filter(|&action| net[action].guard.holds(self.marking()))
    }

    /// Why an action cannot be taken now, unless it can.
    pub fn refusal(&self, action: TransitionId) -> Option<String> {
        self.checker.refusal(action, self.marking())
    }

    /// Takes a step, or says why it is refused.
    pub fn take(&mut self, action: TransitionId) -> Result<(), String> {
        let Some(step) = self.checker.step(action, &[], &mut self.markings[0]) else {
            return Err(self.refusal(action).unwrap_or_default());
        };
        for (view, marking) in self.checker.requirements.views.iter().zip(&mut self.markings).skip(1) {
            *marking = view.net.fire(action, marking).expect("observers change no guard");
        }
        self.actions.push(action);
        self.trace.steps.push(step);
        self.trace.deadlock = self.is_stuck();
        Ok(())
    }

    fn is_stuck(&self) -> bool {
        self.enabled().next().is_none()
    }

    /// Goes back to the state after this many steps.
    pub fn rewind(&mut self, steps: usize) {
        self.markings = self.checker.requirements.views.iter().map(|view| view.net.initial()).collect();
        self.trace = Trace { variables: self.checker.variables.clone(), deadlock: self.is_stuck(), ..Trace::default() };
        for action in std::mem::take(&mut self.actions).into_iter().take(steps) {
            self.take(action).expect("it was taken from this state before");
        }
    }

    /// The invariants that are false now.
    pub fn violated(&self) -> impl Iterator<Item = &'a Property> {
        self.checker.requirements.properties.iter().filter(|property| match (property.logic, &property.formula) {
            (Logic::Invariant, Formula::State(condition)) => !condition.holds(&self.markings[property.view]),
            _ => false,
        })
    }

    /// Takes up to this many steps at random, and stops early at a deadlock or where an invariant is false. The same
    /// seed gives the same steps.
    pub fn wander(&mut self, steps: usize, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..steps {
            let enabled: Vec<TransitionId> = self.enabled().collect();
            let ended = enabled.is_empty() || self.violated().next().is_some();
            if ended || self.take(enabled[random.u32(..enabled.len() as u32) as usize]).is_err() {
                break;
            }
        }
    }
}
