//! Turns a net of counters into an equivalent one with few groups, each with a finite domain.
//!
//! What the structure proves is used as it is. The rest is guessed, and [`Folding::overflow`] says where a guess
//! fails: an exploration that never gets there has seen exactly the states of the original net.

mod build;
mod concurrency;
mod cover;
mod facts;
mod guesses;
mod incidence;
mod layout;
mod pump;
mod semiflows;

use std::borrow::Cow;

pub use pump::Unbounded;

use self::facts::Facts;
use self::guesses::Guesses;
use self::layout::Layout;
use super::{Condition, Net, TransitionId};

/// A net in the form that the engines explore.
pub struct Folding<'a> {
    /// The same transitions in the same order, on groups with finite domains that no firing leaves. Places that never
    /// change have no group. Up to a marking that overflows, its runs are those of the original.
    pub net: Cow<'a, Net>,
    /// Where a transition of the original net would break a guess. It is [`Condition::FALSE`] if all is proven.
    pub overflow: Condition,
    origin: Option<Origin<'a>>,
}

struct Origin<'a> {
    net: &'a Net,
    facts: Facts,
    guesses: Guesses,
    layout: Layout,
}

impl<'a> Folding<'a> {
    /// Folds a net, unless a few short runs already show it to be unbounded. A net without counters stays as it is.
    ///
    /// Counters must change only by [`Add`](super::Update::Add) updates that are not nested in others.
    pub fn of(net: &'a Net) -> Result<Self, Unbounded> {
        if !net.group_ids().any(|group| net.is_counter(group)) {
            return Ok(Self { net: Cow::Borrowed(net), overflow: Condition::FALSE, origin: None });
        }
        let facts = Facts::of(net);
        let guesses = Guesses::first(net, &facts)?;
        Ok(Self::assuming(net, facts, guesses))
    }

    /// The condition on the folded net that says what `condition` says on the original.
    pub fn condition(&self, condition: &Condition) -> Condition {
        self.origin.as_ref().map_or_else(|| condition.clone(), |origin| origin.layout.condition(condition))
    }

    /// Folds again with wider guesses, given a run of the folded net to a marking that overflows.
    pub fn widen(self, run: &[TransitionId]) -> Result<Self, Unbounded> {
        let Some(Origin { net, facts, mut guesses, .. }) = self.origin else { return Ok(self) };
        guesses.correct(net, &facts, run)?;
        Ok(Self::assuming(net, facts, guesses))
    }

    fn assuming(net: &'a Net, facts: Facts, guesses: Guesses) -> Self {
        let sets = cover::cover(&facts, &guesses.units);
        let (folded, layout, overflow) = build::build(net, &facts, &sets, &guesses.capacities(&facts));
        Self { net: Cow::Owned(folded), overflow, origin: Some(Origin { net, facts, guesses, layout }) }
    }
}

/// For each counter, the most tokens that the structure of the net allows it.
pub fn proven_bounds(net: &Net) -> Vec<Option<u32>> {
    Facts::of(net).bounds
}
