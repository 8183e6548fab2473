//! Motion planning for teams with a human in the loop, after Fooladi Mahani and Wang.
//!
//! Each path is the checker's witness, the team is held together by assume-guarantee contracts, and a
//! [`Monitor`](crate::live::Monitor) vets every move.
//!
//! ```
//! use skillcheck::plan::{Scenario, Settings};
//! use skillcheck::report::Verdict;
//! use skillcheck::source::Source;
//!
//! let scenario = Scenario::read(&Source::new("hall.toml", "grid = 'R..G'"))?;
//! let plan = scenario.plan(&Settings::default(), &mut |_| None);
//! assert_eq!(plan.verdict, Verdict::Holds);
//! assert_eq!(plan.robots[0].path, [[0, 0], [0, 1], [0, 2], [0, 3]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod contract;
mod grid;
mod human;
mod nets;
mod outcome;
mod planner;
mod product;
mod read;
mod rules;
mod run;
mod situation;

use std::sync::Arc;

pub use grid::Cell;
pub use human::{Fatigue, Hazard, Mode, Operator, Performance, Prompt, Script, Terminal, Trust};
pub use outcome::{Blocked, Goal, Plan, Requirement, Robot, Sighting, Terms, Visit, Zone};

use crate::engine::Options;
use crate::source::{Diagnostic, Source};

/// A floor, a team and its task.
pub struct Scenario {
    /// Who proposes paths.
    pub operator: Operator,
    /// The coefficients of trust.
    pub trust: Trust,
    grid: grid::Grid,
    robots: Vec<Cell>,
    goals: Vec<Cell>,
    zones: Vec<rules::Place>,
    rules: rules::Rules,
    sensor_range: f64,
    frame: Option<read::Frame>,
    sources: Vec<Arc<Source>>,
    warnings: Vec<Diagnostic>,
}

impl Scenario {
    /// The files that it was read from.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.sources.iter()
    }

    /// What is legal in those files, but unlikely to be meant.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.warnings.iter()
    }
}

/// How the robots' routes are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Robot by robot, under assumptions about the others.
    #[default]
    Contracts,
    /// In the joint product: the fewest ticks, at a cost that is exponential in the size of the team.
    Product,
}

/// How to run a scenario.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// How routes are found.
    pub method: Method,
    /// The one mode to stay in. With none, trust decides.
    pub mode: Option<Mode>,
    /// Whether to check the first contracts on the joint product too.
    pub confirm: bool,
    /// The limits, and the engine for the joint product.
    pub options: Options,
}

fn robot_name(robot: usize) -> String {
    format!("r{}", robot + 1)
}

fn goal_name(goal: usize) -> String {
    format!("g{}", goal + 1)
}
