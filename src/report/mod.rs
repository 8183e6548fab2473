//! What a run found, as plain data, and the formats that show it.

mod controller;
mod diff;
mod evidence;
mod grouping;
mod html;
mod json;
mod junit;
mod mission;
mod plan;
mod provenance;
mod reading;
mod sarif;
mod saved;
mod text;
mod trace;

use serde::{Deserialize, Serialize};

pub use controller::{Emitted, Guess, Instant, Output};
pub use diff::{Contrast, Diff, Difference, FindingChange, Misfit, Part, Shift, VerdictChange, Version};
pub use evidence::{Advice, Basis, Coverage, Expectation, Game, Obligation, Removal, Tactics};
pub use json::{read_json, write_json};
pub use provenance::{Input, Place, Provenance, Tool};
pub use reading::{Notice, NoticeKind, Prediction, Reading, Status};
pub(crate) use saved::SavedState;
pub use saved::{Departure, Replay, Replays, SavedTrace};
pub use text::TextStyle;
pub use trace::{Change, Role, Step, Stop, Trace, Variable};

use crate::source::Span;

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

/// What is known of a property, or of a whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is true of the model.
    Holds,
    /// It is false of the model.
    Violated,
    /// A limit ended the search.
    Unknown,
}

impl Verdict {
    /// Violated if any is, or else unknown if any is.
    pub fn worst(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let rank = |verdict: &Self| [Self::Holds, Self::Unknown].iter().take_while(|it| *it != verdict).count();
        verdicts.into_iter().max_by_key(rank).unwrap_or(Self::Holds)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Violated => "violated",
            Self::Unknown => "unknown",
        }
    }
}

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
    fn is_defeated(&self) -> bool {
        self.game.as_ref().is_some_and(|game| matches!(game.tactics, Tactics::Defeat { .. }))
    }

    /// What its `expect violated` statement has to say of its verdict.
    fn expectation(&self) -> Option<String> {
        let Expectation { because, location } = self.expected.as_ref()?;
        Some(match self.verdict {
            Verdict::Holds => {
                format!("{} holds, but {location} expects it to be violated: remove that statement", self.name)
            }
            _ => format!("a known failure, because {because}"),
        })
    }
}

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
    fn name(self) -> &'static str {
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
    /// Positions in [`Report::findings`], errors first. A finding can have several causes.
    pub findings: Vec<usize>,
    /// One run for each action that can set it off, the most telling first.
    pub cases: Vec<Case>,
}

/// One way in which a cause leads to a finding.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    /// A position in [`Report::findings`].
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

/// The check and the subject, which together name a finding.
pub(crate) fn titled(check: &str, subject: &Option<String>) -> String {
    subject.as_ref().map_or_else(|| check.to_owned(), |subject| format!("{check} {subject}"))
}
