//! The differences between two versions, for a terminal and for a merge request.

use anstyle::Style;
use itertools::Itertools;

use super::TextStyle;
use super::page::{BAD, BOLD, DOUBT, GOOD, NOTE, PLAIN, Page, counted};
use crate::report::{Contrast, Diff, Part, Severity, Shift, Trace, Verdict, Version, titled};

/// How many entries of each kind are shown with their traces.
const IN_FULL: usize = 8;
/// How many entries of each kind are shown at all. Code hosts limit the length of a comment.
const LISTED: usize = 60;

/// One difference, in words that both formats share.
struct Entry<'a> {
    style: Style,
    label: String,
    subject: String,
    details: Vec<String>,
    trace: Option<&'a Trace>,
}

impl Diff {
    /// The differences as people read them.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        for (_, entries) in self.sections() {
            let (listed, in_full) = (page.fit(entries.len(), LISTED), page.fit(entries.len(), IN_FULL));
            for (position, entry) in entries[..listed].iter().enumerate() {
                if position <= in_full {
                    page.gap();
                }
                page.paragraph(0, (entry.style, &format!("{}: ", entry.label)), BOLD, &entry.subject);
                if position < in_full {
                    entry.details.iter().for_each(|detail| page.paragraph(2, (PLAIN, ""), PLAIN, detail));
                    entry.trace.into_iter().for_each(|trace| page.trace(trace));
                }
            }
        }
        page.gap();
        self.remarks().iter().for_each(|(label, text)| page.paragraph(0, (NOTE, &format!("{label}: ")), PLAIN, text));
        page.undecided(&self.unknown);
        page.provenance(&self.provenance);
        page.own_up();
        page.gap();
        page.paragraph(0, (PLAIN, ""), BOLD, &self.summary());
        page.finish()
    }

    /// The differences for a merge request, with each trace folded away.
    pub fn markdown(&self, verbose: bool) -> String {
        let mut blocks = vec![format!("### {}", escaped(&self.summary()))];
        for (heading, entries) in self.sections().into_iter().filter(|(_, entries)| !entries.is_empty()) {
            blocks.push(format!("#### {heading}"));
            let [listed, in_full] = [LISTED, IN_FULL].map(|room| if verbose { usize::MAX } else { room });
            for (position, entry) in entries.iter().enumerate().take(listed) {
                let details = entry.details.iter().map(|detail| format!("<br>{}", escaped(detail))).join("");
                blocks.push(format!("- **{}** {}{details}", escaped(&entry.label), fenced(&entry.subject, 1, "")));
                if let Some(trace) = entry.trace.filter(|_| position < in_full) {
                    let mut page = Page::new(TextStyle { color: false, verbose });
                    page.trace(trace);
                    let summary = format!("Trace of {}", counted(trace.steps.len(), "step"));
                    blocks.push(textwrap::indent(&folded(&summary, &textwrap::dedent(&page.finish())), "  "));
                }
            }
            blocks.extend((entries.len() > listed).then(|| format!("- and {} more", entries.len() - listed)));
        }
        let unknown = self.unknown.iter().map(|it| format!("{}: {}", titled(it.check, &it.subject), it.reason));
        let remarks = self.remarks().into_iter().chain(unknown.take(LISTED).map(|text| ("unknown", text)));
        let remarks = remarks.map(|(label, text)| format!("- {label}: {}", escaped(&text))).join("\n");
        blocks.extend((!remarks.is_empty()).then(|| format!("#### Notes\n\n{remarks}")));
        let inputs = self.provenance.inputs.iter().join("\n");
        blocks.push(folded(&format!("{}, and the SHA-256 of each input", self.provenance.tool), &inputs));
        blocks.join("\n\n") + "\n"
    }

    fn sections(&self) -> [(&'static str, Vec<Entry<'_>>); 5] {
        let steps = |shift: Shift, style, refuser| {
            let entries = self.steps(shift).iter().map(|difference| {
                let refusal = difference.refusal.iter().map(|refusal| format!("in the {refuser} version, {refusal}"));
                let details = refusal.chain(difference.ends.iter().map(|end| contrast(end, "ends"))).collect();
                let (label, subject) = (shift.name().to_owned(), difference.action.clone());
                Entry { style, label, subject, details, trace: difference.trace.as_ref() }
            });
            entries.collect()
        };
        let verdicts = self.properties.iter().map(|change| {
            let (property, (style, verdict)) = (&change.property, change.property.verdict.styled());
            let label = match (change.old, change.new) {
                (Some(_), Some(_)) => format!("now {verdict}"),
                (Some(_), None) => format!("{verdict} in the old version, not asked of the new"),
                (None, _) => format!("{verdict} in the new version, not asked of the old"),
            };
            let details = property.description.iter().chain(&property.formula).cloned().collect();
            let trace = property.trace.as_ref().filter(|_| property.verdict == Verdict::Violated);
            Entry { style, label, subject: property.name.clone(), details, trace }
        });
        let findings = self.findings.iter().map(|change| {
            let (finding, severity) = (&change.finding, change.finding.severity.name());
            let (style, label, details) = match (change.only_in, finding.severity) {
                (Version::Old, _) => (GOOD, format!("resolved {severity}"), Vec::new()),
                (Version::New, Severity::Error) => (BAD, format!("new {severity}"), vec![finding.message.clone()]),
                (Version::New, Severity::Warning) => (DOUBT, format!("new {severity}"), vec![finding.message.clone()]),
            };
            Entry {
                style,
                label,
                subject: titled(finding.check, &finding.subject),
                details,
                trace: finding.trace.as_ref(),
            }
        });
        [
            ("Steps that became possible", steps(Shift::Gained, DOUBT, "old")),
            ("Steps that became impossible", steps(Shift::Lost, DOUBT, "new")),
            ("Steps that end elsewhere", steps(Shift::Changed, DOUBT, "")),
            ("Verdicts", verdicts.collect()),
            ("Findings", findings.collect()),
        ]
    }

    /// What was compared, and under what conditions.
    fn remarks(&self) -> Vec<(&'static str, String)> {
        let parts = |parts: &[Part]| parts.iter().map(|part| format!("{} {}", part.kind.name(), part.name)).join(", ");
        let mut remarks = vec![("added", parts(&self.added)), ("removed", parts(&self.removed))];
        remarks.retain(|(_, text)| !text.is_empty());
        remarks.extend(self.initial.iter().map(|start| ("initial", contrast(start, "starts"))));
        if !self.steps_compared {
            remarks.push(("initial", "the old version lacks that state, so no step is compared".to_owned()));
        } else if !self.initial.is_empty() {
            remarks.push(("initial", "steps are compared from the new initial state".to_owned()));
        }
        remarks.extend(self.assumptions.iter().chain(&self.fairness).map(|premise| ("given", premise.text.clone())));
        remarks.extend(self.left_out.iter().map(|misfit| {
            let label = if misfit.version == Version::Old {
                "left out for the old version"
            } else {
                "left out for the new version"
            };
            (label, format!("{} ({})", misfit.text, misfit.reason))
        }));
        remarks
    }

    fn summary(&self) -> String {
        let steps = Shift::ALL.map(|shift| (self.steps(shift).len(), "step", shift.name()));
        let findings = |version| self.findings.iter().filter(|change| change.only_in == version).count();
        let verdicts = self.properties.iter().filter(|change| change.old.and(change.new).is_some()).count();
        let others = [
            (self.initial.len(), "initial state", "changed"),
            (verdicts, "verdict", "changed"),
            (findings(Version::New), "finding", "new"),
            (findings(Version::Old), "finding", "resolved"),
            (self.unknown.len(), "comparison", "unfinished"),
            (self.left_out.len(), "statement", "left out for one version"),
        ];
        let counts = steps.into_iter().chain(others).filter(|&(count, ..)| count > 0);
        let counts = counts.map(|(count, noun, what)| format!("{} {what}", counted(count, noun))).join(", ");
        let headline = match self.verdict() {
            Verdict::Holds => "The behaviour is the same",
            Verdict::Violated => "The behaviour differs",
            Verdict::Unknown => "It is not known whether the behaviour differs",
        };
        if counts.is_empty() { format!("{headline}.") } else { format!("{headline}: {counts}.") }
    }
}

fn contrast(Contrast { name, old, new }: &Contrast, verb: &str) -> String {
    format!("{name} now {verb} as {new}, not {old}")
}

/// Text that Markdown leaves as it is, but for stretches between backquotes, which stay code.
fn escaped(text: &str) -> String {
    let plain = |piece: &str| {
        let escape = |it: char| if r"\*_[]<>&|~#$@!`".contains(it) { format!("\\{it}") } else { it.to_string() };
        piece.chars().map(|it| if it.is_control() { ' ' } else { it }).map(escape).collect::<String>()
    };
    if !text.matches('`').count().is_multiple_of(2) || text.contains(char::is_control) || text.contains("``") {
        return plain(text);
    }
    text.split('`').enumerate().map(|(at, piece)| if at % 2 == 0 { plain(piece) } else { piece.to_owned() }).join("`")
}

/// Code between more backquotes than it has in a row.
fn fenced(code: &str, least: usize, gap: &str) -> String {
    let longest = code.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(least.max(longest + 1)), if longest > 0 && gap.is_empty() { " " } else { gap });
    format!("{fence}{gap}{code}{gap}{fence}")
}

fn folded(summary: &str, code: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{}\n\n</details>", fenced(code.trim_end(), 3, "\n"))
}
