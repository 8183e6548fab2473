//! Finds the points at which a mission can be after a step, and its moves between them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::period::{Arrival, Needs, Periods, Point, Way};
use super::{Client, Gap, Move, Place, guesses};
use crate::engine::{Limit, Options};
use crate::net::{Condition, TransitionId};
use crate::pars::Mission;
use crate::pars::flow::{START, System};
use crate::pars::program::{NodeId, Skills};
use crate::source::Diagnostic;

/// The most combinations of the values of counters.
const MAX_RANKS: u32 = 50_000;
/// The most ways through periods that are followed in all.
const MAX_WAYS: usize = 20_000_000;
/// The places of a mission that has ended, and of one that takes no more steps. It starts in place 0.
const ENDED: u32 = 1;
const IDLE: u32 = 2;

/// A place and a rank.
type Spot = (u32, u32);

struct Explorer<'a> {
    system: &'a System<'a>,
    skills: &'a Skills,
    options: &'a Options,
    periods: Periods<'a>,
    points: IndexMap<Point, Spot, FxBuildHasher>,
    /// Points with their counters cleared.
    places: IndexSet<Point, FxBuildHasher>,
    /// The values of counters. Places share them, so a move that changes no counter keeps the rank.
    ranks: IndexSet<Vec<u64>, FxBuildHasher>,
    moves: IndexMap<Move, Vec<u32>, FxBuildHasher>,
    gaps: IndexMap<Gap, IndexMap<(u32, Condition), Vec<u32>>>,
    errors: IndexMap<String, Diagnostic>,
    limit: Option<Limit>,
    ways: usize,
}

pub fn explore(mission: Mission, options: &Options) -> Result<Client, Diagnostic> {
    let system = System::free(&mission.program)?;
    let mut explorer = Explorer {
        system: &system,
        skills: mission.program.skills.as_ref().expect("a client has skillsets"),
        options,
        periods: Periods::new(&system),
        points: IndexMap::from_iter([(Point::new(START, [f64::NAN]), (0, 0))]),
        places: IndexSet::default(),
        ranks: IndexSet::from_iter([Vec::new()]),
        moves: IndexMap::default(),
        gaps: IndexMap::new(),
        errors: IndexMap::new(),
        limit: None,
        ways: 0,
    };
    explorer.add((IDLE, 0), Way::default(), (explorer.skills.idling(), None), (IDLE, 0), false);
    let mut done = 0;
    while let Some((point, &spot)) = explorer.points.get_index(done) {
        if explorer.limit.is_some() || !explorer.expand(point.clone(), spot)? {
            explorer.give_up(spot, &Needs::new(), Gap::Limit);
        }
        done += 1;
    }
    let Explorer { points, places, ranks, mut moves, mut gaps, errors, limit, .. } = explorer;
    let mut places = vec![Place::default(); IDLE as usize + 1 + places.len()];
    points.into_values().chain([(IDLE, 0)]).for_each(|(place, rank)| places[place as usize].ranks.push(rank));
    let lists = moves.values_mut().chain(gaps.values_mut().flat_map(IndexMap::values_mut));
    for ranks in lists.chain(places.iter_mut().map(|place| &mut place.ranks)) {
        ranks.sort_unstable();
        ranks.dedup();
    }
    // Among equally short traces the engines show the one with the earliest transitions.
    let moves = moves.into_iter().sorted_by_key(|(step, _)| (guesses(&step.remarks), step.action)).collect_vec();
    moves.iter().enumerate().for_each(|(at, (step, _))| places[step.from as usize].moves.push(at));
    Ok(Client { mission, moves, places, ranks: ranks.len(), gaps, errors: errors.into_values().collect(), limit })
}

impl Explorer<'_> {
    /// Follows a point through periods without a step, those with the fewest guesses first, and adds the moves that
    /// end them. Tells whether it found them all.
    fn expand(&mut self, point: Point, spot: Spot) -> Result<bool, Diagnostic> {
        let mut seen = IndexSet::<_, FxBuildHasher>::from_iter([(point, Needs::new())]);
        let (mut ways, mut silent) = (vec![Way::default()], DiGraph::new());
        let (mut open, mut taken) = (BinaryHeap::from([Reverse((0, silent.add_node(())))]), FxHashSet::default());
        while let Some(Reverse((_, node))) = open.pop() {
            self.limit = self.limit.take().or_else(|| self.options.check().err()).or_else(|| self.excess(&seen));
            if self.limit.is_some() {
                return Ok(false);
            }
            for (way, arrival) in self.periods.from(&seen[node.index()].0, ways[node.index()].clone())? {
                self.ways += 1;
                match arrival {
                    Arrival::Silent(next) => {
                        let (index, is_new) = seen.insert_full((next, way.needs.clone()));
                        if is_new {
                            open.push(Reverse((guesses(&way.remarks), silent.add_node(()))));
                            ways.push(way.clone());
                        }
                        silent.add_edge(node, NodeIndex::new(index), way.remarks);
                    }
                    Arrival::Step { action, asker, next, waited } => {
                        let to = next.map_or((ENDED, 0), |next| self.spot(next));
                        let is_event = action.index() < self.skills.compiled.system.events.len();
                        let stalls = is_event && !waited && node.index() == 0;
                        if taken.insert((action, asker, to, stalls, way.needs.clone())) {
                            self.add(spot, way, (action, asker), to, stalls);
                        }
                    }
                    Arrival::Stuck => self.add(spot, way, (self.skills.idling(), None), (IDLE, 0), false),
                    Arrival::Error(error) if self.system.is_full() => {
                        self.limit = Some(Limit::Beyond(error.to_string()))
                    }
                    Arrival::Error(error) => {
                        let entry = self.errors.entry(format!("{error} {:?}", error.span().map(ToString::to_string)));
                        let gap = Gap::Error(entry.index());
                        entry.or_insert(error);
                        self.give_up(spot, &way.needs, gap);
                    }
                }
            }
        }
        // A loop of periods without a step can go on for ever.
        for component in kosaraju_scc(&silent) {
            let members: FxHashSet<_> = component.iter().collect();
            let edges = component.iter().flat_map(|&node| silent.edges(node));
            let mut inner = edges.filter(|edge| members.contains(&edge.target())).peekable();
            if inner.peek().is_some() {
                let mut way = ways[component[0].index()].clone();
                inner.flat_map(|edge| edge.weight()).for_each(|&remark| way.remark(remark));
                self.add(spot, way, (self.skills.idling(), None), (IDLE, 0), false);
            }
        }
        Ok(self.limit.is_none())
    }

    /// The limit, if it is reached. `silent` are the points since the last step.
    fn excess(&self, silent: &IndexSet<(Point, Needs), FxBuildHasher>) -> Option<Limit> {
        if silent.len() > 10 * MAX_RANKS as usize {
            return Some(self.unbounded(silent.iter().map(|(point, _)| point)));
        }
        let message = format!("following the mission takes more than the limit of {MAX_WAYS} cases");
        (self.ways > MAX_WAYS).then_some(Limit::Beyond(message))
    }

    /// Blames the variable that has the most values among the last of some points.
    fn unbounded<'p>(&self, points: impl DoubleEndedIterator<Item = &'p Point>) -> Limit {
        let mut values = BTreeMap::<String, FxHashSet<u64>>::new();
        for point in points.rev().take(2000) {
            let flow = self.system.flow(point.state).expect("a point's state has been unfolded");
            let variables = flow.slots.iter().zip(&point.values).filter(|(name, _)| name.contains('.'));
            variables.for_each(|(name, &bits)| _ = values.entry(name.clone()).or_default().insert(bits));
        }
        let most = values.into_iter().filter(|(_, values)| values.len() > 1).max_by_key(|(_, values)| values.len());
        let name = most.map(|(name, _)| format!(", most of all `{name}`")).unwrap_or_default();
        Limit::Beyond(format!(
            "the mission's counters pass the limit of {MAX_RANKS} combinations{name}; a counter needs a bound that does \
             not rest on time or chance"
        ))
    }

    fn spot(&mut self, point: Point) -> Spot {
        if let Some(&spot) = self.points.get(&point) {
            return spot;
        }
        let mut place = point.clone();
        let flow = self.system.flow(point.state).expect("a point's state has been unfolded");
        // Every delay that is waiting has the same value, and comes and goes with the state.
        let is_counter = |&(&mut bits, name): &(&mut u64, &String)| {
            !f64::from_bits(bits).is_nan() && (name != "timer" || f64::from_bits(bits) != 1.0)
        };
        let counters =
            place.values.iter_mut().zip(&flow.slots).filter(is_counter).map(|(bits, _)| std::mem::take(bits));
        let rank = self.ranks.insert_full(counters.collect()).0 as u32;
        let spot = (IDLE + 1 + self.places.insert_full(place).0 as u32, rank);
        self.points.insert(point, spot);
        if spot.1 == MAX_RANKS && self.limit.is_none() {
            self.limit = Some(self.unbounded(self.points.keys()));
        }
        spot
    }

    fn condition(&self, needs: &Needs) -> Condition {
        let each = needs.iter().map(|&(condition, holds)| (self.periods.conditions[condition].clone(), holds));
        Condition::all(each.map(|(condition, holds)| if holds { condition } else { !condition }))
    }

    fn add(&mut self, from: Spot, way: Way, (action, asker): (TransitionId, Option<NodeId>), to: Spot, stalls: bool) {
        let (needs, shift) = (self.condition(&way.needs), to.1 as i32 - from.1 as i32);
        // A way out of a loop would otherwise have another shift in each round.
        let shift = if to.1 == 0 && from.1 > 0 { None } else { Some(shift) };
        let step = Move { from: from.0, to: to.0, shift, needs, stalls, action, asker, remarks: way.remarks };
        self.moves.entry(step).or_default().push(from.1);
    }

    fn give_up(&mut self, (place, rank): Spot, needs: &Needs, gap: Gap) {
        let needs = self.condition(needs);
        self.gaps.entry(gap).or_default().entry((place, needs)).or_default().push(rank);
    }
}
