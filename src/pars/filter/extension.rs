//! The mixture-extended flow function: what a program makes of a Gaussian, from its answers to samples.
//!
//! The samples are weighted by the piece's density, and the weights are normalised. Their joint mean and covariance
//! then give the answer as a linear function of the variables that were given, plus noise of its own. So the answer
//! keeps its covariance with the rest of the state, and a linear program is followed exactly.
//!
//! What is fitted is the answer less the guess, so that where the samples say little, the answer follows the guess.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::OnceLock;

use itertools::Itertools;
use multiversion::multiversion;

use super::mixture::cholesky;
use super::piece::{Fit, Piece};
use super::propagate::{Outcome, Propagator};
use crate::pars::Limits;
use crate::pars::flow::{Branch, CLOCK, Question};
use crate::pars::maths::Unary;
use crate::pars::sampler::survey;
use crate::pars::tally::Scorer;
use crate::source::Diagnostic;

/// The weights are flattened until this many samples count for each slope that is fitted.
const SAMPLES_PER_SLOPE: f64 = 8.0;
/// A piece is weighted as if it had at least this share of the samples' variance.
const NARROWEST: f64 = 0.002;
/// The most draws of a program's own along which its bends are followed.
const FEW: usize = 3;
/// The rounds in which slopes are held back.
const SHRINKINGS: usize = 4;
/// The part of an answer's unexplained variance that is put down to a bend, which halving the piece would follow.
const BENT: f64 = 0.2;

/// For each site, in order of time.
type Clouds = BTreeMap<[usize; 3], Vec<Cloud>>;

/// The samples, which are made when a piece first needs them.
pub struct Samples<'a> {
    count: usize,
    limits: &'a Limits<'a>,
    sites: OnceLock<Result<Clouds, Diagnostic>>,
}

impl<'a> Samples<'a> {
    pub fn new(members: usize, limits: &'a Limits<'a>) -> Self {
        Self { count: (members / 4).clamp(256, 1 << 14), limits, sites: OnceLock::new() }
    }

    /// The error that a sample met, which is a real run's.
    pub fn fault(&self) -> Option<Diagnostic> {
        self.sites.get()?.as_ref().err().cloned()
    }

    fn nearest(&self, scorer: &Scorer, site: [usize; 3], time: f64) -> Result<Option<&Cloud>, Diagnostic> {
        let gather = || {
            let observed = survey(scorer, self.count, self.limits)?;
            Ok(observed.into_iter().map(|(site, rows)| (site, Cloud::all(rows, self.count / 2))).collect())
        };
        let Some(clouds) = self.sites.get_or_init(gather).as_ref().map_err(Clone::clone)?.get(&site) else {
            return Ok(None);
        };
        Ok(clouds.get(clouds.partition_point(|cloud| cloud.until < time)).or(clouds.last()))
    }
}

/// Samples from about one time. It has a column for the time, each given variable and each answer.
struct Cloud {
    until: f64,
    /// Each column's mean and standard deviation.
    scales: Vec<(f64, f64)>,
    /// In those units.
    columns: Vec<Vec<f64>>,
}

impl Cloud {
    /// Groups rows by time, at least so many together.
    fn all(mut rows: Vec<Vec<f64>>, least: usize) -> Vec<Self> {
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let (mut clouds, mut rest) = (Vec::new(), &rows[..]);
        while let Some(last) = rest[..least.min(rest.len())].last() {
            let end = rest.partition_point(|row| row[0] <= last[0]);
            let (taken, left) = rest.split_at(if rest.len() - end < least / 2 { rest.len() } else { end });
            clouds.push(Self::new(taken));
            rest = left;
        }
        clouds
    }

    fn new(rows: &[Vec<f64>]) -> Self {
        let column = |index: usize| {
            let (numbers, count) = (rows.iter().map(|row| row[index]), rows.len() as f64);
            let mean = numbers.clone().sum::<f64>() / count;
            let sd = (numbers.clone().map(|number| (number - mean).powi(2)).sum::<f64>() / count).sqrt();
            let sd = if sd > 1e-12 * mean.abs() { sd } else { 0.0 };
            ((mean, sd), numbers.map(|number| if sd > 0.0 { (number - mean) / sd } else { 0.0 }).collect())
        };
        let (scales, columns) = (0..rows[0].len()).map(column).unzip();
        Self { until: rows[rows.len() - 1][0], scales, columns }
    }

    /// Weights that sum to 1: the piece's density over the cloud's, in some of its columns.
    fn weights(&self, kept: &[usize], fits: &[Fit]) -> Vec<f64> {
        let mut logs = vec![0.0; self.columns[0].len()];
        for &index in kept {
            let ((mean, sd), (centre, unit)) = (fits[index].moments(), self.scales[index]);
            let (mean, precision) = ((mean - centre) / unit, 1.0 / ((sd / unit).powi(2) + NARROWEST).min(1.0));
            for (log, x) in logs.iter_mut().zip(&self.columns[index]) {
                *log += 0.5 * (x * x - precision * (x - mean) * (x - mean));
            }
        }
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        let enough = (SAMPLES_PER_SLOPE * (kept.len() + 1) as f64).min(logs.len() as f64 / 2.0);
        logs.iter_mut().for_each(|log| *log = (*log - top).max(-1e9));
        let mut weights = vec![0.0; logs.len()];
        loop {
            Unary::Exp.apply_all(&mut weights, &logs);
            let sum: f64 = weights.iter().sum();
            if sum * sum >= enough * dot(&weights, &weights) {
                return weights.into_iter().map(|weight| weight / sum).collect();
            }
            logs.iter_mut().for_each(|log| *log /= 3.0);
        }
    }

    /// The weighted mean of some columns, and the Cholesky factor of their covariance. The first `given` explain the
    /// others. The last number is the share of the others' variance that they leave.
    fn fit(&self, kept: &[usize], given: usize, fits: &[Fit]) -> (Vec<f64>, Vec<Vec<f64>>, f64) {
        let weights = &self.weights(&kept[..given], fits);
        let (size, mean) = (kept.len(), kept.iter().map(|&index| dot(&self.columns[index], weights)).collect_vec());
        let mut covariance = vec![0.0; size * size];
        for row in 0..size {
            let weighted = self.columns[kept[row]].iter().zip(weights).map(|(x, weight)| (x - mean[row]) * weight);
            let weighted = weighted.collect_vec();
            for column in 0..=row {
                covariance[row * size + column] = dot(&weighted, &self.columns[kept[column]]);
            }
        }
        let mut factors = cholesky(&covariance, size);
        let (own, slopes): (Vec<_>, Vec<_>) = factors.iter().partition(|column| pivot(column) >= given);
        // Each fitted slope has absorbed some of the noise.
        let samples = 1.0 / dot(weights, weights);
        let boost = samples / (samples - slopes.len() as f64 - 1.0).max(1.0);
        let left = boost * own.iter().map(|column| dot(column, column)).sum::<f64>() / (size - given).max(1) as f64;
        // A piece can reach far beyond the samples, so a slope that the noise hides must go, and a plain one stay whole.
        // An adaptive ridge does both: it holds each slope back by the inverse of its square.
        for _ in 0..SHRINKINGS {
            let mut held = covariance.clone();
            for (row, square) in squared_slopes(&factors, given, size).into_iter().enumerate() {
                held[row * (size + 1)] += left / samples / (square + 1e-12);
            }
            factors = cholesky(&held, size);
        }
        (mean, factors, left)
    }
}

/// For each of the first `given` variables, the mean square of its slopes in the regression of the others.
fn squared_slopes(factors: &[Vec<f64>], given: usize, size: usize) -> Vec<f64> {
    let mut squares = vec![0.0; given];
    for answer in given..size {
        let mut slopes = vec![0.0; given];
        for (column, at) in factors.iter().rev().map(|column| (column, pivot(column))).filter(|(_, at)| *at < given) {
            slopes[at] = (column[answer] - dot(&column[..given], &slopes)) / column[at];
            squares[at] += slopes[at].powi(2) / (size - given) as f64;
        }
    }
    squares
}

fn pivot(column: &[f64]) -> usize {
    column.iter().position(|&factor| factor != 0.0).unwrap_or(column.len())
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn dot(left: &[f64], right: &[f64]) -> f64 {
    let (mut sums, (lefts, left), (rights, right)) = ([0.0; 16], left.as_chunks::<16>(), right.as_chunks::<16>());
    for (left, right) in lefts.iter().zip(rights) {
        (0..16).for_each(|lane| sums[lane] += left[lane] * right[lane]);
    }
    sums.into_iter().chain(left.iter().zip(right).map(|(x, y)| x * y)).sum()
}

fn add_scaled(sum: &mut [f64], factor: f64, form: &[f64]) {
    sum.iter_mut().zip(form).for_each(|(sum, term)| *sum += factor * term);
}

impl Propagator<'_> {
    /// Gives the answer's nodes their forms, and goes on. Until now each has been a source of its own.
    pub(super) fn ask(&mut self, branch: &Branch, question: &Question, then: &Branch, piece: &Piece) -> Outcome {
        let fits = [CLOCK].iter().chain(&question.given).map(|&id| self.fit(piece, id)).collect_vec();
        let guesses = question.guess.iter().map(|&id| self.fit(piece, id)).collect_vec();
        if self.refine_for(branch, piece, &fits)? || self.refine_for(branch, piece, &guesses)? {
            return Ok(());
        }
        let Some(cloud) = self.samples.nearest(self.scorer, question.site, fits[0].mean)? else {
            let fault = Diagnostic::error("none of the filter's samples asked the program here");
            self.fail(piece, fault.at(&question.span, "this question").help("raise --members".to_owned()));
            return Ok(());
        };
        // Only the answers that something reads have a row.
        let answers = (fits.len()..).zip(question.answer.numbers());
        let answers = answers.filter_map(|(index, id)| Some((index, self.flow.draws.binary_search(&id).ok()?)));
        let (answers, rows): (Vec<_>, Vec<_>) =
            answers.map(|(index, draw)| (index, self.flow.slots.len() + draw)).unzip();
        let given = (0..fits.len()).filter(|&index| cloud.scales[index].1 > 0.0 && fits[index].mean.is_finite());
        let mut given = given.collect_vec();
        // Noise that only the program sees joins the answer's own, if it is spread over too many sources to be cut.
        let is_tied = |index: &usize| *index == 0 || self.flow.tied[question.given[index - 1]];
        if given.iter().filter(|index| !is_tied(index)).count() > FEW {
            given.retain(is_tied);
        }
        let kept = [&given[..], &answers].concat();
        let (mean, factors, unexplained) = cloud.fit(&kept, given.len(), &fits);

        let extent = |source: usize| {
            let slope = |&index: &usize| fits[index].slopes.get(source).unwrap_or(&0.0) / cloud.scales[index].1;
            given.iter().map(slope).fold(0.0, |most, slope| f64::max(most, slope * slope))
        };
        let widest = (0..piece.sources.len()).map(extent).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let (source, width) = widest.unwrap_or_default();
        if self.refine(branch, piece, source, BENT * unexplained.min(1.0) * width.min(1.0))? {
            return Ok(());
        }

        // What each column lacks of its weighted mean, in the cloud's units, as a form in the piece's sources.
        let length = piece.sources.len() + 1;
        let mut lacks = vec![vec![0.0; length]; kept.len()];
        for ((lack, &index), mean) in lacks.iter_mut().zip(&given).zip(&mean) {
            let (centre, unit) = cloud.scales[index];
            add_scaled(lack, 1.0 / unit, &piece.form_of(&fits[index]));
            lack[length - 1] -= centre / unit + mean;
        }
        for (column, pivot) in factors.iter().map(|column| (column, pivot(column))) {
            let (form, scale) = match pivot.checked_sub(given.len()) {
                None => (lacks[pivot].clone(), 1.0 / column[pivot]),
                Some(answer) => (piece.forms[rows[answer] * length..][..length].to_vec(), 1.0),
            };
            lacks.iter_mut().zip(column).for_each(|(lack, factor)| add_scaled(lack, -factor * scale, &form));
        }
        let mut piece = piece.clone();
        for (at, row) in (given.len()..).zip(rows) {
            let guess = piece.form_of(&guesses[kept[at] - fits.len()]);
            let ((centre, unit), form) = (cloud.scales[kept[at]], &mut Rc::make_mut(&mut piece.forms)[row * length..]);
            form.iter_mut().zip(&lacks[at]).for_each(|(factor, lack)| *factor = -unit * lack);
            form[length - 1] += centre + unit * mean[at];
            add_scaled(form, 1.0, &guess);
        }
        self.restart(then, &piece)
    }
}
