//! From tallies to probabilities, causes of failure, curves and tracks.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::filter::Filtered;
use super::flow::Ending;
use super::prediction::*;
use super::program::{Claim, Criterion, Guarantee, Kind, Node, TICKS_PER_SECOND};
use super::sampler::Runs;
use super::tally::{Failure, Score, Scorer, Tally};
use super::trails::OnMap;
use crate::verdict::Verdict;

/// What the methods made of one system.
pub struct Results<'a> {
    pub scorer: &'a Scorer<'a>,
    /// The sampler's tally, and the runs that it should have.
    pub sampled: Option<(Tally, Runs)>,
    /// The filter's tally, or why there is none.
    pub filtered: Option<Result<Filtered, String>>,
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
        let sampler = self.tallies().sampler.map(|tally| {
            let Score { success, undecided, .. } = tally.scores[index];
            SamplerEstimate::new(success as u64, undecided as u64, tally.total as u64)
        });
        let silence = self.filtered.as_ref().and_then(|filtered| filtered.as_ref().err());
        let criteria = guarantee.criteria.iter().enumerate().map(|(at, criterion)| Share {
            what: criterion.span.one_line(),
            probability: self.share(index, |score| score.met[at]),
        });
        let mut assessment = Assessment {
            name: guarantee.name.clone(),
            claim: guarantee.span.one_line().split_once(':').map_or("", |(_, claim)| claim.trim()).to_owned(),
            place: (&guarantee.span).into(),
            relation: guarantee.relation,
            threshold: guarantee.threshold,
            criteria: criteria.collect(),
            failures: self.failures(index, guarantee),
            curves: (0..guarantee.criteria.len()).filter_map(|criterion| self.curve(index, criterion)).collect(),
            verdict: Verdict::Unknown,
            reason: None,
            filter,
            sampler,
            disagree: false,
            warning: silence.map(|cause| format!("the filter has no answer: {cause}")),
        };
        assessment.conclude(self.sampled.as_ref().map(|(_, runs)| runs.range.end - runs.range.start));
        assessment
    }

    fn failures(&self, index: usize, guarantee: &Guarantee) -> Vec<Share> {
        let (system, ByMethod { filter, sampler }) = (self.scorer.system, self.tallies());
        let describe = |failure| match failure {
            Failure::Missed(criterion) => match &guarantee.criteria[criterion] {
                Criterion { claim: Claim::Keeps(_), span } => span.one_line().replacen("keeps", "violates", 1),
                Criterion { span, .. } => format!("misses `{}`", span.one_line()),
            },
            Failure::Ended(Ending::Aborted(node)) if system.program.is_collision(node) => {
                "collides with an obstacle".to_owned()
            }
            Failure::Ended(Ending::Aborted(node)) => match &system.program.nodes[node] {
                node if matches!(node.kind, Kind::Abort) => format!("aborts at {}", node.span),
                Node { span, .. } => {
                    format!("aborts when {}, at {span}", system.program.cause(node).unwrap_or_default())
                }
            },
            Failure::Ended(_) => format!("is still running after {} s", system.horizon / TICKS_PER_SECOND),
        };
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        for failure in filter.into_iter().chain(sampler).flat_map(|tally| tally.scores[index].failures.keys()).unique()
        {
            causes.entry(describe(*failure)).or_default().push(failure);
        }
        let share = |(what, failures): (String, Vec<&Failure>)| {
            let weight =
                |score: &Score| failures.iter().fold(0.0, |sum, it| sum + score.failures.get(it).unwrap_or(&0.0));
            Share { what, probability: self.share(index, weight) }
        };
        causes.into_iter().map(share).collect()
    }

    fn curve(&self, guarantee: usize, index: usize) -> Option<Curve> {
        let axis = self.scorer.axes[guarantee][index].as_ref().filter(|_| self.tallies().best().is_some())?;
        let (criterion, bound, unit) = match &self.scorer.system.program.guarantees[guarantee].criteria[index].claim {
            Claim::Ends { by, .. } => ("stops within".to_owned(), *by, TICKS_PER_SECOND),
            Claim::Compare { left, relation, bound, .. } => {
                (format!("{} {}", left.span.one_line(), relation.symbol()), (*bound)?, 1.0)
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
        let points = axis.bounds.iter().enumerate().map(point).collect();
        Some(Curve { criterion, is_time: unit != 1.0, bound: bound / unit, regions: Vec::new(), points })
    }

    pub fn on_map(&self) -> Option<OnMap> {
        Some(OnMap::new(&self.scorer.system.program.map.as_ref()?.map, self.tallies(), self.scorer.times.is_some()))
    }

    pub fn tracks(&self) -> Vec<Track> {
        let (Some(times), tallies) = (&self.scorer.times, self.tallies()) else { return Vec::new() };
        let tracked = self.sampled.as_ref().map_or(1.0, |(_, runs)| runs.block as f64);
        let track = |name: &String| {
            let step = |(step, time): (usize, &f64)| {
                let spread = tallies.map(|tally| {
                    let [weight, sum, squares] = tally.tracks.get(name)?[step];
                    let (running, mean) = (weight / tally.total.min(tracked), sum / weight);
                    let sd = (squares / weight - mean * mean).max(0.0).sqrt();
                    (running >= 1e-3 && squares.is_finite()).then_some(Spread { running: running.min(1.0), mean, sd })
                });
                spread.best().map(|_| Step { time: time / TICKS_PER_SECOND, spread })
            };
            Track { name: name.clone(), steps: times.bounds.iter().enumerate().filter_map(step).collect() }
        };
        tallies.best().into_iter().flat_map(|tally| tally.tracks.keys()).map(track).collect()
    }
}
