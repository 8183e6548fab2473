//! LTL formulas as generalised Büchi automata with acceptance on edges.

use crate::net::{Condition, GroupId};

/// Accepts the infinite sequences of markings that satisfy a formula. State 0 is the initial one.
#[derive(Clone, Debug)]
pub struct Automaton {
    /// Its states.
    pub states: Vec<State>,
}

impl Automaton {
    /// A deadlock is read once as the last step left it, and then with the groups from `observers` on at zero.
    pub(super) fn clear_at_rest(&mut self, observers: GroupId) {
        let clear = &mut |atom: &Condition| match *atom {
            Condition::Between(group, low, _) if group >= observers => Condition::Constant(low == 0),
            _ => atom.clone(),
        };
        let cleared: Vec<_> = self.states.iter().map(|state| state.at_rest.map_atoms(clear)).collect();
        for State { edges, at_rest } in &mut self.states {
            *at_rest = Condition::any(edges.iter().map(|edge| edge.label.clone() & cleared[edge.target].clone()));
        }
    }
}

/// What remains to be shown of a sequence.
#[derive(Clone, Debug)]
pub struct State {
    /// The ways on.
    pub edges: Vec<Edge>,
    /// Where this state accepts a deadlock: one marking, repeated for ever with its observers cleared.
    pub at_rest: Condition,
}

/// A move that reads one marking.
#[derive(Clone, Debug)]
pub struct Edge {
    /// What the marking must satisfy.
    pub label: Condition,
    /// The state that reads the next marking.
    pub target: usize,
    /// The promises (`U` operators) that this move puts off, sorted. A run is accepted unless, from some point on,
    /// all its moves put off the same one.
    pub postponed: Vec<u32>,
}

/// A formula's automaton would pass the size limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the automaton for this LTL formula is too large; split the formula into several properties")
    }
}

impl std::error::Error for TooLarge {}
