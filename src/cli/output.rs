//! Where results go, and in what format.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use clap::ValueEnum;
use skillcheck::check::Checker;
use skillcheck::engine::Options;
use skillcheck::report::{Report, TextStyle, write_json};
use skillcheck::source::{Diagnostic, Error};

use super::explore::Exploration;
use super::{Exit, Outcome, console, files};

/// The formats of the commands that make no report.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum ReportFormat {
    #[default]
    Text,
    Json,
    Junit,
    Sarif,
}

/// The options of the commands that make a report.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Reporting {
    /// The format of the report
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// Write the report to a file, and still show it as text
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the report as one web page, with traces to step through and diagrams
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show every trace and every name in the text report
    #[arg(short, long)]
    verbose: bool,
    /// Exit with 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    pub exploration: Exploration,
}

impl Reporting {
    /// Makes a report and delivers it. A path that cannot be written is refused before the work, not after it.
    pub fn run(
        &self,
        started: Instant,
        checker: &Checker,
        make: impl FnOnce(&Options) -> Result<Report, Error>,
    ) -> Outcome {
        self.output.iter().chain(&self.html).try_for_each(|path| files::vet(path, checker))?;
        if let (Some(output), Some(html)) = (&self.output, &self.html)
            && files::target(output) == files::target(html)
        {
            return Err(Diagnostic::error(format!("`--output` and `--html` both name {}", html.display())).into());
        }
        let (report, effort) = self.exploration.run(started, make);
        let report = report?;
        let shown = if self.output.is_some() { ReportFormat::Text } else { self.format };
        console::print(|out| self.write(&report, shown, console::color(), out))?;
        if let Some(path) = &self.output {
            files::write(path, |out| self.write(&report, self.format, false, out))?;
        }
        if let Some(path) = &self.html {
            files::write(path, |out| report.write_html(checker.model(), self.deny_warnings, out))?;
        }
        effort.show();
        let denied = self.deny_warnings && checker.warnings().next().is_some();
        Ok(if denied { Exit::Violated } else { report.verdict(self.deny_warnings).into() })
    }

    fn write(&self, report: &Report, format: ReportFormat, color: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            ReportFormat::Text => out.write_all(report.text(TextStyle { color, verbose: self.verbose }).as_bytes()),
            ReportFormat::Json => write_json(report, out),
            ReportFormat::Junit => report.write_junit(self.deny_warnings, out),
            ReportFormat::Sarif => report.write_sarif(out),
        }
    }
}
