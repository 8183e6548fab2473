//! `skillcheck shield`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::Instant;

use skillcheck::live::{self, Cost, Shield};
use skillcheck::report::write_json;

use super::explore::Exploration;
use super::inputs::{self, Inputs};
use super::output::Format;
use super::{Exit, Outcome, console, files};

const EXAMPLES: &str = "\
Examples:
  skillcheck shield body.rl arm.rl -p mission.props -o shield.props
  skillcheck check  body.rl arm.rl -p mission.props -p shield.props";

/// Work out which starts and interrupt requests to block, so that the invariants hold
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = inputs::only("Skillsets (.rl)"))]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The format of the shield; as text, it is a .props file
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    /// Write the shield to a file
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    #[command(flatten)]
    exploration: Exploration,
}

impl Args {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let checker = self.inputs.load(&[])?;
        self.output.iter().try_for_each(|path| files::vet(path, "props", checker.sources()))?;
        console::diagnose(&live::passed_over(&checker));
        let (shield, effort) = self.exploration.run(started, |options| Shield::of(&checker, options));
        let shield = match shield? {
            Ok(shield) => shield,
            Err(limit) => {
                console::remark(format_args!("no shield was found: {limit}"));
                return Ok(Exit::Unknown);
            }
        };
        let write = |out: &mut dyn Write| match self.format {
            Format::Text => write!(out, "{shield}"),
            Format::Json => write_json(&shield, out),
        };
        self.output.as_ref().map_or_else(|| console::print(write), |path| files::write(path, write))?;
        if self.output.is_some() || !std::io::stdout().is_terminal() {
            shield.unprotected.iter().for_each(|unprotected| console::remark(format_args!("error: {unprotected}")));
            shield.listed_costs().for_each(|cost| console::remark(format_args!("warning: {cost}")));
        }
        effort.show();
        Ok(match shield.costs.last() {
            _ if !shield.unprotected.is_empty() => Exit::Violated,
            Some(Cost::Unknown { .. }) => Exit::Unknown,
            _ => Exit::Fine,
        })
    }
}
