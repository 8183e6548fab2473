//! Makes an automaton smaller. Every state that stays accepts the same sequences as before.

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::tableau::{Link, Node};
use super::{drop_needless, is_subset};

/// Automata with more links are not reduced by simulation, each round of which compares all pairs of links.
const MAX_SIMULATED: usize = 3000;

/// How many pairs of links may be compared in all the rounds of one simulation.
const MAX_COMPARISONS: usize = 50_000_000;

/// Reduces until that gains nothing.
pub fn reduce(mut nodes: Vec<Node>) -> Vec<Node> {
    let size = |nodes: &[Node]| nodes.iter().map(|node| 1 + node.links.len()).sum::<usize>();
    loop {
        let before = size(&nodes);
        if before <= MAX_SIMULATED {
            merge_alike(&mut nodes);
        }
        tidy_components(&mut nodes);
        nodes = reachable(&nodes);
        if size(&nodes) == before {
            return nodes;
        }
    }
}

/// Drops the links from which nothing is accepted, and keeps only the promises that matter in each strongly
/// connected component, numbered from zero. A run stays in one component in the end, so they can share numbers.
fn tidy_components(nodes: &mut [Node]) {
    let arcs =
        nodes.iter().zip(0..).flat_map(|(node, from)| node.links.iter().map(move |link| (from, link.target as u32)));
    let components = kosaraju_scc(&DiGraph::<(), ()>::from_edges(arcs));
    let (mut component_of, mut useful) = (vec![usize::MAX; nodes.len()], vec![false; nodes.len()]);
    // Each component comes after all that it leads to.
    for (number, component) in components.iter().enumerate() {
        let members: Vec<_> = component.iter().map(|member| member.index()).collect();
        members.iter().for_each(|&member| component_of[member] = number);
        let links = members.iter().flat_map(|&member| &nodes[member].links);
        let inner: Vec<_> = links.clone().filter(|link| component_of[link.target] == number).collect();
        let never_kept = |promise: &u32| inner.iter().all(|link| link.postponed.binary_search(promise).is_ok());
        let accepting = inner.first().is_some_and(|first| !first.postponed.iter().any(never_kept));
        let mut promises: IndexSet<u32> = inner.iter().flat_map(|link| link.postponed.iter().copied()).collect();
        promises.sort_unstable();
        let leads_on = links.clone().any(|link| useful[link.target]);
        members.iter().for_each(|&member| useful[member] = accepting || leads_on);
        for &member in &members {
            nodes[member].links.retain(|link| useful[link.target]);
            for link in &mut nodes[member].links {
                let renumbered =
                    link.postponed.iter().filter_map(|promise| Some(promises.get_index_of(promise)? as u32));
                link.postponed = match (component_of[link.target] == number, accepting) {
                    (false, _) => Vec::new(),
                    (true, false) => vec![0],
                    (true, true) => renumbered.collect(),
                };
            }
        }
    }
}

/// The states that the first leads to, numbered in the order in which they are found.
fn reachable(nodes: &[Node]) -> Vec<Node> {
    let (mut found, mut kept) = (IndexSet::from([0]), Vec::new());
    while let Some(&at) = found.get_index(kept.len()) {
        let mut node: Node = nodes[at].clone();
        node.links.iter_mut().for_each(|link| link.target = found.insert_full(link.target).0);
        node.links.sort_unstable();
        node.links.dedup();
        kept.push(node);
    }
    kept
}

/// Which states can do all that others do, move for move, putting off no more.
struct Simulation {
    states: usize,
    holds: Vec<bool>,
}

impl Simulation {
    /// The largest such relation, unless it takes too long to find.
    fn of(nodes: &[Node]) -> Option<Self> {
        let mut simulation = Self { states: nodes.len(), holds: vec![true; nodes.len().pow(2)] };
        let (mut changed, mut comparisons) = (true, 0);
        while std::mem::take(&mut changed) {
            // Backwards, since links mostly lead to later states.
            for pair in (0..simulation.holds.len()).rev() {
                let (strong, weak) = (&nodes[pair / nodes.len()].links, &nodes[pair % nodes.len()].links);
                comparisons += if simulation.holds[pair] { strong.len() * weak.len() } else { 1 };
                if simulation.holds[pair]
                    && !weak.iter().all(|link| strong.iter().any(|own| simulation.replaces(own, link)))
                {
                    simulation.holds[pair] = false;
                    changed = true;
                }
            }
            if comparisons > MAX_COMPARISONS {
                return None;
            }
        }
        Some(simulation)
    }

    fn covers(&self, strong: usize, weak: usize) -> bool {
        self.holds[strong * self.states + weak]
    }

    fn replaces(&self, better: &Link, link: &Link) -> bool {
        self.covers(better.target, link.target)
            && is_subset(&better.label, &link.label)
            && is_subset(&better.postponed, &link.postponed)
    }
}

/// Leads every link to the first of the states that simulate each other, and drops links that others can replace.
fn merge_alike(nodes: &mut [Node]) {
    let Some(simulation) = Simulation::of(nodes) else { return };
    let first_alike =
        |state| (0..state).find(|&other| simulation.covers(other, state) && simulation.covers(state, other));
    let merged: Vec<_> = (0..nodes.len()).map(|state| first_alike(state).unwrap_or(state)).collect();
    for Node { links, .. } in nodes {
        links.iter_mut().for_each(|link| link.target = merged[link.target]);
        drop_needless(links, |better, link| simulation.replaces(better, link));
    }
}
