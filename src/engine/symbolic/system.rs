//! A net as decision diagrams under one order of its groups.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoding::Encoding;
use super::forest::{Forest, Node};
use super::meter::Stop;
use super::relation::{Relation, Relations};
use super::saturation::{Events, Mover, Reach};
use crate::engine::budget::Budget;
use crate::net::{Condition, GroupId, Net, TransitionId};

/// The work that a condition's own diagram may take. A larger one is applied part by part.
const SMALL_TEST: u64 = 4096;

pub const FORWARD: bool = false;
pub const BACKWARD: bool = true;

/// For each level, the pairs of nodes that the same values lead to in two diagrams.
pub type Pairs = Vec<Vec<(Node, Node)>>;

pub struct System<'a> {
    pub net: &'a Net,
    pub encoding: Encoding<'a>,
    pub forest: Forest<'a>,
    /// By transition.
    steps: Vec<Relation>,
    /// By transition, in a net with a circuit: what follows the choice.
    pub chosen: Vec<Relation>,
    events: Option<Events>,
    /// Those of some of the transitions.
    subsets: FxHashMap<Vec<TransitionId>, Events>,
    /// How many other lists of events there have been.
    lists: u32,
}

impl<'a> System<'a> {
    pub fn new(net: &'a Net, order: Vec<GroupId>, budget: &'a Budget) -> Result<Self, Stop> {
        let (encoding, forest) = (Encoding::new(net, order, budget), Forest::new(budget)?);
        Ok(Self {
            net,
            encoding,
            forest,
            steps: Vec::new(),
            chosen: Vec::new(),
            events: None,
            subsets: FxHashMap::default(),
            lists: 0,
        })
    }

    /// The reachable markings. If it runs out of the work allowed, the next call goes on from about there.
    pub fn explore(&mut self, allowed: u64) -> Result<Node, Stop> {
        self.encoding.relations.meter.allow(Some(allowed));
        self.forest.begin(Some(allowed));
        for transition in &self.net.transitions[self.steps.len()..] {
            let step = self.encoding.step(transition)?;
            self.chosen.extend(self.net.circuit.as_ref().map(|it| self.encoding.chosen(it, transition)).transpose()?);
            self.steps.push(step);
        }
        if self.events.is_none() {
            let merged = self.merged(self.net.transition_ids())?;
            self.events = Some(Events::new(0, &merged, &self.encoding.relations));
        }
        let initial = self.only(&self.net.initial())?;
        let reachable = self.mover(FORWARD, Reach::Closure).saturate(0, initial, Node::ANY)?.node;
        self.encoding.relations.meter.allow(None);
        Ok(reachable)
    }

    /// From now on, sets move by these transitions alone.
    pub fn follow(&mut self, transitions: impl Iterator<Item = TransitionId>) -> Result<(), Stop> {
        self.events = Some(self.events_of(transitions)?);
        Ok(())
    }

    /// Moves sets backward by some of the transitions only.
    pub fn mover_among(&mut self, among: &[TransitionId], reach: Reach) -> Result<Mover<'_, 'a>, Stop> {
        if !self.subsets.contains_key(among) {
            let events = self.events_of(among.iter().copied())?;
            self.subsets.insert(among.to_vec(), events);
        }
        Ok(Mover::new(&mut self.forest, &self.encoding.relations, &self.subsets[among], BACKWARD, reach))
    }

    fn events_of(&mut self, transitions: impl Iterator<Item = TransitionId>) -> Result<Events, Stop> {
        let merged = self.merged(transitions);
        self.encoding.relations.meter.allow(None);
        self.lists += 1;
        Ok(Events::new(self.lists, &merged?, &self.encoding.relations))
    }

    /// The steps, with those that begin at one level united so that they fire in one pass, unless that gets large.
    fn merged(&mut self, transitions: impl Iterator<Item = TransitionId>) -> Result<Vec<Relation>, Stop> {
        let mut merged = Vec::new();
        let by_level = transitions
            .map(|transition| self.steps[transition.index()])
            .into_group_map_by(|&step| self.encoding.relations.top(step));
        for (_, steps) in by_level.into_iter().sorted() {
            self.encoding.relations.meter.allow(Some(SMALL_TEST * steps.len() as u64));
            match self.encoding.fold(&steps, Relation::EMPTY, Relations::union) {
                Err(Stop::Spent) => merged.extend(steps),
                united => merged.push(united?),
            }
        }
        Ok(merged)
    }

    pub fn mover(&mut self, backward: bool, reach: Reach) -> Mover<'_, 'a> {
        let events = self.events.as_ref().expect("exploring comes first");
        Mover::new(&mut self.forest, &self.encoding.relations, events, backward, reach)
    }

    pub fn only(&mut self, marking: &[u32]) -> Result<Node, Stop> {
        self.forest.only(self.encoding.values(marking))
    }

    /// A marking's cost in a diagram, if it is there.
    pub fn cost(&self, diagram: Node, marking: &[u32]) -> Option<u32> {
        self.forest.cost(diagram, self.encoding.values(marking))
    }

    pub fn or(&mut self, a: Node, b: Node) -> Result<Node, Stop> {
        Ok(self.forest.union(a.into(), b.into())?.node)
    }

    /// The markings of `kept` that are one step from `set`.
    pub fn step(&mut self, backward: bool, set: Node, kept: Node) -> Result<Node, Stop> {
        Ok(self.mover(backward, Reach::OneStep).step(0, set, kept)?.node)
    }

    pub fn before_by(&mut self, transition: TransitionId, from: Node, into: Node) -> Result<Node, Stop> {
        let step = self.steps[transition.index()];
        self.mover(BACKWARD, Reach::OneStep).image(into, step, from)
    }

    /// The diagram of where a condition has the value `sign`, unless it is large and can be taken apart.
    pub fn small_test(&mut self, condition: &Condition, sign: bool) -> Result<Option<Relation>, Stop> {
        let compound = matches!(condition, Condition::Not(_) | Condition::All(_) | Condition::Any(_));
        self.encoding.relations.meter.allow(compound.then_some(SMALL_TEST));
        let test = self.encoding.test(condition, sign);
        self.encoding.relations.meter.allow(None);
        if test == Err(Stop::Spent) { Ok(None) } else { test.map(Some) }
    }

    /// The members of a set in which a condition has the value `sign`.
    pub fn filter(&mut self, set: Node, condition: &Condition, sign: bool) -> Result<Node, Stop> {
        if let Some(test) = self.small_test(condition, sign)? {
            return self.mover(FORWARD, Reach::OneStep).image(set, test, Node::ANY);
        }
        let (parts, deciding) = match condition {
            Condition::All(parts) => (parts, false),
            Condition::Any(parts) => (parts, true),
            _ => return self.filter(set, &!condition.clone(), !sign),
        };
        // One pass over the set finds where any of the small parts decides the whole.
        let (mut decided, mut tests) = (Node::EMPTY, Vec::new());
        for part in parts.iter() {
            match self.small_test(part, deciding)? {
                Some(test) => tests.push(test),
                None => decided = self.filter(set, part, deciding).and_then(|more| self.or(decided, more))?,
            }
        }
        self.lists += 1;
        let tests = Events::new(self.lists, &tests, &self.encoding.relations);
        let mut mover = Mover::new(&mut self.forest, &self.encoding.relations, &tests, FORWARD, Reach::OneStep);
        let decided = mover.step(0, set, set).and_then(|more| self.or(decided, more.node))?;
        Ok(if sign == deciding { decided } else { self.forest.minus(set, decided)?.node })
    }

    pub fn pairs(&mut self, from: Node, into: Node) -> Result<Pairs, Stop> {
        let mut pairs = vec![vec![(from, into)]];
        for level in 1..self.encoding.order.len() {
            let mut below = FxHashSet::default();
            for &(from, into) in &pairs[level - 1] {
                self.forest.meter.tick()?;
                let children = self.forest.branches(from).iter();
                let children = children.map(|branch| (branch.edge.node, self.forest.child(into, branch.value).node));
                below.extend(children.filter(|&(_, into)| into != Node::EMPTY));
            }
            pairs.push(below.into_iter().collect());
        }
        Ok(pairs)
    }

    /// Whether a relation takes some marking of one diagram into the other. Only its own levels are looked at.
    pub fn links(&mut self, pairs: &Pairs, relation: Relation) -> Result<bool, Stop> {
        let level = self.encoding.relations.top(relation).min(pairs.len() - 1);
        let mut mover = self.mover(FORWARD, Reach::OneStep);
        for &(from, into) in &pairs[level] {
            if mover.links(level, from, relation, into)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn crossings(&mut self, from: Node, into: Node) -> Result<Vec<TransitionId>, Stop> {
        let (pairs, mut crossings) = (self.pairs(from, into)?, Vec::new());
        for transition in self.net.transition_ids() {
            if self.links(&pairs, self.steps[transition.index()])? {
                crossings.push(transition);
            }
        }
        Ok(crossings)
    }
}
