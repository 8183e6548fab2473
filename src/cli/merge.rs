//! `skillcheck merge`.

use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;
use skillcheck::report::{Merged, merge, write_json};
use skillcheck::source::{Diagnostic, Source};

use super::Outcome;
use super::mission::Format;
use super::output::Destinations;

const EXAMPLES: &str = "\
Examples:
  skillcheck mission search.pars --shard 0/2 --format json -o part0.json
  skillcheck mission search.pars --shard 1/2 --format json -o part1.json
  skillcheck merge part0.json part1.json -o search.json --html search.html";

/// Join the results of all the shards of a job into the result of the whole
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The JSON that `check` or `mission` wrote for each shard, in any order
    #[arg(value_name = "FILE", required = true)]
    shards: Vec<PathBuf>,
    /// The format of the report
    #[arg(long, value_enum, default_value = "json", help_heading = "Output")]
    format: Format,
    #[command(flatten)]
    destinations: Destinations,
}

impl Args {
    pub fn run(self) -> Outcome {
        let sources: Vec<_> = self.shards.iter().map(|path| Source::read(path)).try_collect()?;
        self.destinations.vet(|| sources.iter())?;
        let merged = merge(&sources)?;
        let json = |out: &mut dyn Write| write_json(&merged, out);
        let verdict = match &merged {
            Merged::Prediction(whole) => {
                let data = self.format.data(json, |out| whole.write_csv(out));
                self.destinations.deliver(|style| whole.text(style), data, |out| whole.write_html(None, out))?;
                whole.verdict()
            }
            Merged::Sweep(whole) => {
                let data = self.format.data(json, |out| whole.write_csv(out));
                self.destinations.deliver(|style| whole.text(style), data, |out| whole.write_html(out))?;
                whole.verdict()
            }
            Merged::Check(_) if self.format == Format::Csv || self.destinations.html.is_some() => {
                let error = Diagnostic::error("the shards of a check merge as JSON or text");
                return Err(error.help("each shard can write its own page, with --html".to_owned()).into());
            }
            Merged::Check(whole) => {
                self.destinations
                    .report
                    .deliver(|style| whole.text(style), (self.format == Format::Json).then_some(json))?;
                whole.verdict
            }
        };
        Ok(verdict.into())
    }
}
