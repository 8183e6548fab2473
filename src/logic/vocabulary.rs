//! What a model tells formulas about itself.

use std::sync::Arc;

use crate::net::{Condition, GroupId, Note, TransitionId};

/// The names that a model offers to formulas. Actions are its net's transitions.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// Exclusive groups named `skillset.resource`, whose places are named after the states.
    pub resources: Vec<GroupId>,
    /// The skills.
    pub skills: Vec<SkillTerms>,
    /// For `can_force`: who takes which steps, if the model says.
    pub sides: Option<Arc<Sides>>,
    /// The counters of an imported net.
    pub places: Vec<GroupId>,
    /// A controller's inputs, each 1 after an instant in which it was present.
    pub inputs: Vec<GroupId>,
    /// Its outputs, each 1 after an instant that emitted it.
    pub outputs: Vec<GroupId>,
    /// Second names of an imported net's places: PNML has both ids and names.
    pub place_aliases: Vec<(String, GroupId)>,
    /// Second names of its transitions.
    pub transition_aliases: Vec<(String, TransitionId)>,
    /// For `assume postconditions`: each ending that has some, and where taking it would satisfy them.
    pub postconditions: Vec<(TransitionId, Condition)>,
    /// For `allow`: what findings can be about besides skillsets, resources, their states, skills and actions. These
    /// are the full names of invariants and preconditions.
    pub subjects: Vec<String>,
}

/// Who takes which steps. Each list of transitions is sorted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sides {
    /// The steps that a controller decides on.
    pub controller: Vec<TransitionId>,
    /// All the others.
    pub environment: Vec<TransitionId>,
    /// Each skill's group, and the steps by which the environment ends it.
    pub skills: Vec<(GroupId, Vec<TransitionId>)>,
}

/// A skill, as formulas see it.
#[derive(Clone, Debug)]
pub struct SkillTerms {
    /// The group named `skillset.skill` that holds its phase.
    pub phase: GroupId,
    /// Its actions other than the start.
    pub endings: Vec<TransitionId>,
    /// Passed when an invariant stops it.
    pub stopped: Note,
}

impl SkillTerms {
    /// The number of the ready phase.
    pub const READY: u32 = 0;
    /// The number of the running phase.
    pub const RUNNING: u32 = 1;
    /// The number of the interrupting phase, which only a skill with a two-phase interrupt has.
    pub const INTERRUPTING: u32 = 2;
}
