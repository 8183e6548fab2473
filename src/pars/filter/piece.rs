//! A member on its way through a flow, and linear fits of the flow's functions over it.

use std::f64::consts::SQRT_2;
use std::rc::Rc;

use itertools::Itertools;

use super::source::Source;

/// Differences below this share of a number are rounding errors.
const ROUNDING: f64 = 1e-12;

/// A part of a member. Each input of the flow is a linear form in independent sources, so cutting a source's interval
/// in two parts the piece exactly.
#[derive(Clone)]
pub struct Piece {
    pub weight: f64,
    pub sources: Vec<Source>,
    /// A row for each input: a factor for each source, then a constant.
    pub forms: Rc<Vec<f64>>,
    /// How often it has been cut.
    pub cuts: usize,
}

impl Piece {
    /// The sigma points: the centre, three for each source, and the corner where all sources are high. A source's
    /// three are one below the centre, one above, and the corner with this source back at its mean.
    pub fn points(&self) -> usize {
        3 * self.sources.len() + 2
    }

    /// An input's value at each sigma point.
    pub fn fill(&self, row: usize, steps: &[[f64; 2]], out: &mut [f64]) {
        let form = &self.forms[row * (self.sources.len() + 1)..];
        let terms = || self.sources.iter().zip(form);
        let centre = terms().fold(form[self.sources.len()], |sum, (source, factor)| sum + factor * source.mean);
        let corner = terms().zip(steps).fold(centre, |sum, ((source, factor), [_, up])| sum + factor * source.sd * up);
        out.fill(centre);
        for (((source, factor), [down, up]), points) in terms().zip(steps).zip(out[1..].as_chunks_mut().0) {
            let slope = factor * source.sd;
            *points = [centre - slope * down, centre + slope * up, corner - slope * up];
        }
        out[self.points() - 1] = corner;
    }

    /// The linear part of a fit, in the way of [`Self::forms`].
    pub fn form_of(&self, fit: &Fit) -> Vec<f64> {
        let mut form = vec![0.0; self.sources.len()];
        itertools::izip!(&mut form, &fit.slopes, &self.sources).for_each(|(it, slope, source)| *it = slope / source.sd);
        form.push(form.iter().zip(&self.sources).fold(fit.mean, |rest, (factor, source)| rest - factor * source.mean));
        form
    }

    fn rows(&mut self) -> impl Iterator<Item = &mut [f64]> {
        Rc::make_mut(&mut self.forms).chunks_exact_mut(self.sources.len() + 1)
    }

    /// Replaces a source by a whole normal with its mean and variance.
    pub fn free(&mut self, index: usize) {
        let Source { mean, sd, .. } = std::mem::replace(&mut self.sources[index], Source::NORMAL);
        for row in self.rows() {
            row[row.len() - 1] += row[index] * mean;
            row[index] *= sd;
        }
    }

    /// Reflects the free sources so that a function with these slopes depends on only one of them.
    pub fn align(&mut self, slopes: &mut [f64]) {
        let free = (0..slopes.len()).filter(|&index| slopes[index] != 0.0 && self.sources[index].is_free());
        let mut mirror = free.map(|index| (index, slopes[index])).collect_vec();
        let [(first, _), _, ..] = mirror[..] else { return };
        let square = |mirror: &[(usize, f64)]| mirror.iter().map(|(_, part)| part * part).sum::<f64>();
        let length = square(&mirror).sqrt().copysign(slopes[first]);
        mirror[0].1 += length;
        let scale = 2.0 / square(&mirror);
        for row in self.rows() {
            let shadow = scale * mirror.iter().map(|&(index, part)| row[index] * part).sum::<f64>();
            mirror.iter().for_each(|&(index, part)| row[index] -= shadow * part);
        }
        mirror.iter().for_each(|&(index, _)| slopes[index] = 0.0);
        slopes[first] = -length;
    }
}

/// A function over a piece, from its values at the sigma points. A linear function is fitted exactly.
#[derive(Default)]
pub struct Fit {
    pub mean: f64,
    /// Its change for one standard deviation of each source. There are none if it is constant.
    pub slopes: Vec<f64>,
    /// The standard deviation that the slopes account for.
    pub spread: f64,
    /// How it bends along each source and across it, scaled so that the squares add up to the variance of that.
    pub bends: Vec<f64>,
    /// How far it is from linear.
    pub bend: f64,
    /// The source along which it bends most.
    pub bendiest: usize,
}

impl Fit {
    /// `size` is that of the numbers from which the values were computed.
    pub fn new(steps: &[[f64; 2]], size: f64, value: impl Fn(usize) -> f64) -> Self {
        let (centre, corner) = (value(0), value(3 * steps.len() + 1));
        let mut fit = Self { mean: centre, ..Self::default() };
        if !centre.is_finite() || (1..3 * steps.len() + 2).all(|point| value(point) == centre) {
            return fit;
        }
        let real =
            |change: f64| if change.abs() <= ROUNDING * size.max((corner - centre).abs()) { 0.0 } else { change };
        let finite = |number: f64| if number.is_finite() { number } else { 0.0 };
        let mut worst = 0.0;
        fit.slopes.reserve_exact(steps.len());
        for (index, [down, up]) in steps.iter().enumerate() {
            let [below, above] = [1, 2].map(|point| value(3 * index + point) - centre);
            let joint = real(corner - value(3 * index + 3) - above) / 3.0;
            let (mut slope, mut curve) = (0.0, 0.0);
            if below != 0.0 || above != 0.0 {
                curve = real((above / up + below / down) / (up + down));
                slope = real(above / up - curve * up);
            }
            // A point outside the function's domain calls for a cut along this source.
            let bend = if curve.is_finite() { curve.abs() + finite(joint).abs() / 2.0 } else { size + 1.0 };
            let [slope, curve, joint] = [slope, curve, joint].map(finite);
            fit.slopes.push(slope);
            fit.mean += curve;
            fit.spread += slope * slope;
            if curve != 0.0 || joint != 0.0 {
                fit.bends.resize(2 * steps.len(), 0.0);
                fit.bends[2 * index..][..2].copy_from_slice(&[curve * SQRT_2, joint / SQRT_2]);
            }
            fit.bend += bend;
            if bend > worst {
                (worst, fit.bendiest) = (bend, index);
            }
        }
        fit.spread = fit.spread.sqrt();
        fit
    }

    pub fn is_constant(&self) -> bool {
        self.spread + self.bend == 0.0
    }

    /// The source on which it depends most.
    pub fn steepest(&self) -> usize {
        self.slopes.iter().position_max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0)
    }

    /// The share of its variation that is not linear.
    pub fn roughness(&self) -> f64 {
        if self.bend == 0.0 { 0.0 } else { self.bend / (self.spread + self.bend) }
    }

    /// Bends count too: a position and its odometry that turn one corner must not drift apart for it.
    pub fn covariance(&self, other: &Self) -> f64 {
        self.slopes.iter().zip(&other.slopes).chain(self.bends.iter().zip(&other.bends)).map(|(x, y)| x * y).sum()
    }

    /// Its mean and standard deviation.
    pub fn moments(&self) -> (f64, f64) {
        (self.mean, self.covariance(self).sqrt())
    }

    /// Its sign, if that is the same all over the piece.
    pub fn sign(&self, sources: &[Source]) -> Option<f64> {
        let towards_zero = |(slope, source): (&f64, &Source)| {
            slope.abs() * source.reach()[usize::from((*slope > 0.0) != (self.mean > 0.0))]
        };
        let reach = self.slopes.iter().zip(sources).map(towards_zero).sum::<f64>().min(5.5 * self.spread);
        (self.mean.abs() >= (reach + 10.0 * self.bend) * (1.0 - 1e-9)).then(|| self.mean.signum())
    }
}
