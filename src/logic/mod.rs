//! Formulas, the files that state them, and LTL automata.

mod automaton;
mod formula;
mod property;

pub use automaton::{Automaton, Edge, State};
pub use formula::Formula;
pub use property::*;
