//! How the reports for people gather causes and findings, so that a fleet's stay short.

use indexmap::IndexMap;

use super::{Cause, Report};

impl Report {
    /// Whether no reachable state shows any of a cause's findings.
    pub(super) fn is_latent(&self, cause: &Cause) -> bool {
        cause.findings.iter().all(|&at| self.findings[at].latent)
    }

    /// Gathers the causes that differ only in the robot's name or in numbers.
    pub(super) fn families<'a>(&self, causes: impl IntoIterator<Item = &'a Cause>) -> Vec<Vec<&'a Cause>> {
        let mut families: IndexMap<_, Vec<&Cause>> = IndexMap::new();
        for cause in causes {
            let subject = cause.subject.as_deref().unwrap_or_default();
            let within = subject.split_once('.').map_or(subject, |(_, rest)| rest);
            let shape: String = within.chars().filter(|character| !character.is_ascii_digit()).collect();
            families.entry((self.findings[cause.findings[0]].check, shape)).or_default().push(cause);
        }
        families.into_values().collect()
    }

    /// The positions of a cause's findings, by check.
    pub(super) fn by_check(&self, cause: &Cause) -> IndexMap<&'static str, Vec<usize>> {
        let mut by_check: IndexMap<_, Vec<_>> = IndexMap::new();
        cause.findings.iter().for_each(|&at| by_check.entry(self.findings[at].check).or_default().push(at));
        by_check
    }
}
