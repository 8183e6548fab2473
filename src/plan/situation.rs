//! Where the robots are, what each of them knows, and what is left to do.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scenario;
use super::grid::{Cell, Ground, key};
use super::rules::Progress;
use crate::net::Rows;

/// What one robot knows beyond the walls.
#[derive(Clone, Default)]
pub struct Knowledge {
    pub sensed: Arc<Rows>,
    /// The cells that touch what it has sensed.
    beside: FxHashSet<Cell>,
}

pub struct Situation<'a> {
    pub scenario: &'a Scenario,
    pub tick: usize,
    /// By robot.
    pub cells: Vec<Cell>,
    pub knowledge: Vec<Knowledge>,
    pub progress: Progress,
    /// The goals that are neither visited nor given up, each with its position in the scenario.
    pub open: FxHashMap<Cell, usize>,
    /// By clause: whether the team still tries to meet it. It never breaks one, even so.
    pub pursued: Vec<bool>,
}

impl<'a> Situation<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            tick: 0,
            cells: scenario.robots.clone(),
            knowledge: vec![Knowledge::default(); scenario.robots.len()],
            progress: scenario.rules.start(&scenario.robots),
            open: scenario.goals.iter().copied().zip(0..).collect(),
            pursued: vec![true; scenario.rules.clauses.len()],
        }
    }

    pub fn robots(&self) -> Range<usize> {
        0..self.cells.len()
    }

    /// Whether a cell is free, as far as a robot knows.
    pub fn seems_free(&self, robot: usize, cell: Cell) -> bool {
        let grid = &self.scenario.grid;
        // Only a hidden obstacle can have been sensed, which spares most cells the look-up.
        let unsensed = || grid[cell] == Ground::Hidden && !self.knowledge[robot].sensed.contains(&key(cell));
        grid.contains(cell) && (grid[cell] == Ground::Free || unsensed())
    }

    /// Whether a cell touches an obstacle that a robot knows.
    pub fn is_tight(&self, robot: usize, cell: Cell) -> bool {
        self.scenario.grid.is_beside_wall(cell) || self.knowledge[robot].beside.contains(&cell)
    }

    /// A measure of what the pursued clauses still ask, which is 0 if the team may stop.
    pub fn owed(&self, progress: &Progress, atoms: &[u32]) -> usize {
        let clauses = self.scenario.rules.clauses.iter().zip(progress).zip(&self.pursued);
        clauses.filter(|(_, pursued)| **pursued).map(|((clause, states), _)| clause.owed(states, atoms)).sum()
    }

    pub fn is_done(&self) -> bool {
        self.open.is_empty() && self.owed(&self.progress, &self.scenario.rules.atoms_at(&self.cells)) == 0
    }

    /// Tells a robot of a cell, and says whether that is an obstacle that is new to it.
    pub fn learn(&mut self, robot: usize, cell: Cell) -> bool {
        let (grid, knowledge) = (&self.scenario.grid, &mut self.knowledge[robot]);
        let hidden = grid.contains(cell) && grid[cell] == Ground::Hidden;
        let new = hidden && Arc::make_mut(&mut knowledge.sensed).insert(key(cell));
        if new {
            knowledge.beside.extend(grid.around(cell));
        }
        new
    }

    /// The obstacles that a robot's sensor newly finds. What it covered from the cell `before` is not looked at again.
    pub fn sense(&mut self, robot: usize, before: Option<Cell>) -> Vec<Cell> {
        let (size, range, here) = (self.scenario.grid.size, self.scenario.sensor_range, self.cells[robot]);
        let within = |axis: usize, centre: Cell, reach: u32| {
            centre[axis].saturating_sub(reach)..size[axis].min(centre[axis].saturating_add(reach).saturating_add(1))
        };
        let columns = |centre: Cell, row: u32| {
            let squared = range * range - f64::from(centre[0].abs_diff(row)).powi(2);
            if squared < 0.0 { 0..0 } else { within(1, centre, squared.sqrt() as u32) }
        };
        let mut found = Vec::new();
        for row in within(0, here, range as u32) {
            let (new, old) = (columns(here, row), before.map_or(0..0, |before| columns(before, row)));
            let fresh = (new.start..new.end.min(old.start)).chain(new.start.max(old.end)..new.end);
            found.extend(fresh.map(|column| [row, column]).filter(|&cell| self.learn(robot, cell)));
        }
        found
    }
}
