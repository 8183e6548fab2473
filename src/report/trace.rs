//! A run of a model, in the model's own names.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Guess, Instant, Mention};
use crate::source::Span;

/// A run from the initial state. It stores what each step changes; its JSON form has every state in full.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// What a state is made of. All the traces of a model share this list.
    pub variables: Arc<[Variable]>,
    /// The steps.
    pub steps: Vec<Step>,
    /// The number of steps after which a loop begins: the last state equals the one reached there.
    pub loop_from: Option<usize>,
    /// The number of the step after which something is lost for good.
    pub no_return: Option<usize>,
    /// For a nested formula, the number of steps to the state that decides it. The later steps show why.
    pub decided_after: Option<usize>,
    /// Whether no action is enabled in the last state.
    pub deadlock: bool,
    /// What can never run again after the step of no return: a skill, or "the skills of" a skillset.
    pub lost: Option<String>,
    /// For a lost skill, what its start needs and can never have again.
    pub unmet: Vec<Mention>,
    /// The positions of the variables whose last values explain the outcome.
    pub watched: Vec<usize>,
}

/// A resource, a skill, a place or a signal.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its whole name.
    pub name: String,
    /// Which of those it is.
    pub role: Role,
    /// The names of its values. A place has none, since it counts tokens.
    pub values: Vec<String>,
    /// Its value in the initial state.
    pub initial: u32,
}

/// What a [`Variable`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A resource, whose values are its states.
    Resource,
    /// A skill, whose values are its phases.
    Skill,
    /// A place of a net.
    Place,
    /// An input of a controller, in the last instant.
    Input,
    /// An output of a controller, in the last instant.
    Output,
}

/// One action, and all that came of it.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The name of the action.
    pub action: String,
    /// Where it is declared.
    pub location: Option<Span>,
    /// Whether it interrupts a skill that has no `interrupt` block.
    pub undeclared: bool,
    /// The variables that it changed, in order.
    pub changes: Vec<Change>,
    /// The skills that invariants stopped, in order.
    pub stopped: Vec<Stop>,
    /// The endings and invariants whose effects were skipped as infeasible.
    pub skipped: Vec<Mention>,
    /// For a controller, the signals.
    pub instant: Option<Instant>,
    /// For a mission, the tests before it whose results it takes for granted.
    pub data: Vec<Guess>,
    /// For a mission, the starts that were refused before it, and why it aborts.
    pub remarks: Vec<Mention>,
}

/// A variable's change of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// A position in [`Trace::variables`].
    pub variable: usize,
    /// The value before.
    pub from: u32,
    /// The value after.
    pub to: u32,
}

/// A skill that was stopped.
#[derive(Clone, Debug)]
pub struct Stop {
    /// The name of the skill.
    pub skill: String,
    /// Its invariants that were false.
    pub invariants: Vec<Mention>,
}

impl Role {
    pub(super) fn name(self) -> &'static str {
        ["resource", "skill", "place"][self as usize]
    }
}

impl Variable {
    /// The name of a value, or the number of tokens.
    pub fn show(&self, value: u32) -> Cow<'_, str> {
        self.values.get(value as usize).map_or_else(|| value.to_string().into(), Into::into)
    }

    /// "arm is Free", or "buffer has 2".
    pub(crate) fn fact(&self, value: u32) -> String {
        format!("{} {} {}", self.name, if self.role == Role::Place { "has" } else { "is" }, self.show(value))
    }
}

impl Step {
    /// Its action or, for an instant, "inputs / outputs".
    pub(super) fn title(&self) -> String {
        self.instant.as_ref().map_or_else(|| self.action.clone(), |instant| instant.signals().join(" / "))
    }

    /// What it takes for granted about the data of a controller or a mission.
    pub(super) fn guesses(&self) -> &[Guess] {
        self.instant.as_ref().map_or(&self.data, |instant| &instant.data)
    }

    /// Turns the values before this step into those after it.
    pub fn apply(&self, values: &mut [u32]) {
        self.changes.iter().for_each(|change| values[change.variable] = change.to);
    }
}

impl Trace {
    /// Whether it picks a value for data that is not interpreted, so that a real run may not follow it.
    pub fn relies_on_data(&self) -> bool {
        self.steps.iter().any(|step| !step.guesses().is_empty())
    }

    /// The value of each variable after this many steps.
    pub fn values_after(&self, steps: usize) -> Vec<u32> {
        let mut values: Vec<u32> = self.variables.iter().map(|variable| variable.initial).collect();
        self.steps[..steps].iter().for_each(|step| step.apply(&mut values));
        values
    }
}
