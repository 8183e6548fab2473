//! Where results go, and in what format.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::ValueEnum;
use skillcheck::check::Checker;
use skillcheck::engine::Options;
use skillcheck::report::{Report, TextStyle, Verdict, write_json};
use skillcheck::shard::{Stamp, Stamped};
use skillcheck::source::{Diagnostic, Error, Source};

use super::explore::Exploration;
use super::{Outcome, console, files};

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

/// Where a report goes, and how much of it the text shows.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Destination {
    /// Write the report to a file, and still show it as text
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave nothing out of the text report
    #[arg(short, long)]
    pub verbose: bool,
}

impl Destination {
    /// A path that cannot be written is refused before the work, not after it.
    pub fn vet<'a>(&self, inputs: impl Iterator<Item = &'a Arc<Source>>) -> Result<(), Diagnostic> {
        self.output.as_ref().map_or(Ok(()), |path| files::vet(path, "txt", inputs))
    }

    /// `data` writes the format that was asked for, unless that is text.
    pub fn deliver(
        &self,
        text: impl Fn(TextStyle) -> String,
        data: Option<impl Fn(&mut dyn Write) -> io::Result<()>>,
    ) -> Result<(), Diagnostic> {
        let write = |as_text: bool, color, out: &mut dyn Write| match &data {
            Some(data) if !as_text => data(out),
            _ => out.write_all(text(TextStyle { color, verbose: self.verbose }).as_bytes()),
        };
        console::print(|out| write(self.output.is_some(), console::color(), out))?;
        self.output.iter().try_for_each(|path| files::write(path, |out| write(false, false, out)))
    }
}

/// The same, for a report that can be a web page too.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Destinations {
    #[command(flatten)]
    pub report: Destination,
    /// Also write the report as one web page, with its traces, diagrams or plots
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl Destinations {
    pub fn vet<'a, I: Iterator<Item = &'a Arc<Source>>>(&self, inputs: impl Fn() -> I) -> Result<(), Diagnostic> {
        self.report.vet(inputs())?;
        let Some(html) = &self.html else { return Ok(()) };
        if self.report.output.as_ref().is_some_and(|output| files::target(output) == files::target(html)) {
            return Err(Diagnostic::error(format!("`--output` and `--html` both name {}", html.display())));
        }
        files::vet(html, "html", inputs())
    }

    pub fn deliver(
        &self,
        text: impl Fn(TextStyle) -> String,
        data: Option<impl Fn(&mut dyn Write) -> io::Result<()>>,
        page: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        self.report.deliver(text, data)?;
        self.html.as_ref().map_or(Ok(()), |path| files::write(path, page))
    }
}

/// The options of the commands that make a report.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Reporting {
    /// The format of the report
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    #[command(flatten)]
    destinations: Destinations,
    /// Exit with 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    pub exploration: Exploration,
}

impl Reporting {
    /// Makes a report and delivers it.
    pub fn run(
        &self,
        started: Instant,
        checker: &Checker,
        make: impl FnOnce(&Options) -> Result<Report, Error>,
    ) -> Outcome {
        self.run_stamped(started, checker, make, |_, _| None)
    }

    /// The same, for a report that may be a shard's.
    pub fn run_stamped(
        &self,
        started: Instant,
        checker: &Checker,
        make: impl FnOnce(&Options) -> Result<Report, Error>,
        stamp: impl FnOnce(&Report, Verdict) -> Option<Stamp>,
    ) -> Outcome {
        self.destinations.vet(|| checker.sources())?;
        let (report, effort) = self.exploration.run(started, make);
        let report = report?;
        let verdict = report.verdict(self.deny_warnings);
        let stamp = stamp(&report, verdict).map(|stamp| stamp.with("--deny-warnings", self.deny_warnings));
        let data = |out: &mut dyn Write| match self.format {
            ReportFormat::Junit => report.write_junit(self.deny_warnings, out),
            ReportFormat::Sarif => report.write_sarif(out),
            _ => write_json(&Stamped { shard: stamp.as_ref(), result: &report }, out),
        };
        let page = |out: &mut dyn Write| report.write_html(checker.model(), self.deny_warnings, out);
        let data = (self.format != ReportFormat::Text).then_some(data);
        self.destinations.deliver(|style| report.text(style), data, page)?;
        effort.show();
        Ok(verdict.into())
    }
}
