//! The report that people read: what is wrong and how it happens, what the verdicts rest on, then a summary.

mod causes;
mod diff;
mod evidence;
mod merged;
mod mission;
mod page;
mod plan;
mod reading;
mod runs;
mod sweep;
mod trace;

use anstyle::Style;
use indexmap::IndexMap;

use super::{Cause, Command, Emitted, Finding, Output, Property, Report, Severity, Statement, Undecided, Verdict};
use crate::source::Span;
pub(super) use page::counted;
use page::{BAD, BOLD, DOUBT, FAINT, GOOD, NOTE, PLAIN, Page, tone, width};
pub(super) use trace::brief;

/// How many violated properties are told in full.
const IN_FULL: usize = 10;

/// How to write a text report.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextStyle {
    /// Whether to use a terminal's colours.
    pub color: bool,
    /// Whether to show every trace and every name, however many there are.
    pub verbose: bool,
}

impl Report {
    /// The report as people read it.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        page.traced_properties(&self.properties);
        page.causes(self);
        page.undecided(&self.unknown);
        self.coverage.iter().for_each(|coverage| page.coverage(coverage));
        page.premises(self);
        page.obligations(&self.obligations);
        page.verdicts(&self.properties);
        page.outputs(&self.outputs, style.verbose);
        page.provenance(&self.provenance);
        page.own_up();
        page.summary(self);
        self.coverage.iter().for_each(|coverage| page.coverage_summary(coverage));
        page.finish()
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text(TextStyle::default()))
    }
}

impl Property {
    /// Its part of the text report, for use in other formats.
    pub(super) fn text(&self) -> String {
        let mut page = Page::new(TextStyle::default());
        page.property(self);
        page.finish()
    }
}

impl Output {
    /// Its part of the text report, with its trace.
    pub(super) fn text(&self) -> String {
        let mut page = Page::new(TextStyle::default());
        page.outputs(std::slice::from_ref(self), true);
        page.finish()
    }
}

impl Finding {
    /// The finding told alone, for formats that do not group by cause.
    pub(super) fn text(&self, causes: &[&Cause]) -> String {
        let mut page = Page::new(TextStyle::default());
        page.paragraph(0, (PLAIN, &format!("{}: ", self.severity.name())), PLAIN, &self.message);
        page.location(self.location.as_ref());
        self.trace.iter().for_each(|trace| page.trace(trace));
        for cause in causes {
            if cause.summary != self.message {
                page.paragraph(2, (PLAIN, "cause: "), PLAIN, &cause.summary);
            }
            page.hint(cause.hint.as_deref());
        }
        page.finish()
    }
}

impl Verdict {
    fn styled(self) -> (Style, &'static str) {
        (tone(self), self.name())
    }
}

impl Page {
    fn location(&mut self, span: Option<&Span>) {
        if let Some(span) = span {
            self.space(2).put(FAINT, format_args!("--> {span}")).end_line();
        }
    }

    fn hint(&mut self, hint: Option<&str>) {
        if let Some(hint) = hint {
            self.paragraph(2, (GOOD, "hint: "), PLAIN, hint);
        }
    }

    /// The violations. A run that shows a property to hold is told only if that property is all that was asked.
    fn traced_properties(&mut self, properties: &[Property]) {
        let violated = properties.iter().filter(|property| property.verdict == Verdict::Violated);
        let (known, violated): (Vec<_>, Vec<_>) = violated.partition(|property| property.expected.is_some());
        for (violated, room) in [(violated, IN_FULL), (known, 0)] {
            let shown = self.fit(violated.len(), room);
            violated[..shown].iter().for_each(|property| self.property(property));
        }

        let witnessed = |property: &&Property| {
            property.verdict == Verdict::Holds && (property.trace.is_some() || property.game.is_some())
        };
        let witnessed: Vec<_> = properties.iter().filter(witnessed).collect();
        let shown = self.fit(witnessed.len(), usize::from(properties.len() == 1));
        witnessed[..shown].iter().for_each(|property| self.property(property));
    }

    fn property(&mut self, property: &Property) {
        let (style, verdict) = property.verdict.styled();
        self.gap();
        self.put(style, format_args!("{verdict}: ")).put(BOLD, &property.name).end_line();
        self.location(property.location.as_ref());
        for text in property.description.iter().chain(&property.formula) {
            self.paragraph(2, (PLAIN, ""), PLAIN, text);
        }
        match (&property.trace, &property.reason) {
            _ if property.is_defeated() => {}
            (Some(trace), _) => {
                self.gap();
                self.trace(trace);
                self.gap();
            }
            (None, Some(reason)) => self.paragraph(2, (NOTE, "no trace: "), PLAIN, reason),
            (None, None) => {}
        }
        property.game.iter().for_each(|game| self.game(game));
        self.hint(property.hint.as_deref());
    }

    fn undecided(&mut self, unknown: &[Undecided]) {
        let mut by_reason: IndexMap<&str, IndexMap<&str, usize>> = IndexMap::new();
        for undecided in unknown {
            *by_reason.entry(&undecided.reason).or_default().entry(undecided.check).or_default() += 1;
        }
        for (reason, checks) in by_reason {
            let name = |(check, count)| if count > 1 { format!("{check} ({count})") } else { String::from(check) };
            self.gap();
            self.paragraph(0, (DOUBT, "unknown: "), BOLD, reason);
            let checks = checks.into_iter().map(name).collect::<Vec<_>>().join(", ");
            self.paragraph(2, (NOTE, "not finished: "), PLAIN, &checks);
        }
    }

    /// What the verdicts rest on.
    fn premises(&mut self, report: &Report) {
        if report.assumptions.len() + report.fairness.len() + report.allows.len() == 0 {
            return;
        }
        self.gap();
        self.put(BOLD, "These results rest on:").end_line();
        for statement in report.assumptions.iter().chain(&report.fairness) {
            self.statement(statement);
            match statement.actions.as_deref() {
                None => {}
                Some([]) => self.paragraph(4, (NOTE, "restricts nothing"), PLAIN, ""),
                Some([only]) if statement.text.contains(only) => {}
                Some(actions) => {
                    let text = self.list(actions);
                    self.paragraph(4, (NOTE, "restricts "), PLAIN, &text);
                }
            }
        }
        for allow in &report.allows {
            self.statement(&allow.statement);
            let text = match (self.list(&allow.accepted), allow.complete) {
                (accepted, true) if accepted.is_empty() => "nothing".to_owned(),
                (accepted, false) if accepted.is_empty() => "nothing here: its check did not run to the end".to_owned(),
                (accepted, true) => accepted,
                (accepted, false) => format!("at least {accepted}"),
            };
            self.paragraph(4, (NOTE, "accepts "), PLAIN, &text);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        self.space(2).put(PLAIN, &statement.text).space(2).put(FAINT, brief(&statement.location)).end_line();
        if let Some(description) = &statement.description {
            self.paragraph(4, (PLAIN, ""), FAINT, description);
        }
    }

    fn verdicts(&mut self, properties: &[Property]) {
        self.gap();
        let names = properties.iter().map(|property| width(&property.name)).max().unwrap_or(0).min(50);
        for property in properties {
            let (style, verdict) = property.verdict.styled();
            self.cell(style, verdict, 10).cell(PLAIN, &property.name, names).space(2);
            let remark = match property.verdict {
                Verdict::Unknown => property.reason.as_ref(),
                _ => {
                    property.description.as_ref().or(property.formula.as_ref().filter(|_| property.location.is_none()))
                }
            };
            if let Some(line) = remark.and_then(|remark| remark.lines().next()) {
                self.put(FAINT, line);
            }
            self.end_line();
            if let Some(basis) = property.rests_on.as_ref().filter(|basis| !basis.statements.is_empty()) {
                self.paragraph(10, (DOUBT, "only with: "), PLAIN, &basis.to_string());
            }
            if let Some(text) = property.expectation() {
                let label = if property.verdict == Verdict::Holds { (BAD, "error: ") } else { (DOUBT, "expected: ") };
                self.paragraph(10, label, PLAIN, &text);
            }
        }
    }

    fn outputs(&mut self, outputs: &[Output], traced: bool) {
        let names = outputs.iter().map(|output| width(&output.name)).max().unwrap_or(0).min(50);
        for output in outputs {
            let style = if output.emitted == Emitted::Unknown { DOUBT } else { BOLD };
            self.cell(style, output.emitted.name(), 18).cell(PLAIN, &output.name, names);
            self.space(2).put(FAINT, output.remark()).end_line();
            output.trace.iter().filter(|_| traced).for_each(|trace| self.trace(trace));
        }
    }

    fn summary(&mut self, report: &Report) {
        self.gap();
        if report.command == Command::Check {
            let with = |verdict, outcome| {
                report.properties.iter().filter(|it| (it.verdict, it.outcome()) == (verdict, outcome)).count()
            };
            let count = |verdict| with(verdict, verdict);
            let (known, fixed) = (with(Verdict::Violated, Verdict::Holds), with(Verdict::Holds, Verdict::Violated));
            let holding = count(Verdict::Holds);
            self.put(BOLD, "Properties: ");
            self.tally(
                [
                    (BAD, count(Verdict::Violated), format!("{} violated", count(Verdict::Violated))),
                    (BAD, fixed, format!("{fixed} no longer violated as expected")),
                    (DOUBT, known, format!("{known} violated as expected")),
                    (DOUBT, count(Verdict::Unknown), format!("{} unknown", count(Verdict::Unknown))),
                    (GOOD, holding, format!("{holding} {}", if holding == 1 { "holds" } else { "hold" })),
                ],
                (PLAIN, "none of yours was checked; state some with -p FILE or -f FORMULA"),
            );
            self.put(PLAIN, ".").end_line();
        }
        let count = |severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
        let (errors, warnings, unknown) = (count(Severity::Error), count(Severity::Warning), report.unknown.len());
        let (heading, all_clear) = match (report.command, report.builtin) {
            (Command::Lint, _) => ("Lints: ", (GOOD, "nothing found")),
            (Command::Check, true) => ("Built-in checks: ", (GOOD, "nothing found")),
            (Command::Check, false) if errors + warnings + unknown == 0 => ("Built-in checks: ", (PLAIN, "skipped")),
            (Command::Check, false) => ("Checks that always run: ", (PLAIN, "")),
        };
        self.put(BOLD, heading);
        self.tally(
            [
                (BAD, errors, counted(errors, "error")),
                (DOUBT, warnings, counted(warnings, "warning")),
                (DOUBT, unknown, format!("{unknown} unknown")),
            ],
            all_clear,
        );
        let latent = report.findings.iter().filter(|finding| finding.latent).count();
        if latent > 0 {
            self.put(PLAIN, format_args!(", of which no reachable state shows {latent}"));
        } else if report.causes.len() != report.findings.len() {
            self.put(PLAIN, format_args!(", from {}", counted(report.causes.len(), "cause")));
        }
        self.put(PLAIN, ".").end_line();
    }

    /// The texts whose counts are not zero, or else the other one.
    fn tally(&mut self, counts: impl IntoIterator<Item = (Style, usize, String)>, (style, otherwise): (Style, &str)) {
        let mut separator = "";
        for (style, _, text) in counts.into_iter().filter(|&(_, count, _)| count > 0) {
            self.put(PLAIN, std::mem::replace(&mut separator, ", ")).put(style, text);
        }
        if separator.is_empty() {
            self.put(style, otherwise);
        }
    }
}
