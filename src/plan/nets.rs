//! A robot as a net, on what it knows and on what it assumes of the others.

use std::sync::Arc;

use super::grid::{Cell, Move};
use super::rules::{ELSEWHERE, Place, Rules};
use super::situation::Situation;
use crate::engine::Path;
use crate::net::{Condition, GroupId, GroupKind, Net, Rows, Update};

/// Adds a group with numbers below `size`.
pub fn variable(net: &mut Net, name: &str, size: usize, initial: u32) -> GroupId {
    net.add_group(name, GroupKind::Exclusive(vec![String::new(); size]), initial)
}

/// The markings along a witness, by the plain firing rule.
pub fn replay(net: &Net, witness: &Path) -> impl Iterator<Item = Vec<u32>> {
    let mut steps = witness.steps.iter();
    std::iter::successors(Some(net.initial()), move |marking| {
        Some(net.fire(*steps.next()?, marking).expect("a witness is a run of its net"))
    })
}

/// The groups that hold a robot's position.
#[derive(Clone, Copy)]
pub struct Body {
    pub groups: [GroupId; 2],
    size: [u32; 2],
}

impl Body {
    pub fn new(net: &mut Net, size: [u32; 2], start: Cell) -> Self {
        Self {
            groups: [0, 1].map(|axis| variable(net, ["row", "column"][axis], size[axis] as usize, start[axis])),
            size,
        }
    }

    pub fn cell(&self, marking: &[u32]) -> Cell {
        self.groups.map(|group| marking[group.index()])
    }

    pub fn at(&self, cell: Cell) -> Condition {
        self.between(cell, cell)
    }

    pub fn inside(&self, place: &Place) -> Condition {
        self.between(place.corners[0], place.corners[1])
    }

    fn between(&self, low: Cell, high: Cell) -> Condition {
        Condition::all([0, 1].map(|axis| Condition::Between(self.groups[axis], low[axis], high[axis])))
    }

    pub fn among(&self, cells: &Arc<Rows>) -> Condition {
        Condition::listed(&self.groups, cells)
    }

    /// Its row, its column and a clock are a row of a table.
    pub fn timed(&self, clock: GroupId, rows: &Arc<Rows>) -> Condition {
        Condition::listed(&[self.groups[0], self.groups[1], clock], rows)
    }

    /// It is on an obstacle that it knows.
    pub fn crashed(&self, situation: &Situation, robot: usize) -> Condition {
        self.among(&situation.scenario.grid.walls) | self.among(&situation.knowledge[robot].sensed)
    }

    /// It is in one of the areas that are marked.
    pub fn trespasses(&self, rules: &Rules, barred: &[bool]) -> Condition {
        let areas = |wanted| rules.areas.iter().zip(barred).filter(move |(_, barred)| **barred == wanted);
        let within = |wanted| Condition::any(areas(wanted).map(|(area, _)| self.among(&area.cells)));
        if barred[ELSEWHERE] { !within(false) } else { within(true) }
    }

    /// The guard and the updates of a move that stays on the grid and does not end where `blocked` holds.
    pub fn step(&self, step: Move, blocked: &Condition) -> (Condition, Vec<Update>) {
        let Some(axis) = step.offset().iter().position(|&change| change != 0) else {
            return (Condition::TRUE, Vec::new());
        };
        let (group, change) = (self.groups[axis], step.offset()[axis]);
        let edge = Condition::is(group, if change < 0 { 0 } else { self.size[axis] - 1 });
        let updates = vec![Update::Add(group, change)];
        (!edge & Condition::after(updates.clone(), !blocked.clone()), updates)
    }
}

/// Where other robots are assumed to be, by the ticks of a clock.
#[derive(Default)]
pub struct Traffic {
    taken: Rows,
    /// By step: where and when it would swap two robots.
    oncoming: [Rows; 4],
    /// A tick after all that it lists.
    pub end: u32,
}

impl Traffic {
    /// Some robot is in `cell` at this tick, and in `next` at the following one.
    pub fn add(&mut self, tick: usize, cell: Cell, next: Cell) {
        let tick = tick as u32;
        self.taken.insert([cell[0], cell[1], tick]);
        if let Some(step) = Move::between(next, cell).filter(|&step| step != Move::Wait) {
            self.oncoming[step as usize].insert([next[0], next[1], tick]);
        }
        self.end = self.end.max(tick + 1);
    }
}

/// The net of one robot. Its transitions are [`Move::ALL`], in order.
pub struct RobotNet {
    pub net: Net,
    pub body: Body,
}

impl RobotNet {
    /// A robot that keeps off the obstacles that it knows, and off the cells in which `avoided` holds.
    pub fn new(situation: &Situation, robot: usize, start: Cell, avoided: impl FnOnce(&Body) -> Condition) -> Self {
        let mut net = Net::default();
        let body = Body::new(&mut net, situation.scenario.grid.size, start);
        let blocked = body.crashed(situation, robot) | avoided(&body);
        for step in Move::ALL {
            let (guard, updates) = body.step(step, &blocked);
            net.add_transition(step.letter(), guard, updates);
        }
        Self { net, body }
    }

    /// Adds a clock that stops at `last`, and removes the moves that meet the traffic.
    pub fn assume(&mut self, traffic: Traffic, last: u32) -> GroupId {
        let clock = variable(&mut self.net, "tick", last as usize + 1, 0);
        let taken = self.body.timed(clock, &Arc::new(traffic.taken));
        let oncoming = traffic.oncoming.map(|rows| self.body.timed(clock, &Arc::new(rows)));
        for (step, transition) in Move::ALL.into_iter().zip(&mut self.net.transitions) {
            transition.updates.push(Update::If(Condition::is(clock, last), Vec::new(), vec![Update::Add(clock, 1)]));
            let swaps = oncoming.get(step as usize).cloned().unwrap_or(Condition::FALSE);
            let meets = Condition::after(transition.updates.clone(), taken.clone());
            transition.guard = transition.guard.clone() & !swaps & !meets;
        }
        clock
    }

    /// The cells along a witness, from the start.
    pub fn cells(&self, witness: &Path) -> Vec<Cell> {
        replay(&self.net, witness).map(|marking| self.body.cell(&marking)).collect()
    }
}

/// For each of [`Move::ALL`], where a route makes that move. After its end it waits, up to the tick `last`.
pub fn controller(route: &[Cell], clock: GroupId, last: usize) -> [Condition; 5] {
    let mut ticks: [Rows; 5] = Default::default();
    let moves = Move::along(route).chain(std::iter::repeat(Move::Wait));
    moves.zip(0..last as u32).for_each(|(step, tick)| _ = ticks[step as usize].insert([tick, 0, 0]));
    let ticks = ticks.map(Arc::new);
    Move::ALL.map(|step| Condition::listed(&[clock], &ticks[step as usize]))
}
