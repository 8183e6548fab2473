//! Assume-guarantee contracts: each is verified on one robot's net, and together they give the task.
//!
//! A robot *assumes* that some others keep their routes. It *guarantees* its own route: that it can follow it, touches
//! no obstacle that it knows, meets none of those others, and visits the goals on it.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

use super::grid::{Cell, Move};
use super::nets::{RobotNet, Traffic, controller};
use super::robot_name;
use super::situation::Situation;
use crate::engine::{Limit, Options, Quest};
use crate::net::Condition;

#[derive(Clone, Default)]
pub struct Contract {
    /// When it was made.
    pub tick: usize,
    /// The robots whose routes it relies on, in order.
    pub assumes: Vec<usize>,
    /// Its cell at each tick from then on. It stays in the last.
    pub route: Vec<Cell>,
    /// The open goals on its route, each with the first tick at which it is there.
    pub visits: Vec<(Cell, usize)>,
}

impl Contract {
    pub fn new(situation: &Situation, route: Vec<Cell>, assumes: Vec<usize>) -> Self {
        let visits = route.iter().copied().zip(situation.tick..).filter(|(cell, _)| situation.open.contains_key(cell));
        Self { tick: situation.tick, assumes, visits: visits.unique_by(|visit| visit.0).collect(), route }
    }

    /// Its route from a tick on.
    pub fn ahead(&self, tick: usize) -> &[Cell] {
        &self.route[(tick - self.tick).min(self.route.len() - 1)..]
    }

    fn cells(&self, situation: &Situation) -> FixedBitSet {
        let grid = &situation.scenario.grid;
        let mut cells = FixedBitSet::with_capacity(grid.area());
        cells.extend(self.ahead(situation.tick).iter().map(|&cell| grid.index(cell)));
        cells
    }
}

/// Whether a robot alone, driven along its route, gets to its end under its assumptions.
pub fn verify(situation: &Situation, contracts: &[Contract], robot: usize, options: &Options) -> Result<bool, Limit> {
    let (contract, grid) = (&contracts[robot], &situation.scenario.grid);
    let (route, own) = (contract.ahead(situation.tick), contract.cells(situation));
    let (rest, others) =
        (route[route.len() - 1], || contract.assumes.iter().map(|&it| contracts[it].ahead(situation.tick)));
    // It must last until the others have done with the cell in which it stays.
    let last =
        others().filter_map(|other| other.iter().rposition(|&cell| cell == rest)).fold(route.len() - 1, usize::max);
    let mut traffic = Traffic::default();
    for other in others() {
        let at = |tick: usize| other[tick.min(other.len() - 1)];
        (0..=last).filter(|&tick| own[grid.index(at(tick))]).for_each(|tick| traffic.add(tick, at(tick), at(tick + 1)));
    }

    let mut alone = RobotNet::new(situation, robot, situation.cells[robot], |_| Condition::FALSE);
    let clock = alone.assume(traffic, last as u32);
    for (transition, chosen) in alone.net.transitions.iter_mut().zip(controller(route, clock, last)) {
        transition.guard = chosen & transition.guard.clone();
    }
    let quest = Quest {
        target: Condition::is(clock, last as u32) & alone.body.at(rest),
        cost: &|_, _| 1,
        estimate: &|marking| last as u32 - marking[clock.index()],
        most_states: usize::MAX,
    };
    let connected = route[0] == situation.cells[robot] && Move::along(route).count() + 1 == route.len();
    Ok(connected && quest.witness(&alone.net, options)?.is_some())
}

/// Checks that the guarantees together keep the robots apart and break no requirement, and returns how much of the
/// task they leave undone. Pairs of robots that are not among the `changed` have been checked before.
pub fn compose(situation: &Situation, contracts: &[Contract], changed: &[usize]) -> Result<usize, String> {
    let (grid, rules, now) = (&situation.scenario.grid, &situation.scenario.rules, situation.tick);
    // Two robots that rely on each other prove nothing, so some order must put each after all that it assumes.
    let reliances = contracts.iter().enumerate().flat_map(|(at, it)| it.assumes.iter().map(move |&other| (other, at)));
    toposort(&DiGraph::<(), (), usize>::from_edges(reliances), None)
        .map_err(|cycle| format!("the assumptions of {} are circular", robot_name(cycle.node_id().index())))?;

    // To meet or to swap, two robots need a cell in common. Then one of them must answer for the pair.
    for &robot in changed {
        let own = contracts[robot].cells(situation);
        let assumes = |a: usize, b: usize| contracts[a].assumes.binary_search(&b).is_ok();
        let crosses = |other: usize| contracts[other].ahead(now).iter().any(|&cell| own[grid.index(cell)]);
        let mut unrelated = situation.robots().filter(|&it| it != robot && !assumes(robot, it) && !assumes(it, robot));
        if let Some(other) = unrelated.find(|&other| crosses(other)) {
            return Err(format!("no contract keeps {} and {} apart", robot_name(robot), robot_name(other)));
        }
    }

    let last = contracts.iter().map(|contract| contract.tick + contract.route.len() - 1).fold(now, usize::max);
    let course = rules.follow(&situation.progress, [now, last], |robot, tick| contracts[robot].ahead(tick)[0]);
    if let Some(broken) = rules.broken(&course.progress) {
        return Err(format!("the routes break `{}`", rules.requirements[broken].name));
    }
    let visits = contracts.iter().flat_map(|contract| &contract.visits).map(|visit| visit.0);
    let visited: FxHashSet<_> = visits.filter(|goal| situation.open.contains_key(goal)).collect();
    Ok(situation.open.len() - visited.len() + situation.owed(&course.progress, &course.atoms))
}

#[cfg(test)]
mod tests {
    use super::super::Scenario;
    use super::super::product::confirm;
    use super::*;
    use crate::source::Source;

    /// For routes from the two robots of a small room: whether each is verified, how they compose, and whether the
    /// product confirms them.
    fn judge(routes: [&str; 2], assumes: [&[usize]; 2]) -> ([bool; 2], Result<usize, String>, bool) {
        let scenario = Scenario::read(&Source::new("test.toml", "grid = '''\nR..R\n.#G.\n'''")).unwrap();
        let (situation, options) = (Situation::new(&scenario), Options::default());
        let contracts = [0, 1].map(|robot| {
            let mut route = vec![situation.cells[robot]];
            let steps =
                routes[robot].chars().filter_map(|letter| Move::ALL.into_iter().find(|it| it.letter() == letter));
            steps.for_each(|step| route.push(step.after(route[route.len() - 1])));
            Contract::new(&situation, route, assumes[robot].to_vec())
        });
        let verified = [0, 1].map(|robot| verify(&situation, &contracts, robot, &options).unwrap());
        (verified, compose(&situation, &contracts, &[0, 1]), confirm(&situation, &contracts, &options).unwrap())
    }

    #[test]
    fn sound_contracts_pass_and_say_what_they_leave_undone() {
        assert_eq!(judge(["EE", "WS"], [&[], &[0]]), ([true; 2], Ok(0), true));
        assert_eq!(judge(["E", "S"], [&[], &[]]), ([true; 2], Ok(1), true));
    }

    #[test]
    fn meeting_swapping_and_stopping_in_the_way_are_refuted() {
        for routes in [["EE", ".WS"], ["EE", "WW"], ["..EES", "W"], ["E", "..WWW"], ["", "SWW"]] {
            assert!(matches!(judge(routes, [&[], &[0]]), ([true, false], Ok(_), false)), "{routes:?}");
        }
    }

    #[test]
    fn circular_and_missing_assumptions_are_refused() {
        assert!(judge(["EE", "WS"], [&[1], &[0]]).1.is_err_and(|flaw| flaw.contains("circular")));
        assert_eq!(
            judge(["EE", "WW"], [&[], &[]]),
            ([true; 2], Err("no contract keeps r1 and r2 apart".into()), false)
        );
    }
}
