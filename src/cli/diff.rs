//! `skillcheck diff`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::ValueEnum;
use skillcheck::check::Comparison;
use skillcheck::model::Model;
use skillcheck::report::write_json;
use skillcheck::source::Source;

use super::explore::Exploration;
use super::output::Destination;
use super::{Outcome, console};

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
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    exploration: Exploration,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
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
        self.destination.vet(comparison.versions().into_iter().flat_map(|version| version.sources()))?;

        let (diff, effort) = self.exploration.run(started, |options| comparison.diff(options));
        let data = |out: &mut dyn Write| match self.format {
            Format::Markdown => out.write_all(diff.markdown(self.destination.verbose).as_bytes()),
            _ => write_json(&diff, out),
        };
        self.destination.deliver(|style| diff.text(style), (self.format != Format::Text).then_some(data))?;
        effort.show();
        Ok(diff.verdict().into())
    }
}
