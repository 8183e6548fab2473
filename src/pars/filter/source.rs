//! The independent sources of chance behind a member, each cut down to an interval.

use crate::pars::flow::Noise;
use crate::pars::maths::{normal_below, normal_density};

/// A normal source is taken never to stray further than this.
const REACH: f64 = 5.5;

#[derive(Clone, Copy, Debug)]
pub struct Source {
    noise: Noise,
    low: f64,
    high: f64,
    /// The probability of the interval.
    mass: f64,
    pub mean: f64,
    pub sd: f64,
}

impl Source {
    pub const NORMAL: Self =
        Self { noise: Noise::Normal, low: f64::NEG_INFINITY, high: f64::INFINITY, mass: 1.0, mean: 0.0, sd: 1.0 };

    pub fn whole(noise: Noise) -> Self {
        if noise == Noise::Normal { Self::NORMAL } else { Self::new(noise, 0.0, 1.0) }
    }

    fn new(noise: Noise, low: f64, high: f64) -> Self {
        let flat =
            Self { noise, low, high, mass: high - low, mean: low.midpoint(high), sd: (high - low) / 12_f64.sqrt() };
        if noise == Noise::Uniform {
            return flat;
        } else if high - low < 0.01 {
            // The exact formulas cancel to nothing on so short an interval.
            return Self { mass: flat.mass * normal_density(flat.mean), ..flat };
        }
        let mass = match low > 0.0 {
            true => normal_below(-low) - normal_below(-high),
            false => normal_below(high) - normal_below(low),
        };
        let moment = |end: f64| if end.is_finite() { end * normal_density(end) } else { 0.0 };
        let mean = (normal_density(low) - normal_density(high)) / mass;
        let variance = 1.0 + (moment(low) - moment(high)) / mass - mean * mean;
        Self { noise, low, high, mass, mean, sd: variance.max(1e-12).sqrt() }
    }

    /// Whether it is a whole normal. Any rotation of such sources is as good as they are.
    pub fn is_free(&self) -> bool {
        self.low.is_infinite() && self.high.is_infinite()
    }

    /// How far it reaches below and above its mean, in its own standard deviations.
    pub fn reach(&self) -> [f64; 2] {
        [self.mean - self.low, self.high - self.mean].map(|distance| (distance / self.sd).min(REACH))
    }

    /// The distances of its two sigma points, in the same unit. They stay clear of its ends.
    pub fn steps(&self) -> [f64; 2] {
        self.reach().map(|reach| (0.9 * reach).min(3_f64.sqrt()))
    }

    /// The share of it below a point, and the parts on each side.
    pub fn cut(&self, at: f64) -> (f64, [Self; 2]) {
        let parts = [Self::new(self.noise, self.low, at), Self::new(self.noise, at, self.high)];
        (parts[0].mass / (parts[0].mass + parts[1].mass), parts)
    }

    /// How much is lost by taking it for a normal, from 0 to 1. Each halving about halves that.
    pub fn oddness(&self) -> f64 {
        match self.noise {
            Noise::Uniform => self.mass,
            Noise::Normal => self.sd * (10.0 * (1.0 - self.mass).max(0.0).sqrt()).min(1.0),
        }
    }
}
