//! Several robots as one net: the joint product that contracts avoid.
//!
//! A tick is a round in which each robot moves in turn, and then each clause's automaton. A robot answers for those
//! before it, so one may follow another, and all the ways in which a team can move at once are there.

use std::sync::Arc;

use itertools::Itertools;

use super::contract::Contract;
use super::grid::{Cell, Move, key};
use super::nets::{Body, controller, replay, variable};
use super::rules::{Atom, Progress};
use super::situation::Situation;
use crate::engine::{self, Limit, Options, Path, Question};
use crate::net::{Condition, GroupId, Net, Rows, TransitionId, Update};

/// The net has a test for each pair of robots.
const MOST_ROBOTS: usize = 64;

pub struct Product {
    pub net: Net,
    /// By member.
    pub bodies: Vec<Body>,
    turn: GroupId,
    /// By goal: 1 once it is visited.
    pub visited: Vec<GroupId>,
    /// By clause: where it is met if the team stops.
    met: Vec<Condition>,
}

impl Product {
    /// The net in which the `members` move on from `cells`, and the other robots stay there.
    pub fn new(
        situation: &Situation,
        members: &[usize],
        cells: &[Cell],
        progress: &Progress,
        goals: &[Cell],
    ) -> Result<Self, Limit> {
        if members.len() > MOST_ROBOTS {
            return Err(Limit::Beyond(format!("the product takes at most {MOST_ROBOTS} robots")));
        }
        let (size, mut net) = (situation.scenario.grid.size, Net::default());
        let turn = variable(&mut net, "turn", members.len() + progress.len(), 0);
        let bodies = members.iter().map(|&robot| Body::new(&mut net, size, cells[robot])).collect();
        let visited = goals.iter().map(|_| variable(&mut net, "visited", 2, 0)).collect();
        let mut product = Self { net, bodies, turn, visited, met: Vec::new() };
        product.add_robots(situation, members, cells, goals);
        product.add_clauses(situation, members, cells, progress);
        Ok(product)
    }

    fn add_turn(&mut self, turn: usize, guard: Condition, mut updates: Vec<Update>) {
        updates.push(Update::Set(self.turn, (turn as u32 + 1) % (self.net[self.turn].max() + 1)));
        self.net.add_transition("", Condition::is(self.turn, turn as u32) & guard, updates);
    }

    fn add_robots(&mut self, situation: &Situation, members: &[usize], cells: &[Cell], goals: &[Cell]) {
        let parked = situation.robots().filter(|robot| !members.contains(robot)).map(|robot| key(cells[robot]));
        let (parked, bodies) = (Arc::new(parked.collect::<Rows>()), self.bodies.clone());
        let equal =
            situation.scenario.grid.size.map(|size| Arc::new((0..size).map(|it| [it, it, 0]).collect::<Rows>()));
        let together = |a: usize, b: usize| {
            Condition::all(
                [0, 1].map(|axis| Condition::listed(&[a, b].map(|it| bodies[it].groups[axis]), &equal[axis])),
            )
        };
        // By member: the step by which it came onto a robot that has yet to move, which must not go the other way.
        let came = members.iter().map(|_| variable(&mut self.net, "came", 5, Move::Wait as u32)).collect_vec();
        for ((at, &robot), step) in members.iter().enumerate().cartesian_product(Move::ALL) {
            let body = bodies[at];
            let (mut guard, mut updates) = body.step(step, &(body.crashed(situation, robot) | body.among(&parked)));
            guard =
                guard & !Condition::after(updates.clone(), Condition::any((0..at).map(|other| together(other, at))));
            if step != Move::Wait {
                let swaps = |other: usize| Condition::is(came[other], step.opposite() as u32) & together(other, at);
                guard = guard & !Condition::any((0..at).map(swaps));
                let crowded = Condition::any((at + 1..members.len()).map(|other| together(at, other)));
                updates.extend(Update::branch(crowded, vec![Update::Set(came[at], step as u32)], Vec::new()));
                let visit = |(&goal, &flag)| Update::If(body.at(goal), vec![Update::Set(flag, 1)], Vec::new());
                updates.extend(goals.iter().zip(&self.visited).map(visit));
            }
            if at + 1 == members.len() {
                updates.extend(came.iter().map(|&group| Update::Set(group, Move::Wait as u32)));
            }
            self.add_turn(at, guard, updates);
        }
    }

    fn add_clauses(&mut self, situation: &Situation, members: &[usize], cells: &[Cell], progress: &Progress) {
        let (rules, bodies) = (&situation.scenario.rules, self.bodies.clone());
        let inside = |robot: usize, place: usize| match members.iter().position(|&member| member == robot) {
            Some(at) => bodies[at].inside(&rules.places[place]),
            None => Condition::Constant(rules.areas[rules.area(cells[robot])].places.contains(&place)),
        };
        let meaning = |Atom { place, robot }| {
            Some(Condition::any(robot.map_or(situation.robots(), |it| it..it + 1).map(|robot| inside(robot, place))))
        };
        for (at, (clause, present)) in rules.clauses.iter().zip(progress).enumerate() {
            // One more number stands for all the states that it is in now.
            let (states, mut met) = (&clause.automaton.states, Vec::new());
            let group = variable(&mut self.net, "clause", states.len() + 1, states.len() as u32);
            for (number, state) in states.iter().enumerate() {
                let numbers = [number].into_iter().chain(present.contains(&number).then_some(states.len()));
                let here = Condition::one_of(group, numbers.map(|number| number as u32).collect());
                met.push(here.clone() & rules.filled(&state.at_rest, meaning));
                for edge in &state.edges {
                    let guard = here.clone() & rules.filled(&edge.label, meaning);
                    self.add_turn(members.len() + at, guard, vec![Update::Set(group, edge.target as u32)]);
                }
            }
            self.met.push(Condition::any(met));
        }
    }

    /// Where a tick is complete.
    pub fn between_ticks(&self) -> Condition {
        Condition::is(self.turn, 0)
    }

    /// Where its goals are visited, and the clauses that are marked are met.
    pub fn done(&self, clauses: &[bool]) -> Condition {
        let met = self.met.iter().zip(clauses).filter(|(_, wanted)| **wanted).map(|(met, _)| met.clone());
        self.between_ticks() & Condition::all(self.visited.iter().map(|&flag| Condition::is(flag, 1)).chain(met))
    }

    /// A move costs 2 and a tick 1, so that nobody moves or dawdles without need.
    pub fn cost(&self, transition: TransitionId, after: &[u32]) -> u32 {
        let moves = transition.index() < 5 * self.bodies.len() && Move::ALL[transition.index() % 5] != Move::Wait;
        2 * u32::from(moves) + u32::from(after[self.turn.index()] == 0)
    }

    /// A witness with the fewest ticks, from a search of all the states that are as near.
    pub fn shortest(&self, target: Condition, options: &Options) -> Result<Option<Path>, Limit> {
        let answer = engine::answer(&self.net, &[], &[Question::Reachable { target, traced: true }], options).remove(0);
        Ok(if answer.verdict? { answer.paths?.pop() } else { None })
    }

    /// Each member's cell at each tick of a witness.
    pub fn routes(&self, witness: &Path) -> Vec<Vec<Cell>> {
        let ticks = replay(&self.net, witness).filter(|marking| marking[self.turn.index()] == 0).collect_vec();
        self.bodies.iter().map(|body| ticks.iter().map(|marking| body.cell(marking)).collect()).collect()
    }
}

/// Whether the product of all the robots, each driven along its route, does what the contracts claim. It uses none of
/// their assumptions.
pub fn confirm(situation: &Situation, contracts: &[Contract], options: &Options) -> Result<bool, Limit> {
    let (rules, now) = (&situation.scenario.rules, situation.tick);
    let visits = contracts.iter().flat_map(|contract| &contract.visits).map(|visit| visit.0);
    let goals = visits.filter(|goal| situation.open.contains_key(goal)).unique().collect_vec();
    let mut product =
        Product::new(situation, &situation.robots().collect_vec(), &situation.cells, &situation.progress, &goals)?;
    let last = contracts.iter().map(|contract| contract.ahead(now).len() - 1).max().unwrap_or(0);
    let clock = variable(&mut product.net, "tick", last + 1, 0);
    for (robot, moves) in product.net.transitions.chunks_mut(5).take(contracts.len()).enumerate() {
        for (transition, chosen) in moves.iter_mut().zip(controller(contracts[robot].ahead(now), clock, last)) {
            transition.guard = chosen & transition.guard.clone();
            transition.updates.extend((robot + 1 == contracts.len()).then_some(Update::Add(clock, 1)));
        }
    }
    let course = rules.follow(&situation.progress, [now, now + last], |robot, tick| contracts[robot].ahead(tick)[0]);
    let claimed =
        rules.clauses.iter().zip(&course.progress).map(|(clause, states)| clause.is_met(states, &course.atoms));
    let target = product.done(&claimed.collect_vec()) & Condition::is(clock, last as u32);
    Ok(product.shortest(target, options)?.is_some())
}
