//! How far each cell is from the nearest one of another kind, by the exact transform of Felzenszwalb and Huttenlocher.

use rayon::prelude::*;

use super::{Cell, Map};

impl Map {
    /// For each of [`Self::cells`], the metres from its centre to the centre of the nearest cell that is not free.
    /// The cells round the map are not free.
    pub fn clearances(&self) -> Vec<f32> {
        let mut squares = squared_distances(self.size, true, |at| self.cell(at) != Cell::Free);
        squares.par_iter_mut().for_each(|square| *square = square.sqrt() * self.resolution as f32);
        squares
    }
}

/// The squared distance, in cells, from each cell to the nearest target. The ring round the grid may be a target too.
pub(super) fn squared_distances(
    [width, height]: [usize; 2],
    ring: bool,
    is_target: impl Fn([usize; 2]) -> bool,
) -> Vec<f32> {
    let beyond = if ring { 0.0 } else { f32::INFINITY };
    let mut distances = vec![0f32; width * height];
    for (cell, (row, column)) in itertools::iproduct!(0..height, 0..width).enumerate() {
        let below = cell.checked_sub(width).map_or(beyond, |below| distances[below]);
        distances[cell] = if is_target([column, row]) { 0.0 } else { below + 1.0 };
    }
    for cell in (0..distances.len()).rev() {
        distances[cell] = distances[cell].min(distances.get(cell + width).unwrap_or(&beyond) + 1.0);
    }
    distances.par_chunks_mut(width).for_each_init(Vec::new, |envelope, row| along_row(row, beyond, envelope));
    distances
}

/// The squared distance to the nearest target in one column, as a function of the place in a row.
struct Parabola {
    column: f64,
    height: f64,
    /// Where it becomes the lowest so far.
    from: f64,
}

/// Turns distances within each column into squared distances in the plane.
fn along_row(row: &mut [f32], beyond: f32, envelope: &mut Vec<Parabola>) {
    envelope.clear();
    let columns = [beyond].into_iter().chain(row.iter().copied()).chain([beyond]).zip(-1..);
    for (distance, column) in columns.filter(|(distance, _)| distance.is_finite()) {
        let (column, height) = (f64::from(column), f64::from(distance).powi(2));
        let crossing = |last: &Parabola| ((height - last.height) / (column - last.column) + column + last.column) / 2.0;
        while envelope.pop_if(|last| crossing(last) <= last.from).is_some() {}
        envelope.push(Parabola { column, height, from: envelope.last().map_or(f64::NEG_INFINITY, crossing) });
    }
    let mut lowest = 0;
    for (square, column) in row.iter_mut().zip((0..).map(f64::from)) {
        while envelope.get(lowest + 1).is_some_and(|next| next.from <= column) {
            lowest += 1;
        }
        *square =
            envelope.get(lowest).map_or(f32::INFINITY, |near| ((column - near.column).powi(2) + near.height) as f32);
    }
}
