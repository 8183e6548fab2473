//! Formulas, the files that state them, and LTL automata.

mod assume;
mod atoms;
mod automaton;
mod contest;
mod draft;
mod formula;
mod ltl;
pub(crate) mod names;
mod observe;
mod property;
mod props;
mod requirements;
mod vocabulary;

pub use automaton::{Automaton, Edge, State, TooLarge};
pub use formula::{Force, Formula};
pub use property::{Allow, Assumption, Fairness, Logic, Property, Restriction, Trigger};
pub use requirements::{Inputs, Requirements, View};
pub use vocabulary::{Sides, SkillTerms, Vocabulary};
