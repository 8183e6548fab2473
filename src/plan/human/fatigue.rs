//! A simulated operator, who takes the shortest way however close to obstacles, and slips more often when tired.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;

use super::Mode;
use crate::engine::{Limit, Options, Quest};
use crate::plan::grid::{Cell, Move, distance, key};
use crate::plan::nets::RobotNet;
use crate::plan::planner::Planner;

/// The settings of a simulated operator. Fatigue is from 0 to 1, and is the chance that a move is a random one.
#[derive(Clone, Copy, Debug)]
pub struct Fatigue {
    /// Decides the slips.
    pub seed: u64,
    /// The fatigue at the start.
    pub initial: f64,
    /// The share of what is left up to 1 that a manual tick adds.
    pub tiring: f64,
    /// The share of the fatigue that an autonomous tick takes away.
    pub recovery: f64,
}

impl Default for Fatigue {
    fn default() -> Self {
        Self { seed: 0, initial: 0.0, tiring: 0.02, recovery: 0.1 }
    }
}

/// The operator's effort to get one robot to its next stop.
#[derive(Clone, Copy, Default)]
struct Effort {
    /// How many goals were open when it began, and the stop.
    aim: Option<(usize, Cell)>,
    /// The moves that are left, after which the robot is left to the planner. So every run ends.
    patience: usize,
    /// Where the last command should have taken the robot.
    expected: Cell,
}

pub struct Simulated {
    settings: Fatigue,
    pub fatigue: f64,
    random: Rng,
    /// By robot.
    efforts: Vec<Effort>,
}

impl Simulated {
    pub fn new(settings: Fatigue, robots: usize) -> Self {
        Self {
            settings,
            fatigue: settings.initial,
            random: Rng::with_seed(settings.seed),
            efforts: vec![Effort::default(); robots],
        }
    }

    /// A new path for a robot, unless the present one still serves. The operator sees what that robot knows and where
    /// the others stand, and heeds no requirement.
    pub fn propose(
        &mut self,
        planner: &Planner,
        robot: usize,
        present: &mut VecDeque<Move>,
        options: &Options,
    ) -> Result<Option<Vec<Move>>, Limit> {
        let (situation, effort, here) = (&planner.situation, &mut self.efforts[robot], planner.situation.cells[robot]);
        let ahead = present
            .iter()
            .try_fold(here, |cell, step| Some(step.after(cell)).filter(|&next| situation.seems_free(robot, next)));
        if here != std::mem::replace(&mut effort.expected, here) || ahead.is_none() {
            present.clear();
        }
        let Some(stop) = planner.next_stop(robot).filter(|_| present.is_empty()) else { return Ok(None) };
        if effort.aim.is_none_or(|(open, aim)| open > situation.open.len() && aim != stop.0) {
            (effort.aim, effort.patience) = (Some((situation.open.len(), stop.0)), 20 + 3 * (stop.1 - situation.tick));
        }
        if effort.patience == 0 {
            return Ok(None);
        }
        let others = Arc::new(situation.cells.iter().filter(|&&cell| cell != here).map(|&cell| key(cell)).collect());
        let alone = RobotNet::new(situation, robot, here, |body| body.among(&others));
        let estimate = |marking: &[u32]| distance(alone.body.cell(marking), stop.0);
        let quest =
            Quest { target: alone.body.at(stop.0), cost: &|_, _| 1, estimate: &estimate, most_states: usize::MAX };
        let Some(witness) = quest.witness(&alone.net, options)? else {
            effort.patience /= 2;
            return Ok(None);
        };
        Ok(Some(Move::along(&alone.cells(&witness)).take(effort.patience).collect()))
    }

    /// The move that the operator makes instead of the one intended, if any.
    pub fn slip(&mut self, robot: usize, intended: Move) -> Option<Move> {
        let effort = &mut self.efforts[robot];
        (effort.patience, effort.expected) = (effort.patience.saturating_sub(1), intended.after(effort.expected));
        let (slips, random) = (self.random.f64() < self.fatigue, Move::STEPS[self.random.u8(..4) as usize]);
        (slips && random != intended).then_some(random)
    }

    /// The fatigue after one more tick.
    pub fn tire(&mut self, mode: Mode) -> f64 {
        self.fatigue += match mode {
            Mode::Manual => self.settings.tiring * (1.0 - self.fatigue),
            Mode::Autonomous => -self.settings.recovery * self.fatigue,
        };
        self.fatigue
    }
}
