//! The user's requirements, as automata that read where the robots are.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::{Itertools, iproduct};

use super::grid::{Cell, Grid, key};
use crate::logic::Automaton;
use crate::net::{Condition, GroupId, Marking, Rows};
use crate::source::Span;

/// A goal or a zone that a requirement names.
#[derive(Clone)]
pub struct Place {
    pub name: String,
    /// Its top left and bottom right cells.
    pub corners: [Cell; 2],
}

pub struct Requirement {
    pub name: String,
    pub formula: Span,
}

/// One conjunct of a requirement.
pub struct Clause {
    pub requirement: usize,
    /// Accepts the runs that satisfy it.
    pub automaton: Automaton,
    /// By state: the fewest edges to one in which the team may be able to stop.
    distances: Vec<u32>,
}

/// The cells that lie in just these places. No requirement can tell them apart.
pub struct Area {
    pub places: Vec<usize>,
    pub cells: Arc<Rows>,
}

/// The area of the cells that are in no place. It does not list them.
pub const ELSEWHERE: usize = 0;

/// For each clause, the states that its automaton can be in. With none left, the clause is broken.
pub type Progress = Vec<Vec<usize>>;

/// That a robot, or any robot, is in a place. Each is a group of the markings that the automata read.
#[derive(Clone, Copy)]
pub struct Atom {
    pub place: usize,
    pub robot: Option<usize>,
}

impl Atom {
    pub fn of(group: GroupId, robots: usize) -> Self {
        Self { place: group.index() / (robots + 1), robot: (group.index() % (robots + 1)).checked_sub(1) }
    }

    fn group(self, robots: usize) -> usize {
        self.place * (robots + 1) + self.robot.map_or(0, |robot| robot + 1)
    }
}

/// What some routes do to the requirements.
pub struct Course {
    pub progress: Progress,
    /// The atoms at the end.
    pub atoms: Marking,
    /// The last tick at which the progress changes.
    pub changed: usize,
    /// Whether it ever changes as two robots change area at once.
    pub tied: bool,
}

pub struct Rules {
    pub requirements: Vec<Requirement>,
    pub clauses: Vec<Clause>,
    pub places: Vec<Place>,
    pub areas: Vec<Area>,
    /// By cell, if there are places.
    area_of: Vec<u32>,
    columns: usize,
    robots: usize,
    /// The atoms that some clause reads.
    read: FixedBitSet,
}

impl Clause {
    pub fn new(requirement: usize, automaton: Automaton) -> Self {
        let states = &automaton.states;
        let mut distances =
            states.iter().map(|it| if it.at_rest == Condition::FALSE { 1 << 16 } else { 0 }).collect_vec();
        let mut before = Vec::new();
        while before != distances {
            before.clone_from(&distances);
            for (at, state) in states.iter().enumerate().rev() {
                distances[at] = state.edges.iter().map(|edge| distances[edge.target] + 1).fold(distances[at], u32::min);
            }
        }
        Self { requirement, automaton, distances }
    }

    /// Whether it is met if the robots stay where they are for ever.
    pub fn is_met(&self, states: &[usize], atoms: &[u32]) -> bool {
        states.iter().any(|&state| self.automaton.states[state].at_rest.holds(atoms))
    }

    /// A measure of what it still asks, which is 0 if it is met.
    pub fn owed(&self, states: &[usize], atoms: &[u32]) -> usize {
        if self.is_met(states, atoms) {
            return 0;
        }
        1 + states.iter().map(|&state| self.distances[state] as usize).min().unwrap_or(1 << 16)
    }
}

impl Rules {
    pub fn new(
        grid: &Grid,
        robots: usize,
        places: Vec<Place>,
        requirements: Vec<Requirement>,
        clauses: Vec<Clause>,
    ) -> Self {
        let mut area_of = vec![ELSEWHERE as u32; if places.is_empty() { 0 } else { grid.area() }];
        let mut areas = IndexMap::from([(Vec::new(), Rows::default())]);
        let cells =
            |&Place { corners: [low, high], .. }: &Place| iproduct!(low[0]..=high[0], low[1]..=high[1]).map(Cell::from);
        // Each place splits the areas that it overlaps.
        let mut splits = vec![Vec::new()];
        for (at, place) in places.iter().enumerate() {
            let mut parts = vec![None; splits.len()];
            for cell in cells(place) {
                let split = &mut area_of[grid.index(cell)];
                *split = *parts[*split as usize].get_or_insert_with(|| {
                    splits.push([&splits[*split as usize][..], &[at]].concat());
                    splits.len() as u32 - 1
                });
            }
        }
        let mut numbers = vec![None; splits.len()];
        for (cell, area) in grid.cells().zip(&mut area_of).filter(|(_, area)| **area > 0) {
            let within = &splits[*area as usize];
            let number =
                *numbers[*area as usize].get_or_insert_with(|| areas.insert_full(within.clone(), Rows::default()).0);
            areas[number].insert(key(cell));
            *area = number as u32;
        }
        let areas = areas.into_iter().map(|(places, cells)| Area { places, cells: Arc::new(cells) }).collect();

        let mut read = FixedBitSet::with_capacity(places.len() * (robots + 1));
        for state in clauses.iter().flat_map(|clause| &clause.automaton.states) {
            let conditions = state.edges.iter().map(|edge| &edge.label).chain([&state.at_rest]);
            conditions.for_each(|condition| condition.reads(&mut |group| read.insert(group.index())));
        }
        Self { requirements, clauses, places, areas, area_of, columns: grid.size[1] as usize, robots, read }
    }

    /// The cell may be off the grid.
    pub fn area(&self, [row, column]: Cell) -> usize {
        let known = self
            .area_of
            .get(row as usize * self.columns + column as usize)
            .filter(|_| (column as usize) < self.columns);
        known.map_or(ELSEWHERE, |&area| area as usize)
    }

    /// Whether some clause speaks of this very robot in this place.
    pub fn singles_out(&self, robot: usize, place: usize) -> bool {
        self.read[Atom { place, robot: Some(robot) }.group(self.robots)]
    }

    /// Whether some clause speaks of this very robot.
    pub fn names(&self, robot: usize) -> bool {
        (0..self.places.len()).any(|place| self.singles_out(robot, place))
    }

    /// The atoms that are read, given each robot's area.
    pub fn atoms(&self, areas: impl Iterator<Item = usize>) -> Marking {
        let mut atoms = vec![0; self.read.len()];
        for (robot, area) in areas.enumerate() {
            for (&place, robot) in iproduct!(&self.areas[area].places, [None, Some(robot)]) {
                let group = Atom { place, robot }.group(self.robots);
                atoms[group] = self.read[group].into();
            }
        }
        atoms
    }

    pub fn atoms_at(&self, cells: &[Cell]) -> Marking {
        self.atoms(cells.iter().map(|&cell| self.area(cell)))
    }

    /// The progress once the first positions are read.
    pub fn start(&self, cells: &[Cell]) -> Progress {
        self.step(&vec![vec![0]; self.clauses.len()], &self.atoms_at(cells))
    }

    pub fn step(&self, progress: &Progress, atoms: &[u32]) -> Progress {
        let step = |(clause, states): (&Clause, &Vec<usize>)| {
            let edges = states.iter().flat_map(|&state| &clause.automaton.states[state].edges);
            edges.filter(|edge| edge.label.holds(atoms)).map(|edge| edge.target).sorted_unstable().dedup().collect()
        };
        self.clauses.iter().zip(progress).map(step).collect()
    }

    /// The first requirement that is broken.
    pub fn broken(&self, progress: &Progress) -> Option<usize> {
        progress.iter().position(Vec::is_empty).map(|clause| self.clauses[clause].requirement)
    }

    /// Follows the robots from the tick `first`, which `progress` has read, to the tick `last`.
    pub fn follow(&self, progress: &Progress, [first, last]: [usize; 2], at: impl Fn(usize, usize) -> Cell) -> Course {
        let mut areas = (0..self.robots).map(|robot| self.area(at(robot, first))).collect_vec();
        let atoms = self.atoms(areas.iter().copied());
        let (mut course, mut settled) =
            (Course { progress: progress.clone(), atoms, changed: first, tied: false }, false);
        for tick in (first + 1..=last).take_while(|_| !self.clauses.is_empty()) {
            let mut moved = 0;
            for (robot, area) in areas.iter_mut().enumerate() {
                let now = self.area(at(robot, tick));
                moved += usize::from(std::mem::replace(area, now) != now);
            }
            if moved > 0 {
                (course.atoms, settled) = (self.atoms(areas.iter().copied()), false);
            }
            if !settled {
                let next = self.step(&course.progress, &course.atoms);
                settled = next == course.progress;
                if !settled {
                    (course.progress, course.changed, course.tied) = (next, tick, course.tied || moved > 1);
                }
            }
        }
        course
    }

    /// A condition of an automaton with each atom replaced.
    pub fn filled(&self, condition: &Condition, meaning: impl Fn(Atom) -> Option<Condition>) -> Condition {
        condition.map_atoms(&mut |test| match *test {
            Condition::Between(group, 1, 1) => meaning(Atom::of(group, self.robots)).unwrap_or_else(|| test.clone()),
            _ => unreachable!("requirements only test whether a robot is in a place"),
        })
    }
}
