//! Moves robots out of the way of one that nobody can stand in for.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flood::{Flood, STEP};
use super::leg::Leg;
use super::{Planner, bounded};
use crate::engine::{Limit, Quest};
use crate::plan::grid::Cell;
use crate::plan::product::Product;

/// The most robots that manoeuvre together.
const MOST_MEMBERS: usize = 8;
/// The most states of a search for a manoeuvre.
const MOST_STATES: usize = 400_000;

impl Planner<'_> {
    /// Gets a robot to its target through the others. On failure, the caller undoes what was added.
    pub(super) fn shove(&mut self, leg: Leg) -> Result<bool, Limit> {
        let mut flood = Flood::new(&self.situation.scenario.grid, self.schedule.rest(leg.robot));
        if !flood.through(|cell| self.is_open(leg.robot, leg.barred, cell)).any(|(cell, _)| cell == leg.target) {
            return Ok(false);
        }
        let (way, mut manoeuvred) = (flood.way_to(leg.target), false);
        for here in 0..way.len() {
            let mut blockers = self.standing_on(&way[here + 1..]);
            while let Some(&first) = blockers.first()
                && self.push(first, way[here], &way[here..])?
            {
                blockers = self.standing_on(&way[here + 1..]);
            }
            let Some(&first) = blockers.first() else { return self.send(leg, usize::MAX) };
            if blockers.len() < 4 && !std::mem::replace(&mut manoeuvred, true) && self.manoeuvre(leg, &blockers)? {
                return Ok(true);
            }
            // There is no room beside the way, so the robot goes on by one cell, which frees the one behind it.
            let cleared = self.schedule.rest(first) != way[here + 1] || self.push(first, way[here], &[])?;
            if !cleared || !self.send(Leg { target: way[here + 1], not_before: 0, ..leg }, usize::MAX)? {
                break;
            }
        }
        let mut flood = Flood::new(&self.situation.scenario.grid, self.schedule.rest(leg.robot));
        let around = flood.through(|cell| self.situation.seems_free(leg.robot, cell)).map(|(cell, _)| cell);
        let nearest = self.standing_on(&around.skip(1).collect_vec());
        let most = nearest.len().min(MOST_MEMBERS - 1);
        for size in [2, 4, most].into_iter().map(|size| size.min(most)).dedup() {
            if self.manoeuvre(leg, &nearest[..size])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_open(&self, robot: usize, barred: &[bool], cell: Cell) -> bool {
        self.situation.seems_free(robot, cell) && !barred[self.area(cell)]
    }

    /// The robots that rest on some cells, in the order of those.
    fn standing_on(&self, cells: &[Cell]) -> Vec<usize> {
        let parked: FxHashMap<_, _> = self.schedule.rests().into_iter().zip(0..).collect();
        cells.iter().filter_map(|cell| parked.get(cell).copied()).collect()
    }

    /// By area: whether a robot would break a requirement there.
    fn fatal(&self, robot: usize) -> Vec<bool> {
        self.prospects(robot, &self.course()).iter().map(|prospect| prospect.breaks).collect()
    }

    /// Empties a robot's cell: it and those behind it each move up, towards the nearest empty cell that is not to be
    /// kept `clear`. None passes the cell `mover`.
    fn push(&mut self, robot: usize, mover: Cell, clear: &[Cell]) -> Result<bool, Limit> {
        let unfit: FxHashSet<_> = clear.iter().copied().chain(self.schedule.rests()).collect();
        let (mut flood, barred) =
            (Flood::new(&self.situation.scenario.grid, self.schedule.rest(robot)), self.fatal(robot));
        let hole = flood
            .through(|cell| cell != mover && self.is_open(robot, &barred, cell))
            .find(|(cell, _)| !unfit.contains(cell));
        let Some((mut target, _)) = hole else { return Ok(false) };
        let ends = self.schedule.ends();
        for robot in self.standing_on(&flood.way_to(target)).into_iter().rev() {
            let left = self.schedule.rest(robot);
            if !self.send(Leg { robot, target, barred: &self.fatal(robot), not_before: 0 }, usize::MAX)? {
                self.undo(&ends);
                return Ok(false);
            }
            target = left;
        }
        Ok(true)
    }

    /// Gets a robot to its target by a witness of its product with some others, once all are at rest.
    fn manoeuvre(&mut self, leg: Leg, others: &[usize]) -> Result<bool, Limit> {
        let members = [&[leg.robot], others].concat();
        let product = Product::new(&self.situation, &members, &self.schedule.rests(), &self.course().progress, &[])?;
        let mut flood = Flood::new(&self.situation.scenario.grid, leg.target);
        flood.through(|cell| self.situation.seems_free(leg.robot, cell)).for_each(drop);
        let quest = Quest {
            target: product.between_ticks() & product.bodies[0].at(leg.target),
            cost: &|transition, marking| product.cost(transition, marking),
            // A move costs 3 with its tick. Counting more makes the search press on.
            estimate: &|marking| 5 * flood.cost(product.bodies[0].cell(marking)).unwrap_or(0) / STEP,
            most_states: MOST_STATES,
        };
        let Some(witness) = bounded(quest.witness(&product.net, self.options))? else { return Ok(false) };
        self.join(&members, product.routes(&witness));
        Ok(true)
    }
}
