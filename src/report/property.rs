//! What a run found about one of the user's properties.

use serde::Serialize;

use super::{Basis, Expectation, Game, Tactics, Trace, Verdict};
use crate::source::Span;

/// The verdict on one property.
#[derive(Clone, Debug, Serialize)]
pub struct Property {
    /// Its name.
    pub name: String,
    /// Whether it holds.
    pub verdict: Verdict,
    /// Why the verdict is unknown, or else why its trace is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Its `///` comment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Its formula as written, on one line, unless it comes from a contest file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// Where it is written, unless on the command line.
    pub location: Option<Span>,
    /// Its `expect violated` statement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expectation>,
    /// If it holds and there are `assume` or `fair` statements, those that it needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rests_on: Option<Basis>,
    /// If it uses `can_force`, the strategy or its defeat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Game>,
    /// What to try next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// A run that violates it, or that shows an existential property to hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

impl Property {
    /// What it counts as in the verdict on the run: its own verdict, or the opposite if it is expected to be violated.
    pub fn outcome(&self) -> Verdict {
        match (self.verdict, &self.expected) {
            (Verdict::Holds, Some(_)) => Verdict::Violated,
            (Verdict::Violated, Some(_)) => Verdict::Holds,
            (verdict, _) => verdict,
        }
    }

    /// Whether it comes with a defeat, whose trace begins with its own.
    pub(super) fn is_defeated(&self) -> bool {
        self.game.as_ref().is_some_and(|game| matches!(game.tactics, Tactics::Defeat { .. }))
    }

    /// What its `expect violated` statement has to say of its verdict.
    pub(super) fn expectation(&self) -> Option<String> {
        let Expectation { because, location } = self.expected.as_ref()?;
        Some(match self.verdict {
            Verdict::Holds => {
                format!("{} holds, but {location} expects it to be violated: remove that statement", self.name)
            }
            _ => format!("a known failure, because {because}"),
        })
    }
}
