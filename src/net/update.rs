//! What a transition does to a marking.

use rustc_hash::FxHashSet;

use super::{Condition, GroupId};

/// A point in a transition that its front end wants to hear about, such as an invariant stopping a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Note(pub u32);

/// One part of a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    /// Gives a group this number.
    Set(GroupId, u32),
    /// Adds tokens to a counter, or takes them. The guard sees to it that there are enough.
    Add(GroupId, i32),
    /// The first list where the condition holds, and the second elsewhere.
    If(Condition, Vec<Update>, Vec<Update>),
    /// Runs the list again and again until it changes nothing. From every marking, it must come to that.
    Repeat(Vec<Update>),
    /// Changes nothing.
    Note(Note),
}

impl Update {
    /// `then` where the condition holds and `otherwise` elsewhere, without a test that makes no difference.
    pub fn branch(condition: Condition, then: Vec<Self>, otherwise: Vec<Self>) -> Vec<Self> {
        match condition {
            Condition::Constant(false) => otherwise,
            Condition::Constant(true) => then,
            _ if then == otherwise => then,
            _ => vec![Self::If(condition, then, otherwise)],
        }
    }

    /// Runs a list of updates on a marking.
    pub fn apply(updates: &[Self], marking: &mut [u32], noted: &mut dyn FnMut(Note)) {
        for update in updates {
            match update {
                Self::Set(group, value) => marking[group.index()] = *value,
                Self::Add(group, tokens) => {
                    marking[group.index()] = marking[group.index()].saturating_add_signed(*tokens);
                }
                Self::If(condition, then, otherwise) => {
                    Self::apply(if condition.holds(marking) { then } else { otherwise }, marking, noted);
                }
                Self::Repeat(pass) => loop {
                    let before = marking.to_vec();
                    Self::apply(pass, marking, noted);
                    if before == marking {
                        break;
                    }
                },
                Self::Note(note) => noted(*note),
            }
        }
    }

    /// The same updates with something else in the place of each note.
    pub fn replace_notes(updates: &[Self], replace: &dyn Fn(Note) -> Vec<Self>) -> Vec<Self> {
        Self::replace_leaves(updates, &|leaf| {
            if let Self::Note(note) = leaf { replace(*note) } else { vec![leaf.clone()] }
        })
    }

    /// The same updates with something else in the place of each one that has no others inside it.
    pub fn replace_leaves(updates: &[Self], replace: &dyn Fn(&Self) -> Vec<Self>) -> Vec<Self> {
        let inner = |updates| Self::replace_leaves(updates, replace);
        let replaced = updates.iter().flat_map(|update| match update {
            Self::If(condition, then, otherwise) => Self::branch(condition.clone(), inner(then), inner(otherwise)),
            Self::Repeat(pass) => vec![Self::Repeat(inner(pass))],
            Self::Set(..) | Self::Add(..) | Self::Note(_) => replace(update),
        });
        replaced.collect()
    }

    /// Only the updates that bear on the number that a list leaves a group with.
    pub fn deciding(updates: &[Self], group: GroupId) -> Vec<Self> {
        Self::slice(updates, &mut FxHashSet::from_iter([group]))
    }

    /// Goes backward, and adds to the groups that matter those that the kept updates test.
    fn slice(updates: &[Self], matter: &mut FxHashSet<GroupId>) -> Vec<Self> {
        let mut kept = Vec::new();
        for update in updates.iter().rev() {
            match update {
                Self::Set(group, _) | Self::Add(group, _) if matter.contains(group) => kept.push(update.clone()),
                Self::If(condition, then, otherwise) => {
                    let (then, otherwise) = (Self::slice(then, matter), Self::slice(otherwise, matter));
                    if !then.is_empty() || !otherwise.is_empty() {
                        condition.reads(&mut |group| matter.extend([group]));
                        kept.push(Self::If(condition.clone(), then, otherwise));
                    }
                }
                Self::Repeat(pass) => loop {
                    let (known, pass) = (matter.len(), Self::slice(pass, matter));
                    if matter.len() == known {
                        break kept.extend((!pass.is_empty()).then_some(Self::Repeat(pass)));
                    }
                },
                Self::Set(..) | Self::Add(..) | Self::Note(_) => {}
            }
        }
        kept.reverse();
        kept
    }

    /// Visits every update of a list, nested ones too.
    pub fn walk(updates: &[Self], visit: &mut dyn FnMut(&Self)) {
        for update in updates {
            visit(update);
            match update {
                Self::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|list| Self::walk(list, visit)),
                Self::Repeat(pass) => Self::walk(pass, visit),
                Self::Set(..) | Self::Add(..) | Self::Note(_) => {}
            }
        }
    }
}

/// The groups that a step involves, each list sorted and without repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Footprint {
    /// Those that it may read or change.
    pub touched: Vec<GroupId>,
    /// Those that it may change.
    pub written: Vec<GroupId>,
}

impl Footprint {
    /// The footprint of testing `guard` and running `updates`.
    pub fn of(guard: &Condition, updates: &[Update]) -> Self {
        let (mut touched, mut written) = (Vec::new(), Vec::new());
        guard.reads(&mut |group| touched.push(group));
        Update::walk(updates, &mut |update| match update {
            Update::Set(group, _) | Update::Add(group, _) => written.push(*group),
            Update::If(condition, ..) => condition.reads(&mut |group| touched.push(group)),
            Update::Repeat(_) | Update::Note(_) => {}
        });
        touched.extend(&written);
        for groups in [&mut touched, &mut written] {
            groups.sort_unstable();
            groups.dedup();
        }
        Self { touched, written }
    }
}
