//! What lies ahead of a marking in a [`Game`]: looked up in tables, or searched for up to a horizon.

use std::time::{Duration, Instant};

use super::budget::Budget;
use super::explicit::Lookahead;
use super::symbolic::Tables;
use super::{Game, Limit, Options, Successors};
use crate::net::Marking;

/// How far a search looks ahead. It always takes one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Horizon {
    /// The most steps.
    pub steps: Option<u32>,
    /// The most time for one answer.
    pub time: Option<Duration>,
}

/// A marking, by where its steps lead.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// The marking itself, if it is valid and known in full.
    pub present: Option<&'a [u32]>,
    /// The valid marking after each possible step.
    pub next: &'a Successors,
}

/// How one hazard looks from one marking. `None` is what a horizon hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outlook {
    /// Whether every path from it meets the hazard.
    pub inevitable: Option<bool>,
    /// Whether some path of uncontrollable steps does.
    pub exposed: Option<bool>,
}

/// How one hazard looks from a [`Situation`] that is clear of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forecast {
    /// The fewest steps to it, if any lead there. `None` if a horizon hides that.
    pub distance: Option<Option<u32>>,
    /// From each next marking.
    pub after: Vec<Outlook>,
}

/// Makes forecasts, one situation after another, in bounded memory.
pub struct Forecaster {
    game: Game,
    tables: Option<Tables>,
    /// The time that new tables may take, when a situation is outside the present ones. `None` once that has failed.
    patience: Option<Duration>,
    memory: Option<u64>,
    search: Lookahead,
    /// Whether the last forecast came from the search.
    searched: bool,
}

impl Forecaster {
    /// One that searches, within a budget of `memory` bytes.
    pub fn new(game: Game, horizon: Horizon, memory: Option<u64>) -> Self {
        let search = Lookahead::new(&game, horizon, Budget::new(&Options { memory, ..Options::default() }));
        Self { game, tables: None, patience: None, memory, search, searched: true }
    }

    /// Works out the answers for an unlimited horizon, so that forecasts become look-ups.
    pub fn tabulate(&mut self, patience: Duration) -> Result<(), Limit> {
        self.tabulate_from(&[], patience)
    }

    fn tabulate_from(&mut self, strays: &[Marking], patience: Duration) -> Result<(), Limit> {
        let options = Options { deadline: Instant::now().checked_add(patience), memory: self.memory, ..<_>::default() };
        self.patience = None;
        self.tables = Some(Tables::new(&self.game, strays, &Budget::new(&options))?);
        self.patience = Some(patience);
        Ok(())
    }

    /// The game.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Whether possible steps lead from the initial marking to this one, if that is known.
    pub fn is_reachable(&self, marking: &[u32]) -> Option<bool> {
        Some(self.tables.as_ref()?.is_reachable(marking))
    }

    /// A forecast for each hazard.
    pub fn forecast(&mut self, situation: Situation) -> Vec<Forecast> {
        let roots = match situation.present {
            Some(present) => vec![present.to_vec()],
            None => situation.next.each(|marking, _| marking.to_vec()).collect(),
        };
        let covered = self.tables.as_ref().is_some_and(|tables| roots.iter().all(|root| tables.covers(root)))
            || self.patience.is_some_and(|patience| self.tabulate_from(&roots, patience).is_ok());
        self.searched = !covered;
        match &self.tables {
            Some(tables) if covered => tables.forecast(situation),
            _ => self.search.forecast(situation.next),
        }
    }

    /// The steps left to a hazard, from a marking on a shortest path of the last forecast. Off such a path, it gives
    /// more than the path has left, or nothing.
    pub fn remaining(&self, hazard: usize, marking: &[u32]) -> Option<u32> {
        match &self.tables {
            Some(tables) if !self.searched => tables.distance(hazard, marking),
            _ => self.search.remaining(hazard, marking),
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::net::{Condition, GroupId, GroupKind, Net, Update};

    /// Two counters that only rise, the second in pairs, so that most markings cannot be reached from most others.
    fn game() -> Game {
        let mut net = Net::default();
        for (name, stride) in [("a", 1), ("b", 2)] {
            let group = net.add_group(name, GroupKind::Counter(Some(7)), 2);
            net.add_transition(name, Condition::Between(group, 0, 7 - stride), vec![Update::Add(group, stride as i32)]);
        }
        let possible = net.transitions.iter().map(|transition| transition.guard.clone()).collect();
        let hazards = vec![Condition::is(GroupId(1), 5), Condition::is(GroupId(0), 4) & Condition::is(GroupId(1), 4)];
        Game { net: net.into(), possible, controllable: vec![true, false], valid: Condition::TRUE, hazards }
    }

    #[test]
    fn tables_of_reachable_markings_are_redone_for_one_outside_them() {
        let [mut wide, mut narrow] = [(); 2].map(|()| Forecaster::new(game(), Horizon::default(), None));
        wide.tabulate(Duration::MAX).unwrap();
        narrow.tabulate_from(&[vec![2, 2]], Duration::MAX).unwrap();
        assert!(!narrow.tables.as_ref().unwrap().covers(&[2, 3]));
        for marking in (0..8).cartesian_product(0..8).map(<[u32; 2]>::from) {
            let mut next = Successors::default();
            next.begin(&marking);
            for (_, after) in wide.game.net.successors(&marking) {
                next.add(&[GroupId(0), GroupId(1)], true, |marking| marking.copy_from_slice(&after));
            }
            let situation = Situation { present: Some(&marking), next: &next };
            assert_eq!(narrow.forecast(situation), wide.forecast(situation));
            assert_eq!(narrow.is_reachable(&marking), Some(marking[0] >= 2 && [2, 4, 6].contains(&marking[1])));
            assert!(!narrow.searched);
        }
    }
}
