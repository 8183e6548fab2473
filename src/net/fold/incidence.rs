//! What each transition needs of the counters and does to them, which is all that the structural analyses see.

use std::collections::BTreeMap;

use crate::net::ranges::ranges;
use crate::net::{GroupId, Net, Transition, Update};

/// One transition and one counter.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The counter's position among the groups.
    pub place: usize,
    /// The transition is disabled below this many tokens.
    pub least: u32,
    /// The transition is disabled above this many.
    pub most: u32,
    /// The tokens that firing adds.
    pub change: i64,
}

/// The counters that each transition involves, in order; `None` for a transition that never fires.
pub type Incidence = Vec<Option<Vec<Touch>>>;

pub fn incidence(net: &Net) -> Incidence {
    net.transitions.iter().map(|transition| touches(net, transition)).collect()
}

fn touches(net: &Net, transition: &Transition) -> Option<Vec<Touch>> {
    let touch = |group: GroupId, (least, most)| Touch { place: group.index(), least, most, change: 0 };
    let needs = ranges(&transition.guard)?.into_iter().filter(|&(group, _)| net.is_counter(group));
    let mut touches: BTreeMap<_, _> = needs.map(|(group, range)| (group, touch(group, range))).collect();
    for update in &transition.updates {
        if let &Update::Add(group, tokens) = update {
            let touch = touches.entry(group).or_insert(touch(group, (0, u32::MAX)));
            touch.change += i64::from(tokens);
            touch.least = touch.least.max(u32::try_from(-touch.change).unwrap_or(0));
        }
    }
    Some(touches.into_values().collect())
}
