//! What each transition needs of the counters and does to them, which is all that the structural analyses see.

use std::collections::BTreeMap;

use crate::net::{Condition, GroupId, GroupKind, Net, Transition, Update};

/// The least and the greatest number that a condition allows to each group that it plainly limits.
pub type Ranges = BTreeMap<GroupId, (u32, u32)>;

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

pub fn is_counter(net: &Net, group: GroupId) -> bool {
    matches!(net[group].kind, GroupKind::Counter(_))
}

pub fn incidence(net: &Net) -> Incidence {
    net.transitions.iter().map(|transition| touches(net, transition)).collect()
}

fn touches(net: &Net, transition: &Transition) -> Option<Vec<Touch>> {
    let touch = |group: GroupId, (least, most)| Touch { place: group.index(), least, most, change: 0 };
    let needs = ranges(&transition.guard)?.into_iter().filter(|&(group, _)| is_counter(net, group));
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

/// The ranges that a condition's conjuncts state, or `None` if they contradict each other.
pub fn ranges(condition: &Condition) -> Option<Ranges> {
    let mut ranges = Ranges::new();
    for conjunct in condition.conjuncts() {
        let (group, low, high) = match conjunct {
            Condition::Constant(false) => return None,
            &Condition::Between(group, low, high) => (group, low, high),
            Condition::Not(inner) => match **inner {
                Condition::Between(group, low, u32::MAX) => (group, 0, low.checked_sub(1)?),
                _ => continue,
            },
            _ => continue,
        };
        let range = ranges.entry(group).or_insert((low, high));
        *range = (range.0.max(low), range.1.min(high));
    }
    ranges.values().all(|(low, high)| low <= high).then_some(ranges)
}

/// `Between`, as a constant where the group's number is known to lie in `known` and that decides it.
pub fn between_within(group: GroupId, (low, high): (u32, u32), known: (u32, u32)) -> Condition {
    match (low.max(known.0), high.min(known.1)) {
        (low, high) if low > high => Condition::FALSE,
        range if range == known => Condition::TRUE,
        (low, high) => Condition::Between(group, low, high),
    }
}

/// The same guard with one range for each group, and without the tests that those ranges decide.
pub fn tidy(guard: &Condition) -> Condition {
    let Some(ranges) = ranges(guard) else { return Condition::FALSE };
    let stated = ranges.iter().map(|(&group, &(low, high))| Condition::Between(group, low, high));
    let rest = guard.map_atoms(&mut |atom| match atom {
        &Condition::Between(group, low, high) if ranges.contains_key(&group) => {
            between_within(group, (low, high), ranges[&group])
        }
        _ => atom.clone(),
    });
    Condition::all(stated.chain([rest]))
}
