//! The map as an indexed mixture of Gaussians, after Lyons and others.
//!
//! It has a member at each point of the grid, about as wide as a cell, and a weight for how blocked that place
//! is. Since members are found by their index, a Gaussian's overlap with the map needs only those that are near it.

use std::f64::consts::TAU;

use super::Field;

/// Members further than this many standard deviations from a Gaussian are left out.
const REACH: f64 = 4.5;
/// The most members on each side of a Gaussian's mean that are summed.
const MAX_SPAN: f64 = 200.0;

impl Field {
    /// The probability that a disc touches an obstacle, if its centre is normal with this mean and covariance. There
    /// is no answer for a Gaussian that covers too many members, or lies far off the map.
    pub fn overlap(&self, mean: [f64; 2], [[xx, xy], [_, yy]]: [[f64; 2]; 2], radius: f64) -> Option<f64> {
        let (centre, cell, [width, height]) = (self.map.to_grid(mean), self.map.resolution, self.map.size);
        let ([a, c], [b, d]) = (self.turned(xx, xy), self.turned(xy, yy));
        let ([xx, xy], [_, yy]) = (self.turned(a, b), self.turned(c, d));
        let [xx, xy, yy] = [xx / cell.powi(2) + Self::KERNEL, xy / cell.powi(2), yy / cell.powi(2) + Self::KERNEL];
        let is_near = centre.iter().all(|part| part.abs() < 1e12);
        if !(is_near && (REACH * xx.max(yy).sqrt()) <= MAX_SPAN) {
            return None;
        }
        // Along one row, the Gaussian is normal too.
        let (lean, sd, row_sd) = (xy / yy, yy.sqrt(), (xx - xy * xy / yy).sqrt());
        let around = |mean: f64, sd: f64| ((mean - REACH * sd).ceil() as i64, (mean + REACH * sd).floor() as i64);
        let ((bottom, top), mut sum) = (around(centre[1], sd), 0.0);
        for row in bottom..=top {
            let rise = row as f64 - centre[1];
            let (middle, first) = (centre[0] + lean * rise, row.clamp(0, height as i64) as usize * (width + 1));
            let (mut column, last) = around(middle, row_sd);
            while column <= last {
                let gap = (f64::from(self.corners[first + column.clamp(0, width as i64) as usize]) - radius) / cell;
                if gap < 0.5 {
                    let square = (rise / sd).powi(2) + ((column as f64 - middle) / row_sd).powi(2);
                    sum += (0.5 - gap).min(1.0) * libm::exp(-0.5 * square);
                }
                // Members without weight are skipped, as far as the clearance vouches for them.
                column = column.saturating_add((gap as i64).max(1));
            }
        }
        Some(sum / (TAU * sd * row_sd))
    }

    /// The variance of a member along each axis, in cells. With less, the mixture would have gaps between members.
    const KERNEL: f64 = 0.5;

    /// The variance in metres that [`Self::overlap`] adds to an obstacle's edge: the members' own, and their weights'.
    pub fn blur(&self) -> f64 {
        (Self::KERNEL + 1.0 / 12.0) * self.map.resolution.powi(2)
    }
}
