//! A validator of plans and a search of all joint moves. They share nothing with the planner.

use std::collections::{HashSet, VecDeque};

use itertools::Itertools;
use serde_json::Value;

pub type Cell = [i64; 2];

pub struct Floor(Vec<Vec<u8>>);

impl Floor {
    pub fn new(grid: &str) -> Self {
        Self(grid.split_whitespace().map(|row| row.as_bytes().to_vec()).collect())
    }

    pub fn all(&self, kind: u8) -> Vec<Cell> {
        let cells = (0..self.0.len()).cartesian_product(0..self.0[0].len());
        cells
            .filter(|&(row, column)| self.0[row][column] == kind)
            .map(|(row, column)| [row as i64, column as i64])
            .collect()
    }

    fn is_free(&self, [row, column]: Cell) -> bool {
        self.0.get(row as usize).and_then(|row| row.get(column as usize)).is_some_and(|cell| b".GR".contains(cell))
    }

    fn next(&self, [row, column]: Cell) -> Vec<Cell> {
        let cells = [[row, column], [row - 1, column], [row + 1, column], [row, column - 1], [row, column + 1]];
        cells.into_iter().filter(|&cell| self.is_free(cell)).collect()
    }

    pub fn reachable_goals(&self) -> Vec<Cell> {
        let (mut open, mut seen) = (self.all(b'R'), HashSet::new());
        while let Some(cell) = open.pop() {
            if seen.insert(cell) {
                open.extend(self.next(cell));
            }
        }
        self.all(b'G').into_iter().filter(|goal| seen.contains(goal)).collect()
    }

    /// Checks that the paths are legal, and returns the team's cells at each tick.
    pub fn validate(&self, plan: &Value) -> Vec<Vec<Cell>> {
        let paths = plan["robots"].as_array().unwrap().iter().map(|robot| robot["path"].clone());
        let paths: Vec<Vec<Cell>> = paths.map(|path| serde_json::from_value(path).unwrap()).collect();
        let lengths = ["trust", "mode", "performance"].map(|field| plan[field].as_array().unwrap().len());
        assert!(paths.iter().map(Vec::len).chain(lengths).all_equal());
        let ticks = (0..lengths[0]).map(|tick| paths.iter().map(|path| path[tick]).collect_vec()).collect_vec();
        assert_eq!(ticks[0], self.all(b'R'));
        for (tick, (before, after)) in ticks.iter().tuple_windows().enumerate() {
            assert!(before.iter().zip(after).all(|(from, to)| self.next(*from).contains(to)), "a bad move at {tick}");
            assert!(is_apart(before, after), "a collision at {tick}");
        }
        for (goal, cell) in plan["goals"].as_array().unwrap().iter().zip_eq(self.all(b'G')) {
            let first = ticks.iter().position(|cells| cells.contains(&cell));
            assert_eq!((&goal["tick"], goal["verdict"] == "holds"), (&Value::from(first), first.is_some()));
        }
        ticks
    }

    /// The fewest ticks in which the team can visit every goal and meet the demands, knowing every obstacle.
    pub fn fewest_ticks(&self, demands: &[Demand]) -> Option<usize> {
        let demands = demands
            .iter()
            .copied()
            .chain(self.all(b'G').into_iter().map(|goal| Demand::Visit(None, goal)))
            .collect_vec();
        let start = (self.all(b'R'), Demand::read(&demands, 0, &self.all(b'R'))?);
        let (mut seen, mut open) = (HashSet::from([start.clone()]), VecDeque::from([(start, 0)]));
        while let Some(((cells, memory), ticks)) = open.pop_front() {
            if Demand::are_met(&demands, memory, &cells) {
                return Some(ticks);
            }
            let moves = cells.iter().map(|&cell| self.next(cell)).multi_cartesian_product();
            let states = moves
                .filter(|next| is_apart(&cells, next))
                .filter_map(|next| Some((next.clone(), Demand::read(&demands, memory, &next)?)));
            open.extend(states.filter(|state| seen.insert(state.clone())).map(|state| (state, ticks + 1)));
        }
        None
    }
}

fn is_apart(before: &[Cell], after: &[Cell]) -> bool {
    let apart = |a: usize, b: usize| after[a] != after[b] && (before[a], before[b]) != (after[b], after[a]);
    (0..before.len()).all(|a| (0..a).all(|b| apart(a, b)))
}

/// A requirement on one robot or on any, with a monitor of one bit.
#[derive(Clone, Copy, Debug)]
pub enum Demand {
    Visit(Option<usize>, Cell),
    Avoid(Option<usize>, Cell),
    EndAt(Option<usize>, Cell),
    /// The first cell is visited, and the second not until after that.
    Order(Option<usize>, Cell, Cell),
    /// Once somebody has been in the first cell, nobody is in the second.
    Closes(Cell, Cell),
    /// Each visit of the first cell is followed by one of the second.
    Answer(Cell, Cell),
}

fn is_at(robot: Option<usize>, cell: Cell, cells: &[Cell]) -> bool {
    robot.map_or(cells.contains(&cell), |robot| cells[robot] == cell)
}

impl Demand {
    /// The monitors' bits after a tick, unless a demand is broken.
    fn read(demands: &[Self], memory: u32, cells: &[Cell]) -> Option<u32> {
        let at = |robot, cell| is_at(robot, cell, cells);
        let bits = demands.iter().enumerate().map(|(bit, &demand)| {
            let was = memory >> bit & 1 == 1;
            let is = match demand {
                Self::Visit(robot, cell) => Some(was || at(robot, cell)),
                Self::Avoid(robot, cell) => (!at(robot, cell)).then_some(false),
                Self::EndAt(..) => Some(false),
                Self::Order(robot, first, then) => (was || !at(None, then)).then_some(was || at(robot, first)),
                Self::Closes(first, then) => Some(was || at(None, first)).filter(|&closed| !closed || !at(None, then)),
                Self::Answer(first, then) => Some((was || at(None, first)) && !at(None, then)),
            };
            Some(u32::from(is?) << bit)
        });
        bits.sum()
    }

    fn are_met(demands: &[Self], memory: u32, cells: &[Cell]) -> bool {
        demands.iter().enumerate().all(|(bit, &demand)| match demand {
            Self::Visit(..) | Self::Order(..) => memory >> bit & 1 == 1,
            Self::Answer(..) => memory >> bit & 1 == 0,
            Self::EndAt(robot, cell) => is_at(robot, cell, cells),
            Self::Avoid(..) | Self::Closes(..) => true,
        })
    }

    /// Whether a run meets it, or nothing if the run breaks it.
    pub fn judge(self, ticks: &[Vec<Cell>]) -> Option<bool> {
        let memory = ticks.iter().try_fold(0, |memory, cells| Self::read(&[self], memory, cells))?;
        Some(Self::are_met(&[self], memory, &ticks[ticks.len() - 1]))
    }

    /// The `[zones]` and `[requirements]` of a scenario.
    pub fn written(demands: &[Self]) -> String {
        let mut cells = Vec::new();
        let mut atom = |robot: Option<usize>, cell: Cell| {
            cells.push(cell);
            format!("{}z{}_{}", robot.map(|robot| format!("r{} : ", robot + 1)).unwrap_or_default(), cell[0], cell[1])
        };
        let formulas = demands.iter().map(|&demand| match demand {
            Self::Visit(robot, cell) => format!("F {}", atom(robot, cell)),
            Self::Avoid(robot, cell) => format!("never {}", atom(robot, cell)),
            Self::EndAt(robot, cell) => format!("F G {}", atom(robot, cell)),
            Self::Order(robot, first, then) => {
                format!("not {1} U ({0} and not {1})", atom(robot, first), atom(None, then))
            }
            Self::Closes(first, then) => format!("G ({} => G not {})", atom(None, first), atom(None, then)),
            Self::Answer(first, then) => format!("{} leads to {}", atom(None, first), atom(None, then)),
        });
        let formulas = formulas.enumerate().map(|(at, formula)| format!("d{at} = '{formula}'\n")).join("");
        let zones = cells.iter().unique().map(|cell| format!("z{}_{} = [{cell:?}]\n", cell[0], cell[1])).join("");
        format!("[zones]\n{zones}[requirements]\n{formulas}")
    }
}
