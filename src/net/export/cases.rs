//! A guard as a few disjoint cases, each of which the arcs of one ordinary transition can test.

use crate::net::ranges::{Ranges, assuming, ranges};
use crate::net::{Condition, GroupId, GroupKind, Net};

/// The most cases, possible or not, that a guard is split into. The cases of a guard can be exponentially many.
const MAX_TRIES: usize = 96;

/// The cases of a guard, or `None` if there are too many. Each names one place of the exclusive groups that it limits.
pub fn cases(net: &Net, guard: &Condition) -> Option<Vec<Ranges>> {
    let Some(mut stated) = ranges(guard) else { return Some(Vec::new()) };
    stated.retain(|&group, (low, high)| low == high && *high <= net[group].max() || net.is_counter(group));
    let (mut pending, mut cases) = (vec![stated], Vec::new());
    for _ in 0..MAX_TRIES {
        let Some(case) = pending.pop() else { return Some(cases) };
        let rest = assuming(guard, &case);
        match first_atom(&rest) {
            None => cases.extend((rest == Condition::TRUE).then_some(case)),
            Some((group, range)) => {
                let known = case.get(&group).copied().unwrap_or((0, net[group].max()));
                let narrowed = |piece| case.clone().into_iter().chain([(group, piece)]).collect();
                let pieces = Some(pieces(net, group, known, range)).filter(|pieces| pieces.len() < MAX_TRIES)?;
                pending.extend(pieces.into_iter().rev().map(narrowed));
            }
        }
    }
    None
}

/// Splits what is `known` of a group into pieces that arcs can test, each wholly inside or outside `range`.
pub fn pieces(net: &Net, group: GroupId, known: (u32, u32), (low, high): (u32, u32)) -> Vec<(u32, u32)> {
    if let GroupKind::Exclusive(_) = net[group].kind {
        return (known.0..=known.1).map(|value| (value, value)).collect();
    }
    let below = low.checked_sub(1).map(|below| (0, below));
    let above = high.checked_add(1).map(|above| (above, u32::MAX));
    let pieces = [below, Some((low, high)), above].into_iter().flatten();
    pieces.map(|(low, high)| (low.max(known.0), high.min(known.1))).filter(|(low, high)| low <= high).collect()
}

fn first_atom(condition: &Condition) -> Option<(GroupId, (u32, u32))> {
    match condition {
        &Condition::Between(group, low, high) => Some((group, (low, high))),
        Condition::Not(inner) => first_atom(inner),
        Condition::All(parts) | Condition::Any(parts) => parts.iter().find_map(first_atom),
        Condition::Constant(_) | Condition::AtMost(_) | Condition::Listed(_) | Condition::After(..) => None,
    }
}
