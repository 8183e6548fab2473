//! SARIF 2.1.0, which code hosts and editors show beside the source.

use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Cause, Emitted, Finding, Output, Property, Report, Step, Trace, Verdict, Warning, titled};
use crate::source::Span;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const PROPERTY_RULE: &str = "property";
const OUTPUT_RULE: &str = "output";
const INPUT_RULE: &str = "input";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl Report {
    /// Writes one result for each violated property, each finding and each unknown, with traces as code flows.
    pub fn write_sarif(&self, out: &mut dyn Write) -> io::Result<()> {
        let described = self.checks.iter().map(|rule| (rule.name, rule.finds, rule.severity.name()));
        let rules = [(PROPERTY_RULE, "A property that is violated", "error")]
            .into_iter()
            .chain(described)
            .chain(self.outputs.first().map(|_| (OUTPUT_RULE, "Whether a controller can emit an output", "none")))
            .chain(self.warnings.first().map(|_| (INPUT_RULE, "What is legal, but unlikely to be meant", "warning")));
        let rules = rules.map(|(id, finds, level)| {
            json!({ "id": id, "shortDescription": { "text": finds }, "defaultConfiguration": { "level": level } })
        });
        let unknown = self.unknown.iter().map(|undecided| {
            self.open(undecided.check, &titled(undecided.check, &undecided.subject), &undecided.reason, None)
        });
        let results = (self.properties.iter().filter_map(|property| self.property_result(property)))
            .chain(self.findings_with_causes().map(|(finding, causes)| self.finding_result(finding, &causes)))
            .chain(self.outputs.iter().map(|output| self.output_result(output)))
            .chain(unknown)
            .chain(self.warnings.iter().map(|warning| self.warning_result(warning)));
        let driver = json!({
            "name": self.provenance.tool.name,
            "version": self.provenance.tool.version,
            "rules": rules.collect::<Value>(),
        });
        let artifacts = self
            .provenance
            .inputs
            .iter()
            .map(|input| json!({ "location": artifact(&input.file), "hashes": { "sha-256": input.sha256 } }));
        let verdicts = self
            .properties
            .iter()
            .map(|it| json!({ "name": it.name, "description": it.description, "verdict": it.verdict }));
        let run = json!({
            "artifacts": artifacts.collect::<Value>(),
            "tool": { "driver": driver },
            "results": results.collect::<Value>(),
            "properties": { "verdicts": verdicts.collect::<Value>(), "premises": self.premises().map(|(_, text)| text).collect::<Value>() },
        });
        serde_json::to_writer_pretty(&mut *out, &json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))?;
        writeln!(out)
    }

    fn property_result(&self, property: &Property) -> Option<Value> {
        let Property { name, location, .. } = property;
        match property.verdict {
            Verdict::Holds => {
                let place = property.expected.as_ref().map(|expected| &expected.location);
                Some(self.result(PROPERTY_RULE, name, "error", &property.expectation()?, place, None))
            }
            Verdict::Unknown => Some(self.open(PROPERTY_RULE, name, property.reason.as_ref()?, location.as_ref())),
            Verdict::Violated => {
                let headline = format!("{name} is violated");
                let parts =
                    [Some(&headline), property.description.as_ref(), property.formula.as_ref(), property.hint.as_ref()];
                let text = parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n");
                let mut result =
                    self.result(PROPERTY_RULE, name, "error", &text, location.as_ref(), property.trace.as_ref());
                if let Some(expected) = &property.expected {
                    result["level"] = "note".into();
                    result["suppressions"] = json!([{ "kind": "inSource", "justification": expected.because }]);
                }
                Some(result)
            }
        }
    }

    fn output_result(&self, output: &Output) -> Value {
        if output.emitted == Emitted::Unknown {
            return self.open(OUTPUT_RULE, &output.name, &output.remark(), None);
        }
        let text = format!("{} is {} {}", output.name, output.emitted.name(), output.remark());
        let mut result = self.result(OUTPUT_RULE, &output.name, "none", text.trim_end(), None, output.trace.as_ref());
        result["kind"] = "informational".into();
        result
    }

    fn warning_result(&self, Warning { message, location, hint }: &Warning) -> Value {
        let text = hint.iter().fold(message.clone(), |text, hint| format!("{text}\nhint: {hint}"));
        self.result(INPUT_RULE, &text, "warning", &text, location.as_ref(), None)
    }

    fn finding_result(&self, finding: &Finding, causes: &[&Cause]) -> Value {
        let mut text = finding.message.clone();
        let mut related = Vec::new();
        for cause in causes {
            let summary = Some(&cause.summary).filter(|&summary| *summary != finding.message);
            text.extend(summary.map(|summary| format!("\ncause: {summary}")));
            text.extend(cause.hint.as_ref().map(|hint| format!("\nhint: {hint}")));
            if let (Some(summary), Some(span)) = (summary, &cause.location) {
                related.push(
                    json!({ "id": related.len(), "physicalLocation": physical(span), "message": message(summary) }),
                );
            }
        }
        let place = finding.location.as_ref().or_else(|| causes.iter().find_map(|cause| cause.location.as_ref()));
        let (name, level) = (titled(finding.check, &finding.subject), finding.severity.name());
        let mut result = self.result(finding.check, &name, level, &text, place, finding.trace.as_ref());
        result["relatedLocations"] = related.into();
        result
    }

    /// SARIF's word for a question that the tool could not decide.
    fn open(&self, rule: &str, name: &str, reason: &str, place: Option<&Span>) -> Value {
        let mut result = self.result(rule, name, "none", &format!("{name} is unknown: {reason}"), place, None);
        result["kind"] = "open".into();
        result
    }

    fn result(
        &self,
        rule: &str,
        name: &str,
        level: &str,
        text: &str,
        place: Option<&Span>,
        trace: Option<&Trace>,
    ) -> Value {
        let mut result = json!({
            "ruleId": rule,
            "level": level,
            "message": message(text),
            "locations": [{ "physicalLocation": self.place(place) }],
            "partialFingerprints": { "name/v1": name },
        });
        if let Some(trace) = trace.filter(|trace| !trace.steps.is_empty()) {
            let flow = trace.steps.iter().enumerate().map(|(position, step)| {
                let (place, text) = (self.place(step.location.as_ref()), describe(trace, position, step));
                json!({ "location": { "physicalLocation": place, "message": message(&text) } })
            });
            result["codeFlows"] = json!([{ "threadFlows": [{ "locations": flow.collect::<Value>() }] }]);
        }
        result
    }

    /// Code hosts drop a result that has no place, so the top of the model stands in.
    fn place(&self, span: Option<&Span>) -> Value {
        span.map_or_else(|| lines(self.models.first().map_or("", String::as_str), 1), physical)
    }
}

fn physical(span: &Span) -> Value {
    lines(span.source.name(), span.line())
}

fn lines(file: &str, line: usize) -> Value {
    json!({ "artifactLocation": artifact(file), "region": { "startLine": line } })
}

fn artifact(file: &str) -> Value {
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let path = utf8_percent_encode(path.trim_start_matches("./"), ESCAPED_IN_URI).to_string();
    let uri = if Path::new(file).is_absolute() { format!("file:///{}", path.trim_start_matches('/')) } else { path };
    json!({ "uri": uri })
}

/// Keeps text from being read as a placeholder or a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") })
}

fn describe(trace: &Trace, position: usize, step: &Step) -> String {
    let changes = step.changes.iter().filter(|_| step.instant.is_none()).map(|change| {
        let variable = &trace.variables[change.variable];
        format!("{}: {} -> {}", variable.name, variable.show(change.from), variable.show(change.to))
    });
    let broken = step.stopped.iter().flat_map(|stop| &stop.invariants).map(|one| format!("{} is false", one.text));
    let looping = (trace.loop_from == Some(position)).then(|| "the loop begins with this step".to_owned());
    let fatal = (trace.no_return == Some(position + 1)).then(|| "this is the step of no return".to_owned());
    [step.title()]
        .into_iter()
        .chain(changes)
        .chain(step.guesses().iter().map(ToString::to_string))
        .chain(step.remarks.iter().map(|remark| remark.text.clone()))
        .chain(broken)
        .chain(looping)
        .chain(fatal)
        .collect::<Vec<_>>()
        .join("; ")
}
