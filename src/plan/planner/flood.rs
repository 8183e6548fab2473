//! Distances on the grid. They share the goals out and guide the checker's search.

use std::collections::VecDeque;

use crate::plan::grid::{Cell, Grid, distance};

/// What it costs to enter a cell. A wait costs 1.
pub const STEP: u32 = 2;
/// The same, for a cell that touches an obstacle.
const TIGHT_STEP: u32 = 3 * STEP;

pub fn price(tight: bool) -> u32 {
    if tight { TIGHT_STEP } else { STEP }
}

/// The side of a tile, in cells.
const TILE: usize = 32;

/// A number for each cell. Only the tiles that are written to take memory, so a small flood is cheap on a large floor.
struct Tiles {
    tiles: Vec<Option<Box<[u32; TILE * TILE]>>>,
    across: usize,
    used: usize,
}

impl Tiles {
    fn new(size: [u32; 2]) -> Self {
        let [down, across] = size.map(|cells| (cells as usize).div_ceil(TILE));
        Self { tiles: vec![None; down * across], across, used: 0 }
    }

    fn locate(&self, cell: Cell) -> (usize, usize) {
        let [row, column] = cell.map(|part| part as usize);
        (row / TILE * self.across + column / TILE, row % TILE * TILE + column % TILE)
    }

    fn get(&self, cell: Cell) -> u32 {
        let (tile, within) = self.locate(cell);
        self.tiles[tile].as_ref().map_or(0, |tile| tile[within])
    }

    fn get_mut(&mut self, cell: Cell) -> &mut u32 {
        let (tile, within) = self.locate(cell);
        let fresh = || {
            self.used += 1;
            Box::new([0; TILE * TILE])
        };
        &mut self.tiles[tile].get_or_insert_with(fresh)[within]
    }
}

/// The cells in the order of their cost from a source, as far as they are asked for.
pub struct Flood<'a> {
    grid: &'a Grid,
    /// By cell: its cost plus one, or 0.
    costs: Tiles,
    /// With two prices, a queue for each stays sorted.
    queues: [VecDeque<(u32, Cell)>; 2],
    /// The cost of the last cell.
    radius: u32,
}

impl<'a> Flood<'a> {
    pub fn new(grid: &'a Grid, source: Cell) -> Self {
        let mut costs = Tiles::new(grid.size);
        *costs.get_mut(source) = 1;
        Self { grid, costs, queues: [[(0, source)].into(), VecDeque::new()], radius: 0 }
    }

    /// The next cell and its cost. `tight` says of each cell whether it is, or nothing if it cannot be entered.
    pub fn next(&mut self, mut tight: impl FnMut(Cell) -> Option<bool>) -> Option<(Cell, u32)> {
        let [first, second] = [0, 1].map(|at| self.queues[at].front().map_or(u32::MAX, |next| next.0));
        let (cost, cell) = self.queues[usize::from(second < first)].pop_front()?;
        for next in self.grid.neighbours(cell) {
            let known = self.costs.get_mut(next);
            if *known == 0
                && let Some(tight) = tight(next)
            {
                *known = cost + price(tight) + 1;
                self.queues[usize::from(tight)].push_back((*known - 1, next));
            }
        }
        self.radius = cost;
        Some((cell, cost))
    }

    /// The cells that are `open`, each with the number of moves to it.
    pub fn through(&mut self, open: impl Fn(Cell) -> bool) -> impl Iterator<Item = (Cell, usize)> {
        std::iter::from_fn(move || self.next(|cell| open(cell).then_some(false)))
            .map(|(cell, cost)| (cell, (cost / STEP) as usize))
    }

    pub fn cost(&self, cell: Cell) -> Option<u32> {
        self.costs.get(cell).checked_sub(1)
    }

    /// A cheapest way from the source to a cell that it has reached.
    pub fn way_to(&self, cell: Cell) -> Vec<Cell> {
        let back = |&cell: &Cell| {
            let reached = self.grid.neighbours(cell).filter_map(|next| Some((self.cost(next)?, next)));
            reached.min().filter(|_| self.cost(cell) > Some(0)).map(|(_, next)| next)
        };
        let mut way: Vec<_> = std::iter::successors(Some(cell), back).collect();
        way.reverse();
        way
    }
}

/// Lower bounds on the cost of getting to one cell.
pub struct Guide<'a> {
    flood: Flood<'a>,
    target: Cell,
}

impl<'a> Guide<'a> {
    pub fn new(grid: &'a Grid, target: Cell) -> Self {
        Self { flood: Flood::new(grid, target), target }
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        let Tiles { tiles, used, .. } = &self.flood.costs;
        size_of_val(&tiles[..]) + used * size_of::<[u32; TILE * TILE]>()
    }

    /// The bounds, made exact as far as `start`. Every call must give the same `tight`.
    pub fn from(&mut self, start: Cell, tight: impl Fn(Cell) -> Option<bool>) -> impl Fn(Cell) -> u32 {
        while self.flood.cost(start).is_none() && self.flood.next(&tight).is_some() {}
        let (flood, target) = (&self.flood, self.target);
        let last = price(tight(target) == Some(true));
        move |cell| match flood.cost(cell) {
            // The flood paid for this cell, and not for the target.
            Some(cost) => cost + last - price(tight(cell) == Some(true)),
            None => (flood.radius + last).max(STEP * distance(cell, target)),
        }
    }
}
