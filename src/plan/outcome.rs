//! What a run did, as plain data. It serializes as the JSON format.

use itertools::Itertools;
use serde::Serialize;

use super::contract::Contract;
use super::grid::{Cell, Ground, Move};
use super::human::{Hazard, Mode, Performance, Trust};
use super::planner::{Impasse, Planner};
use super::situation::Situation;
use super::{Scenario, goal_name, robot_name};
use crate::engine::Limit;
use crate::source::Span;
use crate::source::provenance::Provenance;
use crate::verdict::Verdict;

/// A run of a team, from the start to the end of its task.
#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    /// The tool that made it, and the files that it read.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// Whether the whole task was done, is impossible, or neither is known.
    pub verdict: Verdict,
    /// The rows of the grid, with the characters of a scenario.
    pub grid: Vec<String>,
    /// In cells.
    pub sensor_range: f64,
    /// The zones.
    pub zones: Vec<Zone>,
    /// The robots.
    pub robots: Vec<Robot>,
    /// The goals.
    pub goals: Vec<Goal>,
    /// The requirements.
    pub requirements: Vec<Requirement>,
    /// The contracts that the robots set out with.
    pub contracts: Vec<Terms>,
    /// What the joint product says of those, if it was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmed: Option<Verdict>,
    /// Each later contract, as far as its first stop.
    pub renewals: Vec<Terms>,
    /// The moves that the runtime checker stopped.
    pub blocked: Vec<Blocked>,
    /// Whether there was an operator.
    pub operator: bool,
    /// The coefficients of trust.
    pub trust_model: Trust,
    /// By tick.
    pub trust: Vec<f64>,
    /// By tick: who plans the move to the next.
    pub mode: Vec<Mode>,
    /// By tick.
    pub performance: Vec<Performance>,
}

/// A named rectangle.
#[derive(Clone, Debug, Serialize)]
pub struct Zone {
    /// Its name.
    pub name: String,
    /// Its top left and bottom right cells.
    pub corners: [Cell; 2],
}

/// What one robot did.
#[derive(Clone, Debug, Serialize)]
pub struct Robot {
    /// `r1`, `r2` and so on.
    pub name: String,
    /// Its cell at each tick, from the start.
    pub path: Vec<Cell>,
    /// On a map: the x and y of the centres of those cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path_metres: Vec<[f64; 2]>,
    /// The hidden obstacles that it came to know.
    pub sensed: Vec<Sighting>,
}

/// A hidden obstacle, and when a robot sensed it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sighting {
    /// When.
    pub tick: usize,
    /// Where it is.
    pub cell: Cell,
}

/// What became of a goal.
#[derive(Clone, Debug, Serialize)]
pub struct Goal {
    /// `g1`, `g2` and so on.
    pub name: String,
    /// Where it is.
    pub cell: Cell,
    /// It holds if it was visited, and is violated if that is impossible.
    pub verdict: Verdict,
    /// The first robot on it.
    pub robot: Option<String>,
    /// When that was.
    pub tick: Option<usize>,
    /// Why it was not visited.
    pub reason: Option<String>,
}

/// What became of a requirement.
#[derive(Clone, Debug, Serialize)]
pub struct Requirement {
    /// Its name.
    pub name: String,
    /// Its formula.
    pub formula: String,
    /// Where it is written.
    pub location: Span,
    /// Whether the run meets it, with the robots staying in their last cells for ever.
    pub verdict: Verdict,
    /// Why it does not.
    pub reason: Option<String>,
}

/// The terms of a contract.
#[derive(Clone, Debug, Serialize)]
pub struct Terms {
    /// Whose it is.
    pub robot: String,
    /// When it was made.
    pub tick: usize,
    /// It assumes that these robots keep their routes.
    pub assumes: Vec<String>,
    /// It guarantees these moves: `N`, `E`, `S`, `W`, or `.` to wait.
    pub route: String,
    /// It guarantees these visits.
    pub visits: Vec<Visit>,
}

/// A promise to be on a goal.
#[derive(Clone, Debug, Serialize)]
pub struct Visit {
    /// The goal.
    pub goal: String,
    /// When.
    pub tick: usize,
}

/// A move that was not made.
#[derive(Clone, Debug, Serialize)]
pub struct Blocked {
    /// The tick from which it would have led to the next.
    pub tick: usize,
    /// The robot, which waited instead.
    pub robot: String,
    /// `N`, `E`, `S` or `W`.
    #[serde(rename = "move")]
    pub step: char,
    /// Whether the operator or the planner asked for it.
    pub mode: Mode,
    /// Why it is unsafe.
    pub hazard: Hazard,
}

impl Robot {
    /// How many moves it made, without waits.
    pub fn moves(&self) -> usize {
        self.path.iter().dedup().count() - 1
    }
}

impl Terms {
    /// The terms of a contract, up to a tick.
    pub(super) fn of(situation: &Situation, robot: usize, contract: &Contract, last: usize) -> Self {
        let visits = contract.visits.iter().take_while(|visit| visit.1 <= last);
        Self {
            robot: robot_name(robot),
            tick: contract.tick,
            assumes: contract.assumes.iter().copied().map(robot_name).collect(),
            route: Move::along(&contract.route).take(last - contract.tick).map(Move::letter).collect(),
            visits: visits.map(|(cell, tick)| Visit { goal: goal_name(situation.open[cell]), tick: *tick }).collect(),
        }
    }
}

impl Plan {
    /// The run before its first tick.
    pub(super) fn new(scenario: &Scenario, operator: bool) -> Self {
        let grid = &scenario.grid;
        let drawn = |cell| match grid[cell] {
            Ground::Free => b'.',
            Ground::Wall => b'#',
            Ground::Hidden => b'x',
        };
        let mut cells = grid.cells().map(drawn).collect_vec();
        scenario.goals.iter().for_each(|&goal| cells[grid.index(goal)] = b'G');
        scenario.robots.iter().for_each(|&robot| cells[grid.index(robot)] = b'R');
        let robot = |at| Robot { name: robot_name(at), path: Vec::new(), path_metres: Vec::new(), sensed: Vec::new() };
        let goal = |(at, &cell)| Goal {
            name: goal_name(at),
            cell,
            verdict: Verdict::Unknown,
            robot: None,
            tick: None,
            reason: None,
        };
        Self {
            provenance: Provenance::of(scenario.sources()),
            verdict: Verdict::Unknown,
            grid: cells.chunks(grid.size[1] as usize).map(|row| String::from_utf8_lossy(row).into_owned()).collect(),
            sensor_range: scenario.sensor_range,
            zones: scenario.zones.iter().map(|zone| Zone { name: zone.name.clone(), corners: zone.corners }).collect(),
            robots: (0..scenario.robots.len()).map(robot).collect(),
            goals: scenario.goals.iter().enumerate().map(goal).collect(),
            requirements: Vec::new(),
            contracts: Vec::new(),
            confirmed: None,
            renewals: Vec::new(),
            blocked: Vec::new(),
            operator,
            trust_model: scenario.trust,
            trust: Vec::new(),
            mode: Vec::new(),
            performance: Vec::new(),
        }
    }

    /// Gives the verdicts, once the run has ended by itself or at a limit.
    pub(super) fn conclude(&mut self, planner: &Planner, limit: Option<Limit>) {
        let Planner { situation, hopeless, impasse, .. } = planner;
        let (scenario, rules) = (situation.scenario, &situation.scenario.rules);
        let broken = |at: usize| format!("`{}` is broken at tick {}", rules.requirements[at].name, situation.tick);
        // What is said of all that is left undone without a reason of its own.
        let (verdict, reason) = match (rules.broken(&situation.progress), impasse, limit) {
            (Some(at), ..) => (Verdict::Unknown, format!("the run ended, because {}", broken(at))),
            (_, Some(Impasse::Impossible(tick)), _) => (
                Verdict::Violated,
                format!("no run of the team from its cells at tick {tick} does this as well as the rest of the task"),
            ),
            (_, _, Some(limit)) => (Verdict::Unknown, limit.to_string()),
            _ => (
                Verdict::Unknown,
                "no contracts were found for it, and the joint product is too large to search".to_owned(),
            ),
        };

        for goal in self.goals.iter_mut().filter(|goal| goal.tick.is_none()) {
            (goal.verdict, goal.reason) = match hopeless.goals.get(&goal.cell) {
                Some(reason) => (Verdict::Violated, Some(reason.clone())),
                None => (verdict, Some(reason.clone())),
            };
        }
        let atoms = rules.atoms_at(&situation.cells);
        for (at, requirement) in rules.requirements.iter().enumerate() {
            let clauses =
                rules.clauses.iter().zip(&situation.progress).enumerate().filter(|(_, (it, _))| it.requirement == at);
            let unmet = clauses.filter(|(_, (clause, states))| !clause.is_met(states, &atoms));
            let fates = unmet.map(|(clause, (_, states))| match hopeless.clauses.get(&clause) {
                _ if states.is_empty() && situation.tick == 0 => {
                    (Verdict::Violated, "it cannot hold from where the robots start".to_owned())
                }
                _ if states.is_empty() => (Verdict::Violated, broken(at)),
                Some(reason) => (Verdict::Violated, reason.clone()),
                None => (verdict, reason.clone()),
            });
            let (verdict, reason) = fates.min_by_key(|fate| fate.0 != Verdict::Violated).unzip();
            self.requirements.push(Requirement {
                name: requirement.name.clone(),
                formula: requirement.formula.one_line(),
                location: requirement.formula.clone(),
                verdict: verdict.unwrap_or(Verdict::Holds),
                reason,
            });
        }

        let goals = self.goals.iter().map(|goal| goal.verdict);
        self.verdict = Verdict::worst(goals.chain(self.requirements.iter().map(|it| it.verdict)).chain(self.confirmed));
        for (frame, robot) in scenario.frame.iter().cycle().zip(&mut self.robots) {
            robot.path_metres = robot.path.iter().map(|&cell| frame.metres(cell)).collect();
        }
    }

    /// The number of ticks after the start.
    pub fn ticks(&self) -> usize {
        self.trust.len() - 1
    }
}
