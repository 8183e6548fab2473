//! The paper's monitor and checker. A filter picks out what lies ahead of a move, a recogniser turns that into events,
//! and a [`Monitor`] that follows those says whether the move is one to avoid.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::check::Checker;
use crate::live::{Monitor, Setup};
use crate::model::Model;
use crate::plan::grid::Cell;
use crate::plan::situation::Situation;
use crate::source::Source;

/// Why a move is unsafe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hazard {
    /// It leads onto an obstacle, or off the grid.
    Obstacle,
    /// Another robot would be in the same cell.
    Collision,
    /// Another robot comes the other way.
    Swap,
    /// It would break a requirement.
    Requirement,
}

/// What the filter passes on about one move.
struct Sample {
    obstacle: bool,
    taken: bool,
    oncoming: bool,
    forbidden: bool,
}

impl Sample {
    /// The event recogniser: one event for each resource of `watch.rl`.
    fn events(&self) -> [&'static str; 3] {
        [
            if self.obstacle { "robot.obstacle_ahead" } else { "robot.ground_free" },
            match (self.taken, self.oncoming) {
                (true, _) => "robot.cell_taken",
                (_, true) => "robot.robot_oncoming",
                _ => "robot.way_clear",
            },
            if self.forbidden { "robot.cell_forbidden" } else { "robot.cell_allowed" },
        ]
    }
}

pub struct Watch {
    monitor: Monitor,
    /// The events that it was last told.
    told: [&'static str; 3],
}

impl Watch {
    pub fn new() -> Self {
        let properties = [Source::new("watch.props", include_str!("watch.props"))];
        let monitor = Model::parse(Source::new("watch.rl", include_str!("watch.rl")))
            .and_then(|model| Checker::new(model, &properties, &[]))
            .and_then(|checker| Monitor::new(checker, &Setup::default()));
        Self { monitor: monitor.expect("the built-in model is valid"), told: [""; 3] }
    }

    fn check(&mut self, sample: &Sample) -> Option<Hazard> {
        for (event, told) in sample.events().into_iter().zip(&mut self.told) {
            if std::mem::replace(told, event) != event {
                self.monitor.act(event).expect("events are enabled while the robot is still");
            }
        }
        let hazards = [Hazard::Obstacle, Hazard::Collision, Hazard::Swap, Hazard::Requirement];
        let mut predictions = self.monitor.reading().properties.iter().zip(hazards);
        predictions
            .find(|(prediction, _)| !prediction.complete || !prediction.avoid.is_empty())
            .map(|(_, hazard)| hazard)
    }

    /// Stops the robots whose moves to `targets` are unsafe, until the rest are safe together, and returns them. Those
    /// that come first in `order` are stopped first.
    pub fn vet(&mut self, situation: &Situation, targets: &mut [Cell], order: &[usize]) -> Vec<(usize, Hazard)> {
        let (cells, rules) = (&situation.cells, &situation.scenario.rules);
        let standing: FxHashMap<_, _> = cells.iter().copied().zip(0_usize..).collect();
        let (mut claims, mut stopped) = (targets.iter().copied().counts(), Vec::new());
        let breaches = |targets: &[Cell]| {
            let clauses = rules.step(&situation.progress, &rules.atoms_at(targets));
            clauses.iter().filter(|states| states.is_empty()).count()
        };
        // A requirement is held against a robot if stopping it helps, and only then against any that changes area.
        let mut exacting = false;
        loop {
            let (before, mut broken) = (stopped.len(), breaches(targets));
            for &robot in order {
                let (from, to) = (cells[robot], targets[robot]);
                if from == to {
                    continue;
                }
                let obstacle = !situation.seems_free(robot, to);
                let stopping = || [&targets[..robot], &[from], &targets[robot + 1..]].concat();
                let sample = Sample {
                    obstacle,
                    taken: claims[&to] > 1,
                    oncoming: standing.get(&to).is_some_and(|&other| targets[other] == from),
                    forbidden: broken > 0
                        && rules.area(from) != rules.area(to)
                        && (exacting || breaches(&stopping()) < broken),
                };
                if let Some(hazard) = self.check(&sample) {
                    *claims.entry(to).or_default() -= 1;
                    *claims.entry(from).or_default() += 1;
                    targets[robot] = from;
                    broken = breaches(targets);
                    stopped.push((robot, hazard));
                }
            }
            if stopped.len() == before && (broken == 0 || std::mem::replace(&mut exacting, true)) {
                return stopped;
            }
        }
    }
}
