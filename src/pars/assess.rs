//! From tallies to verdicts, causes of failure, curves and tracks.

use itertools::Itertools;

use super::filter::Filtered;
use super::flow::Ending;
use super::prediction::*;
use super::program::{Claim, Guarantee, Kind, TICKS_PER_SECOND};
use super::sampler::TRACKED_RUNS;
use super::statistics::interval;
use super::tally::{Failure, Score, Scorer, Tally};
use crate::report::Verdict;
use crate::source::Span;

/// The filter is flagged when it is further than this outside the sampler's interval.
const DISAGREEMENT: f64 = 0.02;
/// A cause of failure that only the filter finds is listed from this probability on.
const NOTABLE: f64 = 5e-5;

/// What the methods made of one system.
pub struct Results<'a> {
    pub scorer: &'a Scorer<'a>,
    /// The sampler's tally, and the runs that it should have.
    pub sampled: Option<(Tally, u64)>,
    /// The filter's tally, or why there is none.
    pub filtered: Option<Result<Filtered, String>>,
}

/// A stretch of source on one line.
pub fn quote(span: &Span) -> String {
    span.text().lines().flat_map(|line| line.split("//").next().unwrap_or(line).split_whitespace()).join(" ")
}

impl Results<'_> {
    fn filtered(&self) -> Option<&Filtered> {
        self.filtered.as_ref()?.as_ref().ok()
    }

    fn tallies(&self) -> ByMethod<&Tally> {
        let sampler = self.sampled.as_ref().map(|(tally, _)| tally).filter(|tally| tally.total > 0.0);
        ByMethod { filter: self.filtered().map(|filtered| &filtered.tally), sampler }
    }

    fn share(&self, guarantee: usize, weight: impl Fn(&Score) -> f64) -> ByMethod<f64> {
        self.tallies().map(|tally| Some((weight(&tally.scores[guarantee]) / tally.total).clamp(0.0, 1.0)))
    }

    pub fn assess(&self, index: usize) -> Assessment {
        let guarantee = &self.scorer.system.program.guarantees[index];
        let success = self.share(index, |score| score.success);
        let filter = self
            .filtered()
            .zip(success.filter)
            .map(|(&Filtered { members, thinned, .. }, probability)| FilterEstimate { probability, members, thinned });
        let sampler = self.tallies().sampler.zip(success.sampler).map(|(tally, probability)| {
            let (runs, Score { success, undecided, .. }) = (tally.total as u64, &tally.scores[index]);
            let (low, high) = (interval(*success as u64, runs).0, interval((success + undecided) as u64, runs).1);
            SamplerEstimate { probability, low, high, runs, successes: *success as u64 }
        });
        let (verdict, reason) = match self.verdict(index, guarantee, sampler.as_ref()) {
            Ok(verdict) => (verdict, None),
            Err(reason) => (Verdict::Unknown, Some(reason)),
        };
        let disagree = success.filter.zip(sampler.as_ref()).is_some_and(|(filter, sampler)| {
            !(sampler.low - DISAGREEMENT..=sampler.high + DISAGREEMENT).contains(&filter)
        });
        let warning = match &self.filtered {
            Some(Err(cause)) => Some(format!("the filter has no answer: {cause}")),
            _ => disagree.then(|| "the filter disagrees with the sampler, on which alone the verdict rests".to_owned()),
        };
        let criteria = guarantee.criteria.iter().enumerate().map(|(at, criterion)| Share {
            what: quote(&criterion.span),
            probability: self.share(index, |score| score.met[at]),
        });
        Assessment {
            name: guarantee.name.clone(),
            claim: quote(&guarantee.span).split_once(':').map_or("", |(_, claim)| claim.trim()).to_owned(),
            place: guarantee.span.clone(),
            threshold: guarantee.threshold,
            criteria: criteria.collect(),
            failures: self.failures(index, guarantee),
            curves: (0..guarantee.criteria.len()).filter_map(|criterion| self.curve(index, criterion)).collect(),
            verdict,
            reason,
            filter,
            sampler,
            disagree,
            warning,
        }
    }

    fn verdict(
        &self,
        index: usize,
        guarantee: &Guarantee,
        sampler: Option<&SamplerEstimate>,
    ) -> Result<Verdict, String> {
        let Some((tally, wanted)) = &self.sampled else { return Err("the filter alone gives no verdict".to_owned()) };
        let Some(sampler) = sampler.filter(|sampler| sampler.runs == *wanted) else {
            return Err(format!("the sampler was stopped after {} of {wanted} runs", tally.total));
        };
        match [sampler.low, sampler.high].map(|end| guarantee.relation.holds(end, guarantee.threshold)) {
            [true, true] => Ok(Verdict::Holds),
            [false, false] => Ok(Verdict::Violated),
            _ if tally.scores[index].undecided > 0.0 => {
                Err("some runs had not ended; name a time, or raise --until".into())
            }
            _ if guarantee.threshold.fract() == 0.0 => Err("no number of runs can show a certainty".to_owned()),
            _ => Err("the interval straddles the threshold; more --runs may settle it".to_owned()),
        }
    }

    fn failures(&self, index: usize, guarantee: &Guarantee) -> Vec<Share> {
        let (system, ByMethod { filter, sampler }) = (self.scorer.system, self.tallies());
        let describe = |failure| match failure {
            Failure::Missed(criterion) => format!("misses `{}`", quote(&guarantee.criteria[criterion].span)),
            Failure::Ended(Ending::Aborted(node)) => match &system.program.nodes[node] {
                node if matches!(node.kind, Kind::Abort) => format!("aborts at {}", node.span),
                node => format!("aborts when `{}` fails, at {}", quote(&node.span), node.span),
            },
            Failure::Ended(_) => format!("is still running after {} s", system.horizon / TICKS_PER_SECOND),
        };
        let failures = filter.into_iter().chain(sampler).flat_map(|tally| tally.scores[index].failures.keys()).unique();
        let shares = failures.map(|&failure| Share {
            what: describe(failure),
            probability: self.share(index, |score| score.failures.get(&failure).copied().unwrap_or(0.0)),
        });
        let weight = |share: &Share| share.probability.best().unwrap_or(0.0);
        let shares = shares.filter(|it| it.probability.sampler > Some(0.0) || it.probability.filter >= Some(NOTABLE));
        shares.sorted_by(|a, b| weight(b).total_cmp(&weight(a))).collect()
    }

    pub fn curve(&self, guarantee: usize, index: usize) -> Option<Curve> {
        let axis = self.scorer.axes[guarantee][index].as_ref().filter(|_| self.tallies().best().is_some())?;
        let (criterion, bound, unit) = match &self.scorer.system.program.guarantees[guarantee].criteria[index].claim {
            Claim::Ends { by, .. } => ("stops within".to_owned(), *by, TICKS_PER_SECOND),
            Claim::Compare { left, relation, bound, .. } => {
                (format!("{} {}", quote(&left.span), relation.symbol()), (*bound)?, 1.0)
            }
            _ => return None,
        };
        let point = |(step, at): (usize, &f64)| {
            let meeting = |score: &Score| {
                let (below, above) = score.bins[index].split_at(step + 1);
                if axis.rises() { below.iter().sum() } else { above.iter().sum() }
            };
            Point { at: at / unit, probability: self.share(guarantee, meeting) }
        };
        let points = axis.bounds.iter().enumerate().map(point).collect_vec();
        let region = |run: &[Point]| Region { outlook: run[0].outlook(), from: run[0].at, to: run[run.len() - 1].at };
        let regions = points.chunk_by(|a, b| a.outlook() == b.outlook()).map(region).collect();
        Some(Curve { criterion, is_time: unit != 1.0, bound: bound / unit, regions, points })
    }

    pub fn tracks(&self) -> Vec<Track> {
        let (Some(times), tallies) = (&self.scorer.times, self.tallies()) else { return Vec::new() };
        let track = |name: &String| {
            let step = |(step, time): (usize, &f64)| {
                let spread = tallies.map(|tally| {
                    let [weight, sum, squares] = tally.tracks.get(name)?[step];
                    let (running, mean) = (weight / tally.total.min(TRACKED_RUNS as f64), sum / weight);
                    let sd = (squares / weight - mean * mean).max(0.0).sqrt();
                    (running >= 1e-3).then_some(Spread { running: running.min(1.0), mean, sd })
                });
                spread.best().map(|_| Step { time: time / TICKS_PER_SECOND, spread })
            };
            Track { name: name.clone(), steps: times.bounds.iter().enumerate().filter_map(step).collect() }
        };
        tallies.best().into_iter().flat_map(|tally| tally.tracks.keys()).map(track).collect()
    }
}
