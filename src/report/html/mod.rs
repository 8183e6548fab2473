//! The report as one web page. The template writes what can be read; its script draws traces and diagrams when they
//! come into use, which keeps the page of a large fleet small and quick.

mod data;

use std::cell::RefCell;
use std::io::{self, Write};

use askama::Template;
use indexmap::IndexMap;
use itertools::Itertools;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::text::{brief, counted};
use super::{Advice, Cause, Command, Finding, Property, Report, Severity, Tactics, Trace, Verdict, titled};
use crate::model::Model;
use crate::net::Export;
use crate::source::Span;
use data::{Data, Lines};

const SCRIPT: &str = concat!(
    include_str!("../../../templates/check/base.js"),
    include_str!("../../../templates/check/source.js"),
    include_str!("../../../templates/check/timeline.js"),
    include_str!("../../../templates/check/player.js"),
    include_str!("../../../templates/check/diagrams.js"),
    include_str!("../../../templates/check/page.js"),
);
/// How many names a list shows before it folds the rest.
const LISTED: usize = 12;
/// A larger family of causes is folded behind its first member.
const ALIKE: usize = 3;

impl Report {
    /// Writes one HTML file that needs nothing else, with diagrams of the model that the report is about.
    pub fn write_html(&self, model: &Model, deny_warnings: bool, out: &mut dyn Write) -> io::Result<()> {
        let mut data = Data::default();
        model.any_skillsets().iter().for_each(|compiled| data.describe(&compiled.system));
        Page { report: self, model, verdict: self.verdict(deny_warnings), data: data.into() }.write_into(out)
    }
}

#[derive(Template)]
#[template(path = "check/report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report,
    model: &'a Model,
    verdict: Verdict,
    /// Gathers what the template mentions, and is written last.
    data: RefCell<Data>,
}

impl Page<'_> {
    fn lines(&self, span: &Span) -> String {
        let Lines(file, first, last) = self.data.borrow_mut().lines(span);
        format!("[{file},{first},{last}]")
    }

    fn trace(&self, trace: &Trace) -> usize {
        self.data.borrow_mut().trace(trace)
    }

    fn title(&self) -> String {
        let names: Vec<&str> = match self.model.skillsets() {
            Some(compiled) => compiled.system.skillsets.iter().map(|label| label.name.as_str()).collect(),
            None => self.report.models.iter().map(String::as_str).collect(),
        };
        match names.len() {
            0 => "no skillset".to_owned(),
            1..=4 => names.join(", "),
            all => format!("{} and {} more", names[..3].join(", "), all - 3),
        }
    }

    fn size(&self) -> String {
        let net = self.model.net();
        let parts = match self.model.any_skillsets().map(|compiled| &compiled.system) {
            Some(system) => {
                vec![
                    (system.skills.len(), "skill"),
                    (system.resources.len(), "resource"),
                    (system.events.len(), "event"),
                ]
            }
            None if self.model.controller().is_some() => {
                let vocabulary = self.model.vocabulary();
                vec![(vocabulary.inputs.len(), "input"), (vocabulary.outputs.len(), "output")]
            }
            None => vec![(net.groups.len(), "place"), (net.transitions.len(), "transition")],
        };
        parts.into_iter().map(|(number, noun)| counted(number, noun)).join(", ")
    }

    fn with_verdict(&self, verdict: Verdict) -> usize {
        self.report.properties.iter().filter(|it| (it.verdict, it.outcome()) == (verdict, verdict)).count()
    }

    /// How many properties have this verdict although they are expected to be violated.
    fn expected(&self, verdict: Verdict) -> usize {
        self.report.properties.iter().filter(|it| it.expected.is_some() && it.verdict == verdict).count()
    }

    fn with_severity(&self, severity: Severity) -> usize {
        self.report.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    fn warnings(&self) -> usize {
        self.with_severity(Severity::Warning) + self.report.warnings.len()
    }

    /// Whether there is neither a finding nor a warning about the input files.
    fn is_clean(&self) -> bool {
        self.report.findings.is_empty() && self.report.warnings.is_empty()
    }

    fn unknown(&self) -> usize {
        let removals = self.report.coverage.as_ref().map_or(0, |coverage| coverage.unknown.len());
        self.with_verdict(Verdict::Unknown) + self.report.unknown.len() + self.report.unknown_outputs() + removals
    }

    fn premises(&self) -> usize {
        self.report.assumptions.len() + self.report.fairness.len() + self.report.allows.len()
    }

    /// The main figures, each with its tone and its label.
    fn tiles(&self) -> Vec<(&'static str, usize, &'static str)> {
        let mut tiles = Vec::new();
        let mut add = |tone, number, one, many| tiles.push((tone, number, if number == 1 { one } else { many }));
        if !self.report.properties.is_empty() {
            add("violated", self.with_verdict(Verdict::Violated), "violated", "violated");
            if self.expected(Verdict::Violated) > 0 {
                add("warning", self.expected(Verdict::Violated), "known failure", "known failures");
            }
            add("holds", self.with_verdict(Verdict::Holds), "holds", "hold");
        }
        if self.report.builtin || !self.is_clean() {
            add("error", self.with_severity(Severity::Error), "error", "errors");
            add("warning", self.warnings(), "warning", "warnings");
        }
        add("unknown", self.unknown(), "unknown", "unknown");
        tiles
    }

    fn tone(&self) -> &'static str {
        if self.verdict == Verdict::Holds && !self.is_clean() { "warning" } else { self.verdict.name() }
    }

    /// The worst news, in a sentence that claims no more than was checked.
    fn headline(&self) -> String {
        let (violated, errors) = (self.with_verdict(Verdict::Violated), self.with_severity(Severity::Error));
        let violations = format!("{} violated", counted(violated, "property"));
        let warnings = counted(self.warnings(), "warning");
        let (known, fixed) = (self.expected(Verdict::Violated), self.expected(Verdict::Holds));
        let all_hold = match self.report.properties.len() {
            _ if known > 0 => format!("{}, and no other", counted(known, "known failure")),
            0 if !self.report.builtin => "No property was checked".to_owned(),
            0 => "No error found".to_owned(),
            1 => "The property holds".to_owned(),
            all => format!("All {all} properties hold"),
        };
        match (self.verdict, violated, errors) {
            (Verdict::Violated, 0, 0) if fixed > 0 => {
                format!("{} no longer violated as expected", counted(fixed, "property"))
            }
            (Verdict::Violated, 0, 0) => format!("{warnings}, and warnings are denied"),
            (Verdict::Violated, 0, _) => format!("{} found", counted(errors, "error")),
            (Verdict::Violated, _, 0) => violations,
            (Verdict::Violated, ..) => format!("{violations}, {} found", counted(errors, "error")),
            (Verdict::Unknown, ..) => format!("{} left undecided", counted(self.unknown(), "question")),
            (Verdict::Holds, ..) if self.is_clean() => all_hold,
            (Verdict::Holds, ..) => format!("{all_hold}, with {warnings}"),
        }
    }

    /// Those that need attention come first.
    fn properties(&self) -> impl Iterator<Item = &Property> {
        let order = |one: &&Property| {
            (one.outcome() != Verdict::Violated, one.verdict != Verdict::Violated, one.verdict != Verdict::Unknown)
        };
        self.report.properties.iter().sorted_by_key(order)
    }

    /// The causes that some reachable state shows, or else the others, gathered with those that are alike.
    fn families(&self, latent: bool) -> Vec<Vec<&Cause>> {
        let causes = self.report.causes.iter().filter(|cause| self.report.is_latent(cause) == latent);
        self.report.families(causes)
    }

    /// The finding that a cause is named after.
    fn lead(&self, cause: &Cause) -> &Finding {
        &self.report.findings[cause.findings[0]]
    }

    fn subject(&self, finding: &usize) -> &str {
        self.report.findings[*finding].subject.as_deref().unwrap_or("the whole model")
    }

    /// The questions that were left open, by reason.
    fn undecided(&self) -> IndexMap<&str, Vec<String>> {
        let mut by_reason: IndexMap<&str, Vec<_>> = IndexMap::new();
        for one in &self.report.unknown {
            by_reason.entry(&one.reason).or_default().push(titled(one.check, &one.subject));
        }
        by_reason
    }

    /// The address of a picture of an imported net, unless it is too large to lay out.
    fn picture(&self) -> Option<String> {
        let svg = Export { net: self.model.net(), title: "", phases: &[] }.net_picture().svg().ok()?;
        Some(format!("data:image/svg+xml,{}", utf8_percent_encode(&svg, NON_ALPHANUMERIC)))
    }
}
