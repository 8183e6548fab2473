//! JUnit XML, which CI servers show as a list of tests.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Command, Emitted, Report, Severity, Verdict, Warning, titled};

impl Report {
    /// Writes one test for each property, each finding, and each check that found nothing. What is unknown is an
    /// error, and a warning fails only if warnings are denied.
    pub fn write_junit(&self, deny_warnings: bool, out: &mut dyn Write) -> io::Result<()> {
        let mut properties = TestSuite::new("properties");
        for property in &self.properties {
            let status = match (property.verdict, property.expectation()) {
                (Verdict::Holds, None) => TestCaseStatus::success(),
                (Verdict::Holds, Some(text)) => failed(NonSuccessKind::Failure, "unexpected", &text, None),
                (Verdict::Violated, Some(text)) => {
                    let mut status = TestCaseStatus::skipped();
                    status.set_message(text).set_description(property.text());
                    status
                }
                (Verdict::Violated, None) => {
                    let message = property.description.as_ref().or(property.formula.as_ref()).unwrap_or(&property.name);
                    failed(NonSuccessKind::Failure, "violated", message, Some(property.text()))
                }
                (Verdict::Unknown, _) => unknown(property.reason.as_deref().unwrap_or_default()),
            };
            let mut case = test("property", &property.name, status);
            case.add_properties(
                property.description.iter().map(|text| quick_junit::Property::new("description", text)),
            );
            properties.add_test_case(case);
        }

        let mut outputs = TestSuite::new("outputs");
        for output in &self.outputs {
            let status =
                if output.emitted == Emitted::Unknown { unknown(&output.remark()) } else { TestCaseStatus::success() };
            let mut case = test("output", &output.name, status);
            case.set_system_out(output.text());
            outputs.add_test_case(case);
        }

        let mut checks = TestSuite::new(if self.command == Command::Lint { "lints" } else { "built-in checks" });
        for (finding, causes) in self.findings_with_causes() {
            let (name, text) = (titled(finding.check, &finding.subject), finding.text(&causes));
            let mut case = test(finding.check, &name, TestCaseStatus::success());
            match deny_warnings || finding.severity == Severity::Error {
                true => case.status = failed(NonSuccessKind::Failure, finding.check, &finding.message, Some(text)),
                false => drop(case.set_system_out(text)),
            }
            checks.add_test_case(case);
        }
        for undecided in &self.unknown {
            let name = titled(undecided.check, &undecided.subject);
            checks.add_test_case(test(undecided.check, &name, unknown(&undecided.reason)));
        }
        for rule in &self.checks {
            let found = self.findings.iter().any(|finding| finding.check == rule.name);
            if !found && !self.unknown.iter().any(|undecided| undecided.check == rule.name) {
                checks.add_test_case(test(rule.name, rule.name, TestCaseStatus::success()));
            }
        }

        let mut inputs = TestSuite::new("input files");
        for Warning { message, location, hint } in &self.warnings {
            let name = location.as_ref().map_or_else(|| message.clone(), |place| format!("{place}: {message}"));
            let mut case = test("warning", &name, TestCaseStatus::success());
            if deny_warnings {
                case.status = failed(NonSuccessKind::Failure, "warning", message, hint.clone());
            }
            inputs.add_test_case(case);
        }

        let mut report = quick_junit::Report::new("skillcheck");
        for mut suite in [properties, outputs, checks, inputs].into_iter().filter(|suite| !suite.test_cases.is_empty())
        {
            suite.add_properties(self.premises().map(|(kind, text)| quick_junit::Property::new(kind, text)));
            suite.add_property(quick_junit::Property::new("tool", self.provenance.tool.to_string()));
            let inputs = self.provenance.inputs.iter();
            suite.add_properties(inputs.map(|input| quick_junit::Property::new("sha256", input.to_string())));
            report.add_test_suite(suite);
        }
        // Writing from memory keeps the kind of an output error, which tells a closed pipe from a full disk.
        out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
    }
}

fn test(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(format!("skillcheck.{class}"));
    case
}

fn failed(kind: NonSuccessKind, label: &str, message: &str, details: Option<String>) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(label).set_message(message).set_description(details.as_deref().unwrap_or(message));
    status
}

fn unknown(reason: &str) -> TestCaseStatus {
    failed(NonSuccessKind::Error, "unknown", reason, None)
}
