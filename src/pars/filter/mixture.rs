//! The mixture of Gaussians over the joint state, and how its size is bounded.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::piece::Fit;
use crate::pars::flow::StateId;

/// Differences between members count against their own variance plus this share of their whole group's.
const RESOLUTION: f64 = 0.002;
/// Members that differ more than this are merged only if they are dust.
const FARTHEST: f64 = 0.5;
/// Dust is this share of the tolerance.
const DUST: f64 = 1e-3;

/// A discrete state: the processes' state, and the bits of each slot that is certain, such as a counter or the time.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub state: StateId,
    pub slots: Vec<Option<u64>>,
}

/// A Gaussian over the slots that are not certain.
#[derive(Clone, Default)]
pub struct Member {
    pub weight: f64,
    pub mean: Vec<f64>,
    /// Row by row.
    covariance: Vec<f64>,
}

impl Member {
    pub fn certain(weight: f64) -> Self {
        Self { weight, ..Self::default() }
    }

    pub fn of(weight: f64, fits: &[&Fit]) -> Self {
        let entry = |(row, column): (usize, usize)| fits[row].covariance(fits[column]);
        let covariance = (0..fits.len()).cartesian_product(0..fits.len()).map(entry).collect();
        Self { weight, mean: fits.iter().map(|fit| fit.mean).collect(), covariance }
    }

    fn variance(&self, index: usize) -> f64 {
        self.covariance[index * (self.mean.len() + 1)]
    }

    /// The columns of the Cholesky factor. A slot that follows from the earlier ones has none.
    pub fn factors(&self) -> Vec<Vec<f64>> {
        cholesky(&self.covariance, self.mean.len())
    }

    /// The one Gaussian with the weight, mean and covariance of several.
    fn merged(members: &[Self]) -> Self {
        let (weight, size) = (members.iter().map(|member| member.weight).sum(), members[0].mean.len());
        let mean = (0..size).map(|index| average(members, |member| member.mean[index])).collect_vec();
        let entry = |(row, column): (usize, usize)| {
            let apart = |it: &Self| (it.mean[row] - mean[row]) * (it.mean[column] - mean[column]);
            average(members, |it| it.covariance[row * size + column] + apart(it))
        };
        Self { weight, covariance: (0..size).cartesian_product(0..size).map(entry).collect(), mean }
    }

    /// What members are told apart by: each slot's mean, then its standard deviation.
    fn feature(&self, feature: usize) -> f64 {
        if feature.is_multiple_of(2) { self.mean[feature / 2] } else { self.variance(feature / 2).sqrt() }
    }
}

/// The columns of the factor of a covariance, of which only the lower half is read.
pub fn cholesky(covariance: &[f64], size: usize) -> Vec<Vec<f64>> {
    let mut columns = Vec::<Vec<f64>>::new();
    for pivot in 0..size {
        let left =
            |row: usize| covariance[row * size + pivot] - columns.iter().map(|it| it[row] * it[pivot]).sum::<f64>();
        if left(pivot) > 1e-11 * covariance[pivot * (size + 1)].abs() {
            let root = left(pivot).sqrt();
            columns.push((0..size).map(|row| if row < pivot { 0.0 } else { left(row) / root }).collect());
        }
    }
    columns
}

fn average(members: &[Member], value: impl Fn(&Member) -> f64) -> f64 {
    let sums = members.iter().fold((0.0, 0.0), |(sum, weight), it| (sum + it.weight * value(it), weight + it.weight));
    sums.0 / sums.1
}

/// Gathers members by discrete state, and merges those that are alike. Neighbours stay next to each other.
pub fn merge(members: impl IntoIterator<Item = (Key, Member)>, tolerance: f64) -> Vec<(Key, Member)> {
    let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    members.into_iter().for_each(|(key, member)| groups.entry(key).or_default().push(member));
    let mut merged = Vec::new();
    for (key, mut group) in groups {
        let whole = Member::merged(&group);
        divide(&mut group, &whole, tolerance, &mut |member| merged.push((key.clone(), member)));
    }
    merged
}

/// Merges a cell's members if little is lost by it, and else halves the cell along the feature that differs most.
fn divide(cell: &mut [Member], whole: &Member, tolerance: f64, keep: &mut impl FnMut(Member)) {
    if let [only] = cell {
        return keep(std::mem::take(only));
    }
    let difference = |feature: usize| {
        let middle = average(cell, |member| member.feature(feature));
        let between = average(cell, |member| (member.feature(feature) - middle).powi(2));
        let within = average(cell, |member| member.variance(feature / 2)) + RESOLUTION * whole.variance(feature / 2);
        (between / within, feature, middle)
    };
    let widest = (0..2 * whole.mean.len()).map(difference).max_by(|a, b| a.0.total_cmp(&b.0));
    let (loss, feature, middle) = widest.unwrap_or_default();
    let weight: f64 = cell.iter().map(|member| member.weight).sum();
    // Merging keeps the first two moments, so its error grows faster than the loss.
    let is_harmless = (loss < FARTHEST && weight * loss * loss < tolerance / 4.0) || weight < DUST * tolerance;
    let lower = if is_harmless { 0 } else { itertools::partition(&mut *cell, |it| it.feature(feature) < middle) };
    if lower == 0 || lower == cell.len() {
        return keep(Member::merged(cell));
    }
    let (lower, upper) = cell.split_at_mut(lower);
    divide(lower, whole, tolerance, keep);
    divide(upper, whole, tolerance, keep);
}

/// Bounds the number of members when merging has not: the light ones hand their weight to evenly spaced neighbours.
/// `offset`, from 0 to 1, says which. Gives the sum of the squares of the weights that were made so.
pub fn thin(members: &mut Vec<(Key, Member)>, most: usize, offset: f64) -> f64 {
    if members.len() <= most {
        return 0.0;
    }
    let weights = members.iter().map(|(_, member)| member.weight).sorted_by(f64::total_cmp).collect_vec();
    let (mut light, mut room, mut heaviest) = (0.0, 0, 0.0);
    // The heavy members stay as they are, and the light ones share the places that are left.
    for (count, &weight) in (1..).zip(&weights) {
        let places = (most + count).saturating_sub(weights.len());
        if room > 0 && weight > heaviest && weight * room as f64 >= light {
            break;
        }
        (light, room, heaviest) = (light + weight, places, weight);
    }
    let (share, mut due) = (light / room as f64, offset);
    members.retain_mut(|(_, member)| {
        if member.weight <= heaviest {
            due += member.weight / share;
            member.weight = share * due.floor();
            due = due.fract();
        }
        member.weight > 0.0
    });
    light * share
}
