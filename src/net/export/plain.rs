//! The part of the net language that the exports can write.

use rustc_hash::FxHashMap;

use crate::net::ranges::ranges;
use crate::net::{Condition, GroupId, GroupKind, Net, Transition, Update};
use crate::source::Diagnostic;

/// The net without its notes, provided that
/// - every atom is a `Between` and no scratch group is used;
/// - no `Add` is nested in another update;
/// - every part of a `Repeat` is an `If` without an else that acts at most once in a step. So a pass has changed
///   something exactly if a part acted, and as many passes as parts are enough.
pub fn plain(net: &Net) -> Result<Net, Diagnostic> {
    let transitions = net.transitions.iter().map(|Transition { name, guard, updates }| {
        let updates = Update::replace_notes(updates, &|_| Vec::new());
        if is_plain(net, guard) && updates.iter().all(|update| is_plain_update(net, update)) {
            Ok(Transition { name: name.clone(), guard: guard.clone(), updates })
        } else {
            Err(Diagnostic::error(format!("`{name}` takes a kind of step that cannot be exported")))
        }
    });
    Ok(Net { groups: net.groups.clone(), transitions: transitions.collect::<Result<_, _>>()?, ..Net::default() })
}

/// The condition and the updates of each part of a `Repeat`.
pub fn parts(pass: &[Update]) -> impl DoubleEndedIterator<Item = (&Condition, &[Update])> {
    pass.iter().filter_map(|part| match part {
        Update::If(condition, then, otherwise) if otherwise.is_empty() => Some((condition, &then[..])),
        _ => None,
    })
}

fn is_state(net: &Net, group: GroupId) -> bool {
    !matches!(net[group].kind, GroupKind::Scratch(_))
}

fn is_plain(net: &Net, condition: &Condition) -> bool {
    match condition {
        Condition::Constant(_) => true,
        Condition::Between(group, ..) => is_state(net, *group),
        Condition::Not(inner) => is_plain(net, inner),
        Condition::All(parts) | Condition::Any(parts) => parts.iter().all(|part| is_plain(net, part)),
        Condition::AtMost(_) | Condition::Listed(_) | Condition::After(..) => false,
    }
}

fn is_plain_update(net: &Net, outermost: &Update) -> bool {
    let mut plain = true;
    Update::walk(std::slice::from_ref(outermost), &mut |update| {
        plain &= match update {
            Update::Set(group, _) => matches!(net[*group].kind, GroupKind::Exclusive(_)),
            Update::Add(..) => std::ptr::eq(update, outermost),
            Update::If(condition, ..) => is_plain(net, condition),
            Update::Repeat(pass) => parts_act_once(pass),
            Update::Note(_) => true,
        }
    });
    plain
}

/// Whether each part gives some group a number that disables the part, and that nothing else in the pass changes.
fn parts_act_once(pass: &[Update]) -> bool {
    let (mut only_value, mut nested) = (FxHashMap::default(), false);
    Update::walk(pass, &mut |update| {
        nested |= matches!(update, Update::Repeat(_));
        if let &Update::Set(group, value) = update {
            only_value.entry(group).or_insert(Some(value)).take_if(|other| *other != value);
        }
    });
    let acts_once = |(condition, then): &(&Condition, &[Update])| {
        let Some(needed) = ranges(condition) else { return true };
        then.iter().any(|update| {
            matches!(update, Update::Set(group, value) if only_value[group].is_some()
                && needed.get(group).is_some_and(|(low, high)| value < low || high < value))
        })
    };
    !nested && parts(pass).filter(acts_once).count() == pass.len()
}
