//! What a condition plainly says about single groups, and what is left of it once that is known.

use std::collections::BTreeMap;

use super::{Condition, GroupId};

/// The least and the greatest number of some groups.
pub type Ranges = BTreeMap<GroupId, (u32, u32)>;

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

/// The condition without the tests that are decided where the groups lie in these ranges.
pub fn assuming(condition: &Condition, ranges: &Ranges) -> Condition {
    condition.map_atoms(&mut |atom| match atom {
        &Condition::Between(group, low, high) if ranges.contains_key(&group) => {
            between_within(group, (low, high), ranges[&group])
        }
        _ => atom.clone(),
    })
}

/// The same guard with one range for each group, and without the tests that those ranges decide.
pub fn tidy(guard: &Condition) -> Condition {
    let Some(ranges) = ranges(guard) else { return Condition::FALSE };
    let stated = ranges.iter().map(|(&group, &(low, high))| Condition::Between(group, low, high));
    Condition::all(stated.chain([assuming(guard, &ranges)]))
}
