//! Orders of a net's groups that are likely to give small diagrams.
//!
//! Groups that one transition involves should be close. No one method is best on all nets, so there are several
//! candidates, which the engine tries in turns.

mod cluster;
mod sweep;

use itertools::Itertools;

use crate::net::{Footprint, GroupId, Net};

/// A transition that involves more groups than this says nothing about which belong together.
const LARGEST_TIE: usize = 64;

/// Groups, by number, from the top level down.
type Order = Vec<usize>;

/// The sets of groups that transitions involve.
struct Ties {
    /// Each has at least two groups.
    ties: Vec<Vec<usize>>,
    /// By group: its ties.
    of: Vec<Vec<usize>>,
}

impl Ties {
    fn new(groups: usize, ties: impl Iterator<Item = Vec<usize>>) -> Self {
        let ties = ties.filter(|tie| (2..=LARGEST_TIE).contains(&tie.len())).sorted().dedup().collect_vec();
        let mut of = vec![Vec::new(); groups];
        ties.iter().enumerate().for_each(|(at, tie)| tie.iter().for_each(|&group| of[group].push(at)));
        Self { ties, of }
    }

    fn groups(&self) -> usize {
        self.of.len()
    }

    /// The groups with far more ties than most, such as an emergency stop, from the fewest ties to the most.
    fn hubs(&self) -> Order {
        let median = self.of.iter().map(Vec::len).sorted().nth(self.groups() / 2).unwrap_or(0);
        let hubs = (0..self.groups()).filter(|&group| self.of[group].len() > 16.max(6 * median));
        hubs.sorted_by_key(|&group| self.of[group].len()).collect()
    }

    /// The order or its reverse: the one in which ties begin lower, where saturation works on smaller diagrams.
    fn upright(&self, mut order: Order) -> Order {
        let mut level = vec![0; self.groups()];
        order.iter().enumerate().for_each(|(at, &group)| level[group] = at);
        let ends = self.ties.iter().filter_map(|tie| tie.iter().map(|&group| level[group]).minmax().into_option());
        if ends.map(|(top, bottom)| top + bottom + 1).sum::<usize>() < self.ties.len() * order.len() {
            order.reverse();
        }
        order
    }

    /// The order that `method` gives when it ignores the hubs, with those at the bottom.
    fn around(&self, hubs: &[usize], method: fn(&Self) -> Order) -> Order {
        let mut is_hub = vec![false; self.groups()];
        hubs.iter().for_each(|&hub| is_hub[hub] = true);
        let without = |groups: &[usize]| groups.iter().copied().filter(|&group| !is_hub[group]).collect_vec();
        let rest = Self::new(self.groups(), self.ties.iter().map(|tie| without(tie)));
        [&without(&rest.upright(method(&rest))), hubs].concat()
    }
}

/// Distinct orders of the groups that make up a state, the most promising first. Each is worked out when asked for.
pub fn candidates(net: &Net) -> impl Iterator<Item = Vec<GroupId>> {
    let groups = net.state_groups().collect_vec();
    let ties = net.transitions.iter().map(|transition| {
        let touched = Footprint::of(&transition.guard, &transition.updates).touched;
        touched.iter().filter_map(|group| groups.binary_search(group).ok()).collect()
    });
    let pairs = net.circuit.iter().flat_map(|circuit| &circuit.ties);
    let pairs = pairs.map(|pair| pair.iter().filter_map(|group| groups.binary_search(group).ok()).collect_vec());
    // A circuit's own order follows its program, which usually keeps together what works together.
    let own = net.circuit.as_ref().map(|_| pairs.clone().flatten().chain(0..groups.len()).unique().collect());
    let ties = Ties::new(groups.len(), ties.chain(pairs));
    let methods: [fn(&Ties) -> Order; 6] = [
        |ties| ties.around(&ties.hubs(), cluster::order),
        |ties| ties.around(&[], cluster::order),
        |ties| sweep::order(ties),
        |ties| sweep::order(ties).into_iter().rev().collect(),
        |ties| ties.around(&ties.hubs(), sweep::order),
        |ties| ties.upright((0..ties.groups()).collect()),
    ];
    let orders = own.into_iter().chain(methods.into_iter().map(move |method| method(&ties))).unique();
    orders.map(move |order| order.into_iter().map(|at| groups[at]).collect())
}
