//! `skillcheck lint`.

use std::time::Instant;

use super::Outcome;
use super::inputs::{self, Inputs};
use super::output::Reporting;

const EXAMPLES: &str = "\
Examples:
  skillcheck lint robot.rl
  skillcheck lint robot.rl --verbose                        Also what no reachable state shows
  skillcheck lint robot.rl -p known.props --deny-warnings   Fail on all that the file does not allow";

/// Look for guards that cannot hold or fail, infeasible effects and other slips
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = inputs::only("Skillsets (.rl)"))]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    reporting: Reporting,
}

impl Args {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let checker = self.inputs.load(&[])?;
        self.reporting.run(started, &checker, |options| checker.lint(options))
    }
}
