//! Translates LTL formulas to automata, in three steps: simplify the formula, unfold it into a tableau, and reduce
//! that.

mod reduce;
mod tableau;
mod term;

use indexmap::IndexMap;

use self::tableau::Tableau;
use self::term::Terms;
use super::{Automaton, Edge, Formula, State, TooLarge};
use crate::net::Condition;

/// The automaton that accepts the sequences of markings on which an LTL formula holds.
pub fn translate(formula: &Formula) -> Result<Automaton, TooLarge> {
    let mut terms = Terms::new();
    let root = terms.import(formula, true);
    let nodes = reduce::reduce(Tableau::new(&terms).unfold(root)?);
    let state = |node: &tableau::Node| {
        let mut labels = IndexMap::<_, Vec<Condition>>::new();
        for link in &node.links {
            let label = Condition::all(link.label.iter().map(|&literal| terms.at_rest(literal)));
            labels.entry((link.target, &link.postponed)).or_default().push(label);
        }
        let edges = labels.into_iter().map(|((target, postponed), labels)| Edge {
            label: Condition::any(labels),
            target,
            postponed: postponed.clone(),
        });
        State { edges: edges.collect(), at_rest: Condition::all(node.owed.iter().map(|&term| terms.at_rest(term))) }
    };
    Ok(Automaton { states: nodes.iter().map(state).collect() })
}

/// Whether every member of one sorted list is in another.
fn is_subset(small: &[u32], large: &[u32]) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len() && small.iter().all(|member| rest.find(|other| *other >= member) == Some(member))
}

/// Drops each item that another, which stays, makes needless. Of two that do so to each other, the later stays.
fn drop_needless<T>(items: &mut Vec<T>, mut replaces: impl FnMut(&T, &T) -> bool) {
    let mut kept = vec![true; items.len()];
    for (at, item) in items.iter().enumerate() {
        kept[at] =
            !items.iter().enumerate().any(|(other, better)| other != at && kept[other] && replaces(better, item));
    }
    let mut kept = kept.into_iter();
    items.retain(|_| kept.next() == Some(true));
}
