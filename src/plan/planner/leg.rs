//! One robot's way to one cell, as the checker's witness.

use std::iter::{once, repeat_n};
use std::sync::Arc;

use itertools::Itertools;

use super::flood::{Guide, STEP, price};
use super::{Planner, bounded};
use crate::engine::{Limit, Quest};
use crate::net::{Condition, Rows, TransitionId};
use crate::plan::grid::{Cell, Ground, Move, distance, key};
use crate::plan::nets::{RobotNet, Traffic};

/// A robot waits this long for its way to clear before it looks for another.
const PATIENCE: usize = 2;
/// The most states of a search through the traffic.
const MOST_STATES: usize = 100_000;
/// The most bytes in all the guides that are kept.
const GUIDE_MEMORY: usize = 128 << 20;

/// A way that is to be added to a robot's route.
#[derive(Clone, Copy)]
pub struct Leg<'a> {
    pub robot: usize,
    pub target: Cell,
    /// By area: whether to keep out of it.
    pub barred: &'a [bool],
    /// The earliest tick at which it may end.
    pub not_before: usize,
}

impl Planner<'_> {
    /// Adds a leg to the schedule, if there is a way. An `earlier` witness is tried first.
    pub(super) fn travel(&mut self, leg: Leg, earlier: Option<Vec<Cell>>) -> Result<bool, Limit> {
        let Some(way) = earlier.map_or_else(|| self.way(leg), |way| Ok(Some(way)))? else { return Ok(false) };
        let (robot, start) = (leg.robot, self.schedule.end(leg.robot));
        let delayed = |delay: usize| repeat_n(way[0], delay).chain(way.iter().copied());
        let fits = |&delay: &usize| {
            delayed(delay)
                .tuple_windows()
                .zip(start..)
                .all(|((from, to), tick)| self.schedule.allows(robot, tick, from, to))
        };
        let least = leg.not_before.saturating_sub(start + way.len() - 1);
        let waiting = |first: usize, last: usize| Some(delayed((first..=last).find(fits)?).collect_vec());
        let cells = match waiting(least, least + PATIENCE) {
            Some(cells) => Some(cells),
            None => self.way_through_traffic(leg)?.or_else(|| waiting(least, self.schedule.horizon() - start)),
        };
        Ok(cells.map(|cells| self.schedule.extend(robot, cells.into_iter().skip(1))).is_some())
    }

    /// The net of a robot that keeps off the cells in which the others come to rest, and those cells.
    fn net(&self, Leg { robot, barred, .. }: Leg) -> (RobotNet, Arc<Rows>) {
        let others = self.situation.robots().filter(|&other| other != robot);
        let parked = Arc::new(others.map(|other| key(self.schedule.rest(other))).collect());
        let net = RobotNet::new(&self.situation, robot, self.schedule.rest(robot), |body| {
            body.among(&parked) | body.trespasses(&self.situation.scenario.rules, barred)
        });
        (net, parked)
    }

    fn cost(&self, robot: usize, transition: TransitionId, cell: Cell) -> u32 {
        if Move::ALL[transition.index()] == Move::Wait { 1 } else { price(self.situation.is_tight(robot, cell)) }
    }

    /// The cheapest way, whoever may be passing.
    fn way(&mut self, leg: Leg) -> Result<Option<Vec<Cell>>, Limit> {
        let (grid, (alone, _)) = (&self.situation.scenario.grid, self.net(leg));
        if self.guide_memory > GUIDE_MEMORY {
            (self.guides, self.guide_memory) = Default::default();
        }
        // A guide knows only the walls, so it serves every robot, whatever they sense later.
        let kept = self.guides.remove(&leg.target).inspect(|kept| self.guide_memory -= kept.size());
        let mut guide = kept.unwrap_or_else(|| Guide::new(grid, leg.target));
        let witness = {
            let tight = |cell| (grid[cell] != Ground::Wall).then(|| grid.is_beside_wall(cell));
            let bound = guide.from(self.schedule.rest(leg.robot), tight);
            let quest = Quest {
                target: alone.body.at(leg.target),
                cost: &|transition, marking| self.cost(leg.robot, transition, alone.body.cell(marking)),
                estimate: &|marking| bound(alone.body.cell(marking)),
                most_states: usize::MAX,
            };
            quest.witness(&alone.net, self.options)?
        };
        self.guide_memory += guide.size();
        self.guides.insert(leg.target, guide);
        Ok(witness.map(|witness| alone.cells(&witness)))
    }

    /// The cheapest way on the assumption that the others keep their routes.
    fn way_through_traffic(&self, leg: Leg) -> Result<Option<Vec<Cell>>, Limit> {
        let (situation, robot) = (&self.situation, leg.robot);
        let (start, first) = (self.schedule.rest(robot), self.schedule.end(robot));
        let mut traffic = Traffic::default();
        for route in situation.robots().filter(|&other| other != robot).map(|other| self.schedule.ahead(other, first)) {
            let steps = route.iter().chain(once(&route[route.len() - 1])).tuple_windows().enumerate();
            let near = steps.filter(|&(tick, (&cell, _))| distance(start, cell) as usize <= tick + 1);
            near.for_each(|(tick, (&cell, &next))| traffic.add(tick, cell, next));
        }
        let not_before = leg.not_before.saturating_sub(first) as u32;
        let ((mut alone, parked), last) = (self.net(leg), traffic.end.max(not_before));
        let clock = alone.assume(traffic, last);

        let mut guide = Guide::new(&situation.scenario.grid, leg.target);
        let bound = guide.from(start, |cell| {
            let barred = leg.barred[situation.scenario.rules.area(cell)] || parked.contains(&key(cell));
            (cell == start || situation.seems_free(robot, cell) && !barred).then(|| situation.is_tight(robot, cell))
        });
        let quest = Quest {
            target: alone.body.at(leg.target) & Condition::at_least(clock, not_before),
            cost: &|transition, marking| self.cost(robot, transition, alone.body.cell(marking)),
            estimate: &|marking| {
                let moving = bound(alone.body.cell(marking));
                moving + not_before.saturating_sub(marking[clock.index()] + moving / STEP)
            },
            most_states: MOST_STATES,
        };
        Ok(bounded(quest.witness(&alone.net, self.options))?.map(|witness| alone.cells(&witness)))
    }
}
