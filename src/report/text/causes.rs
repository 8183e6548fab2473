//! Findings, told by what causes them.

use indexmap::IndexMap;

use super::page::{BAD, BOLD, DOUBT, FAINT, NOTE, PLAIN, Page, counted};
use crate::report::{Case, Cause, Finding, Report, Severity};

/// How many causes of each severity are told in full. The others get one line each.
const IN_FULL: usize = 8;
/// A family of more causes than this is told by its first member.
const ALIKE: usize = 2;

impl Page {
    pub fn causes(&mut self, report: &Report) {
        let is_latent = |cause: &&Cause| cause.findings.iter().all(|&at| report.findings[at].latent);
        let (latent, shown): (Vec<&Cause>, Vec<&Cause>) = report.causes.iter().partition(is_latent);
        for severity in [Severity::Error, Severity::Warning] {
            let families = self.families(report, shown.iter().copied().filter(|cause| cause.severity == severity));
            let in_full = self.fit(families.len(), IN_FULL);
            for family in &families[..in_full] {
                self.cause(report, family[0]);
                self.alike(&family[1..]);
            }
            self.gap();
            for family in &families[in_full..] {
                self.headline(report, family[0]);
                self.alike(&family[1..]);
            }
        }
        self.latent(report, &latent);
    }

    /// Gathers the causes that differ only in the robot's name or in numbers, as those of a fleet do.
    fn families<'a>(&mut self, report: &Report, causes: impl Iterator<Item = &'a Cause>) -> Vec<Vec<&'a Cause>> {
        let mut families: IndexMap<_, Vec<&Cause>> = IndexMap::new();
        for cause in causes {
            let subject = cause.subject.as_deref().unwrap_or_default();
            let within = subject.split_once('.').map_or("", |(_, rest)| rest);
            let shape: String = within.chars().filter(|character| !character.is_ascii_digit()).collect();
            families.entry((report.findings[cause.findings[0]].check, shape)).or_default().push(cause);
        }
        let mut told = Vec::new();
        for family in families.into_values() {
            match self.fit(family.len(), ALIKE) < family.len() {
                true => told.push(family),
                false => told.extend(family.into_iter().map(|cause| vec![cause])),
            }
        }
        told
    }

    fn alike(&mut self, causes: &[&Cause]) {
        if !causes.is_empty() {
            let subjects: Vec<&str> = causes.iter().filter_map(|cause| cause.subject.as_deref()).collect();
            let text = self.list(&subjects);
            self.paragraph(2, (NOTE, &format!("{} more like it: ", causes.len())), PLAIN, &text);
        }
    }

    fn headline(&mut self, report: &Report, cause: &Cause) {
        let style = if cause.severity == Severity::Error { BAD } else { DOUBT };
        let label = format!("{}[{}]: ", cause.severity.name(), report.findings[cause.findings[0]].check);
        self.paragraph(0, (style, &label), BOLD, &cause.summary);
        self.location(cause.location.as_ref());
    }

    fn cause(&mut self, report: &Report, cause: &Cause) {
        self.gap();
        self.headline(report, cause);
        self.consequences(report, cause);
        if let Some((first, others)) = cause.cases.split_first() {
            self.gap();
            self.trace(&first.trace);
            self.other_cases(others);
            self.gap();
        }
        self.hint(cause.hint.as_deref());
    }

    /// One entry for each check that the cause fails, unless the headline has said it all.
    fn consequences(&mut self, report: &Report, cause: &Cause) {
        let mut by_check: IndexMap<&str, Vec<&Finding>> = IndexMap::new();
        for finding in cause.findings.iter().map(|&at| &report.findings[at]) {
            by_check.entry(finding.check).or_default().push(finding);
        }
        for (position, (check, findings)) in by_check.into_iter().enumerate() {
            let subjects: Vec<&str> = findings.iter().filter_map(|finding| finding.subject.as_deref()).collect();
            match findings[..] {
                [only] if only.message == cause.summary && position == 0 => {}
                [only] if only.message == cause.summary => {
                    self.paragraph(2, (NOTE, &format!("{check}: ")), PLAIN, &subjects.concat());
                }
                [only] => self.paragraph(2, (NOTE, &format!("{check}: ")), PLAIN, &only.message),
                _ => {
                    let text = self.list(&subjects);
                    self.paragraph(2, (NOTE, &format!("{check} ({}): ", findings.len())), PLAIN, &text);
                }
            }
            let example: Vec<String> =
                findings[0].example.iter().map(|(resource, state)| format!("{resource} == {state}")).collect();
            if !example.is_empty() {
                let text = self.list(&example);
                self.paragraph(2, (NOTE, "for example: "), PLAIN, &text);
            }
        }
    }

    fn other_cases(&mut self, cases: &[Case]) {
        if self.fit(cases.len(), 0) == 0 {
            let way = |case: &Case| {
                let action = case.trace.steps.last().map_or("the initial state", |step| &step.action);
                format!("{action} (in {})", counted(case.trace.steps.len(), "step"))
            };
            let ways: Vec<String> = cases.iter().map(way).collect();
            if !ways.is_empty() {
                let text = self.list(&ways);
                self.paragraph(4, (NOTE, "also by: "), PLAIN, &text);
            }
            return;
        }
        for case in cases {
            self.gap();
            self.space(2).put(NOTE, "also:").end_line();
            self.trace(&case.trace);
        }
    }

    /// Lints that no reachable state shows take one line between them.
    fn latent(&mut self, report: &Report, causes: &[&Cause]) {
        if self.fit(causes.len(), 0) > 0 {
            for cause in causes {
                self.cause(report, cause);
                self.space(2).put(FAINT, "no reachable state shows this").end_line();
            }
        } else if !causes.is_empty() {
            let mut counts: IndexMap<&str, usize> = IndexMap::new();
            let findings = causes.iter().flat_map(|cause| &cause.findings);
            findings.for_each(|&at| *counts.entry(report.findings[at].check).or_default() += 1);
            let counts: Vec<String> = counts.iter().map(|(check, count)| format!("{count} {check}")).collect();
            self.gap();
            self.paragraph(0, (DOUBT, "warning: "), PLAIN, &format!("no reachable state shows {}", counts.join(", ")));
        }
    }
}
