//! Missions.

mod accuracy;
mod faults;
mod language;
mod library;
mod localisation;
mod maps;
mod plain;
mod statistics;

use skillcheck::pars::{Analysis, Assessment, Mission, Prediction};
use skillcheck::source::{Error, Source};

fn predict(text: &str, analysis: &Analysis) -> Result<Prediction, Error> {
    Mission::read(&Source::new("test.pars", text), &[])?.predict(analysis)
}

fn both(runs: u64) -> Analysis {
    Analysis { runs: Some(runs), ..Analysis::default() }
}

fn sampler(runs: u64, seed: u64) -> Analysis {
    Analysis { members: None, seed, ..both(runs) }
}

/// The first guarantee's results.
fn assess(text: &str, analysis: &Analysis) -> Assessment {
    predict(text, analysis).unwrap_or_else(|error| panic!("{error}\nin\n{text}")).guarantees.remove(0)
}
