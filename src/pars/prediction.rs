//! What an analysis found, as plain data. It serializes as the JSON format.

use serde::{Deserialize, Serialize};

use super::trails::OnMap;
use super::value::Relation;
use crate::source::provenance::{Place, Provenance};
use crate::verdict::Verdict;

/// A curve's probability is sure when it is within this of 0 or 1.
const SURE: f64 = 0.01;

/// How a mission fares.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prediction {
    /// The tool that made it, and the files that it read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The mission's file.
    pub mission: String,
    /// The constants that were given other values, as `NAME=VALUE`.
    pub settings: Vec<String>,
    /// The sampler's seed.
    pub seed: u64,
    /// Each guarantee, in the order written.
    pub guarantees: Vec<Assessment>,
    /// The watched numbers over time, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tracks: Vec<Track>,
    /// The map, if there is one, and what the runs did there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<OnMap>,
}

/// How a mission fares by one guarantee.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assessment {
    /// Its name.
    pub name: String,
    /// What it claims, as written.
    pub claim: String,
    /// Where.
    pub place: Place,
    pub(super) relation: Relation,
    /// The probability with which it compares.
    pub threshold: f64,
    /// What the sampler's interval shows.
    pub verdict: Verdict,
    /// Why the verdict is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The filter's answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<FilterEstimate>,
    /// The sampler's answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampler: Option<SamplerEstimate>,
    /// Whether the filter's answer is far outside the sampler's interval.
    pub disagree: bool,
    /// That the filter disagrees, or why it has no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// The probability of each part that `and` joins.
    pub criteria: Vec<Share>,
    /// Why the other runs fail, the commonest cause first.
    pub failures: Vec<Share>,
    /// Success against each criterion's bound.
    pub curves: Vec<Curve>,
}

/// A probability by the filter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FilterEstimate {
    /// The probability.
    pub probability: f64,
    /// The most members that the mixture had.
    pub members: usize,
    /// Whether the mixture needed more members than it was allowed, which makes the probability rougher.
    pub thinned: bool,
}

/// A probability by the sampler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SamplerEstimate {
    /// The share of runs that succeeded.
    pub probability: f64,
    /// The lower end of the 99% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The number of runs.
    pub runs: u64,
    /// How many succeeded.
    pub successes: u64,
    /// How many had not ended, when the guarantee names no time. The interval leaves room for them.
    pub undecided: u64,
}

/// A result from each method that ran.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ByMethod<T> {
    /// The filter's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<T>,
    /// The sampler's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampler: Option<T>,
}

impl<T> ByMethod<T> {
    /// The sampler's result, or else the filter's.
    pub fn best(self) -> Option<T> {
        self.sampler.or(self.filter)
    }

    pub(crate) fn map<U>(self, mut change: impl FnMut(T) -> Option<U>) -> ByMethod<U> {
        ByMethod { filter: self.filter.and_then(&mut change), sampler: self.sampler.and_then(change) }
    }
}

/// Something that happens, and its probability.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    /// What happens.
    pub what: String,
    /// How likely it is.
    #[serde(flatten)]
    pub probability: ByMethod<f64>,
}

/// The probability of success if one criterion had another bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curve {
    /// The criterion without its bound, such as `stops within`.
    pub criterion: String,
    /// Whether the bound is a time in seconds.
    pub is_time: bool,
    /// The guarantee's own bound.
    pub bound: f64,
    /// The stretches of bounds at which success is sure, uncertain or out of reach.
    pub regions: Vec<Region>,
    /// The probability at each bound.
    pub points: Vec<Point>,
}

/// A point of a [`Curve`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    /// The bound.
    pub at: f64,
    /// The probability of success.
    #[serde(flatten)]
    pub probability: ByMethod<f64>,
}

/// A stretch of a [`Curve`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    /// What to expect there.
    pub outlook: Outlook,
    /// Its first bound.
    pub from: f64,
    /// Its last bound.
    pub to: f64,
}

/// What to expect of a mission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outlook {
    /// At most 1% of runs succeed.
    SurelyFails,
    /// Neither of the others.
    Uncertain,
    /// At least 99% of runs succeed.
    SurelySucceeds,
}

impl Point {
    /// What to expect at this bound.
    pub fn outlook(&self) -> Outlook {
        match self.probability.best().unwrap_or(0.5) {
            ..=SURE => Outlook::SurelyFails,
            probability if probability >= 1.0 - SURE => Outlook::SurelySucceeds,
            _ => Outlook::Uncertain,
        }
    }
}

/// A watched number over time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    /// Its name, such as `Robot.p[0]`.
    pub name: String,
    /// Its distribution at each time.
    pub steps: Vec<Step>,
}

/// A step of a [`Track`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// The time in seconds.
    pub time: f64,
    /// The distribution then.
    #[serde(flatten)]
    pub spread: ByMethod<Spread>,
}

/// A number's distribution among the runs that are still going.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spread {
    /// The share of all runs that are.
    pub running: f64,
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub sd: f64,
}

impl Prediction {
    /// The worst verdict.
    pub fn verdict(&self) -> Verdict {
        Verdict::worst(self.guarantees.iter().map(|guarantee| guarantee.verdict))
    }
}

impl Assessment {
    /// The probability by the sampler, or else by the filter.
    pub fn probability(&self) -> Option<f64> {
        self.sampler.as_ref().map(|it| it.probability).or(self.filter.as_ref().map(|it| it.probability))
    }
}
