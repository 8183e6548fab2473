//! How two versions of a model differ, as plain data.

use serde::Serialize;

use super::{Finding, Property, Provenance, Role, Statement, Trace, Undecided, Verdict};
use crate::source::Span;

/// The result of `diff`. It serializes as the JSON format.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Diff {
    /// What made it, and from what.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The files of the old version.
    pub old: Vec<String>,
    /// The files of the new version.
    pub new: Vec<String>,
    /// The resources and skills that only the new version has.
    pub added: Vec<Part>,
    /// Those that only the old version has.
    pub removed: Vec<Part>,
    /// The resources that start in another state. Steps are compared from the new version's initial state.
    pub initial: Vec<Contrast>,
    /// False if the new version starts in a state that the old one lacks, so that they have no run in common.
    pub steps_compared: bool,
    /// The actions that only the new version can take in some state, nearest first.
    pub gained: Vec<Difference>,
    /// Those that only the old version can take.
    pub lost: Vec<Difference>,
    /// Those that both can take, with different outcomes.
    pub changed: Vec<Difference>,
    /// The properties whose verdicts differ, and those that only one version can be asked.
    pub properties: Vec<VerdictChange>,
    /// The findings that only one version has, the new ones first.
    pub findings: Vec<FindingChange>,
    /// The comparisons that a limit cut short.
    pub unknown: Vec<Undecided>,
    /// The `assume` statements, as they apply to the new version.
    pub assumptions: Vec<Statement>,
    /// The `fair` statements.
    pub fairness: Vec<Statement>,
    /// The statements that one version was judged without.
    pub left_out: Vec<Misfit>,
}

/// A way in which a step can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    /// It became possible.
    Gained,
    /// It became impossible.
    Lost,
    /// It ends in another state.
    Changed,
}

/// One of the two versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Version {
    /// Before the change.
    Old,
    /// After it.
    New,
}

/// A resource or a skill.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// Which of those it is.
    pub kind: Role,
    /// Its whole name.
    pub name: String,
}

/// A resource or skill that has one value in the old version and another in the new.
#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    /// Its whole name.
    pub name: String,
    /// Its value in the old version.
    pub old: String,
    /// Its value in the new version.
    pub new: String,
}

/// An action on which the versions disagree, in a state that they can reach together.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Difference {
    /// The action.
    pub action: String,
    /// Why the version that cannot take it refuses it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// If both can take it, what it leaves different.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ends: Vec<Contrast>,
    /// A shortest run that ends with it: in the old version if it is lost, else in the new. A limit may leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

/// A property whose verdict is not the same in both versions.
#[derive(Clone, Debug, Serialize)]
pub struct VerdictChange {
    /// Its verdict in the old version, unless it names something that this lacks.
    pub old: Option<Verdict>,
    /// Likewise in the new version.
    pub new: Option<Verdict>,
    /// The property in the latest version that has it.
    #[serde(flatten)]
    pub property: Property,
}

/// A finding that only one version has.
#[derive(Clone, Debug, Serialize)]
pub struct FindingChange {
    /// That version.
    pub only_in: Version,
    /// The finding. One of the old version has no trace.
    #[serde(flatten)]
    pub finding: Finding,
}

/// A statement that names something which one version lacks.
#[derive(Clone, Debug, Serialize)]
pub struct Misfit {
    /// That version.
    pub version: Version,
    /// The statement as written, on one line.
    pub text: String,
    /// Where it is written.
    pub location: Span,
    /// What is missing.
    pub reason: String,
}

impl Shift {
    /// In the order of reports.
    pub const ALL: [Self; 3] = [Self::Gained, Self::Lost, Self::Changed];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["gained", "lost", "changed"][self as usize]
    }
}

impl Diff {
    /// The steps that differ in one way.
    pub fn steps(&self, shift: Shift) -> &[Difference] {
        [&self.gained, &self.lost, &self.changed][shift as usize]
    }

    pub(crate) fn steps_mut(&mut self, shift: Shift) -> &mut Vec<Difference> {
        match shift {
            Shift::Gained => &mut self.gained,
            Shift::Lost => &mut self.lost,
            Shift::Changed => &mut self.changed,
        }
    }

    /// The verdict on "the versions behave the same". Findings do not count: they also depend on names and wording.
    pub fn verdict(&self) -> Verdict {
        let reversed = self.properties.iter().any(|change| change.old.is_some() && change.new.is_some());
        if reversed || !self.initial.is_empty() || Shift::ALL.iter().any(|&shift| !self.steps(shift).is_empty()) {
            Verdict::Violated
        } else if self.unknown.is_empty() {
            Verdict::Holds
        } else {
            Verdict::Unknown
        }
    }
}
