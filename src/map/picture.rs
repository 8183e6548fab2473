//! A part of a map as a small image, for pages.

use std::ops::Range;

use base64::Engine;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{GrayAlphaImage, LumaA};
use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use super::{Cell, Map};

/// The most pixels along a side.
const MAX_SIDE: usize = 1600;
/// How much is shown round the places of interest, and round the known cells, in cells.
const MARGINS: [f64; 2] = [400.0, 6.0];

/// An image in which free cells are transparent, and where it lies in the world.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    /// Its upper left, upper right and lower left corners.
    pub corners: [[f64; 2]; 3],
    /// A PNG file in Base64.
    pub png: String,
}

impl Map {
    /// The known part of the map. Of a large map, it shows only what is near these places.
    pub fn picture(&self, places: &[[f64; 2]]) -> Picture {
        let [columns, rows] = [0, 1].map(|axis| self.view(axis, places));
        let scale = columns.len().max(rows.len()).div_ceil(MAX_SIDE);
        let [width, height] = [&columns, &rows].map(|range| range.len().div_ceil(scale));
        // A pixel shows the most solid of its cells, so that thin walls stay.
        let image = GrayAlphaImage::from_fn(width as u32, height as u32, |x, y| {
            let (column, row) = (columns.start + x as usize * scale, rows.start + (height - 1 - y as usize) * scale);
            let cells = iproduct!(row..row + scale, column..column + scale).map(|(row, column)| [column, row]);
            let solidity = cells.map(|at| match self.cell(at) {
                Cell::Free => 0,
                Cell::Unknown => 48,
                Cell::Occupied => 255,
            });
            LumaA([120, solidity.max().unwrap_or(0)])
        });
        let mut png = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Up);
        image.write_with_encoder(encoder).expect("an image with pixels can be written to memory");
        let corners = [[0, height], [width, height], [0, 0]]
            .map(|[x, y]| self.to_world([columns.start + x * scale, rows.start + y * scale].map(|at| at as f64)));
        Picture { corners, png: base64::engine::general_purpose::STANDARD.encode(png) }
    }

    /// The columns or rows to show, of which there is at least one.
    fn view(&self, axis: usize, places: &[[f64; 2]]) -> Range<usize> {
        let [width, height] = self.size;
        let known = iproduct!(0..height, 0..width).zip(&self.cells).filter(|(_, cell)| **cell != Cell::Unknown);
        let known = known.map(|((row, column), _)| [column, row][axis] as f64).minmax();
        let near = places.iter().map(|&place| self.to_grid(place)[axis]).minmax();
        let bounds =
            [near, known].into_iter().zip(MARGINS).filter_map(|(it, margin)| Some((it.into_option()?, margin)));
        let whole = 0..self.size[axis];
        let view = bounds.fold(whole.clone(), |view, ((low, high), margin)| {
            view.start.max((low - margin) as usize)..view.end.min((high + margin + 1.0) as usize)
        });
        if view.is_empty() { whole } else { view }
    }
}
