//! New contracts for the robots whose own have lapsed, while the others keep theirs.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Planner;
use super::flood::Flood;
use super::leg::Leg;
use crate::engine::Limit;
use crate::plan::Method;
use crate::plan::grid::{Cell, Move};

/// A robot that needs a new contract.
pub struct Lapse {
    pub robot: usize,
    /// The cells on and around the obstacles that it has just sensed.
    pub touched: FxHashSet<Cell>,
    /// What the operator proposes for it. The route begins with as much of that as is safe.
    pub lead: Vec<Move>,
}

/// A stretch of an old route, which ends in a cell that the new one must get to.
struct Stretch {
    way: Vec<Cell>,
    /// Whether it ends there for a requirement.
    errand: bool,
}

impl Planner<'_> {
    /// The next cell that a robot has to get to, and when it will.
    pub fn next_stop(&self, robot: usize) -> Option<(Cell, usize)> {
        let tick = self.stops(robot).next()?;
        Some((self.schedule.at(robot, tick), tick))
    }

    /// The coming ticks at which a robot is at an open goal, or arrives for a requirement.
    fn stops(&self, robot: usize) -> impl Iterator<Item = usize> {
        let visits = self.contracts[robot].visits.iter().filter(|(goal, _)| self.situation.open.contains_key(goal));
        let ticks = visits.map(|visit| visit.1).merge(self.schedule.errands[robot].iter().copied());
        // A robot that has strayed or was held up still owes the stop that was due now.
        let now = self.situation.tick;
        let first = now + usize::from(self.schedule.at(robot, now) == self.situation.cells[robot]);
        ticks.filter(move |&tick| tick >= first).dedup()
    }

    /// Renews some contracts, or else all. Returns the robots that have new ones.
    pub fn renew(&mut self, lapses: &[Lapse]) -> Result<Vec<usize>, Limit> {
        let robots = lapses.iter().map(|lapse| lapse.robot).collect_vec();
        let stretches = robots.iter().map(|&robot| self.stretches(robot)).collect_vec();
        let attempts: &[bool] = match self.method {
            Method::Product => &[],
            Method::Contracts if lapses.iter().all(|lapse| lapse.lead.is_empty()) => &[false],
            Method::Contracts => &[true, false],
        };
        for &led in attempts {
            robots.iter().for_each(|&robot| self.halt(robot));
            let mut routed = true;
            for (lapse, stretches) in lapses.iter().zip(&stretches) {
                routed = routed && self.reroute(lapse, if led { &lapse.lead } else { &[] }, stretches)?;
            }
            if routed && !self.course().tied && self.sign(&robots)?.is_ok_and(|shortfall| shortfall <= self.shortfall) {
                return Ok(robots);
            }
        }
        self.split()?;
        Ok(self.situation.robots().collect())
    }

    /// What a robot was still to do.
    fn stretches(&self, robot: usize) -> Vec<Stretch> {
        let stretch = |(from, to): (usize, usize)| Stretch {
            way: (from..=to).map(|tick| self.schedule.at(robot, tick)).dedup().collect(),
            errand: self.schedule.errands[robot].contains(&to),
        };
        std::iter::once(self.situation.tick).chain(self.stops(robot)).tuple_windows().map(stretch).collect()
    }

    /// Ends a robot's route where it is, which may not be where it should be.
    fn halt(&mut self, robot: usize) {
        let (now, cell) = (self.situation.tick, self.situation.cells[robot]);
        self.schedule.end_at(robot, now);
        if self.schedule.rest(robot) != cell {
            self.schedule.end_at(robot, now - 1);
            self.schedule.extend(robot, [cell]);
        }
    }

    /// Gives a robot that is halted a route through the same stops, and says whether there is one.
    fn reroute(
        &mut self,
        &Lapse { robot, ref touched, .. }: &Lapse,
        lead: &[Move],
        stretches: &[Stretch],
    ) -> Result<bool, Limit> {
        for step in lead {
            let (from, tick) = (self.schedule.rest(robot), self.schedule.end(robot));
            let to = step.after(from);
            if !self.situation.seems_free(robot, to) || !self.schedule.allows(robot, tick, from, to) {
                break;
            }
            self.schedule.extend(robot, [to]);
        }
        let led: FxHashSet<_> = self.schedule.ahead(robot, self.situation.tick).iter().skip(1).copied().collect();
        for (at, Stretch { way, errand }) in stretches.iter().enumerate() {
            let (start, target) = (self.schedule.rest(robot), way[way.len() - 1]);
            if led.contains(&target) && !errand {
                continue;
            }
            // A later witness that no new obstacle touches would be found again, so it is kept.
            let stands = at > 0 && way[0] == start && !way.iter().any(|cell| touched.contains(cell));
            let leg = Leg { robot, target, barred: &self.keeping_to(robot, way), not_before: 0 };
            if !self.travel(leg, stands.then(|| way.clone()))? {
                return Ok(false);
            }
            let arrival = self.schedule.end(robot);
            self.schedule.errands[robot].extend(errand.then_some(arrival));
        }
        self.park(robot)
    }

    /// By area: whether it is one that neither a way nor the robot's last cell is in.
    fn keeping_to(&self, robot: usize, way: &[Cell]) -> Vec<bool> {
        let mut barred = vec![true; self.situation.scenario.rules.areas.len()];
        way.iter().chain([&self.schedule.rest(robot)]).for_each(|&cell| barred[self.area(cell)] = false);
        barred
    }

    /// Takes a robot to the nearest cell in which it can stay for ever.
    fn park(&mut self, robot: usize) -> Result<bool, Limit> {
        let (start, end) = (self.schedule.rest(robot), self.schedule.end(robot));
        let free_from = |cell| self.schedule.free_from(robot, cell);
        if free_from(start).is_some_and(|free| free <= end) {
            return Ok(true);
        }
        let open = |cell| self.situation.seems_free(robot, cell) && free_from(cell).is_some();
        let mut flood = Flood::new(&self.situation.scenario.grid, start);
        let bay = flood
            .through(open)
            .find_map(|(cell, moves)| Some((cell, free_from(cell).filter(|&free| free <= end + moves)?)));
        let Some((target, not_before)) = bay else { return Ok(false) };
        self.travel(Leg { robot, target, barred: &self.keeping_to(robot, &flood.way_to(target)), not_before }, None)
    }
}
