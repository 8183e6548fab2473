//! Occupancy maps, as Nav2's map server reads them: a YAML file and the image that it names.

mod clearance;
mod field;
mod mixture;
mod picture;
mod pixels;
mod yaml;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use field::Field;
pub use picture::Picture;

use crate::source::{Diagnostic, Source, Span, resolve};

/// The most cells that a map may have: a square of 819 m at 5 cm a cell.
pub const MAX_CELLS: u64 = 1 << 28;

/// What is known of one square of the floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Nothing is there.
    Free,
    /// Something is there.
    Occupied,
    /// It was not seen, or it is neither surely free nor surely occupied.
    Unknown,
}

/// How many cells there are of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// The free ones.
    pub free: usize,
    /// The occupied ones.
    pub occupied: usize,
    /// The rest.
    pub unknown: usize,
}

/// A grid of cells, and where it lies in the world. Cell `[0, 0]` is at the lower left of the image.
#[derive(Debug)]
pub struct Map {
    size: [usize; 2],
    cells: Vec<Cell>,
    resolution: f64,
    origin: [f64; 3],
    sources: [Arc<Source>; 2],
}

impl Map {
    /// Reads a map's YAML file and its image.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let source = Source::read(path)?;
        let described = yaml::describe(&source)?;
        let image = resolve(source.folder(), &described.image);
        let (image, size, cells) =
            pixels::read(&image, &described.shades).map_err(|fault| fault.at(&described.image_at, "this image"))?;
        Ok(Self { size, cells, resolution: described.resolution, origin: described.origin, sources: [source, image] })
    }

    /// Reads a map that another file names at some place.
    pub(crate) fn named(path: &Path, place: &Span) -> Result<Self, Diagnostic> {
        Self::read(path).map_err(|fault| if fault.span().is_some() { fault } else { fault.at(place, "this map") })
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The side of a cell, in metres.
    pub fn resolution(&self) -> f64 {
        self.resolution
    }

    /// The x and y of the lower left corner, and the angle by which the grid is turned round it.
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// The YAML file and the image.
    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    /// Every cell, row by row from the bottom.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The cell in a column and a row. Outside the map everything is unknown.
    pub fn cell(&self, [column, row]: [usize; 2]) -> Cell {
        let [width, height] = self.size;
        if column < width && row < height { self.cells[row * width + column] } else { Cell::Unknown }
    }

    /// How many cells there are of each kind.
    pub fn counts(&self) -> Counts {
        let count = |kind| self.cells.iter().filter(|&&cell| cell == kind).count();
        Counts { free: count(Cell::Free), occupied: count(Cell::Occupied), unknown: count(Cell::Unknown) }
    }

    /// A point of the world in the grid's own terms, where cell `[c, r]` reaches from `[c, r]` to `[c + 1, r + 1]`.
    pub fn to_grid(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = libm::sincos(self.origin[2]);
        let (x, y) = (x - self.origin[0], y - self.origin[1]);
        [(cos * x + sin * y) / self.resolution, (cos * y - sin * x) / self.resolution]
    }

    /// The reverse of [`Self::to_grid`].
    pub fn to_world(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = libm::sincos(self.origin[2]);
        let (x, y) = (column * self.resolution, row * self.resolution);
        [self.origin[0] + cos * x - sin * y, self.origin[1] + sin * x + cos * y]
    }

    /// The column and row that hold a point of the world, if it is on the map.
    pub fn locate(&self, point: [f64; 2]) -> Option<[usize; 2]> {
        let at = self.to_grid(point);
        (0..2).all(|axis| (0.0..self.size[axis] as f64).contains(&at[axis])).then(|| at.map(|part| part as usize))
    }
}
