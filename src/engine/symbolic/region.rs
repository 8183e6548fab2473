//! A finished diagram, copied out of its forest for quick look-up on any thread.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::forest::Node;
use super::meter::Stop;
use super::system::System;

/// Adds a cost, then goes on by the value of a group, or ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Hop {
    group: u32,
    /// Where the hops for that group's values begin.
    first: u32,
    cost: u32,
}

impl Hop {
    const INSIDE: Self = Self { group: u32::MAX - 1, first: 0, cost: 0 };
    const OUTSIDE: Self = Self { group: u32::MAX, first: 0, cost: 0 };

    fn plus(self, cost: u32) -> Self {
        if self == Self::OUTSIDE { self } else { Self { cost: self.cost + cost, ..self } }
    }
}

/// A set of markings with a cost for each. It is right only within a domain, and so skips each group that makes no
/// difference there: a look-up reads the few groups that matter, not the whole marking.
pub struct Region {
    root: Hop,
    hops: Box<[Hop]>,
}

impl Region {
    /// Copies a diagram that lies within `domain`.
    pub fn of(system: &System, diagram: Node, domain: Node) -> Result<Self, Stop> {
        let mut copier = Copier { system, done: FxHashMap::default(), nodes: IndexMap::default(), size: 0 };
        let root = copier.copy(0, diagram, domain)?;
        Ok(Self { root, hops: copier.nodes.into_keys().flatten().collect() })
    }

    /// A marking's cost, if it is inside.
    #[inline]
    pub fn cost(&self, marking: &[u32]) -> Option<u32> {
        let (mut hop, mut cost) = (self.root, self.root.cost);
        while let Some(value) = marking.get(hop.group as usize) {
            hop = self.hops[(hop.first + value) as usize];
            cost += hop.cost;
        }
        (hop.group == Hop::INSIDE.group).then_some(cost)
    }

    #[inline]
    pub fn contains(&self, marking: &[u32]) -> bool {
        self.cost(marking).is_some()
    }
}

struct Copier<'s, 'a> {
    system: &'s System<'a>,
    done: FxHashMap<(Node, Node), Hop>,
    /// Each list of hops, and where it begins.
    nodes: IndexMap<Vec<Hop>, u32, FxBuildHasher>,
    size: u32,
}

impl Copier<'_, '_> {
    fn copy(&mut self, level: usize, node: Node, domain: Node) -> Result<Hop, Stop> {
        if node == Node::EMPTY || node == domain {
            return Ok(if node == Node::EMPTY { Hop::OUTSIDE } else { Hop::INSIDE });
        }
        if let Some(&hop) = self.done.get(&(node, domain)) {
            return Ok(hop);
        }
        let System { forest, encoding, net, .. } = self.system;
        let (group, mut hops) = (encoding.order[level], Vec::new());
        for branch in forest.branches(domain) {
            let child = forest.child(node, branch.value);
            let hop = self.copy(level + 1, child.node, branch.edge.node)?.plus(child.cost);
            // Values outside the domain may lead anywhere.
            hops.resize(branch.value as usize + 1, hop);
        }
        let hop = if hops.iter().all(|&hop| hop == hops[0]) {
            hops[0]
        } else {
            hops.resize(net[group].max() as usize + 1, hops[0]);
            let end = self.size.checked_add(hops.len() as u32).ok_or(Stop::Memory)?;
            let first = *self.nodes.entry(hops).or_insert_with(|| std::mem::replace(&mut self.size, end));
            Hop { group: group.0, first, cost: 0 }
        };
        self.done.insert((node, domain), hop);
        if self.done.len().is_multiple_of(1 << 12) {
            forest.meter.budget.check()?;
            forest.meter.budget.claim(32 * (self.done.len() + self.size as usize))?;
        }
        Ok(hop)
    }
}
