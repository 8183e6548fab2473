//! Follows a robot's state, and predicts the violation of its invariants.

mod gap;
mod names;
mod rules;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::Invariants;
use crate::check::Checker;
use crate::engine::{Forecaster, Horizon, Limit};
use crate::net::{Marking, TransitionId};
use crate::report::{Notice, NoticeKind, Prediction, Reading, Status};
use crate::source::Error;
use gap::Gap;
use names::Names;
use rules::Rules;
use watch::Watch;

/// How far a monitor searches where its tables do not fit.
const FALLBACK: Horizon = Horizon { steps: None, time: Some(Duration::from_millis(50)) };

/// How a [`Monitor`] gets its answers.
#[derive(Clone, Debug)]
pub struct Setup {
    /// How far to search after each update. With none, the answers are worked out beforehand and looked up.
    pub horizon: Option<Horizon>,
    /// How long that may take, before the monitor searches for 50 ms after each update instead.
    pub timeout: Duration,
    /// The memory budget in bytes; by default, most of what is free.
    pub memory: Option<u64>,
}

impl Default for Setup {
    fn default() -> Self {
        Self { horizon: None, timeout: Duration::from_secs(30), memory: None }
    }
}

/// Follows a robot from the initial state, and says after each update how its invariants stand.
///
/// An update that is refused, with the reason, changes nothing.
pub struct Monitor {
    checker: Checker,
    names: Names,
    rules: Rules,
    /// One for each view that the invariants speak of. The first has no observers, so its marking is the state.
    watches: Vec<Watch>,
    /// Whether the state is settled.
    settled: bool,
    reading: Reading,
    limit: Option<Limit>,
}

impl Monitor {
    /// A monitor for the checker's invariants, under its assumptions.
    pub fn new(checker: Checker, setup: &Setup) -> Result<Self, Error> {
        let invariants = Invariants::of(&checker)?;
        let (mut by_view, mut limit) = (invariants.by_view(), None);
        by_view.entry(0).or_default();
        let started = std::time::Instant::now();
        let watches = by_view.into_iter().map(|(view, positions)| {
            let game = invariants.game(view, &positions);
            let mut forecaster = Forecaster::new(game, setup.horizon.unwrap_or(FALLBACK), setup.memory);
            if setup.horizon.is_none() {
                limit = forecaster.tabulate(setup.timeout.saturating_sub(started.elapsed())).err().or(limit.take());
            }
            Watch::new(forecaster, &checker.requirements().views[view], positions)
        });
        let watches = watches.collect();
        let properties =
            invariants.all.iter().map(|(property, _)| unsure(property.name.as_str().into(), Status::Unknown));
        let reading = Reading { properties: properties.collect(), ..Reading::default() };
        let (names, rules) = (Names::new(&checker), Rules::new(invariants.skillsets));
        let mut monitor = Self { checker, names, rules, watches, settled: true, reading, limit };
        monitor.predict(&[], Vec::new());
        Ok(monitor)
    }

    /// The model and its requirements.
    pub fn checker(&self) -> &Checker {
        &self.checker
    }

    /// Why it searches, although it was set up to look its answers up.
    pub fn limit(&self) -> Option<&Limit> {
        self.limit.as_ref()
    }

    /// The present state: a value for each of the checker's [`variables`](Checker::variables).
    pub fn state(&self) -> &[u32] {
        &self.marking()[..self.checker.variables().len()]
    }

    /// The answer to the last update, or for the initial state.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// The actions of a shortest path to the violation of the invariant at this position in the reading.
    pub fn path(&self, property: usize) -> Vec<Arc<str>> {
        let steps = self.reading.properties.get(property).and_then(|prediction| prediction.distance).unwrap_or(0);
        self.names.of(&self.watches.iter().find_map(|watch| watch.path(property, steps)).unwrap_or_default())
    }

    /// Takes a line of JSON: a complete state, or `{"action": NAME}`.
    pub fn read_line(&mut self, line: &str) -> Result<&Reading, String> {
        match self.names.parse(line, &self.checker)? {
            (action, Some(state)) => Ok(self.arrive(state, action)),
            (Some(action), None) => self.take(action),
            (None, None) => Err("expected `action`, or `resources` and `skills`".to_owned()),
        }
    }

    /// Takes a step, by the name of its action.
    pub fn act(&mut self, action: &str) -> Result<&Reading, String> {
        let action = self.names.action(action, &self.checker)?;
        self.take(action)
    }

    /// Takes a complete state: the name of each resource and skill, with that of its state or phase.
    pub fn observe<'a>(&mut self, state: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<&Reading, String> {
        let state = self.names.state(state, &self.checker)?;
        Ok(self.arrive(state, None))
    }

    /// Says that the state is no longer known, and why. Every invariant is stale until the next update.
    pub fn lose_track(&mut self, notices: Vec<Notice>) -> &Reading {
        self.reading.properties.iter_mut().for_each(|it| *it = unsure(it.name.clone(), Status::Stale));
        self.reading.steps.clear();
        self.reading.notices = notices;
        &self.reading
    }

    fn marking(&self) -> &[u32] {
        self.watches[0].marking()
    }

    fn take(&mut self, action: TransitionId) -> Result<&Reading, String> {
        let Some(steps) = self.rules.leading_to(action, self.marking()) else {
            let reason = self.checker.refusal(action, self.marking()).unwrap_or_default();
            return Err(format!("the model cannot do {} now: {reason}", self.checker.model().net()[action].name));
        };
        Ok(self.follow(&[steps]))
    }

    /// Goes to a state, by `action` if that leads there.
    fn arrive(&mut self, state: Marking, action: Option<TransitionId>) -> &Reading {
        let mut ways = self.rules.direct_ways(self.marking(), self.settled, self.watches[0].leading_to(&state), &state);
        if ways.iter().any(|way| action.is_some() && way.last() == action.as_ref()) {
            ways.retain(|way| way.last() == action.as_ref());
        }
        if !ways.is_empty() {
            return self.follow(&ways);
        }
        let (settled, reachable) = (self.rules.is_settled(&state), |it| self.watches[0].is_reachable(it));
        let gap = match (reachable(self.marking()), reachable(&state)) {
            _ if !settled => Gap::Impossible,
            (Some(true), Some(false)) => Gap::Impossible,
            _ => self.rules.bridge(self.marking(), &state),
        };
        let notice = gap.notice(&self.checker, self.marking(), &state, settled);
        self.watches.iter_mut().for_each(|watch| watch.jump(&state));
        self.settled = settled;
        self.predict(gap.steps(), vec![notice])
    }

    /// Takes one of several lists of steps that end in the same state: one that the assumptions allow, if any.
    fn follow(&mut self, ways: &[Vec<TransitionId>]) -> &Reading {
        let breaches = ways.iter().map(|way| (way, self.breaches(way)));
        let (way, notices) = breaches.find_or_first(|(_, notices)| notices.is_empty()).expect("there is a way");
        self.watches.iter_mut().for_each(|watch| watch.follow(ways, &self.rules, self.settled));
        self.settled |= !way.is_empty();
        self.predict(way, notices)
    }

    fn breaches(&self, way: &[TransitionId]) -> Vec<Notice> {
        let (net, mut marking, mut notices) = (self.checker.model().net(), self.marking().to_vec(), Vec::new());
        for (at, &action) in way.iter().enumerate() {
            notices.extend(self.checker.refusal(action, &marking).map(|reason| Notice {
                kind: NoticeKind::BrokenAssumption,
                message: format!("{} happened, although {reason}", net[action].name),
            }));
            self.rules.step(action, &mut marking, self.settled || at > 0);
        }
        notices
    }

    fn predict(&mut self, steps: &[TransitionId], notices: Vec<Notice>) -> &Reading {
        for watch in &mut self.watches {
            watch.predict(&self.rules, self.settled, &self.names, &mut self.reading.properties);
        }
        (self.reading.steps, self.reading.notices) = (self.names.of(steps), notices);
        &self.reading
    }
}

fn unsure(name: Arc<str>, status: Status) -> Prediction {
    Prediction { name, status, distance: None, dangerous: Vec::new(), avoid: Vec::new(), complete: false }
}
