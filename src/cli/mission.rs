//! `skillcheck mission`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::FalseyValueParser;
use clap::{ValueEnum, value_parser};
use serde::Serialize;
use skillcheck::engine::Options;
use skillcheck::pars::{Analysis, Explanation, LONGEST_TIME, Mission, Prediction};
use skillcheck::report::{TextStyle, write_json};
use skillcheck::source::Source;

use super::{Outcome, console, explore, files};

const EXAMPLES: &str = "\
Examples:
  skillcheck mission search.pars
  skillcheck mission search.pars --set top_speed=0.7 --set 'room=[10, 12]'
  skillcheck mission search.pars --until 3m --html search.html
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
enum Format {
    #[default]
    Text,
    Json,
    Csv,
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
    /// Number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Give up after this long, such as 30s or 5m, and report what is known
    #[arg(long, value_name = "TIME", value_parser = explore::parse_time)]
    timeout: Option<Duration>,
    /// The format of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    /// Write the report to a file, and still show it as text
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Write a page with plots as well
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
    /// Show each state's period, flow functions and Bayesian network too
    #[arg(long, help_heading = "Output")]
    explain: bool,
    /// Leave nothing out of the text report
    #[arg(short, long, help_heading = "Output")]
    verbose: bool,
    /// Do not show the time taken
    #[arg(short, long, env = "SKILLCHECK_QUIET", value_parser = FalseyValueParser::new(), help_heading = "Output")]
    quiet: bool,
}

fn parse_setting(text: &str) -> Result<(String, String), String> {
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
        let mission = Mission::read(&Source::read(&self.mission)?, &self.settings)?;
        self.output.iter().chain(&self.html).try_for_each(|path| files::vet_against(path, mission.sources()))?;
        let explanation = self.explain.then(|| mission.explain()).transpose()?;
        let analysis = Analysis {
            runs: (self.method != Method::Filter).then_some(self.runs),
            seed: self.seed,
            members: (self.method != Method::Sampler).then_some(self.members as usize),
            until: self.until,
            tracks: self.html.is_some() || self.format != Format::Text,
            options: Options {
                threads: self.threads.map(usize::from),
                deadline: self.timeout.and_then(|timeout| started.checked_add(timeout)),
                ..Options::default()
            },
        };
        explore::stop_on_interrupt(analysis.options.progress.clone());
        let report = Report { prediction: mission.predict(&analysis)?, explanation };

        let shown = if self.output.is_some() { Format::Text } else { self.format };
        console::print(|out| self.write(&report, shown, console::color(), out))?;
        if let Some(path) = &self.output {
            files::write(path, |out| self.write(&report, self.format, false, out))?;
        }
        if let Some(path) = &self.html {
            files::write(path, |out| report.prediction.write_html(report.explanation.as_ref(), out))?;
        }
        if !self.quiet {
            console::remark(format_args!("took {:.2} s", started.elapsed().as_secs_f64()));
        }
        Ok(report.prediction.verdict().into())
    }

    fn write(&self, report: &Report, format: Format, color: bool, out: &mut dyn Write) -> io::Result<()> {
        let style = TextStyle { color, verbose: self.verbose };
        match format {
            Format::Text => {
                report.explanation.iter().try_for_each(|explanation| writeln!(out, "{}", explanation.text(style)))?;
                out.write_all(report.prediction.text(style).as_bytes())
            }
            Format::Json => write_json(report, out),
            Format::Csv => report.prediction.write_csv(out),
        }
    }
}
