//! `skillcheck states`.

use std::time::Instant;

use serde_json::json;
use skillcheck::engine::Counts;
use skillcheck::report::write_json;

use super::explore::Exploration;
use super::inputs::Inputs;
use super::output::Format;
use super::{Exit, Outcome, console};

const EXAMPLES: &str = "\
Examples:
  skillcheck states robot.rl
  skillcheck states robot.rl -p mission.props   Count under the file's assumptions
  skillcheck states model.pnml --format json";

/// Count the reachable states, and the steps between them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The format of the counts
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    #[command(flatten)]
    exploration: Exploration,
}

impl Args {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let checker = self.inputs.load_any(&[], &self.exploration.options(started))?;
        let (counts, effort) = self.exploration.run(started, |options| checker.count(options));
        console::print(|out| match (&counts, self.format) {
            (Ok(Counts { states, edges }), Format::Text) => {
                writeln!(out, "states: {}\nedges:  {}", sized(states.to_string()), sized(edges.to_string()))
            }
            (Ok(counts), Format::Json) => write_json(counts, out),
            (Err(limit), Format::Text) => writeln!(out, "unknown: {limit}"),
            (Err(limit), Format::Json) => {
                write_json(&json!({ "states": null, "edges": null, "reason": limit.to_string() }), out)
            }
        })?;
        effort.show();
        Ok(if counts.is_ok() { Exit::Fine } else { Exit::Unknown })
    }
}

/// Adds the order of magnitude to a number with too many digits to take in.
fn sized(digits: String) -> String {
    match digits.len() {
        ..=9 => digits,
        length => format!("{digits} ({}.{}e{})", &digits[..1], &digits[1..2], length - 1),
    }
}
