//! Distances to a map's obstacles, for many points at once. Each look-up takes a time that the map's area has no part in.

use multiversion::multiversion;

use super::clearance::squared_distances;
use super::{Cell, Map};

/// The points that are taken together: enough to hide the time of a load, and few enough to end their beams together.
/// Those that are left over go in narrow groups, so the length of a column is a multiple of that.
const WIDE: usize = 32;
const NARROW: usize = 8;
/// How far past a cell's edge a beam steps, in cells, so that rounding cannot hold it there.
const NUDGE: f64 = 1e-7;

/// A map, with tables for its obstacles. These are the cells that are not free, and all that lies outside.
#[derive(Debug)]
pub struct Field {
    pub map: Map,
    /// At each corner of a cell, the metres to the nearest obstacle, or minus those to the nearest free cell.
    pub(super) corners: Vec<f32>,
    /// For each cell, and a ring round them, the king's moves to the nearest obstacle, up to 255.
    room: Vec<u8>,
    /// The cosine and sine of the map's yaw.
    turn: [f64; 2],
}

impl Field {
    pub fn new(map: Map) -> Self {
        let ([width, height], (sin, cos)) = (map.size, libm::sincos(map.origin[2]));
        let is_free = |column: usize, row: usize| map.cell([column.wrapping_sub(1), row.wrapping_sub(1)]) == Cell::Free;
        let ringed = (0..height + 2).flat_map(|row| (0..width + 2).map(move |column| (column, row)));
        let mut room: Vec<u8> = ringed.map(|(column, row)| if is_free(column, row) { u8::MAX } else { 0 }).collect();
        spread(&mut room, width + 2);
        // The point of a set of cells that is nearest to a corner is a corner too, so these distances are exact.
        let [mut corners, depths] = [false, true].map(|free| {
            squared_distances([width + 1, height + 1], false, |[column, row]| {
                let first = row * (width + 2) + column;
                [0, 1, width + 2, width + 3].iter().any(|step| (room[first + step] > 0) == free)
            })
        });
        for (corner, depth) in corners.iter_mut().zip(depths) {
            *corner = (corner.sqrt() - if depth.is_finite() { depth.sqrt() } else { 0.0 }) * map.resolution as f32;
        }
        Self { map, corners, room, turn: [cos, sin] }
    }

    /// A direction of the world, along the grid's axes.
    #[inline(always)]
    pub(super) fn turned(&self, x: f64, y: f64) -> [f64; 2] {
        let [cos, sin] = self.turn;
        [cos * x + sin * y, cos * y - sin * x]
    }

    #[inline(always)]
    fn on_grid(&self, x: f64, y: f64) -> [f64; 2] {
        let Map { origin, resolution, .. } = self.map;
        let [x, y] = self.turned(x - origin[0], y - origin[1]);
        [x * (1.0 / resolution), y * (1.0 / resolution)]
    }

    /// Each point's distance to the nearest obstacle, which is not positive inside one, and the x and y of a vector
    /// along which that grows. Between corners it is interpolated, which is exact beside a straight wall.
    pub fn clearances(&self, points: [&[f64]; 2], out: [&mut [f64]; 3]) {
        all_clearances(self, points, out);
    }

    /// How far each beam goes before it meets an obstacle. A beam is a point, a direction and the most that it goes.
    pub fn ranges(&self, beams: [&[f64]; 5], out: &mut [f64]) {
        all_ranges(self, &beams, out);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn all_clearances(field: &Field, points: [&[f64]; 2], mut out: [&mut [f64]; 3]) {
    let (count, rest) = (out[0].len(), out[0].len() / WIDE * WIDE);
    for first in (0..rest).step_by(WIDE) {
        clearances::<WIDE>(field, first, points, &mut out);
    }
    for first in (rest..count).step_by(NARROW) {
        clearances::<NARROW>(field, first, points, &mut out);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn all_ranges(field: &Field, beams: &[&[f64]; 5], out: &mut [f64]) {
    let rest = out.len() / WIDE * WIDE;
    for first in (0..rest).step_by(WIDE) {
        ranges::<WIDE>(field, first, beams, out);
    }
    for first in (rest..out.len()).step_by(NARROW) {
        ranges::<NARROW>(field, first, beams, out);
    }
}

/// Lowers each number to one more than the least of its eight neighbours, given a ring of zeros.
fn spread(room: &mut [u8], width: usize) {
    for _ in 0..2 {
        for cell in width + 1..room.len() {
            let above = &room[cell - width - 1..][..3];
            room[cell] = room[cell].min(above[0].min(above[1]).min(above[2]).min(room[cell - 1]).saturating_add(1));
        }
        room.reverse();
    }
}

#[inline(always)]
fn group<const WIDTH: usize>(column: &[f64], first: usize) -> &[f64; WIDTH] {
    column[first..].first_chunk().expect("a column has whole groups")
}

/// A number moved into a range. What is not a number goes to the lower end.
#[inline(always)]
fn within(number: f64, low: f64, high: f64) -> f64 {
    let raised = if number > low { number } else { low };
    if raised < high { raised } else { high }
}

/// A whole number as an index. Unlike a cast, this runs in vectors.
#[inline(always)]
fn index(whole: f64) -> u64 {
    (whole + (1_u64 << 52) as f64).to_bits() & u64::from(u32::MAX)
}

#[inline(always)]
fn clearances<const WIDTH: usize>(field: &Field, first: usize, [xs, ys]: [&[f64]; 2], out: &mut [&mut [f64]; 3]) {
    let (xs, ys) = (group::<WIDTH>(xs, first), group::<WIDTH>(ys, first));
    let ([width, height], stride) = (field.map.size.map(|size| size as f64), field.map.size[0] + 1);
    let (mut firsts, mut across, mut up) = ([0; WIDTH], [0.0; WIDTH], [0.0; WIDTH]);
    for lane in 0..WIDTH {
        let [x, y] = field.on_grid(xs[lane], ys[lane]);
        let (x, y) = (within(x, 0.0, width - NUDGE), within(y, 0.0, height - NUDGE));
        firsts[lane] = index(y.floor() * (width + 1.0) + x.floor());
        (across[lane], up[lane]) = (x - x.floor(), y - y.floor());
    }
    let (mut lower, mut upper) = ([[0.0; 2]; WIDTH], [[0.0; 2]; WIDTH]);
    for lane in 0..WIDTH {
        let corners = &field.corners[firsts[lane] as usize..][..stride + 2];
        (lower[lane], upper[lane]) = ([corners[0], corners[1]], [corners[stride], corners[stride + 1]]);
    }
    let (mut found, [cos, sin]) = ([[0.0; WIDTH]; 3], field.turn);
    for lane in 0..WIDTH {
        let (a, b) = (f64::from(lower[lane][0]), f64::from(lower[lane][1]));
        let (c, d) = (f64::from(upper[lane][0]), f64::from(upper[lane][1]));
        let (low, high) = (a + across[lane] * (b - a), c + across[lane] * (d - c));
        let (slope_x, slope_y) = ((b - a) + up[lane] * ((d - c) - (b - a)), high - low);
        // A point that is not a number must give a distance that is not one.
        found[0][lane] = low + up[lane] * slope_y + 0.0 * (xs[lane] + ys[lane]);
        found[1][lane] = cos * slope_x - sin * slope_y;
        found[2][lane] = sin * slope_x + cos * slope_y;
    }
    for (out, found) in out.iter_mut().zip(&found) {
        out[first..][..WIDTH].copy_from_slice(found);
    }
}

/// Each step takes a beam out of the largest free square round its cell.
#[inline(always)]
fn ranges<const WIDTH: usize>(field: &Field, first: usize, beams: &[&[f64]; 5], out: &mut [f64]) {
    let column = |part: usize| group::<WIDTH>(beams[part], first);
    let (xs, ys, ways_x, ways_y, limits) = (column(0), column(1), column(2), column(3), column(4));
    let ([width, height], resolution) = (field.map.size.map(|size| size as f64), field.map.resolution);
    let [mut x, mut y, mut way_x, mut way_y, mut per_x, mut per_y, mut gone] = [[0.0; WIDTH]; 7];
    for lane in 0..WIDTH {
        [x[lane], y[lane]] = field.on_grid(xs[lane], ys[lane]);
        let [along, up] = field.turned(ways_x[lane], ways_y[lane]);
        let scale = 1.0 / ((along * along + up * up).sqrt() * resolution + 1e-300);
        (way_x[lane], way_y[lane]) = (along * scale, up * scale);
        (per_x[lane], per_y[lane]) = (1.0 / way_x[lane], 1.0 / way_y[lane]);
    }
    let mut is_going = true;
    while is_going {
        let (mut cells, mut columns, mut rows, mut rooms) = ([0; WIDTH], [0.0; WIDTH], [0.0; WIDTH], [0; WIDTH]);
        for lane in 0..WIDTH {
            columns[lane] = within(x[lane] + gone[lane] * way_x[lane], -1.0, width).floor();
            rows[lane] = within(y[lane] + gone[lane] * way_y[lane], -1.0, height).floor();
            cells[lane] = index((rows[lane] + 1.0) * (width + 2.0) + columns[lane] + 1.0);
        }
        for lane in 0..WIDTH {
            rooms[lane] = i32::from(field.room[cells[lane] as usize]);
        }
        is_going = false;
        for lane in 0..WIDTH {
            let half = f64::from(rooms[lane]) - (0.5 - NUDGE);
            let exit_x = (columns[lane] + 0.5 + half.copysign(way_x[lane]) - x[lane]) * per_x[lane];
            let exit_y = (rows[lane] + 0.5 + half.copysign(way_y[lane]) - y[lane]) * per_y[lane];
            let exit = if exit_x < exit_y { exit_x } else { exit_y };
            let moves = (half > 0.0) & (gone[lane] < limits[lane]) & (exit > gone[lane]);
            gone[lane] = if moves { exit } else { gone[lane] };
            is_going |= moves & (exit < limits[lane]);
        }
    }
    for lane in 0..WIDTH {
        let range = if gone[lane] < limits[lane] { gone[lane] } else { limits[lane] };
        gone[lane] = range + 0.0 * (xs[lane] + ys[lane] + ways_x[lane] + ways_y[lane]);
    }
    out[first..][..WIDTH].copy_from_slice(&gone);
}
