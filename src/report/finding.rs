//! What the built-in checks and the lints found, and the places to fix.

use serde::Serialize;

use super::{Trace, json};
use crate::source::Span;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It fails the run.
    Error,
    /// It fails the run only if warnings are denied.
    Warning,
}

impl Severity {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// A built-in check or a lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Rule {
    /// The name that `allow` statements use.
    pub name: &'static str,
    /// The severity of its findings.
    pub severity: Severity,
    /// What it looks for.
    pub finds: &'static str,
}

/// What one check found about one subject.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The name of the check.
    pub check: &'static str,
    /// What it is about, spelled like an action. A deadlock has no subject.
    pub subject: Option<String>,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong, in one line.
    pub message: String,
    /// Where the subject is declared.
    pub location: Option<Span>,
    /// For a lint, resources and the states that show it.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "json::pairs")]
    pub example: Vec<(String, String)>,
    /// For a lint, whether no reachable state shows it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub latent: bool,
    /// The shortest run that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

/// One place to fix, and the findings that come of it.
#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    /// The action, invariant or skill at fault.
    pub subject: Option<String>,
    /// The severity of the worst of its findings.
    pub severity: Severity,
    /// What it does wrong, in one line.
    pub summary: String,
    /// Where it is declared.
    pub location: Option<Span>,
    /// How to fix it.
    pub hint: Option<String>,
    /// Positions in [`Report::findings`](super::Report::findings), errors first. A finding can have several causes.
    pub findings: Vec<usize>,
    /// One run for each action that can set it off, the most telling first.
    pub cases: Vec<Case>,
}

/// One way in which a cause leads to a finding.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    /// A position in [`Report::findings`](super::Report::findings).
    pub finding: usize,
    /// The run.
    pub trace: Trace,
}

/// A check of one subject that a limit cut short.
#[derive(Clone, Debug, Serialize)]
pub struct Undecided {
    /// The name of the check.
    pub check: &'static str,
    /// What it is about.
    pub subject: Option<String>,
    /// The limit.
    pub reason: String,
}

/// The check and the subject, which together name a finding.
pub(crate) fn titled(check: &str, subject: &Option<String>) -> String {
    subject.as_ref().map_or_else(|| check.to_owned(), |subject| format!("{check} {subject}"))
}
