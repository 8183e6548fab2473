//! Findings, told by what causes them.

use indexmap::IndexMap;

use super::page::{BAD, BOLD, DOUBT, FAINT, NOTE, PLAIN, Page};
use crate::report::{Case, Cause, Command, Finding, Report, Severity};

/// How many causes of each severity are told in full. The others get one line each.
const IN_FULL: usize = 8;
/// So few names are quicker to read again than to look up.
const FEW: usize = 3;

impl Page {
    pub fn causes(&mut self, report: &Report) {
        let (latent, shown): (Vec<&Cause>, Vec<&Cause>) =
            report.causes.iter().partition(|cause| report.is_latent(cause));
        for severity in [Severity::Error, Severity::Warning] {
            let families =
                self.families(report, shown.iter().copied().filter(|cause| cause.severity == severity).collect());
            let in_full = self.fit(families.len(), IN_FULL);
            let mut above = None;
            for family in &families[..in_full] {
                self.cause(report, family[0], above.replace(family[0]));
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

    /// When there are too many causes, gathers those that are alike.
    fn families<'a>(&mut self, report: &Report, causes: Vec<&'a Cause>) -> Vec<Vec<&'a Cause>> {
        if self.fit(causes.len(), IN_FULL) == causes.len() {
            return causes.into_iter().map(|cause| vec![cause]).collect();
        }
        report.families(causes)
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

    fn cause(&mut self, report: &Report, cause: &Cause, above: Option<&Cause>) {
        self.gap();
        self.headline(report, cause);
        self.consequences(report, cause, above);
        if let Some((first, others)) = cause.cases.split_first() {
            self.gap();
            if report.command == Command::Lint {
                self.space(2)
                    .put(NOTE, if first.trace.steps.is_empty() { "it can happen" } else { "it can happen after" })
                    .end_line();
            }
            self.trace(&first.trace);
            self.other_cases(others);
            self.gap();
        }
        self.hint(cause.hint.as_deref());
    }

    /// One entry for each check that the cause fails, unless the headline has said it all.
    fn consequences(&mut self, report: &Report, cause: &Cause, above: Option<&Cause>) {
        let above = above.map(|above| by_check(report, above)).unwrap_or_default();
        for (position, (check, findings)) in by_check(report, cause).into_iter().enumerate() {
            let (label, named) = (format!("{check}: "), subjects(&findings));
            match findings[..] {
                [only] if only.message == cause.summary && position == 0 => {}
                [only] if only.message == cause.summary => self.paragraph(2, (NOTE, &label), PLAIN, &named.concat()),
                [only] => self.paragraph(2, (NOTE, &label), PLAIN, &only.message),
                _ if named.len() > FEW && above.get(check).is_some_and(|above| subjects(above) == named) => {
                    self.paragraph(2, (NOTE, &label), PLAIN, &format!("the same {} as above", named.len()));
                }
                _ => {
                    let text = self.list(&named);
                    self.paragraph(2, (NOTE, &label), PLAIN, &text);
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
                action.to_owned()
            };
            let ways: Vec<String> = cases.iter().map(way).collect();
            if !ways.is_empty() {
                let text = self.list(&ways);
                let label = if cases[0].trace.no_return.is_some() { "other steps of no return: " } else { "also by: " };
                self.paragraph(4, (NOTE, label), PLAIN, &text);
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
                self.cause(report, cause, None);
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

fn by_check<'a>(report: &'a Report, cause: &Cause) -> IndexMap<&'a str, Vec<&'a Finding>> {
    let findings = |positions: Vec<usize>| positions.into_iter().map(|at| &report.findings[at]).collect();
    report.by_check(cause).into_iter().map(|(check, positions)| (check, findings(positions))).collect()
}

fn subjects<'a>(findings: &[&'a Finding]) -> Vec<&'a str> {
    findings.iter().filter_map(|finding| finding.subject.as_deref()).collect()
}
