//! Holds a test of the map's clearance against the piece's overlap with the map.
//!
//! Sigma points see the map only where they fall, and a straight cut takes an obstacle for a long wall. The overlap
//! with the map's mixture of Gaussians misses nothing, so a piece is halved until the two agree.

use itertools::Itertools;

use super::piece::{Fit, Piece};
use super::propagate::Propagator;
use crate::pars::flow::{Op, Test};
use crate::pars::maths::normal_below;

/// An edge further than this many standard deviations from a piece is out of its reach.
const REACH: f64 = 4.5;

impl Propagator<'_> {
    /// The source along which to halve a piece, and the share of it that a straight cut would put on the wrong side.
    pub(super) fn oversight(&mut self, piece: &Piece, test: Test, gap: &Fit) -> Option<(usize, f64)> {
        let (field, ops) = (self.flow.map.as_ref()?, &self.flow.ops);
        let (clearance, [x, y], radius, sign) = match (ops[test.left], ops[test.right]) {
            (Op::Clearance(x, y), _) => (test.left, [x, y], test.right, 1.0),
            (_, Op::Clearance(x, y)) => (test.right, [x, y], test.left, -1.0),
            _ => return None,
        };
        let ([x, y, radius], clearance) = ([x, y, radius].map(|id| self.fit(piece, id)), self.centre(piece, clearance));
        let shared = x.slopes.iter().zip(&y.slopes).map(|(x, y)| x * y).sum();
        let [xx, yy] = [&x, &y].map(|fit| fit.moments().1.powi(2));
        // Nothing can hide between the sigma points of a piece that is no wider than a cell.
        let width = (xx + yy).sqrt();
        if !radius.is_constant() || width <= field.map.resolution() || (clearance - radius.mean).abs() > REACH * width {
            return None;
        }
        let overlap = field.overlap([x.mean, y.mean], [[xx, shared], [shared, yy]], radius.mean);
        let straight = normal_below(-sign * gap.mean / (gap.spread.powi(2) + field.blur()).sqrt());
        let extent = |index: usize| [&x, &y].map(|fit| fit.slopes.get(index).unwrap_or(&0.0).powi(2)).iter().sum();
        let widest = (0..piece.sources.len()).map(extent).position_max_by(f64::total_cmp)?;
        Some((widest, overlap.map_or(1.0, |overlap| (overlap - straight).abs())))
    }
}
