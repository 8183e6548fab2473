//! The robots' routes while they are being put together, with an index of who is where when.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::plan::grid::Cell;

/// The end of a stay in the last cell of a route.
const EVER: usize = usize::MAX;

/// A robot is in a cell from one tick to another, both included.
#[derive(Clone, Copy)]
struct Stay {
    robot: usize,
    from: usize,
    until: usize,
}

pub struct Schedule {
    /// The tick at which the routes begin.
    origin: usize,
    /// By robot: its cell at each tick. It stays in the last.
    routes: Vec<Vec<Cell>>,
    stays: FxHashMap<Cell, Vec<Stay>>,
    /// By robot: the ticks at which it arrives somewhere for the sake of a requirement.
    pub errands: Vec<Vec<usize>>,
}

impl Schedule {
    /// Everybody stays put.
    pub fn new(origin: usize, cells: &[Cell]) -> Self {
        let stays =
            cells.iter().enumerate().map(|(robot, &cell)| (cell, vec![Stay { robot, from: origin, until: EVER }]));
        let routes = cells.iter().map(|&cell| vec![cell]).collect();
        Self { origin, routes, stays: stays.collect(), errands: vec![Vec::new(); cells.len()] }
    }

    /// A robot's route from a tick on.
    pub fn ahead(&self, robot: usize, tick: usize) -> &[Cell] {
        &self.routes[robot][tick.min(self.end(robot)) - self.origin..]
    }

    pub fn at(&self, robot: usize, tick: usize) -> Cell {
        self.ahead(robot, tick)[0]
    }

    /// The last tick of a robot's route.
    pub fn end(&self, robot: usize) -> usize {
        self.origin + self.routes[robot].len() - 1
    }

    pub fn ends(&self) -> Vec<usize> {
        (0..self.routes.len()).map(|robot| self.end(robot)).collect()
    }

    /// The last tick of any route.
    pub fn horizon(&self) -> usize {
        (0..self.routes.len()).map(|robot| self.end(robot)).fold(self.origin, usize::max)
    }

    /// The cell in which a robot's route ends.
    pub fn rest(&self, robot: usize) -> Cell {
        self.at(robot, EVER)
    }

    pub fn rests(&self) -> Vec<Cell> {
        (0..self.routes.len()).map(|robot| self.rest(robot)).collect()
    }

    pub fn extend(&mut self, robot: usize, cells: impl IntoIterator<Item = Cell>) {
        for cell in cells {
            let (rest, end) = (self.rest(robot), self.end(robot));
            if cell != rest {
                self.last_stay(robot, rest).until = end;
                self.stays.entry(cell).or_default().push(Stay { robot, from: end + 1, until: EVER });
            }
            self.routes[robot].push(cell);
        }
    }

    /// Makes a robot's route end at a tick, by cutting it or by waiting.
    pub fn end_at(&mut self, robot: usize, tick: usize) {
        while self.end(robot) > tick {
            let left = self.routes[robot].pop().expect("a route has a start");
            if left != self.rest(robot) {
                self.stays.entry(left).or_default().retain(|stay| stay.robot != robot || stay.until != EVER);
                self.last_stay(robot, self.rest(robot)).until = EVER;
            }
        }
        self.errands[robot].retain(|&arrival| arrival <= tick);
        self.extend(robot, std::iter::repeat_n(self.rest(robot), tick - self.end(robot)));
    }

    fn last_stay(&mut self, robot: usize, cell: Cell) -> &mut Stay {
        self.stays.entry(cell).or_default().iter_mut().rfind(|stay| stay.robot == robot).expect("the robot is there")
    }

    fn stays(&self, cell: Cell) -> impl Iterator<Item = &Stay> {
        self.stays.get(&cell).into_iter().flatten()
    }

    /// Whether a robot can go from one cell at a tick to another, without meeting anybody or swapping with them.
    pub fn allows(&self, robot: usize, tick: usize, from: Cell, to: Cell) -> bool {
        self.stays(to).filter(|stay| stay.robot != robot).all(|stay| {
            !(stay.from..=stay.until).contains(&(tick + 1))
                && (stay.until != tick || self.at(stay.robot, tick + 1) != from)
        })
    }

    /// The first tick from which no other robot is ever in a cell, if there is one.
    pub fn free_from(&self, robot: usize, cell: Cell) -> Option<usize> {
        self.stays(cell)
            .filter(|stay| stay.robot != robot)
            .map(|stay| stay.until)
            .max()
            .map_or(Some(0), |last| last.checked_add(1))
    }

    /// The robots that are in a cell at a tick or later.
    pub fn users(&self, cell: Cell, tick: usize) -> impl Iterator<Item = usize> {
        self.stays(cell).filter(move |stay| stay.until >= tick).map(|stay| stay.robot)
    }

    /// The other robots whose routes have a cell in common with a robot's, from a tick on.
    pub fn crossing(&self, robot: usize, tick: usize) -> Vec<usize> {
        let users = self.ahead(robot, tick).iter().dedup().flat_map(|&cell| self.users(cell, tick));
        users.filter(|&other| other != robot).sorted_unstable().dedup().collect()
    }
}
