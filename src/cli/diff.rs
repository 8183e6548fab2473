//! `skillcheck diff`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::ValueEnum;
use skillcheck::check::Comparison;
use skillcheck::model::Model;
use skillcheck::report::{Diff, TextStyle, write_json};
use skillcheck::source::Source;

use super::explore::Exploration;
use super::{Outcome, console, files};

const EXAMPLES: &str = "\
Examples:
  skillcheck diff old.rl new.rl -p safety.props
  skillcheck diff <(git show main:robot.rl) robot.rl --format markdown
  skillcheck diff old/arm.rl arm.rl --with body.rl -p mission.props

Exit status:
  0  the behaviour is the same
  1  it differs
  2  bad input or usage
  3  no difference was found, but a limit ended the search";

/// Compare the behaviour of two versions of a skillset
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The version before the change; NAME=FILE.rl loads it under another name
    old: PathBuf,
    /// The version after the change
    new: PathBuf,
    /// A skillset that runs beside either version
    #[arg(long, value_name = "MODEL")]
    with: Vec<PathBuf>,
    /// Properties to judge on both versions, and assumptions to compare them under
    #[arg(short, long, value_name = "FILE")]
    properties: Vec<PathBuf>,
    /// A formula to judge on both versions. These are named f1, f2 and so on
    #[arg(short, long = "formula", value_name = "FORMULA")]
    formulas: Vec<String>,
    /// The format of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    /// Write the report to a file, and still show it as text
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Show every difference with its trace
    #[arg(short, long, help_heading = "Output")]
    verbose: bool,
    #[command(flatten)]
    exploration: Exploration,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

impl Args {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let load = |version: &Path| Model::load([version].into_iter().chain(self.with.iter().map(PathBuf::as_path)));
        let (old, new) = (load(&self.old)?, load(&self.new)?);
        let properties = self.properties.iter().map(|path| Source::read(path)).collect::<Result<Vec<_>, _>>()?;
        let comparison = Comparison::new(old, new, &properties, &self.formulas)?;
        console::diagnose(comparison.versions()[1].warnings());
        if let Some(path) = &self.output {
            comparison.versions().into_iter().try_for_each(|version| files::vet(path, version))?;
        }

        let (diff, effort) = self.exploration.run(started, |options| comparison.diff(options));
        let shown = if self.output.is_some() { Format::Text } else { self.format };
        let style = TextStyle { color: console::color(), verbose: self.verbose };
        console::print(|out| write(&diff, shown, style, out))?;
        if let Some(path) = &self.output {
            files::write(path, |out| write(&diff, self.format, TextStyle { color: false, ..style }, out))?;
        }
        effort.show();
        Ok(diff.verdict().into())
    }
}

fn write(diff: &Diff, format: Format, style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => out.write_all(diff.text(style).as_bytes()),
        Format::Json => write_json(diff, out),
        Format::Markdown => out.write_all(diff.markdown(style.verbose).as_bytes()),
    }
}
