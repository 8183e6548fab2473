//! A net in which a controller chooses some steps and the world takes the others.

use std::sync::Arc;

use super::budget::Budget;
use super::{Limit, Options, symbolic};
use crate::net::{Condition, Net, TransitionId};

/// A net, who takes each of its steps, and what must not happen.
#[derive(Clone, Debug)]
pub struct Game {
    /// The steps that are expected.
    pub net: Arc<Net>,
    /// By transition: where it can be taken, expected or not.
    pub possible: Vec<Condition>,
    /// By transition: whether the controller can withhold it.
    pub controllable: Vec<bool>,
    /// The markings that the net is true of. No step leaves them.
    pub valid: Condition,
    /// The conditions to keep clear of.
    pub hazards: Vec<Condition>,
}

/// When a controller must withhold one transition.
#[derive(Clone, Debug)]
pub struct Veto {
    /// The transition.
    pub transition: TransitionId,
    /// The positions of the hazards that it can expose.
    pub hazards: Vec<usize>,
    /// Whether the cases say where it may be taken, rather than where it may not.
    pub permits: bool,
    /// Alternatives, each a list of literals that must all hold.
    pub cases: Vec<Vec<Condition>>,
}

/// The literals that a transition's veto may use, in one or more orders of preference. Each list must tell apart any
/// two markings from which the transition leads to different ones.
pub type Literals<'a> = &'a (dyn Fn(TransitionId) -> Vec<Vec<Condition>> + Sync);

impl Game {
    /// The vetoes that block exactly the steps from a reachable, unexposed marking to an exposed one: one from which
    /// the world's steps alone lead to a hazard.
    pub fn vetoes(&self, literals: Literals, options: &Options) -> Result<Vec<Veto>, Limit> {
        symbolic::vetoes(self, literals, &Budget::new(options))
    }

    /// The world's transitions.
    pub(super) fn uncontrollable(&self) -> impl Iterator<Item = TransitionId> {
        self.net.transition_ids().filter(|transition| !self.controllable[transition.index()])
    }
}
