//! What backs the verdicts of a report, and what they leave open.

use serde::Serialize;

use super::{Statement, Trace};
use crate::skillset::ClauseKind;
use crate::source::Span;

/// The `assume` and `fair` statements that a property needs.
#[derive(Clone, Debug, Serialize)]
pub struct Basis {
    /// It holds under these alone.
    pub statements: Vec<Statement>,
    /// Whether it is known to need each of them: no limit cut the search short.
    pub minimal: bool,
}

/// An `expect violated` statement.
#[derive(Clone, Debug, Serialize)]
pub struct Expectation {
    /// The text after `because`.
    pub because: String,
    /// Where it is written.
    pub location: Span,
}

/// A postcondition that the model does not itself guarantee.
#[derive(Clone, Debug, Serialize)]
pub struct Obligation {
    /// The ending that promises it.
    pub subject: String,
    /// The condition as written.
    pub text: String,
    /// Where it is written.
    pub location: Span,
}

/// What comes of removing each precondition, invariant, guard and effect.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    /// The behaviour changes, and nothing newly fails.
    pub uncovered: Vec<Removal>,
    /// The behaviour stays the same.
    pub redundant: Vec<Removal>,
    /// A property or a built-in check newly fails.
    pub covered: Vec<Removal>,
    /// A limit ended the search.
    pub unknown: Vec<Removal>,
}

/// One thing that was removed.
#[derive(Clone, Debug, Serialize)]
pub struct Removal {
    /// What it is.
    pub kind: ClauseKind,
    /// Its whole name or, for a guard or an effect, that of the action or invariant that it belongs to.
    pub subject: String,
    /// Its condition, or the effect, as written.
    pub text: String,
    /// Where it is written.
    pub location: Span,
    /// The properties, and the checks with their subjects, that fail without it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caught_by: Vec<String>,
    /// The limit, if one ended the search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl std::fmt::Display for Basis {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let statements: Vec<_> = self.statements.iter().map(|statement| statement.text.as_str()).collect();
        match (&statements[..], self.minimal) {
            ([], _) => write!(f, "no `assume` or `fair` statement"),
            (_, true) => write!(f, "{}", statements.join("; ")),
            (_, false) => write!(f, "{} (or fewer: a limit ended the search)", statements.join("; ")),
        }
    }
}

impl std::fmt::Display for Removal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { subject, text, .. } = self;
        match self.kind {
            ClauseKind::Precondition | ClauseKind::Invariant => write!(f, "{subject}: {text}"),
            ClauseKind::Guard => write!(f, "{subject}: guard {text}"),
            ClauseKind::Effect => write!(f, "{subject}: effect {text}"),
        }
    }
}

/// The `can_force` that a verdict rests on.
#[derive(Clone, Debug, Serialize)]
pub struct Game {
    /// What is to be forced, as written.
    pub goal: String,
    /// How it is won or lost.
    #[serde(flatten)]
    pub tactics: Tactics,
}

/// How a [`Game`] is won or lost.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tactics {
    /// Until the goal holds, the controller follows the first rule that fits. None if there are too many to show.
    Strategy(Option<Vec<Advice>>),
    /// The controller makes for the goal by the shortest way, and the environment keeps it from there.
    Defeat {
        /// The number of steps that lead to where the game begins.
        from: usize,
        /// Those steps, and the play.
        trace: Trace,
        /// Why the goal is not reached after it.
        reason: String,
    },
}

/// One rule of a strategy.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    /// The formula that says where it fits.
    pub when: String,
    /// The start or interrupt request to make, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// Otherwise, the skill whose end to wait for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_for: Option<String>,
}

impl Advice {
    /// A strategy in words, one line for each rule.
    pub(super) fn lines(rules: &Option<Vec<Self>>) -> Vec<String> {
        let rules = match rules.as_deref() {
            None => return vec!["(too many rules to show)".to_owned()],
            Some([]) => return vec!["do nothing, since it holds already".to_owned()],
            Some(rules) => rules,
        };
        let lines = rules.iter().enumerate().map(|(position, Self { when, action, wait_for })| {
            let waiting = wait_for.iter().map(|skill| format!("wait for {skill} to end"));
            let deed: String = action.iter().map(|action| format!("request {action}")).chain(waiting).collect();
            match (position, position + 1 == rules.len()) {
                (0, true) => deed,
                (_, true) => format!("else {deed}"),
                (0, false) => format!("if {when}, {deed}"),
                (_, false) => format!("else if {when}, {deed}"),
            }
        });
        lines.collect()
    }
}

impl Coverage {
    /// Each outcome's name, its meaning and its removals, those that need attention first.
    pub(super) fn outcomes(&self) -> [(&'static str, &'static str, &[Removal]); 4] {
        [
            (
                "uncovered",
                "removing any one of these changes the behaviour, and no property or check notices",
                &self.uncovered,
            ),
            ("unknown", "what comes of removing these is not known", &self.unknown),
            ("redundant", "the behaviour is the same without any one of these", &self.redundant),
            ("covered", "a property or a check fails without each of these", &self.covered),
        ]
    }
}
