//! Where both methods add up how runs fare: the sampler in whole runs, the filter in probability.

use std::collections::BTreeMap;

use super::flow::{Ending, Judgement, System};
use super::maths::normal_below;
use super::program::{Claim, Criterion};
use super::trails::Trails;
use super::value::Relation;

/// The steps of a curve or a track over time.
const TIME_STEPS: u32 = 120;
/// The steps of any other curve from zero to the criterion's own bound. It goes three times as far.
const BOUND_STEPS: u32 = 20;

/// The bounds at which a criterion's curve is taken.
#[derive(Clone, Debug)]
pub struct Axis {
    pub bounds: Vec<f64>,
    pub relation: Relation,
}

impl Axis {
    pub fn time(horizon: f64) -> Self {
        let bounds = (0..=TIME_STEPS).map(|step| (horizon * f64::from(step) / f64::from(TIME_STEPS)).round());
        Self { bounds: bounds.collect(), relation: Relation::AT_MOST }
    }

    fn of(criterion: &Criterion, horizon: f64) -> Option<Self> {
        match criterion.claim {
            Claim::Ends { stops: true, .. } => Some(Self::time(horizon)),
            Claim::Compare { relation, bound: Some(bound), .. } if relation.is_ordering() => {
                let (unit, start) =
                    if bound == 0.0 { (1.0, -1.5) } else { (bound.abs(), bound.signum().min(0.0) * 3.0) };
                let bounds =
                    (0..=3 * BOUND_STEPS).map(|step| unit * (start + f64::from(step) / f64::from(BOUND_STEPS)));
                Some(Self { bounds: bounds.collect(), relation })
            }
            _ => None,
        }
    }

    /// Whether a greater bound is easier to meet.
    pub fn rises(&self) -> bool {
        self.relation.holds(0.0, 1.0)
    }

    /// How many bounds lie below a number, counting a tie as the relation does.
    fn bin(&self, number: f64) -> usize {
        self.bounds.partition_point(|&bound| self.relation.holds(number, bound) != self.rises())
    }
}

/// Why a run did not meet a guarantee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Failure {
    /// It had to stop, and did not.
    Ended(Ending),
    /// The first criterion that it missed.
    Missed(usize),
}

/// The weight of the runs, for one guarantee.
#[derive(Clone, Debug, Default)]
pub struct Score {
    pub success: f64,
    /// Runs that had not ended, when the guarantee names no time at which to judge them.
    pub undecided: f64,
    /// By criterion met.
    pub met: Vec<f64>,
    pub failures: BTreeMap<Failure, f64>,
    /// By criterion, and by bin of its measure, among the runs that met all the other criteria.
    pub bins: Vec<Vec<f64>>,
}

/// Sums of a weight, of a number and of its square.
pub type Moments = [f64; 3];

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub total: f64,
    pub scores: Vec<Score>,
    /// For each watched number, its moments at each time.
    pub tracks: BTreeMap<String, Vec<Moments>>,
    pub trails: Trails,
}

fn add_all<'a>(sums: impl IntoIterator<Item = &'a mut f64>, terms: impl IntoIterator<Item = &'a f64>) {
    sums.into_iter().zip(terms).for_each(|(sum, term)| *sum += term);
}

impl Tally {
    /// Adds other runs of the same system.
    pub fn absorb(&mut self, other: &Self) {
        self.total += other.total;
        self.trails.absorb(&other.trails);
        for (score, other) in self.scores.iter_mut().zip(&other.scores) {
            add_all([&mut score.success, &mut score.undecided], [&other.success, &other.undecided]);
            add_all(&mut score.met, &other.met);
            add_all(score.bins.iter_mut().flatten(), other.bins.iter().flatten());
            other.failures.iter().for_each(|(failure, weight)| *score.failures.entry(*failure).or_default() += weight);
        }
        for (name, other) in &other.tracks {
            let track = self.tracks.entry(name.clone()).or_insert_with(|| vec![[0.0; 3]; other.len()]);
            add_all(track.as_flattened_mut(), other.as_flattened());
        }
    }
}

/// Fills tallies for one system.
pub struct Scorer<'a> {
    pub system: &'a System<'a>,
    /// By guarantee and criterion. A guarantee that the system does not judge has none.
    pub axes: Vec<Vec<Option<Axis>>>,
    /// The times of the tracks, if they are wanted.
    pub times: Option<Axis>,
}

impl<'a> Scorer<'a> {
    pub fn new(system: &'a System<'a>, tracks: bool) -> Self {
        let mut axes = vec![Vec::new(); system.program.guarantees.len()];
        for &judged in &system.guarantees {
            let criteria = system.program.guarantees[judged].criteria.iter();
            axes[judged] = criteria.map(|criterion| Axis::of(criterion, system.horizon)).collect();
        }
        Self { system, axes, times: tracks.then(|| Axis::time(system.horizon)) }
    }

    pub fn empty(&self) -> Tally {
        let bins = |axis: &Option<Axis>| vec![0.0; axis.as_ref().map_or(0, |axis| axis.bounds.len() + 1)];
        let score = |axes: &Vec<_>| Score {
            met: vec![0.0; axes.len()],
            bins: axes.iter().map(bins).collect(),
            ..Score::default()
        };
        Tally { scores: self.axes.iter().map(score).collect(), ..Tally::default() }
    }

    pub fn judge(&self, tally: &mut Tally, judgement: &Judgement, weight: f64) {
        let Judgement { guarantee, ending, met, .. } = judgement;
        let (score, guarantee) = (&mut tally.scores[*guarantee], &self.system.program.guarantees[*guarantee]);
        if *ending == Ending::Late && guarantee.limit.is_none() {
            score.undecided += weight;
            *score.failures.entry(Failure::Ended(*ending)).or_default() += weight;
            return;
        }
        score.met.iter_mut().zip(met).filter(|(_, met)| **met).for_each(|(sum, _)| *sum += weight);
        let mut missed = guarantee.criteria.iter().zip(met).filter(|(_, met)| !**met);
        let had_to_stop = missed.any(|(criterion, _)| matches!(criterion.claim, Claim::Ends { stops: true, .. }));
        let failure = match met.iter().position(|met| !met) {
            None => return score.success += weight,
            Some(_) if had_to_stop && *ending != Ending::Stopped => Failure::Ended(*ending),
            Some(criterion) => Failure::Missed(criterion),
        };
        *score.failures.entry(failure).or_default() += weight;
    }

    /// Notes a criterion's measure, which is normal with this mean and standard deviation.
    pub fn measure(&self, tally: &mut Tally, guarantee: usize, criterion: usize, weight: f64, (mean, sd): (f64, f64)) {
        let Some(axis) = &self.axes[guarantee][criterion] else { return };
        let (bins, mut below) = (&mut tally.scores[guarantee].bins[criterion], 0.0);
        let first = axis.bin(mean - 5.0 * sd);
        let last = if sd > 0.0 { axis.bin(mean + 5.0 * sd) } else { first };
        for (bin, bound) in bins[first..last].iter_mut().zip(&axis.bounds[first..]) {
            let share = normal_below((bound - mean) / sd);
            *bin += weight * (share - std::mem::replace(&mut below, share));
        }
        bins[last] += weight * (1.0 - below);
    }

    /// Notes what a watched number is from one time until just before another.
    pub fn track(&self, tally: &mut Tally, name: &str, [from, to]: [f64; 2], weight: f64, (mean, sd): (f64, f64)) {
        let Some(times) = &self.times else { return };
        let steps = times.bin(from)..times.bin(to);
        if steps.is_empty() || !mean.is_finite() {
            return;
        } else if !tally.tracks.contains_key(name) {
            tally.tracks.insert(name.to_owned(), vec![[0.0; 3]; times.bounds.len()]);
        }
        for moments in tally.tracks.get_mut(name).into_iter().flat_map(|track| &mut track[steps.clone()]) {
            add_all(moments, &[weight, weight * mean, weight * (mean * mean + sd * sd)]);
        }
    }
}
