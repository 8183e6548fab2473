//! Exact numbers of states and edges.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::forest::{Forest, Node};
use super::meter::{Meter, Stop};
use super::relation::{Relation, Relations};
use crate::engine::Counts;

struct Counter<'c> {
    forest: &'c Forest<'c>,
    relations: &'c Relations<'c>,
    meter: Meter<'c>,
    known: FxHashMap<(Node, Relation), BigUint>,
}

/// Counts the markings of a set, and for each of `guards` those that pass it.
///
/// A guard is looked at only from its own top level, where the paths that lead there are already counted.
pub fn count(forest: &Forest, relations: &Relations, set: Node, guards: &[Relation]) -> Result<Counts, Stop> {
    let mut counter =
        Counter { forest, relations, meter: Meter::new(forest.meter.budget), known: FxHashMap::default() };
    let mut guards: Vec<_> = guards.iter().filter(|&&guard| guard != Relation::EMPTY).copied().collect();
    guards.sort_by_key(|&guard| (std::cmp::Reverse(relations.top(guard)), guard));
    let (mut edges, mut level) = (BigUint::ZERO, 0);
    let mut paths = FxHashMap::from_iter([(set, BigUint::from(1_u8))]);
    loop {
        let ended = paths.contains_key(&Node::END);
        let here = guards.split_off(guards.partition_point(|&guard| !ended && relations.top(guard) > level));
        let mut below = FxHashMap::<Node, BigUint>::default();
        for (&node, ways) in &paths {
            let mut passing = BigUint::ZERO;
            for &guard in &here {
                counter.add(level, node, guard, &mut passing)?;
            }
            edges += passing * ways;
            forest.branches(node).iter().for_each(|branch| *below.entry(branch.edge.node).or_default() += ways);
        }
        if let Some(states) = paths.remove(&Node::END) {
            return Ok(Counts { states, edges });
        }
        (paths, level) = (below, level + 1);
    }
}

impl Counter<'_> {
    /// Adds the number of a node's markings that pass a test.
    fn add(&mut self, level: usize, node: Node, test: Relation, total: &mut BigUint) -> Result<(), Stop> {
        if node == Node::END {
            *total += 1_u8;
        } else if let Some(known) = self.known.get(&(node, test)) {
            *total += known;
        } else {
            self.meter.tick()?;
            let (mut count, links) = (BigUint::ZERO, self.relations.links(test, level));
            for branch in self.forest.branches(node) {
                if let Some(link) = links.iter().find(|link| link.follow(branch.value, false).is_some()) {
                    self.add(level + 1, branch.edge.node, link.next, &mut count)?;
                }
            }
            *total += &count;
            self.known.insert((node, test), count);
        }
        Ok(())
    }
}

/// Roughly how many markings a set has.
pub fn estimate(forest: &Forest, set: Node) -> f64 {
    let mut counts = vec![0.0, 1.0];
    for node in 2..=set.0 {
        counts.push(forest.branches(Node(node)).iter().map(|branch| counts[branch.edge.node.0 as usize]).sum());
    }
    counts[set.0 as usize]
}
