//! The floor, and the moves on it.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::iproduct;

use crate::net::Rows;

/// A row and a column, from 0 at the top left.
pub type Cell = [u32; 2];

/// What a robot does in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    North,
    East,
    South,
    West,
    Wait,
}

impl Move {
    pub const STEPS: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];
    /// Waiting comes first, so that the checker prefers it where nothing else decides.
    pub const ALL: [Self; 5] = [Self::Wait, Self::North, Self::East, Self::South, Self::West];

    pub fn offset(self) -> [i32; 2] {
        [[-1, 0], [0, 1], [1, 0], [0, -1], [0, 0]][self as usize]
    }

    pub fn letter(self) -> char {
        ['N', 'E', 'S', 'W', '.'][self as usize]
    }

    pub fn opposite(self) -> Self {
        [Self::South, Self::West, Self::North, Self::East, Self::Wait][self as usize]
    }

    /// Where it leads. That may be off the grid.
    pub fn after(self, [row, column]: Cell) -> Cell {
        let [down, right] = self.offset();
        [row.wrapping_add_signed(down), column.wrapping_add_signed(right)]
    }

    pub fn between(from: Cell, to: Cell) -> Option<Self> {
        Self::ALL.into_iter().find(|step| step.after(from) == to)
    }

    /// The moves along some cells.
    pub fn along(cells: &[Cell]) -> impl Iterator<Item = Self> {
        cells.windows(2).filter_map(|pair| Self::between(pair[0], pair[1]))
    }
}

/// The number of moves between two cells on an empty floor.
pub fn distance(a: Cell, b: Cell) -> u32 {
    a[0].abs_diff(b[0]) + a[1].abs_diff(b[1])
}

/// A cell as a row of a table.
pub fn key([row, column]: Cell) -> [u32; 3] {
    [row, column, 0]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    Free,
    /// An obstacle that every robot knows.
    Wall,
    /// An obstacle that a robot knows once it has sensed it.
    Hidden,
}

pub struct Grid {
    /// Rows, then columns.
    pub size: [u32; 2],
    ground: Vec<Ground>,
    beside_wall: FixedBitSet,
    /// The walls that a robot could run into.
    pub walls: Arc<Rows>,
}

impl Grid {
    /// `ground` goes row by row.
    pub fn new(size: [u32; 2], ground: Vec<Ground>) -> Self {
        let mut grid = Self { size, ground, beside_wall: FixedBitSet::new(), walls: Arc::default() };
        let (mut beside, mut walls) = (FixedBitSet::with_capacity(grid.area()), Rows::default());
        for wall in grid.cells().filter(|&cell| grid[cell] == Ground::Wall) {
            beside.extend(grid.around(wall).map(|cell| grid.index(cell)));
            if grid.neighbours(wall).any(|cell| grid[cell] != Ground::Wall) {
                walls.insert(key(wall));
            }
        }
        (grid.beside_wall, grid.walls) = (beside, Arc::new(walls));
        grid
    }

    pub fn area(&self) -> usize {
        self.ground.len()
    }

    pub fn index(&self, [row, column]: Cell) -> usize {
        row as usize * self.size[1] as usize + column as usize
    }

    pub fn contains(&self, [row, column]: Cell) -> bool {
        row < self.size[0] && column < self.size[1]
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        iproduct!(0..self.size[0], 0..self.size[1]).map(Cell::from)
    }

    /// The cells that one move leads to.
    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        Move::STEPS.into_iter().map(move |step| step.after(cell)).filter(|&next| self.contains(next))
    }

    /// A cell, and those that touch it by a side or a corner.
    pub fn around(&self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        let [rows, columns] = [0, 1].map(|axis| cell[axis].saturating_sub(1)..self.size[axis].min(cell[axis] + 2));
        iproduct!(rows, columns).map(Cell::from)
    }

    pub fn is_beside_wall(&self, cell: Cell) -> bool {
        self.beside_wall[self.index(cell)]
    }
}

impl std::ops::Index<Cell> for Grid {
    type Output = Ground;

    fn index(&self, cell: Cell) -> &Ground {
        &self.ground[Grid::index(self, cell)]
    }
}
