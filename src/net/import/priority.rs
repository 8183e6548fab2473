//! Priorities between transitions, folded into their guards.

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::net::{Condition, Net};
use crate::source::{Diagnostic, Span};

/// How many links the transitive closure may follow. It is quadratic in the length of a chain.
const MAX_CLOSURE: usize = 2_000_000;

/// Each of the transitions `above` has priority over each of those `below`.
pub struct Priority {
    pub above: Vec<usize>,
    pub below: Vec<usize>,
    pub span: Span,
}

/// Disables each transition wherever one that is above it, directly or not, has the tokens to fire.
pub fn apply(net: &mut Net, priorities: &[Priority]) -> Result<(), Diagnostic> {
    if priorities.is_empty() {
        return Ok(());
    }
    // Each declaration is a node between its two sides, which keeps the graph as small as the text.
    let transitions = net.transitions.len();
    let graph = DiGraph::<(), &Span, usize>::from_edges(priorities.iter().zip(transitions..).flat_map(
        |(Priority { above, below, span }, node)| {
            let into = above.iter().map(move |&high| (high, node, span));
            into.chain(below.iter().map(move |&low| (node, low, span)))
        },
    ));
    let blocked: Vec<Condition> = net.transitions.iter().map(|transition| !transition.guard.clone()).collect();
    let mut seen_from = vec![usize::MAX; graph.node_count()];
    let mut followed = 0;
    for (low, transition) in net.transitions.iter_mut().enumerate() {
        let (mut pending, mut above) = (vec![NodeIndex::new(low)], Vec::new());
        while let Some(node) = pending.pop() {
            for edge in graph.edges_directed(node, Incoming) {
                let high = edge.source().index();
                followed += 1;
                if high == low {
                    let message = format!("the priorities form a cycle: `{}` is above itself", transition.name);
                    return Err(Diagnostic::error(message).at(edge.weight(), "part of the cycle"));
                }
                if followed > MAX_CLOSURE {
                    let message = format!("the priorities relate more than the limit of {MAX_CLOSURE} pairs");
                    return Err(Diagnostic::error(message).at(edge.weight(), "the limit is reached here"));
                }
                if std::mem::replace(&mut seen_from[high], low) != low {
                    pending.push(edge.source());
                    above.extend((high < transitions).then_some(high));
                }
            }
        }
        above.sort_unstable();
        transition.guard = transition.guard.clone() & Condition::all(above.iter().map(|&high| blocked[high].clone()));
    }
    Ok(())
}
