//! `skillcheck replay`.

use std::path::{Path, PathBuf};

use skillcheck::engine::Options;
use skillcheck::report::{SavedTrace, TextStyle, write_json};
use skillcheck::source::{Diagnostic, Source, suggest};

use super::inputs::{self, Inputs};
use super::output::Format;
use super::{Exit, Outcome, console};

const EXAMPLES: &str = "\
Exits with 0 if every trace is reproduced, and with 1 if a step no longer works.

Examples:
  skillcheck check robot.rl --format json > report.json
  skillcheck replay robot.rl --trace report.json
  skillcheck replay fixed.rl --trace report.json --only robot.go_to";

/// Run saved traces on a model, and name the first step that no longer works
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = inputs::only("Skillsets (.rl), one net (.pnml, .xml, .net) or a mission (.pars)"))]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// A JSON report, or a trace that `simulate` saved
    #[arg(long, value_name = "REPORT.json")]
    trace: PathBuf,
    /// Only the traces about this property, check or subject
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// The format of the results
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    /// Show the steps of every trace
    #[arg(short, long, help_heading = "Output")]
    verbose: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let checker = self.inputs.load_within(&[], &Options::default())?;
        checker.model().refuse_controller()?;
        let replays = checker.replay(&read(&self.trace, self.only.as_deref())?);
        let style = TextStyle { color: console::color(), verbose: self.verbose };
        console::print(|out| match self.format {
            Format::Text => out.write_all(replays.text(style).as_bytes()),
            Format::Json => write_json(&replays, out),
        })?;
        Ok(if replays.replays.iter().all(|replay| replay.reproduced) { Exit::Fine } else { Exit::Violated })
    }
}

/// The traces in a file, or those with a name, of which there must be some.
pub fn read(path: &Path, only: Option<&str>) -> Result<Vec<SavedTrace>, Diagnostic> {
    let mut traces = SavedTrace::read(&Source::read(path)?)?;
    if let Some(name) = only {
        if !traces.iter().any(|trace| trace.is_called(name)) {
            let hint = suggest(name, traces.iter().flat_map(|trace| trace.name.split(' ')));
            return Err(Diagnostic::error(format!("{} has no trace about `{name}`", path.display())).help(hint));
        }
        traces.retain(|trace| trace.is_called(name));
    }
    Ok(traces)
}
