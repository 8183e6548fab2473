//! `skillcheck validate`.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skillcheck::pars::{Validation, read_trials};
use skillcheck::report::{TextStyle, read_json, write_json};
use skillcheck::source::{Diagnostic, Source};

use super::output::Format;
use super::{Exit, Outcome, console};

const EXAMPLES: &str = "\
Examples:
  skillcheck validate 0.85 88/106
  skillcheck mission search.pars --format json -o search.json
  skillcheck validate search.json trials.csv";

/// Compare a mission's predicted success with field trials
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A probability such as 0.85 or 85%, or the JSON report of `mission`
    prediction: String,
    /// Successes out of trials, such as 88/106, or a CSV file of trials
    trials: String,
    /// The guarantee to take from a report that has several
    #[arg(long, value_name = "NAME")]
    guarantee: Option<String>,
    /// Reject the prediction if so few successes are less likely than this
    #[arg(long, value_name = "P", default_value = "0.05", value_parser = parse_probability)]
    significance: f64,
    /// The format of the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn number(text: &str) -> Option<f64> {
    let (text, whole) = text.strip_suffix('%').map_or((text, 1.0), |text| (text, 100.0));
    Some(text.trim().parse::<f64>().ok()? / whole)
}

fn parse_probability(text: &str) -> Result<f64, String> {
    let probability = number(text).filter(|number| (0.0..=1.0).contains(number));
    probability.ok_or_else(|| format!("`{text}` is not a probability from 0 to 1, or from 0% to 100%"))
}

/// Reads an argument that is not a number as a file.
fn read(argument: &str, forms: &str) -> Result<Arc<Source>, Diagnostic> {
    let path = Path::new(argument);
    Source::read(path).map_err(|fault| if path.exists() { fault } else { fault.help(forms.to_owned()) })
}

/// What is read of a mission's report.
#[derive(Deserialize)]
struct Saved {
    guarantees: Vec<Guarantee>,
}

#[derive(Deserialize)]
struct Guarantee {
    name: String,
    sampler: Option<Estimate>,
    filter: Option<Estimate>,
}

#[derive(Clone, Copy, Deserialize)]
struct Estimate {
    probability: f64,
    #[serde(default)]
    runs: u64,
    #[serde(default)]
    undecided: u64,
}

#[derive(Serialize)]
struct Report {
    rejected: bool,
    significance: f64,
    #[serde(flatten)]
    validation: Validation,
}

impl Args {
    pub fn run(self) -> Outcome {
        let (predicted, (successes, trials)) = (self.predicted()?, self.counts()?);
        let (validation, significance) = (Validation::new(predicted, successes, trials), self.significance);
        let report = Report { rejected: validation.p_exact < significance, significance, validation };
        let style = TextStyle { color: console::color(), verbose: false };
        console::print(|out| match self.format {
            Format::Text => out.write_all(report.validation.text(significance, style).as_bytes()),
            Format::Json => write_json(&report, out),
        })?;
        Ok(if report.rejected { Exit::Violated } else { Exit::Fine })
    }

    fn predicted(&self) -> Result<f64, Diagnostic> {
        let name = &self.prediction;
        if number(name).is_some() {
            return parse_probability(name).map_err(Diagnostic::error);
        }
        let origin = "`skillcheck mission FILE.pars --format json -o FILE.json`, without --sweep, writes one";
        let source = read(name, "a prediction is a number such as 0.85 or 85%, or the JSON report of `mission`")?;
        let saved: Saved = read_json(&source, "a mission's JSON report", origin)?;
        let is_wanted = |it: &&Guarantee| self.guarantee.as_ref().is_none_or(|wanted| *wanted == it.name);
        let [guarantee] = saved.guarantees.iter().filter(is_wanted).collect::<Vec<_>>()[..] else {
            let names: Vec<_> = saved.guarantees.iter().map(|it| &it.name[..]).collect();
            let error = Diagnostic::error(format!("choose one guarantee of {name} with --guarantee"));
            return Err(
                error.help(format!("it has {}", if names.is_empty() { "none".into() } else { names.join(", ") }))
            );
        };
        if let Some(Estimate { runs, undecided, .. }) = guarantee.sampler.filter(|it| it.undecided > it.runs / 1000) {
            let error =
                Diagnostic::error(format!("{name} has only a lower bound: {undecided} of {runs} runs had not ended"));
            return Err(error.help("name a time in the guarantee, or raise --until".to_owned()));
        }
        let probability = guarantee.sampler.or(guarantee.filter).map(|estimate| estimate.probability);
        let probability = probability.filter(|probability| (0.0..=1.0).contains(probability));
        probability.ok_or_else(|| Diagnostic::error(format!("{name} has no probability for `{}`", guarantee.name)))
    }

    fn counts(&self) -> Result<(u64, u64), Diagnostic> {
        let count = |text: &str| text.trim().parse::<u32>().ok().map(u64::from);
        match self.trials.split_once('/').and_then(|(good, all)| count(good).zip(count(all))) {
            Some((good, all)) if good <= all && all > 0 => Ok((good, all)),
            Some((good, all)) => Err(Diagnostic::error(format!("there cannot be {good} successes in {all} trials"))),
            None => read_trials(&read(&self.trials, "the trials are counts such as 88/106, or a CSV file")?),
        }
    }
}
