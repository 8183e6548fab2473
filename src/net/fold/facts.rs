//! All that the structure of a net proves about its counters.

use super::concurrency::Concurrency;
use super::incidence::{Incidence, incidence};
use super::semiflows::{Flow, semiflows};
use crate::net::ordinary::MAX_TOKENS;
use crate::net::{GroupKind, Net};

/// Proven facts. Each list by place has an entry for every group.
pub struct Facts {
    pub incidence: Incidence,
    /// The most tokens that each place can hold.
    pub bounds: Vec<Option<u32>>,
    /// Whether the group is a counter that some transition may change.
    pub varies: Vec<bool>,
    pub flows: Vec<Flow>,
    pub concurrency: Option<Concurrency>,
}

impl Facts {
    pub fn of(net: &Net) -> Self {
        let tokens = |group| if net.is_counter(group) { net[group].initial } else { 0 };
        let initial: Vec<_> = net.group_ids().map(tokens).collect();
        let mut incidence = incidence(net);
        let concurrency = Concurrency::of(&initial, &mut incidence);

        // A place holds no more than its producers' guards let in.
        let mut admitted: Vec<i64> = initial.iter().map(|&tokens| tokens.into()).collect();
        let mut varies = vec![false; initial.len()];
        for touch in incidence.iter().flatten().flatten() {
            varies[touch.place] |= touch.change != 0;
            if touch.change > 0 {
                admitted[touch.place] = admitted[touch.place].max(i64::from(touch.most) + touch.change);
            }
        }
        let bound = |(place, admitted): (usize, i64)| {
            let safe = concurrency.as_ref().is_some_and(|relation| relation.exclusive(place, place));
            let declared = if let GroupKind::Counter(capacity) = net.groups[place].kind { capacity } else { None };
            let admitted = (admitted <= MAX_TOKENS.into()).then_some(admitted as u32);
            [safe.then_some(1), declared, admitted].into_iter().flatten().min()
        };
        let mut bounds: Vec<_> = admitted.into_iter().enumerate().map(bound).collect();
        let flows = semiflows(&initial, &incidence, &mut bounds);
        Self { incidence, bounds, varies, flows, concurrency }
    }

    /// Whether a place never holds two tokens.
    pub fn is_safe(&self, place: usize) -> bool {
        self.bounds[place].is_some_and(|bound| bound <= 1)
    }
}
