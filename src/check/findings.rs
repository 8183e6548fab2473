//! Collects the findings of a run, and groups them by the place to fix.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::inspection::simple;
use super::tracer::mention;
use super::{Checker, rules, statement};
use crate::engine::Limit;
use crate::report::{self, Allowance, Command, Report, Rule, Trace, Undecided};
use crate::skillset::{Case, Finding, Kind, Label};

/// Checks whose findings have one fix when they blame one subject.
const KIN: [&[Kind]; 2] = [
    &[Kind::Deadlock, Kind::LostSkill, Kind::LostSkillset, Kind::SkippedEffect, Kind::LeakedResource],
    &[Kind::StoppedAtStart, Kind::DeadSkill],
];

/// One name for a check and all its kin.
fn kin(check: &'static str) -> &'static str {
    KIN.iter().find(|kin| kin.iter().any(|kind| kind.name() == check)).map_or(check, |kin| kin[0].name())
}

pub struct Findings<'a> {
    checker: &'a Checker,
    report: Report,
    /// The cases of each finding in the report.
    cases: Vec<Vec<Case>>,
}

impl<'a> Findings<'a> {
    /// Begins the report of a run of these checks.
    pub fn new(checker: &'a Checker, checks: Vec<Rule>) -> Self {
        let allows = checker.requirements.allows.iter().map(|allow| Allowance {
            statement: statement(&allow.span, &allow.description),
            accepted: Vec::new(),
            complete: checks.iter().any(|rule| rule.name == allow.check),
        });
        let report = Report { allows: allows.collect(), checks, ..checker.premises() };
        Self { checker, report, cases: Vec::new() }
    }

    pub fn add(&mut self, rule: Rule, subject: Option<Label>, finding: Finding) -> &mut report::Finding {
        let mut added = report::Finding {
            check: rule.name,
            severity: rule.severity,
            message: finding.message,
            location: subject.as_ref().and_then(|subject| self.checker.in_file(&subject.span)),
            subject: subject.map(|subject| subject.name),
            example: Vec::new(),
            latent: false,
            trace: None,
        };
        added.trace = finding.cases.iter().find_map(|case| self.trace(&added, case));
        self.cases.push(finding.cases);
        self.report.findings.push(added);
        self.report.findings.last_mut().expect("one was just added")
    }

    pub fn undecided(&mut self, rule: Rule, subject: Option<Label>, limit: &Limit) {
        let subject = subject.map(|subject| subject.name);
        self.report.unknown.push(Undecided { check: rule.name, subject, reason: limit.to_string() });
    }

    /// Notes that the `allow` at this position accepted a finding.
    pub fn accept(&mut self, allow: usize, rule: Rule, subject: Option<&Label>) {
        self.report.allows[allow].accepted.push(subject.map_or(rule.name, |subject| &subject.name).to_owned());
    }

    /// Notes that a limit hid whether the `allow` at this position accepts a finding.
    pub fn doubt(&mut self, allow: usize) {
        self.report.allows[allow].complete = false;
    }

    pub fn report(mut self, command: Command) -> Report {
        let is_unused = |allow: &&Allowance| allow.complete && allow.accepted.is_empty();
        let unused: Vec<_> = self.report.allows.iter().filter(is_unused).map(|allow| allow.statement.clone()).collect();
        for statement in unused {
            let message = format!("`{}` accepts nothing", statement.text);
            let subject = Label { name: statement.text, span: statement.location };
            let hint = "remove it, or it will hide such a finding if one appears";
            self.add(rules::UNUSED_ALLOW, Some(subject.clone()), simple(subject, message, hint, None));
        }
        Report { command, causes: self.causes(), ..self.report }
    }

    fn trace(&self, finding: &report::Finding, case: &Case) -> Option<Trace> {
        let trace = self.checker.trace(case.path.as_ref()?)?;
        // Everything has a part in a deadlock.
        let watched = if finding.check == Kind::Deadlock.name() { trace.variables.len() } else { 0 };
        let whole = if finding.check == Kind::LostSkillset.name() { "the skills of " } else { "" };
        Some(Trace {
            lost: trace.no_return.and(finding.subject.as_ref()).map(|subject| format!("{whole}{subject}")),
            unmet: case.unmet.iter().map(mention).collect(),
            watched: (0..watched).collect(),
            ..trace
        })
    }

    fn causes(&self) -> Vec<report::Cause> {
        let mut by_subject: IndexMap<_, Vec<(usize, &Case)>> = IndexMap::new();
        for (position, (finding, cases)) in self.report.findings.iter().zip(&self.cases).enumerate() {
            for case in cases {
                let subject = case.cause.subject.as_ref().map(|subject| &subject.name);
                by_subject.entry((subject, kin(finding.check))).or_default().push((position, case));
            }
        }
        let mut causes: Vec<_> = by_subject.into_values().map(|cases| self.cause(cases)).collect();
        causes.sort_by_key(|cause| (cause.severity, Reverse(cause.findings.len())));
        causes
    }

    /// Merges the cases that blame one subject, each given with the position of its finding.
    fn cause(&self, mut cases: Vec<(usize, &Case)>) -> report::Cause {
        let findings = &self.report.findings;
        // The most telling case is that of the worst finding, names what is lost for good, is about the
        // culprit's own skill, and is short.
        cases.sort_by_key(|&(finding, case)| {
            let length = case.path.as_ref().map_or(usize::MAX, |path| path.steps.len());
            let report::Finding { severity, latent, subject, .. } = &findings[finding];
            let within = subject
                .as_ref()
                .zip(case.cause.subject.as_ref())
                .and_then(|(own, culprit)| culprit.name.strip_prefix(own));
            (*severity, *latent, case.unmet.is_empty(), !within.is_some_and(|rest| rest.starts_with('.')), length)
        });
        let (lead, Case { cause, .. }) = cases[0];

        let mut by_last_step = IndexMap::new();
        for &(finding, case) in &cases {
            if let Some(path) = &case.path {
                by_last_step.entry(path.steps.last()).or_insert((finding, case));
            }
        }
        let traced = by_last_step
            .into_values()
            .filter_map(|(finding, case)| Some(report::Case { finding, trace: self.trace(&findings[finding], case)? }));

        let mut caused: Vec<usize> = cases.iter().map(|&(finding, _)| finding).collect();
        caused.sort_by_key(|&at| (findings[at].severity, findings[at].check != findings[lead].check, at));
        caused.dedup();
        report::Cause {
            subject: cause.subject.as_ref().map(|subject| subject.name.clone()),
            severity: findings[lead].severity,
            summary: cause.summary.clone(),
            location: cause.subject.as_ref().and_then(|subject| self.checker.in_file(&subject.span)),
            hint: cases.iter().find_map(|(_, case)| case.cause.hint.clone()),
            findings: caused,
            cases: traced.collect(),
        }
    }
}
