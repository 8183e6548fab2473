//! The reachable markings as a [`Space`], whose sets are decision diagrams.

use std::cell::Cell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::circuit::Chooser;
use super::forest::Node;
use super::meter::Stop;
use super::paths::Origin;
use super::saturation::Reach;
use super::sinks::Sinks;
use super::system::{BACKWARD, Pairs, System};
use crate::engine::Limit;
use crate::engine::temporal::Space;
use crate::net::{Choice, Condition, Marking, Net, TransitionId};

/// Garbage is left alone until the forest has this many branches.
const SMALL_FOREST: usize = 1 << 19;

/// A diagram that is kept alive, and renumbered, when garbage is collected.
#[derive(Clone, PartialEq)]
pub struct Set(Rc<Cell<Node>>);

impl Set {
    pub fn node(&self) -> Node {
        self.0.get()
    }
}

pub struct Diagrams<'a> {
    pub system: System<'a>,
    pub all: Set,
    /// Every set that has been handed out and may be in use.
    roots: Vec<Set>,
    /// The size of the forest at which garbage is next collected.
    crowded: usize,
    /// The nodes, by level, of the sets that have been tested since the last collection.
    levels: FxHashMap<Node, Pairs>,
    pub sinks: Sinks,
    /// Serves all unconstrained paths from the initial marking.
    origin: Option<Origin>,
}

impl<'a> Diagrams<'a> {
    pub fn new(system: System<'a>, reachable: Node) -> Self {
        let all = Set(Rc::new(reachable.into()));
        let (levels, sinks) = Default::default();
        Self { system, roots: vec![all.clone()], all, crowded: SMALL_FOREST, levels, sinks, origin: None }
    }

    /// Runs an operation, which must fetch its nodes from sets. If it runs out of memory, it gets a second try.
    pub fn attempt<T>(&mut self, operation: impl Fn(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        self.system.forest.meter.budget.check()?;
        if self.system.forest.size() > self.crowded {
            self.collect();
        }
        let run = |it: &mut Self| {
            it.system.forest.begin(None);
            operation(it)
        };
        match run(self) {
            Err(Stop::Memory) => {
                self.collect();
                run(self)
            }
            outcome => outcome,
        }
    }

    /// Like [`attempt`](Self::attempt), for an operation that gives a diagram.
    pub fn set(&mut self, operation: impl Fn(&mut System<'a>) -> Result<Node, Stop>) -> Result<Set, Stop> {
        let set = Set(Rc::new(self.attempt(|it| operation(&mut it.system))?.into()));
        if self.roots.len() == self.roots.capacity() {
            self.forget_unused();
            self.roots.reserve(self.roots.len());
        }
        self.roots.push(set.clone());
        Ok(set)
    }

    /// Lets the operations that follow do this much work between them. Past it, they end with [`Limit::Memory`].
    pub fn ration(&mut self, work: u64) {
        let meter = &mut self.system.forest.meter;
        meter.ceiling = meter.work.saturating_add(work);
    }

    /// Whether any member satisfies a condition. After the first test of a set, only the condition's levels are read.
    pub fn meets(&mut self, set: &Set, condition: &Condition) -> Result<bool, Stop> {
        self.attempt(|Self { system, levels, .. }| {
            let Some(test) = system.small_test(condition, true)? else {
                return Ok(system.filter(set.node(), condition, true)? != Node::EMPTY);
            };
            let levels = match levels.entry(set.node()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(system.pairs(set.node(), Node::ANY)?),
            };
            system.links(levels, test)
        })
    }

    /// One marking of a set that is not empty.
    pub fn member(&self, set: &Set) -> Marking {
        let (mut marking, mut node) = (self.system.net.initial(), set.node());
        for group in &self.system.encoding.order {
            let branch = self.system.forest.branches(node)[0];
            (marking[group.index()], node) = (branch.value, branch.edge.node);
        }
        marking
    }

    fn forget_unused(&mut self) {
        self.roots.retain(|root| Rc::strong_count(&root.0) > 1);
    }

    fn collect(&mut self) {
        self.forget_unused();
        let mut nodes: Vec<_> = self.roots.iter().map(Set::node).collect();
        self.system.forest.collect(&mut nodes);
        self.roots.iter().zip(nodes).for_each(|(root, node)| root.0.set(node));
        self.levels.clear();
        self.crowded = SMALL_FOREST + 2 * self.system.forest.size();
    }
}

impl Space for Diagrams<'_> {
    type Set = Set;

    fn net(&self) -> &Net {
        self.system.net
    }

    fn all(&self) -> Set {
        self.all.clone()
    }

    fn none(&self) -> Set {
        Set(Rc::default())
    }

    fn is_empty(&self, set: &Set) -> bool {
        set.node() == Node::EMPTY
    }

    fn contains(&self, set: &Set, marking: &[u32]) -> bool {
        self.system.cost(set.node(), marking).is_some()
    }

    fn only(&mut self, marking: &[u32]) -> Result<Set, Limit> {
        Ok(self.set(|system| system.only(marking))?)
    }

    fn and(&mut self, left: &Set, right: &Set) -> Result<Set, Limit> {
        Ok(self.set(|system| Ok(system.forest.and(left.node(), right.node())?.node))?)
    }

    fn or(&mut self, left: &Set, right: &Set) -> Result<Set, Limit> {
        Ok(self.set(|system| system.or(left.node(), right.node()))?)
    }

    fn minus(&mut self, left: &Set, right: &Set) -> Result<Set, Limit> {
        Ok(self.set(|system| Ok(system.forest.minus(left.node(), right.node())?.node))?)
    }

    fn filter(&mut self, set: &Set, condition: &Condition) -> Result<Set, Limit> {
        if self.is_empty(set) {
            return Ok(set.clone());
        }
        Ok(self.set(|system| system.filter(set.node(), condition, true))?)
    }

    fn reaches(&mut self, condition: &Condition) -> Result<bool, Limit> {
        Ok(self.meets(&self.all(), condition)?)
    }

    fn is_plainly_always_possible(&mut self, condition: &Condition) -> Result<bool, Limit> {
        self.lies_ahead_of_every_sink(condition)
    }

    fn before(&mut self, from: &Set, into: &Set) -> Result<Set, Limit> {
        Ok(self.set(|system| system.step(BACKWARD, into.node(), from.node()))?)
    }

    fn before_by(&mut self, transition: TransitionId, from: &Set, into: &Set) -> Result<Set, Limit> {
        Ok(self.set(|system| system.before_by(transition, from.node(), into.node()))?)
    }

    fn before_among(&mut self, among: &[TransitionId], from: &Set, into: &Set) -> Result<Set, Limit> {
        Ok(self.set(|it| Ok(it.mover_among(among, Reach::OneStep)?.step(0, into.node(), from.node())?.node))?)
    }

    fn until_among(&mut self, among: &[TransitionId], kept: &Set, goal: &Set) -> Result<Set, Limit> {
        let kept = self.or(kept, goal)?;
        Ok(self.set(|it| Ok(it.mover_among(among, Reach::Closure)?.saturate(0, goal.node(), kept.node())?.node))?)
    }

    fn crossings(&mut self, from: &Set, into: &Set) -> Result<Vec<TransitionId>, Limit> {
        Ok(self.attempt(|it| it.system.crossings(from.node(), into.node()))?)
    }

    fn until(&mut self, kept: &Set, goal: &Set) -> Result<Set, Limit> {
        let kept = self.or(kept, goal)?;
        Ok(self.set(|system| Ok(system.mover(BACKWARD, Reach::Closure).saturate(0, goal.node(), kept.node())?.node))?)
    }

    fn stay(&mut self, kept: &Set, exits: &Set) -> Result<Set, Limit> {
        let mut staying = self.or(kept, exits)?;
        loop {
            let going_on = self.before(&staying, &staying)?;
            let next = self.or(&going_on, exits)?;
            if next == staying {
                return Ok(staying);
            }
            staying = next;
        }
    }

    fn choice(&self, transition: TransitionId, from: &[u32], into: &Set) -> Option<Choice> {
        Chooser::new(&self.system, from).least(0, self.system.chosen[transition.index()], into.node())
    }

    fn path(&mut self, from: &[u32], kept: &Set, goal: &Set) -> Result<Option<Vec<TransitionId>>, Limit> {
        let (kept, start) = (self.or(kept, goal)?, self.only(from)?);
        let shared = kept == self.all && from == self.net().initial();
        let mut origin = self.origin.take_if(|_| shared).unwrap_or_else(|| Origin::new(start, kept));
        let path = origin.path(self, from, goal)?;
        if shared {
            self.origin = Some(origin);
        }
        Ok(path)
    }
}
