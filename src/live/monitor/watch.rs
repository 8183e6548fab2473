//! Predicts the invariants of one view, from the forecasts for the states that are one step ahead.

use super::names::Names;
use super::rules::Rules;
use crate::engine::{Forecast, Forecaster, Outlook, Situation, Successors};
use crate::logic::View;
use crate::net::{Condition, Footprint, GroupId, Marking, Note, TransitionId, Update};
use crate::report::{Prediction, Status};

/// An action that the managers would accept now.
struct Offer {
    action: TransitionId,
    /// Whether the assumptions allow it.
    expected: bool,
    controllable: bool,
}

pub struct Watch {
    forecaster: Forecaster,
    /// By hazard: the position of its invariant in a reading.
    positions: Vec<usize>,
    flags: Vec<(Note, GroupId)>,
    /// The state, then the observers of the last step.
    marking: Marking,
    /// Whether those observers are known. No later marking depends on them.
    observed: bool,
    offers: Vec<Offer>,
    /// The marking after each offer.
    next: Successors,
    /// By action: the groups that it can change in a settled state.
    written: Vec<Vec<GroupId>>,
}

impl Watch {
    pub fn new(forecaster: Forecaster, view: &View, positions: Vec<usize>) -> Self {
        let (flags, marking) = (view.flags.clone(), view.net.initial());
        let transitions = forecaster.game().net.transitions.iter();
        let written = transitions.map(|it| Footprint::of(&it.guard, &it.updates).written).collect();
        let (offers, next) = Default::default();
        Self { forecaster, positions, flags, marking, observed: true, offers, next, written }
    }

    pub fn marking(&self) -> &[u32] {
        &self.marking
    }

    pub fn is_reachable(&self, marking: &[u32]) -> Option<bool> {
        self.forecaster.is_reachable(marking)
    }

    /// The steps from the marking of the last prediction to another.
    pub fn leading_to(&self, marking: &[u32]) -> impl Iterator<Item = TransitionId> + use<'_> {
        self.next.leading_to(marking).map(|offer| self.offers[offer].action)
    }

    /// Goes to a state by steps that are not known.
    pub fn jump(&mut self, state: &[u32]) {
        self.marking[..state.len()].copy_from_slice(state);
        self.observed = self.marking.len() == state.len();
    }

    /// Takes one of several lists of steps that end in the same state.
    pub fn follow(&mut self, ways: &[Vec<TransitionId>], rules: &Rules, settled: bool) {
        let mut ends = ways.iter().map(|way| {
            let mut marking = self.marking.clone();
            way.iter().enumerate().for_each(|(at, &action)| self.step(action, &mut marking, rules, settled || at > 0));
            marking
        });
        let end = ends.next().expect("there is a way");
        self.observed = ends.all(|other| other == end) && (self.observed || !ways.iter().any(Vec::is_empty));
        self.marking = end;
    }

    fn step(&self, action: TransitionId, marking: &mut [u32], rules: &Rules, settled: bool) {
        let before = (!settled).then(|| marking[..rules.net.groups.len()].to_vec());
        Update::apply(&self.forecaster.game().net[action].updates, marking, &mut |_| {});
        // From an unsettled state, that got only the observer for `did` right.
        if let Some(mut state) = before {
            let mut notes = Vec::new();
            rules.step_in_full(action, &mut state, &mut |note| notes.push(note));
            marking[..state.len()].copy_from_slice(&state);
            self.flags.iter().for_each(|(_, flag)| marking[flag.index()] = 0);
            self.flags.iter().for_each(|(note, flag)| marking[flag.index()] |= u32::from(notes.contains(note)));
        }
    }

    /// Brings its own invariants up to date, among all the predictions.
    pub fn predict(&mut self, rules: &Rules, settled: bool, names: &Names, predictions: &mut [Prediction]) {
        let (game, mut next) = (self.forecaster.game(), std::mem::take(&mut self.next));
        let anything = (!settled).then(|| (0..self.marking.len() as u32).map(GroupId).collect());
        self.offers.clear();
        next.begin(&self.marking);
        for action in rules.enabled(&self.marking) {
            let expected = game.net[action].guard.holds(&self.marking);
            self.offers.push(Offer { action, expected, controllable: game.controllable[action.index()] });
            let written = anything.as_ref().unwrap_or(&self.written[action.index()]);
            next.add(written, expected, |marking| self.step(action, marking, rules, settled));
        }
        self.next = next;

        let present = (settled && self.observed).then_some(&self.marking[..]);
        let forecasts = self.forecaster.forecast(Situation { present, next: &self.next });
        for ((forecast, hazard), &position) in
            forecasts.iter().zip(&self.forecaster.game().hazards).zip(&self.positions)
        {
            self.conclude(self.meets(hazard, rules), forecast, names, &mut predictions[position]);
        }
    }

    /// Whether a condition holds now, unless that hangs on a last step that is not known.
    fn meets(&self, condition: &Condition, rules: &Rules) -> Option<bool> {
        if self.observed {
            return Some(condition.holds(&self.marking));
        }
        let rest = condition.map_atoms(&mut |atom| match atom {
            Condition::Between(group, ..) if group.index() >= rules.net.groups.len() => atom.clone(),
            _ => Condition::Constant(atom.holds(&self.marking)),
        });
        if let Condition::Constant(value) = rest { Some(value) } else { None }
    }

    fn conclude(&self, violated: Option<bool>, forecast: &Forecast, names: &Names, prediction: &mut Prediction) {
        let ahead = || self.offers.iter().zip(&forecast.after);
        let expected = || ahead().filter(|(offer, _)| offer.expected);
        let escapes = any(expected().map(|(_, after)| after.inevitable.map(|inevitable| !inevitable)));
        let inevitable = escapes.map(|escapes| !escapes && expected().next().is_some());
        let exposed = any(expected().filter(|(offer, _)| !offer.controllable).map(|(_, after)| after.exposed));
        let (status, distance) = match (violated, inevitable, exposed) {
            (Some(true), ..) => (Status::Violated, Some(Some(0))),
            (None, ..) => (Status::Unknown, None),
            (_, Some(true), _) => (Status::Inevitable, forecast.distance),
            (_, _, Some(true)) => (Status::Exposed, forecast.distance),
            (_, Some(false), Some(false)) => (Status::Safe, forecast.distance),
            _ => (Status::Unknown, forecast.distance),
        };

        let mut complete =
            distance.is_some() && status != Status::Unknown && (violated == Some(true) || inevitable.is_some());
        let mut list = |listed: &dyn Fn(&Offer, &Outlook) -> Option<bool>| {
            let actions = ahead().filter(|(offer, after)| {
                let listed = listed(offer, after);
                complete &= listed.is_some();
                listed == Some(true)
            });
            names.of(actions.map(|(offer, _)| &offer.action))
        };
        prediction.dangerous = list(&|_, after| after.inevitable);
        prediction.avoid = list(&|offer, after| if offer.controllable { after.exposed } else { Some(false) });
        (prediction.status, prediction.distance, prediction.complete) = (status, distance.flatten(), complete);
    }

    /// A shortest path, of this many steps, to the violation of the invariant at a position, if that is one of its own.
    pub fn path(&self, position: usize, steps: u32) -> Option<Vec<TransitionId>> {
        let hazard = self.positions.iter().position(|&own| own == position)?;
        let (net, mut next) = (&self.forecaster.game().net, self.next.clone());
        let mut actions: Vec<_> = self.offers.iter().map(|offer| offer.action).collect();
        let path = (0..steps).rev().map(|left| {
            let onward = |marking: &[u32], expected: bool| {
                (expected && self.forecaster.remaining(hazard, marking) == Some(left)).then(|| marking.to_vec())
            };
            let (taken, marking) = next.each(onward).zip(&actions).find_map(|(it, &action)| Some((action, it?)))?;
            actions = net.transition_ids().filter(|&action| net[action].guard.holds(&marking)).collect();
            next.begin(&marking);
            for &action in &actions {
                next.add(&self.written[action.index()], true, |it| Update::apply(&net[action].updates, it, &mut drop));
            }
            Some(taken)
        });
        path.collect()
    }
}

/// Whether any is true, unless that hangs on one that is not known.
fn any(mut values: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut otherwise = Some(false);
    let found = values.any(|value| {
        otherwise = otherwise.and(value);
        value == Some(true)
    });
    if found { Some(true) } else { otherwise }
}
