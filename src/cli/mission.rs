//! `skillcheck mission`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::builder::FalseyValueParser;
use clap::{ValueEnum, value_parser};
use serde::Serialize;
use skillcheck::engine::Options;
use skillcheck::pars::{Analysis, Explanation, LONGEST_TIME, Mission, Prediction, Sweep, Swept};
use skillcheck::report::{Verdict, write_json};
use skillcheck::shard::{Shard, Split, Stamp, Stamped};
use skillcheck::source::Source;

use super::output::Destinations;
use super::{Outcome, console, explore, interrupt};

const EXAMPLES: &str = "\
Examples:
  skillcheck mission search.pars
  skillcheck mission search.pars --set top_speed=0.7 --set 'room=[10, 12]'
  skillcheck mission search.pars --until 3m --html search.html
  skillcheck mission search.pars --sweep top_speed=0.2..1:0.2
  skillcheck mission search.pars --runs 10000000 --shard 0/8 --format json -o part0.json
  skillcheck mission drive.pars --set map=depot.yaml --set localisation=black_box --allow-programs
  skillcheck mission search.pars --explain";

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Method {
    /// Both, each a check on the other
    #[default]
    Both,
    /// Propagate a mixture of Gaussians: a probability, but no verdict
    Filter,
    /// Make many runs: an interval and a verdict
    Sampler,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

impl Format {
    /// The writer for this format, unless it is text.
    pub fn data(
        self,
        json: impl Fn(&mut dyn Write) -> io::Result<()>,
        csv: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Option<impl Fn(&mut dyn Write) -> io::Result<()>> {
        (self != Self::Text).then_some(move |out: &mut dyn Write| if self == Self::Csv { csv(out) } else { json(out) })
    }
}

/// Find how likely a mission is to succeed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A mission in PARS
    #[arg(value_name = "FILE.pars")]
    mission: PathBuf,
    /// Give a constant another value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parse_setting)]
    settings: Vec<(String, String)>,
    /// Try several values of a constant, such as speed=0.2,0.5 or speed=0.2..1:0.1; repeat it for all combinations
    #[arg(long = "sweep", value_name = "NAME=VALUES")]
    swept: Vec<Swept>,
    /// Do only one part of the runs, or of a sweep's points, counting from 0, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How to find the probabilities
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// Number of runs for the sampler
    #[arg(long, value_name = "N", default_value_t = Analysis::RUNS, value_parser = value_parser!(u64).range(1..=1_000_000_000_000))]
    runs: u64,
    /// Which runs the sampler makes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The most Gaussians in the filter's mixture; more are slower and more accurate
    #[arg(long, value_name = "N", default_value_t = Analysis::MEMBERS as u32, value_parser = value_parser!(u32).range(1..=1 << 20))]
    members: u32,
    /// Follow the runs to this time of the mission, such as 90s, for longer time curves
    #[arg(long, value_name = "TIME", value_parser = parse_until)]
    until: Option<f64>,
    /// Let the mission start the programs that it names, such as a localiser
    #[arg(long)]
    allow_programs: bool,
    /// How long such a program may take over one reply
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = explore::parse_time)]
    program_timeout: Duration,
    /// Number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Give up after this long, such as 30s or 5m, and report what is known
    #[arg(long, value_name = "TIME", value_parser = explore::parse_time)]
    timeout: Option<Duration>,
    /// The format of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    #[command(flatten)]
    destinations: Destinations,
    /// Show each state's period, flow functions and Bayesian network too
    #[arg(long, help_heading = "Output", conflicts_with_all = ["swept", "shard"])]
    explain: bool,
    /// Show no progress or times
    #[arg(short, long, env = "SKILLCHECK_QUIET", value_parser = FalseyValueParser::new(), help_heading = "Output")]
    quiet: bool,
}

pub fn parse_setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected a constant and its value, such as speed=0.5")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// Missions count in seconds, so the unit may be left out.
fn parse_until(text: &str) -> Result<f64, String> {
    let seconds = text.parse().or_else(|_| explore::parse_time(text).map(|time| time.as_secs_f64()))?;
    (0.0..=LONGEST_TIME).contains(&seconds).then_some(seconds).ok_or(format!("expected 0 to {LONGEST_TIME} seconds"))
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    prediction: Prediction,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation>,
}

impl Args {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let source = Source::read(&self.mission)?;
        let analysis = Analysis {
            runs: (self.method != Method::Filter).then_some(self.runs),
            seed: self.seed,
            members: (self.method != Method::Sampler).then_some(self.members as usize),
            until: self.until,
            tracks: self.swept.is_empty() && (self.destinations.html.is_some() || self.format != Format::Text),
            programs: self.allow_programs.then_some(self.program_timeout),
            shard: self.shard,
            options: Options {
                threads: self.threads.map(usize::from),
                deadline: self.timeout.and_then(|timeout| started.checked_add(timeout)),
                ..Options::default()
            },
        };
        interrupt::stop_on_interrupt(analysis.options.progress.clone());
        let exit = if self.swept.is_empty() {
            self.predict(&source, &analysis, started)
        } else {
            self.sweep(&source, &analysis, started)
        }?;
        if !self.quiet {
            console::remark(format_args!("took {:.2} s", started.elapsed().as_secs_f64()));
        }
        Ok(exit)
    }

    /// Runs a job that may be long. If so, it is usually the filter that makes it so.
    fn work<T>(&self, started: Instant, job: impl FnOnce() -> T) -> T {
        let hint = if self.method == Method::Both { "; `--method sampler` gives the same verdict sooner" } else { "" };
        console::with_progress(self.quiet, || format!("{:.1} s{hint}", started.elapsed().as_secs_f64()), job)
    }

    fn predict(&self, source: &Arc<Source>, analysis: &Analysis, started: Instant) -> Outcome {
        let mission = Mission::read(source, &self.settings)?;
        self.destinations.vet(|| mission.sources())?;
        console::diagnose(mission.warnings());
        let explanation = self.explain.then(|| mission.explain()).transpose()?;
        let report = Report { prediction: self.work(started, || mission.predict(analysis))?, explanation };
        let Report { prediction, explanation } = &report;
        let stamp = self.stamp(Split::Runs, prediction.verdict(), [prediction], analysis);
        let text =
            |style| explanation.as_ref().map(|it| it.text(style) + "\n").unwrap_or_default() + &prediction.text(style);
        let stamped = Stamped { shard: stamp.as_ref(), result: &report };
        let data = self.format.data(|out| write_json(&stamped, out), |out| prediction.write_csv(out));
        self.destinations.deliver(text, data, |out| prediction.write_html(explanation.as_ref(), out))?;
        Ok(prediction.verdict().into())
    }

    fn sweep(&self, source: &Arc<Source>, analysis: &Analysis, started: Instant) -> Outcome {
        let warned = std::sync::Once::new();
        let vet = |mission: &Mission| {
            warned.call_once(|| console::diagnose(mission.warnings()));
            Ok(self.destinations.vet(|| mission.sources())?)
        };
        self.destinations.vet(|| std::iter::once(source))?;
        let sweep = self.work(started, || Sweep::run(source, &self.settings, &self.swept, analysis, vet))?;
        let stamp = self.stamp(Split::Points, sweep.verdict(), sweep.points.iter().map(|it| &it.prediction), analysis);
        let stamped = Stamped { shard: stamp.as_ref(), result: &sweep };
        let data = self.format.data(|out| write_json(&stamped, out), |out| sweep.write_csv(out));
        self.destinations.deliver(|style| sweep.text(style), data, |out| sweep.write_html(out))?;
        Ok(sweep.verdict().into())
    }

    fn stamp<'a>(
        &self,
        splits: Split,
        verdict: Verdict,
        predictions: impl IntoIterator<Item = &'a Prediction>,
        analysis: &Analysis,
    ) -> Option<Stamp> {
        let inputs = predictions.into_iter().flat_map(|prediction| &prediction.provenance.inputs);
        let stamp = Stamp::new(self.shard?, splits, verdict, inputs)
            .with("the mission", self.mission.to_string_lossy())
            .with("--set", &self.settings)
            .with("--sweep", &self.swept)
            .with("--runs", analysis.runs)
            .with("--members", analysis.members)
            .with("--seed", analysis.seed)
            .with("--until", analysis.until);
        Some(stamp.cut_short(analysis.options.check().is_err()))
    }
}
