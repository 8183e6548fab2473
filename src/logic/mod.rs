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

/// The checks of a property file itself that `allow` may name, whatever the model.
pub mod own_checks {
    /// A reachable state has no fair path.
    pub const NO_FAIR_PATH: &str = "no_fair_path";
    /// A property holds only because its trigger never happens.
    pub const VACUOUS_PROPERTY: &str = "vacuous_property";
    /// The assumptions remove a skill, or all its endings.
    pub const VACUOUS_ASSUMPTION: &str = "vacuous_assumption";
}
