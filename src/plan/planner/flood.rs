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

/// The cells in the order of their cost from a source, as far as they are asked for.
pub struct Flood<'a> {
    grid: &'a Grid,
    /// By cell: its cost plus one, or 0.
    costs: Vec<u32>,
    /// With two prices, a queue for each stays sorted.
    queues: [VecDeque<(u32, Cell)>; 2],
    /// The cost of the last cell.
    radius: u32,
}

impl<'a> Flood<'a> {
    pub fn new(grid: &'a Grid, source: Cell) -> Self {
        let mut costs = vec![0; grid.area()];
        costs[grid.index(source)] = 1;
        Self { grid, costs, queues: [[(0, source)].into(), VecDeque::new()], radius: 0 }
    }

    /// The next cell and its cost. `tight` says of each cell whether it is, or nothing if it cannot be entered.
    pub fn next(&mut self, mut tight: impl FnMut(Cell) -> Option<bool>) -> Option<(Cell, u32)> {
        let [first, second] = [0, 1].map(|at| self.queues[at].front().map_or(u32::MAX, |next| next.0));
        let (cost, cell) = self.queues[usize::from(second < first)].pop_front()?;
        for next in self.grid.neighbours(cell) {
            let known = &mut self.costs[self.grid.index(next)];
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
        self.costs[self.grid.index(cell)].checked_sub(1)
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
