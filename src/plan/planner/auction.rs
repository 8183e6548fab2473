//! Splits the task: again and again, the robot that can soonest do something useful is sent to do it.
//!
//! Without requirements this always succeeds. The robot nearest to a goal has nobody in its way, and it can wait
//! where it is until the others have passed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Planner;
use super::flood::Flood;
use super::leg::Leg;
use crate::engine::Limit;
use crate::net::Marking;
use crate::plan::grid::Cell;
use crate::plan::rules::{Course, ELSEWHERE, Progress};

/// What robots may bid for, and how they may get there. A round is held only if those before it found nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Round {
    /// An open goal, unless it may be meant for another robot. No way leads through a place that has consequences.
    Goals,
    /// Any open goal, or a place that brings a requirement nearer to its end.
    Progress,
    /// The same, by any way that breaks no requirement.
    Anyhow,
    /// The same, with other robots moved out of the way.
    Shoving,
    /// Any place that changes something, which may open a way.
    Novelty,
}

/// What it would do if one robot went to an area, once the others are at rest.
pub struct Prospect {
    progress: Progress,
    atoms: Marking,
    owed: usize,
    pub breaks: bool,
}

/// The state of one splitting.
struct Auction {
    /// The open goals that no route visits yet.
    unplanned: FxHashSet<Cell>,
    course: Course,
    /// What robots have been sent for besides goals, with the number of unplanned goals at the time.
    tried: FxHashSet<(usize, Progress, Marking)>,
}

/// How a robot's search for something to do ends.
enum Bid {
    /// A cell, its distance, and the areas that the way keeps out of.
    For(Cell, usize, Vec<bool>),
    Further,
    Nothing,
}

impl Planner<'_> {
    /// Adds to the schedule until it does the whole task, and says whether it came to that.
    pub(super) fn auction(&mut self) -> Result<bool, Limit> {
        let unplanned = self.situation.open.keys().copied().collect();
        let mut auction = Auction { unplanned, course: self.course(), tried: FxHashSet::default() };
        let states: usize = self.situation.scenario.rules.clauses.iter().map(|it| it.automaton.states.len()).sum();
        'task: while !self.is_split(&auction) && auction.tried.len() <= 32 + 8 * states {
            for round in [Round::Goals, Round::Progress, Round::Anyhow, Round::Shoving, Round::Novelty] {
                if self.hold(round, &mut auction)? {
                    continue 'task;
                }
            }
            break;
        }
        Ok(self.is_split(&auction))
    }

    fn is_split(&self, Auction { unplanned, course, .. }: &Auction) -> bool {
        unplanned.is_empty() && self.situation.owed(&course.progress, &course.atoms) == 0
    }

    /// Holds a round, and says whether anybody was sent anywhere.
    fn hold(&mut self, round: Round, auction: &mut Auction) -> Result<bool, Limit> {
        // Each robot under a tick before which it cannot arrive. Only the first one's bid is worked out.
        let mut queue: BinaryHeap<Reverse<(usize, usize)>> =
            self.situation.robots().map(|it| Reverse((self.schedule.end(it), it))).collect();
        let (mut sent, mut known) = (false, FxHashMap::default());
        while let Some(Reverse((bound, robot))) =
            queue.pop().filter(|_| round > Round::Goals || !auction.unplanned.is_empty())
        {
            self.options.check()?;
            // Robots that no requirement tells apart have the same prospects.
            let kind =
                (self.situation.scenario.rules.names(robot).then_some(robot), self.area(self.schedule.rest(robot)));
            let prospects = known.entry(kind).or_insert_with(|| self.prospects(robot, &auction.course));
            let end = self.schedule.end(robot);
            let reach = 16 + 2 * (bound - end);
            // Whoever must wait for the last event to pass gains nothing by coming sooner.
            let is_beaten = |target, arrival| {
                let waits = prospects[self.area(target)].progress != auction.course.progress
                    && arrival <= auction.course.changed;
                !waits && queue.peek().is_some_and(|next| next.0.0 < arrival)
            };
            match self.bid(robot, round, reach, auction, prospects) {
                Bid::Nothing => {}
                Bid::Further => queue.push(Reverse((end + reach, robot))),
                Bid::For(target, moves, _) if is_beaten(target, end + moves) => {
                    queue.push(Reverse((end + moves, robot)))
                }
                Bid::For(target, _, barred) => {
                    let (before, prospect) = (auction.course.progress.clone(), &prospects[self.area(target)]);
                    if self.award(Leg { robot, target, barred: &barred, not_before: 0 }, round, prospect, auction)? {
                        if round > Round::Goals || auction.course.progress != before {
                            return Ok(true);
                        }
                        sent = true;
                        known.clear();
                        queue.push(Reverse((self.schedule.end(robot), robot)));
                    }
                }
            }
        }
        Ok(sent)
    }

    /// By area.
    pub(super) fn prospects(&self, robot: usize, course: &Course) -> Vec<Prospect> {
        let rules = &self.situation.scenario.rules;
        let prospect = |area: usize| {
            let areas =
                self.situation.robots().map(|it| if it == robot { area } else { self.area(self.schedule.rest(it)) });
            let atoms = rules.atoms(areas);
            let progress = rules.step(&course.progress, &atoms);
            Prospect {
                owed: self.situation.owed(&progress, &atoms),
                breaks: rules.broken(&progress).is_some(),
                progress,
                atoms,
            }
        };
        (0..rules.areas.len()).map(prospect).collect()
    }

    /// The nearest cell that is worth a robot's while, within `reach` moves.
    fn bid(&self, robot: usize, round: Round, reach: usize, auction: &Auction, prospects: &[Prospect]) -> Bid {
        let (situation, Auction { unplanned, course, tried }) = (&self.situation, auction);
        let (rules, start) = (&situation.scenario.rules, self.schedule.rest(robot));
        let owed = situation.owed(&course.progress, &course.atoms);
        // By area: whether its open goals are wanted, and whether all of it is.
        let worth = rules.areas.iter().zip(prospects).map(|(area, it)| {
            let meant = || area.places.iter().any(|&place| situation.robots().any(|any| rules.singles_out(any, place)));
            let changes = round == Round::Novelty
                && !area.places.is_empty()
                && (&it.progress, &it.atoms) != (&course.progress, &course.atoms);
            let untried = || !tried.contains(&(unplanned.len(), it.progress.clone(), it.atoms.clone()));
            let whole = round > Round::Goals && (it.owed < owed || changes) && untried();
            [round > Round::Goals || it.owed < owed || !meant(), whole].map(|worth| worth && !it.breaks)
        });
        let worth = worth.collect_vec();
        let wanted =
            |cell| matches!(worth[self.area(cell)], [goals, whole] if whole || goals && unplanned.contains(&cell));

        let narrows = |it: &Prospect| {
            let mut clauses = prospects[ELSEWHERE].progress.iter().zip(&it.progress);
            clauses.any(|(elsewhere, here)| elsewhere.iter().any(|state| !here.contains(state)))
        };
        let barred = |(area, it): (usize, &Prospect)| {
            it.breaks || round < Round::Anyhow && area != self.area(start) && narrows(it)
        };
        let mut barred = prospects.iter().enumerate().map(barred).collect_vec();
        let (grid, mut parked) = (&situation.scenario.grid, FixedBitSet::with_capacity(situation.scenario.grid.area()));
        parked
            .extend(self.schedule.rests().into_iter().filter(|_| round < Round::Shoving).map(|cell| grid.index(cell)));
        let open = |cell| {
            situation.seems_free(robot, cell) && (!barred[self.area(cell)] || wanted(cell)) && !parked[grid.index(cell)]
        };
        let found = Flood::new(grid, start).through(open).find(|&(cell, moves)| moves > reach || wanted(cell));
        match found {
            None => Bid::Nothing,
            Some((_, moves)) if moves > reach => Bid::Further,
            Some((cell, moves)) => {
                barred[self.area(cell)] = false;
                Bid::For(cell, moves, barred)
            }
        }
    }

    /// Sends a robot where it has bid for, if it can get there.
    fn award(&mut self, leg: Leg, round: Round, prospect: &Prospect, auction: &mut Auction) -> Result<bool, Limit> {
        let (robot, ends) = (leg.robot, self.schedule.ends());
        let eventful = prospect.progress != auction.course.progress;
        let leg = Leg { not_before: if eventful { auction.course.changed + 1 } else { 0 }, ..leg };
        let arrived = if round < Round::Shoving { self.send(leg, prospect.owed)? } else { self.shove(leg)? };
        if !arrived {
            self.undo(&ends);
            return Ok(false);
        }
        if !auction.unplanned.contains(&leg.target) {
            auction.tried.insert((auction.unplanned.len(), prospect.progress.clone(), prospect.atoms.clone()));
        }
        if self.area(leg.target) != ELSEWHERE || round > Round::Goals {
            let arrival = self.schedule.end(robot);
            self.schedule.errands[robot].push(arrival);
        }
        for (robot, end) in ends.into_iter().enumerate() {
            self.schedule.ahead(robot, end).iter().for_each(|cell| _ = auction.unplanned.remove(cell));
        }
        auction.course = self.course();
        Ok(true)
    }

    /// Adds a leg after which the robot can stay where it is. If setting out at once would break a requirement, or
    /// leave more than `owed`, it sets out when all the others are at rest.
    pub(super) fn send(&mut self, leg: Leg, owed: usize) -> Result<bool, Limit> {
        let Some(free) = self.schedule.free_from(leg.robot, leg.target) else { return Ok(false) };
        let (leg, end) = (Leg { not_before: leg.not_before.max(free), ..leg }, self.schedule.end(leg.robot));
        for (departure, last_try) in [(end, false), (self.schedule.horizon(), true)] {
            self.schedule.end_at(leg.robot, departure);
            if !self.travel(leg, None)? {
                break;
            }
            let course = self.course();
            let spoilt = course.tied || self.situation.owed(&course.progress, &course.atoms) > owed;
            if self.situation.scenario.rules.broken(&course.progress).is_none() && (last_try || !spoilt) {
                return Ok(true);
            }
            self.schedule.end_at(leg.robot, end);
        }
        self.schedule.end_at(leg.robot, end);
        Ok(false)
    }
}
