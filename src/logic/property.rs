//! What property files say, with every name resolved against a model.

use std::collections::BTreeSet;

use super::Formula;
use crate::net::{Condition, GroupId, TransitionId};
use crate::source::Span;

/// How a formula is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// No temporal operator: it must hold in every reachable state.
    Invariant,
    /// CTL, at the initial state.
    Ctl,
    /// LTL, on every path from the initial state.
    Ltl,
}

/// One requirement.
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name.
    pub name: String,
    /// Its `///` comment.
    pub description: Option<String>,
    /// Its formula as written, or its id in a contest file.
    pub span: Span,
    /// How it is judged.
    pub logic: Logic,
    /// Its formula; a [`Formula::State`] if it is an invariant.
    pub formula: Formula,
    /// Which of the [`views`](super::Requirements::views) its formula and triggers speak of.
    pub view: usize,
    /// If the property holds and one of these is never reached, it holds for want of a case.
    pub triggers: Vec<Trigger>,
    /// Its `expect violated` statement, and the reason given there.
    pub expected: Option<(Span, String)>,
    /// Whether it uses `enabled` or `deadlock`, whose meaning changes with the assumptions.
    pub next_step: bool,
}

impl Property {
    /// Where it is violated, if it is an invariant, `AG` or `G` of one, or a conjunction of those two.
    pub fn violation(&self) -> Option<Condition> {
        match &self.formula {
            Formula::State(condition) if self.logic == Logic::Invariant => Some(!condition.clone()),
            formula => ruled_out(formula),
        }
    }
}

/// The states that a formula says never come, if that is all that it says.
fn ruled_out(formula: &Formula) -> Option<Condition> {
    match formula {
        Formula::All(parts) => parts.iter().map(ruled_out).collect::<Option<Vec<_>>>().map(Condition::any),
        Formula::Not(inner) => match &**inner {
            Formula::Eu(kept, goal) | Formula::Until(kept, goal) => match (&**kept, &**goal) {
                (&Formula::TRUE, Formula::State(violation)) => Some(violation.clone()),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}

/// What must happen for a property to ask anything: the left of `=>` or `leads to`, or what follows `after`.
#[derive(Clone, Debug)]
pub struct Trigger {
    /// The trigger as written.
    pub span: Span,
    /// Where it holds; under `forall`, where some instance does.
    pub condition: Condition,
}

/// One `assume` statement.
#[derive(Clone, Debug)]
pub struct Assumption {
    /// Its `///` comment.
    pub description: Option<String>,
    /// The statement as written.
    pub span: Span,
    /// The actions that it restricts, in order.
    pub actions: Vec<TransitionId>,
    /// Whether it removes them outright, as `assume never` does.
    pub never: bool,
    /// Whether it is `assume postconditions`.
    pub postconditions: bool,
}

/// A skill's start, or all its endings, which assumptions restrict. They have removed it if `wanted` is reachable and
/// `allowed` is not.
#[derive(Clone, Debug)]
pub struct Restriction {
    /// The skill's phase group.
    pub skill: GroupId,
    /// Whether this is about its start rather than its endings.
    pub start: bool,
    /// The first assumption that restricts it.
    pub span: Span,
    /// Where it would be enabled without the assumptions.
    pub wanted: Condition,
    /// Where it is enabled with them.
    pub allowed: Condition,
}

/// One `fair` statement. Its conditions are in each [`View`](super::View).
#[derive(Clone, Debug)]
pub struct Fairness {
    /// Its `///` comment.
    pub description: Option<String>,
    /// The statement as written.
    pub span: Span,
    /// Whether it is `fair skills`.
    pub skills: bool,
}

/// One `allow` statement.
#[derive(Clone, Debug)]
pub struct Allow {
    /// Its `///` comment.
    pub description: Option<String>,
    /// The statement as written.
    pub span: Span,
    /// The check whose findings it accepts.
    pub check: String,
    /// The full names that its pattern matched, if it has one.
    pub subjects: Option<BTreeSet<String>>,
    /// The offending states that it accepts: all, unless it says `when`.
    pub condition: Condition,
    /// The text after `because`.
    pub reason: Option<String>,
}

impl Allow {
    /// Whether it is about the findings of this check on this subject.
    pub fn covers(&self, check: &str, subject: &str) -> bool {
        self.check == check && self.subjects.as_ref().is_none_or(|subjects| subjects.contains(subject))
    }
}
