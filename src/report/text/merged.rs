//! A summary of a check whose shards were merged.

use serde::Deserialize;

use super::TextStyle;
use super::page::{BAD, BOLD, DOUBT, FAINT, PLAIN, Page, tone};
use crate::report::{Checked, Verdict, titled};

#[derive(Deserialize)]
struct Property {
    name: String,
    verdict: Verdict,
    reason: Option<String>,
    expected: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Finding {
    check: String,
    subject: Option<String>,
    severity: Option<String>,
    #[serde(alias = "reason")]
    message: String,
}

#[derive(Deserialize)]
struct Warning {
    message: String,
}

impl Checked {
    /// A line for each property, each finding and each warning.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        for Property { name, verdict, reason, expected } in self.entries("properties") {
            let remark = reason.or(expected.map(|_| "expected to be violated".to_owned())).unwrap_or_default();
            page.cell(tone(verdict), verdict.name(), 10).put(BOLD, name).space(2).put(FAINT, remark).end_line();
        }
        let findings = ["findings", "unknown"].into_iter().flat_map(|list| self.entries(list));
        for Finding { check, subject, severity, message } in findings {
            let severity = severity.as_deref().unwrap_or("unknown");
            page.cell(if severity == "error" { BAD } else { DOUBT }, severity, 10);
            page.put(BOLD, titled(&check, &subject)).space(2).put(PLAIN, message).end_line();
        }
        for Warning { message } in self.entries("warnings") {
            page.cell(DOUBT, "warning", 10).put(PLAIN, message).end_line();
        }
        page.gap();
        page.put(BOLD, format!("Verdict: {}.", self.verdict.name())).space(1);
        page.put(PLAIN, "`skillcheck replay MODEL --trace FILE` shows the traces in the merged JSON.").end_line();
        page.finish()
    }
}
