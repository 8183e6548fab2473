//! Where results go, and in what format.

use std::io::{self, Write};

use clap::ValueEnum;
use skillcheck::check::Checker;
use skillcheck::report::{Report, TextStyle, write_json};

use super::{Exit, Outcome, console};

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
}

/// The options of the commands that make a report.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Reporting {
    /// The format of the report
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// Show every trace and every name in the text report
    #[arg(short, long)]
    verbose: bool,
    /// Exit with 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
}

impl Reporting {
    pub fn deliver(&self, report: &Report, checker: &Checker) -> Outcome {
        console::print(|out| self.write(report, self.format, console::color(), out))?;
        if self.deny_warnings && checker.warnings().next().is_some() {
            return Ok(Exit::Violated);
        }
        Ok(report.verdict(self.deny_warnings).into())
    }

    fn write(&self, report: &Report, format: ReportFormat, color: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            ReportFormat::Text => out.write_all(report.text(TextStyle { color, verbose: self.verbose }).as_bytes()),
            ReportFormat::Json => write_json(report, out),
        }
    }
}
