//! What follows from a guarantee's figures: its interval, its verdict, and the regions of its curves.

use super::prediction::{Assessment, Point, Region, SamplerEstimate, Share};
use super::statistics::interval;
use crate::verdict::Verdict;

/// The filter is flagged when it is further than this outside the sampler's interval.
const DISAGREEMENT: f64 = 0.02;
/// A cause of failure that only the filter finds is listed from this probability on.
const NOTABLE: f64 = 5e-5;

impl SamplerEstimate {
    pub(super) fn new(successes: u64, undecided: u64, runs: u64) -> Self {
        let (low, high) = (interval(successes, runs).0, interval(successes + undecided, runs).1);
        Self { probability: successes as f64 / runs as f64, low, high, runs, successes, undecided }
    }
}

impl Assessment {
    /// `wanted` is the number of runs that the sampler should have made, if it was used.
    pub(super) fn conclude(&mut self, wanted: Option<u64>) {
        (self.verdict, self.reason) = match self.judge(wanted) {
            Ok(verdict) => (verdict, None),
            Err(reason) => (Verdict::Unknown, Some(reason)),
        };
        if let (Some(filter), Some(sampler)) = (&self.filter, &self.sampler) {
            self.disagree = !(sampler.low - DISAGREEMENT..=sampler.high + DISAGREEMENT).contains(&filter.probability);
            let warning = "the filter disagrees with the sampler, on which alone the verdict rests";
            self.warning = self.disagree.then(|| warning.to_owned());
        }
        let weight = |share: &Share| share.probability.best().unwrap_or(0.0);
        self.failures.sort_by(|a, b| weight(b).total_cmp(&weight(a)).then_with(|| a.what.cmp(&b.what)));
        let region = |run: &[Point]| Region { outlook: run[0].outlook(), from: run[0].at, to: run[run.len() - 1].at };
        for curve in &mut self.curves {
            curve.regions = curve.points.chunk_by(|a, b| a.outlook() == b.outlook()).map(region).collect();
        }
    }

    /// Whether it asks that its event be likely, rather than rare.
    pub(crate) fn is_lower_bound(&self) -> bool {
        self.relation.holds(1.0, 0.0)
    }

    /// A shard keeps these, since another shard's runs may yet meet them.
    pub(super) fn drop_slight_failures(&mut self) {
        self.failures.retain(|it| it.probability.sampler > Some(0.0) || it.probability.filter >= Some(NOTABLE));
    }

    fn judge(&self, wanted: Option<u64>) -> Result<Verdict, String> {
        let sampler = match (wanted, &self.sampler) {
            (None, _) => return Err("the filter alone gives no verdict".to_owned()),
            (Some(0), _) => return Err("no run was left for this shard".to_owned()),
            (Some(wanted), Some(sampler)) if sampler.runs == wanted => sampler,
            (Some(wanted), made) => {
                let made = made.as_ref().map_or(0, |sampler| sampler.runs);
                return Err(format!("the sampler was stopped after {made} of {wanted} runs"));
            }
        };
        match [sampler.low, sampler.high].map(|end| self.relation.holds(end, self.threshold)) {
            [true, true] => Ok(Verdict::Holds),
            [false, false] => Ok(Verdict::Violated),
            _ if sampler.undecided > 0 => Err("some runs had not ended; name a time, or raise --until".to_owned()),
            _ if self.threshold.fract() == 0.0 => Err("no number of runs can show a certainty".to_owned()),
            _ => Err("the interval straddles the threshold; more --runs may settle it".to_owned()),
        }
    }
}
