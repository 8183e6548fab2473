//! What a run found, as plain data, and the formats that show it.

mod controller;
mod diff;
mod evidence;
mod finding;
mod grouping;
mod html;
mod json;
mod junit;
mod merge;
mod mission;
mod plan;
mod property;
mod reading;
mod sarif;
mod saved;
mod text;
mod trace;

use serde::Serialize;

pub use controller::{Emitted, Guess, Instant, Output};
pub use diff::{Contrast, Diff, Difference, FindingChange, Misfit, Part, Shift, VerdictChange, Version};
pub use evidence::{Advice, Basis, Coverage, Expectation, Game, Obligation, Removal, Tactics};
pub(crate) use finding::titled;
pub use finding::{Case, Cause, Finding, Rule, Severity, Undecided};
pub use json::{read_json, write_json};
#[doc(hidden)]
pub use merge::{Checked, Merged, merge};
pub use property::Property;
pub use reading::{Notice, NoticeKind, Prediction, Reading, Status};
pub(crate) use saved::SavedState;
pub use saved::{Departure, Replay, Replays, SavedTrace};
pub use text::TextStyle;
pub use trace::{Change, Role, Step, Stop, Trace, Variable};

use crate::source::Span;
pub use crate::source::provenance::{Input, Place, Provenance, Tool};
pub use crate::verdict::Verdict;

/// The result of `check` or `lint`. Every format is written from it, and it serializes as the JSON format.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// The command that made it.
    pub command: Command,
    /// The tool that made it, and the files that it read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The files of the model.
    pub models: Vec<String>,
    /// The verdict on each property, in the order written.
    pub properties: Vec<Property>,
    /// For a controller of which no property is asked, whether it can emit each output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Output>,
    /// Whether all the built-in checks, or all the lints, were asked for.
    pub builtin: bool,
    /// The checks that ran.
    pub checks: Vec<Rule>,
    /// What they found: one finding for each check and subject.
    pub findings: Vec<Finding>,
    /// The same findings, grouped by the place to fix. Errors come first, and among them those with the most
    /// findings.
    pub causes: Vec<Cause>,
    /// The checks that a limit cut short.
    pub unknown: Vec<Undecided>,
    /// What is legal in the input files, but unlikely to be meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// The `assume` statements, each with the actions that it restricts.
    pub assumptions: Vec<Statement>,
    /// The `fair` statements.
    pub fairness: Vec<Statement>,
    /// The `allow` statements.
    pub allows: Vec<Allowance>,
    /// The postconditions that the model is not known to guarantee.
    pub obligations: Vec<Obligation>,
    /// What the checks would miss, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
}

/// A command that makes a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Properties and built-in checks, on the reachable states.
    #[default]
    Check,
    /// Lints, on all values of the resources.
    Lint,
}

/// Something in an input file that is legal, but unlikely to be meant.
#[derive(Clone, Debug, Serialize)]
pub struct Warning {
    /// What it is.
    pub message: String,
    /// Where it is, if that is in a file.
    pub location: Option<Span>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

/// A statement of a property file on which the verdicts rest.
#[derive(Clone, Debug, Serialize)]
pub struct Statement {
    /// The statement as written, on one line.
    pub text: String,
    /// Its `///` comment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Where it is written.
    pub location: Span,
    /// For an `assume` statement, the actions that it restricts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<Vec<String>>,
}

/// An `allow` statement, and what it did.
#[derive(Clone, Debug, Serialize)]
pub struct Allowance {
    /// The statement.
    #[serde(flatten)]
    pub statement: Statement,
    /// The subjects of the findings that it accepted; the name of the check stands for a finding with no subject.
    pub accepted: Vec<String>,
    /// Whether that list is known to be whole: its check ran, and no limit cut it short.
    pub complete: bool,
}

/// A name or a phrase, and the place in the source that it stands for.
#[derive(Clone, Debug, Serialize)]
pub struct Mention {
    /// The name or phrase.
    pub text: String,
    /// The place.
    pub location: Span,
}

impl Report {
    /// The verdict on the whole run: violated if a property is or a finding is an error, or else unknown if anything is.
    pub fn verdict(&self, deny_warnings: bool) -> Verdict {
        let some_property = |verdict| self.properties.iter().any(|property| property.outcome() == verdict);
        let fails = |finding: &Finding| deny_warnings || finding.severity == Severity::Error;
        let denied = deny_warnings && !self.warnings.is_empty();
        if some_property(Verdict::Violated) || self.findings.iter().any(fails) || denied {
            Verdict::Violated
        } else if some_property(Verdict::Unknown)
            || !self.unknown.is_empty()
            || self.unknown_outputs() > 0
            || self.coverage.iter().any(|it| !it.unknown.is_empty())
        {
            Verdict::Unknown
        } else {
            Verdict::Holds
        }
    }

    fn unknown_outputs(&self) -> usize {
        self.outputs.iter().filter(|output| output.emitted == Emitted::Unknown).count()
    }

    /// Each finding, with the causes that it comes of.
    pub fn findings_with_causes(&self) -> impl Iterator<Item = (&Finding, Vec<&Cause>)> {
        let mut causes = vec![Vec::new(); self.findings.len()];
        for cause in &self.causes {
            cause.findings.iter().for_each(|&finding| causes[finding].push(cause));
        }
        self.findings.iter().zip(causes)
    }

    /// What the results rest on, as a keyword and a line each, for formats that have no place of their own for it.
    fn premises(&self) -> impl Iterator<Item = (&'static str, String)> {
        let with = |statement: &Statement, verb, names: &[String]| match names {
            [] => format!("{} ({verb} nothing)", statement.text),
            _ => format!("{} ({verb} {})", statement.text, names.join(", ")),
        };
        let unasked = self.command == Command::Check && self.properties.is_empty();
        let assumed =
            self.assumptions.iter().map(move |one| with(one, "restricts", one.actions.as_deref().unwrap_or_default()));
        (assumed.map(|text| ("assume", text)))
            .chain(self.fairness.iter().map(|fair| ("fair", fair.text.clone())))
            .chain(self.allows.iter().map(move |allow| ("allow", with(&allow.statement, "accepts", &allow.accepted))))
            .chain(
                self.properties
                    .iter()
                    .filter_map(|it| Some(("basis", format!("{} needs {}", it.name, it.rests_on.as_ref()?)))),
            )
            .chain(self.obligations.iter().map(|it| ("obligation", format!("{} must ensure {}", it.subject, it.text))))
            .chain(
                self.coverage
                    .iter()
                    .flat_map(|it| &it.uncovered)
                    .map(|it| ("uncovered", format!("no check needs {it}"))),
            )
            .chain(unasked.then(|| ("note", "no property of yours was checked".to_owned())))
    }
}
