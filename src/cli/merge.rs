//! `skillcheck merge`.

use std::io::{self, Write};
use std::path::PathBuf;

use itertools::Itertools;
use skillcheck::report::{TextStyle, write_json};
use skillcheck::shard::{Merged, merge};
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
        if matches!(merged, Merged::Check(_)) && (self.format == Format::Csv || self.destinations.html.is_some()) {
            let error = Diagnostic::error("the shards of a check merge as JSON or text");
            return Err(error.help("each shard can write its own page, with --html".to_owned()).into());
        }
        let text = |style: TextStyle| match &merged {
            Merged::Prediction(prediction) => prediction.text(style),
            Merged::Sweep(sweep) => sweep.text(style),
            Merged::Check(checked) => checked.text(style),
        };
        let data = |out: &mut dyn Write| match (&merged, self.format) {
            (Merged::Prediction(prediction), Format::Csv) => prediction.write_csv(out),
            (Merged::Sweep(sweep), Format::Csv) => sweep.write_csv(out),
            _ => write_json(&merged, out),
        };
        let page = |out: &mut dyn Write| match &merged {
            Merged::Prediction(prediction) => prediction.write_html(None, out),
            Merged::Sweep(sweep) => sweep.write_html(out),
            Merged::Check(_) => Err(io::ErrorKind::Unsupported.into()),
        };
        self.destinations.deliver(text, (self.format != Format::Text).then_some(data), page)?;
        Ok(match &merged {
            Merged::Prediction(prediction) => prediction.verdict().into(),
            Merged::Sweep(sweep) => sweep.verdict().into(),
            Merged::Check(checked) => checked.verdict.into(),
        })
    }
}
