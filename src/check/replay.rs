//! Tries saved traces on a model, which may have changed since.

use std::collections::HashMap;

use super::{Checker, Simulator, mission};
use crate::engine::Path;
use crate::report::{Departure, Replay, Replays, Role, SavedState, SavedTrace, Trace};

/// The most differences that a reason names.
const DIFFERENCES: usize = 4;

impl Checker {
    /// Takes each trace's actions in turn, and compares the states with those recorded.
    pub fn replay(&self, traces: &[SavedTrace]) -> Replays {
        let mut simulator = self.simulator();
        Replays { replays: traces.iter().map(|trace| simulator.follow(trace)).collect() }
    }
}

impl Simulator<'_> {
    /// Starts again, and takes a saved trace's actions as far as they go.
    pub fn follow(&mut self, saved: &SavedTrace) -> Replay {
        let variables = &self.checker.variables;
        let positions: HashMap<_, _> =
            variables.iter().enumerate().map(|(at, one)| ((one.role, &*one.name), at)).collect();
        let missing = values(&saved.initial).filter(|(key, _)| !positions.contains_key(key));
        let missing: Vec<String> = missing.map(|((_, name), _)| name.to_owned()).collect();
        let difference = |state: &SavedState, marking: &[u32]| {
            let differing = values(state).filter_map(|(key, recorded)| {
                let at = *positions.get(&key)?;
                let variable = &variables[at];
                (variable.show(marking[at]) != recorded)
                    .then(|| format!("{}, not {recorded}", variable.fact(marking[at])))
            });
            Some(differing.take(DIFFERENCES).collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty())
        };

        self.rewind(0);
        let unrelated = !missing.is_empty() && missing.len() == values(&saved.initial).count();
        let reason = unrelated.then(|| "it has nothing in common with the recorded one".to_owned());
        let reason = reason.or_else(|| difference(&saved.initial, self.marking()));
        let mut departures = Vec::from_iter(reason.map(|reason| Departure { step: 0, action: None, reason }));
        let mut loop_start = None;
        for (taken, step) in saved.steps.iter().enumerate() {
            if saved.loop_from == Some(taken) {
                loop_start = Some(self.marking().to_vec());
            }
            let departure = |reason| Departure { step: taken + 1, action: Some(step.action.clone()), reason };
            let action = self.by_name.get(&*step.action).ok_or_else(|| "the model has no such action".to_owned());
            if let Err(reason) = action.copied().and_then(|action| self.take(action)) {
                departures.push(departure(reason));
                break;
            }
            if departures.is_empty() {
                let closes =
                    taken + 1 < saved.steps.len() || loop_start.as_ref().is_none_or(|start| start == self.marking());
                let reason =
                    difference(&step.state, self.marking()).map(|difference| format!("after it, {difference}"));
                departures.extend(
                    reason.or_else(|| (!closes).then(|| "it no longer closes the loop".to_owned())).map(departure),
                );
            }
        }
        let reproduced = departures.is_empty();
        let loop_from = saved.loop_from.filter(|_| reproduced && loop_start.is_some());
        let mut replay = Replay {
            name: saved.name.clone(),
            reproduced,
            departures,
            missing,
            trace: Trace { loop_from, ..self.trace().clone() },
        };
        if let Some(client) = self.checker.model.client() {
            let path = Path { steps: self.actions().to_vec(), loop_from, ..Path::default() };
            mission::confine(client, &self.checker.requirements.net, &path, &mut replay);
        }
        replay
    }
}

/// Each recorded variable, with its value as a trace shows it.
fn values(state: &SavedState) -> impl Iterator<Item = ((Role, &str), String)> {
    let parts = [(Role::Resource, &state.resources), (Role::Skill, &state.skills), (Role::Place, &state.places)];
    parts.into_iter().flat_map(|(role, values)| {
        let shown = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        values.iter().map(move |(name, value)| ((role, name.as_str()), shown(value)))
    })
}
