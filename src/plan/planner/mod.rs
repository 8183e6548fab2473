//! The autonomous planner: it keeps one verified contract for each robot, and makes new ones when they lapse.

mod auction;
mod flood;
mod leg;
mod renew;
mod schedule;
mod shove;
mod survey;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use renew::Lapse;
pub use survey::Hopeless;

use self::flood::Guide;
use self::schedule::Schedule;
use super::Method;
use super::contract::{Contract, compose, verify};
use super::grid::{Cell, distance};
use super::product::Product;
use super::robot_name;
use super::rules::Course;
use super::situation::Situation;
use crate::engine::{Limit, Options, Quest};

/// The most states and goals of a search of the whole product, when no contracts are found otherwise.
const MOST_STATES: usize = 3_000_000;
const MOST_GOALS: usize = 64;

/// Why the contracts do not give the whole task.
#[derive(Clone, Copy)]
pub enum Impasse {
    /// The product has no witness from where the robots stood at this tick.
    Impossible(usize),
    /// The product is too large to tell.
    Unknown,
}

pub struct Planner<'a> {
    pub situation: Situation<'a>,
    /// By robot.
    pub contracts: Vec<Contract>,
    /// All that has been given up.
    pub hopeless: Hopeless,
    pub impasse: Option<Impasse>,
    /// How much of the task the contracts leave undone.
    shortfall: usize,
    schedule: Schedule,
    guides: FxHashMap<Cell, Guide<'a>>,
    guide_memory: usize,
    method: Method,
    options: &'a Options,
}

/// A search that passed its own limit of states has found nothing, and the run goes on.
fn bounded<T>(outcome: Result<Option<T>, Limit>) -> Result<Option<T>, Limit> {
    if let Err(Limit::Beyond(_)) = outcome { Ok(None) } else { outcome }
}

impl<'a> Planner<'a> {
    /// One that has no contracts yet.
    pub fn new(situation: Situation<'a>, method: Method, options: &'a Options) -> Self {
        Self {
            contracts: vec![Contract::default(); situation.cells.len()],
            hopeless: Hopeless::default(),
            impasse: None,
            shortfall: 0,
            schedule: Schedule::new(situation.tick, &situation.cells),
            guides: FxHashMap::default(),
            guide_memory: 0,
            situation,
            method,
            options,
        }
    }

    /// Where a robot's contract has it at a tick.
    pub fn planned(&self, robot: usize, tick: usize) -> Cell {
        self.schedule.at(robot, tick)
    }

    /// Whether a robot is still to be in a cell.
    pub fn will_pass(&self, robot: usize, cell: Cell) -> bool {
        self.schedule.users(cell, self.situation.tick + 1).contains(&robot)
            && self.schedule.end(robot) > self.situation.tick
    }

    /// Whether every route has ended.
    pub fn is_spent(&self) -> bool {
        self.schedule.horizon() <= self.situation.tick
    }

    /// Gives up what is shown to be impossible.
    pub fn survey(&mut self) {
        let Hopeless { goals, clauses } = survey::hopeless(&self.situation);
        goals.keys().for_each(|goal| _ = self.situation.open.remove(goal));
        clauses.keys().for_each(|&clause| self.situation.pursued[clause] = false);
        self.hopeless.goals.extend(goals);
        self.hopeless.clauses.extend(clauses);
    }

    /// Splits what is left of the task afresh.
    pub fn split(&mut self) -> Result<(), Limit> {
        self.survey();
        self.clear();
        match self.method {
            Method::Contracts => _ = self.auction()? || self.plan_jointly()?,
            Method::Product => _ = self.plan_jointly()? || self.auction()?,
        }
        let everybody = self.situation.robots().collect_vec();
        self.shortfall =
            self.sign(&everybody)?.map_err(|flaw| Limit::Beyond(format!("no sound contracts were found: {flaw}")))?;
        Ok(())
    }

    fn clear(&mut self) {
        self.schedule = Schedule::new(self.situation.tick, &self.situation.cells);
    }

    /// Replaces the schedule by a witness of the whole product, if one is found.
    fn plan_jointly(&mut self) -> Result<bool, Limit> {
        if self.impasse.is_some() {
            return Ok(false);
        }
        let (situation, everybody) = (&self.situation, self.situation.robots().collect_vec());
        let goals = situation.open.keys().copied().sorted().collect_vec();
        let search = || {
            if goals.len() > MOST_GOALS {
                return Err(Limit::Beyond(format!("the product takes at most {MOST_GOALS} goals")));
            }
            let product = Product::new(situation, &everybody, &situation.cells, &situation.progress, &goals)?;
            let (target, span) = (product.done(&situation.pursued), situation.scenario.grid.size.iter().sum::<u32>());
            let estimate = |marking: &[u32]| {
                let open = goals.iter().zip(&product.visited).filter(|(_, flag)| marking[flag.index()] == 0);
                let ways = open
                    .clone()
                    .cartesian_product(&product.bodies)
                    .map(|((&goal, _), body)| distance(goal, body.cell(marking)));
                3 * (ways.min().unwrap_or(0) + span * open.count() as u32)
            };
            let cost = |transition, marking: &[u32]| product.cost(transition, marking);
            let witness = match self.method {
                Method::Contracts => Quest { target, cost: &cost, estimate: &estimate, most_states: MOST_STATES }
                    .witness(&product.net, self.options),
                Method::Product => product.shortest(target, self.options),
            };
            Ok(witness?.map(|witness| product.routes(&witness)))
        };
        match search() {
            Ok(Some(routes)) => {
                self.clear();
                self.join(&everybody, routes);
            }
            Ok(None) => self.impasse = Some(Impasse::Impossible(self.situation.tick)),
            Err(Limit::Beyond(_)) if self.method == Method::Contracts => self.impasse = Some(Impasse::Unknown),
            Err(limit) => return Err(limit),
        }
        Ok(self.impasse.is_none())
    }

    /// Adds routes that some robots begin together, once all are at rest.
    fn join(&mut self, robots: &[usize], routes: Vec<Vec<Cell>>) {
        let horizon = self.schedule.horizon();
        for (&robot, route) in robots.iter().zip(routes) {
            self.schedule.end_at(robot, horizon);
            self.schedule.extend(robot, route.into_iter().skip(1));
        }
    }

    /// Cuts each robot's route back to a tick.
    fn undo(&mut self, ends: &[usize]) {
        ends.iter().enumerate().for_each(|(robot, &end)| self.schedule.end_at(robot, end));
    }

    /// Makes contracts of some robots' routes, verifies each and composes all. Returns how much of the task they leave
    /// undone, or their flaw. A contract assumes only those made before it.
    fn sign(&mut self, robots: &[usize]) -> Result<Result<usize, String>, Limit> {
        let (now, mut unsigned) = (self.situation.tick, vec![false; self.contracts.len()]);
        robots.iter().for_each(|&robot| unsigned[robot] = true);
        self.contracts.iter_mut().for_each(|contract| contract.assumes.retain(|&other| !unsigned[other]));
        for &robot in robots {
            let assumes = self.schedule.crossing(robot, now).into_iter().filter(|&other| !unsigned[other]).collect();
            self.contracts[robot] = Contract::new(&self.situation, self.schedule.ahead(robot, now).to_vec(), assumes);
            unsigned[robot] = false;
            if !verify(&self.situation, &self.contracts, robot, self.options)? {
                return Ok(Err(format!("{} cannot keep its route", robot_name(robot))));
            }
        }
        Ok(compose(&self.situation, &self.contracts, robots))
    }

    fn area(&self, cell: Cell) -> usize {
        self.situation.scenario.rules.area(cell)
    }

    /// What the schedule does to the requirements.
    fn course(&self) -> Course {
        let Situation { scenario, progress, tick, .. } = &self.situation;
        scenario.rules.follow(progress, [*tick, self.schedule.horizon()], |robot, tick| self.schedule.at(robot, tick))
    }
}
