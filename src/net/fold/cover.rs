//! Covers the places with few, large sets that hold at most one token each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::concurrency::Concurrency;
use super::facts::Facts;
use super::semiflows::Flow;

/// Places that hold at most one token between them.
#[derive(Clone, Debug, Default)]
pub struct Set {
    /// In order.
    pub places: Vec<usize>,
    /// If not, a unit claims it and exploration has to confirm it.
    pub proven: bool,
}

/// Disjoint sets. Units come first: they follow the processes of the system, which keeps transitions local.
pub fn cover(facts: &Facts, units: &[Vec<usize>]) -> Vec<Set> {
    let candidates: Vec<_> = facts.flows.iter().map(Flow::exclusive_places).collect();
    let mut containing = vec![Vec::new(); facts.varies.len()];
    for candidate in &candidates {
        candidate.iter().for_each(|&place| containing[place].push(candidate));
    }
    let is_proven = |places: &[usize]| {
        let within = |candidate: &&Vec<usize>| places.iter().all(|place| candidate.binary_search(place).is_ok());
        matches!(places, &[only] if facts.is_safe(only))
            || containing[places[0]].iter().any(within)
            || facts.concurrency.as_ref().is_some_and(|relation| relation.all_exclusive(places, places))
    };

    let mut cover = Cover { free: facts.varies.clone(), sets: Vec::new() };
    for unit in units.iter().filter(|unit| !unit.is_empty()) {
        // A guess costs a test in every state, so an unproven unit is used only for places that would need one anyway.
        let proven = is_proven(unit);
        if proven || unit.iter().any(|&place| !facts.is_safe(place)) {
            cover.take(unit, proven);
        }
    }
    // Of two candidates that cover as much, the shorter is likelier to be whole, and to need no value for "none".
    let rank = |free, id: usize| (free, Reverse((candidates[id].len(), id)));
    let mut queue: BinaryHeap<_> = (0..candidates.len()).map(|id| rank(candidates[id].len(), id)).collect();
    while let Some((listed @ 2.., Reverse((_, id)))) = queue.pop() {
        match candidates[id].iter().filter(|&&place| cover.free[place]).count() {
            free if free < listed => queue.push(rank(free, id)),
            _ => cover.take(&candidates[id], true),
        }
    }
    for place in (0..facts.bounds.len()).filter(|&place| facts.is_safe(place)) {
        cover.take(&[place], true);
    }
    if let Some(relation) = &facts.concurrency {
        cover.merge(facts, relation);
    }
    cover.sets
}

struct Cover {
    free: Vec<bool>,
    sets: Vec<Set>,
}

impl Cover {
    /// Makes a set of those of the places that are in none yet.
    fn take(&mut self, places: &[usize], proven: bool) {
        let places: Vec<_> =
            places.iter().copied().filter(|&place| std::mem::take(&mut self.free[place])).sorted().collect();
        if !places.is_empty() {
            self.sets.push(Set { places, proven });
        }
    }

    /// Joins two proven sets wherever a token passes from one to the other and they are never marked at once.
    fn merge(&mut self, facts: &Facts, relation: &Concurrency) {
        let mut owners = vec![None; self.free.len()];
        for (id, set) in self.sets.iter().enumerate().filter(|(_, set)| set.proven) {
            set.places.iter().for_each(|&place| owners[place] = Some(id));
        }
        let mut tried = FxHashSet::default();
        for touches in facts.incidence.iter().flatten() {
            let taken = touches.iter().filter(|touch| touch.change < 0);
            for (from, to) in taken.cartesian_product(touches.iter().filter(|touch| touch.change > 0)) {
                if let (Some(from), Some(to)) = (owners[from.place], owners[to.place])
                    && from != to
                    && tried.insert((from, to))
                    && relation.all_exclusive(&self.sets[from].places, &self.sets[to].places)
                {
                    let moved = std::mem::take(&mut self.sets[to].places);
                    moved.iter().for_each(|&place| owners[place] = Some(from));
                    self.sets[from].places.extend(moved);
                }
            }
        }
        self.sets.retain(|set| !set.places.is_empty());
        self.sets.iter_mut().for_each(|set| set.places.sort_unstable());
    }
}
