//! Conditions on one marking: guards, and the atoms of formulas.

use std::ops::{BitAnd, BitOr, Not};
use std::sync::Arc;

use super::{GroupId, Table, Update};

/// Something that is true or false of a marking. Clones share their parts.
///
/// Build one with the constructors and with `!`, `&` and `|`, which fold constants and flatten.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// The same everywhere.
    Constant(bool),
    /// The group's number lies between the two bounds, both included.
    Between(GroupId, u32, u32),
    /// A weighted sum of tokens is at most its bound.
    AtMost(Arc<Sum>),
    /// The numbers of some groups are a row of a table.
    Listed(Arc<Table>),
    /// The opposite.
    Not(Arc<Condition>),
    /// Every part holds.
    All(Arc<[Condition]>),
    /// Some part holds.
    Any(Arc<[Condition]>),
    /// The condition would hold after these updates. This asks about a step without taking it.
    After(Arc<[Update]>, Arc<Condition>),
}

/// One place of a net.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// A counter.
    Counter(GroupId),
    /// The place of an exclusive group that is marked when the group has this number.
    Member(GroupId, u32),
}

impl Place {
    /// The group that it belongs to.
    pub fn group(self) -> GroupId {
        let (Self::Counter(group) | Self::Member(group, _)) = self;
        group
    }

    /// Its tokens when its group has the number `value`.
    pub fn tokens(self, value: u32) -> i64 {
        match self {
            Self::Counter(_) => value.into(),
            Self::Member(_, member) => (value == member).into(),
        }
    }
}

/// The inequality `Σ weight × tokens(place) ≤ bound`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sum {
    /// Each place once, in order, with a weight other than zero.
    pub terms: Vec<(Place, i64)>,
    /// The most that the sum may be.
    pub bound: i64,
}

impl Condition {
    /// Holds everywhere.
    pub const TRUE: Self = Self::Constant(true);
    /// Holds nowhere.
    pub const FALSE: Self = Self::Constant(false);

    /// The group has this number.
    pub fn is(group: GroupId, value: u32) -> Self {
        Self::Between(group, value, value)
    }

    /// The group's number is `value` or more.
    pub fn at_least(group: GroupId, value: u32) -> Self {
        if value == 0 { Self::TRUE } else { Self::Between(group, value, u32::MAX) }
    }

    /// The group's number is one of these.
    pub fn one_of(group: GroupId, mut values: Vec<u32>) -> Self {
        values.sort_unstable();
        let runs = values.chunk_by(|before, after| after - before <= 1);
        Self::any(runs.map(|run| Self::Between(group, run[0], run[run.len() - 1])))
    }

    /// `Σ weight × tokens(place) ≤ bound`. A place may be named more than once.
    pub fn at_most(terms: impl IntoIterator<Item = (Place, i64)>, bound: i64) -> Self {
        let mut weights = std::collections::BTreeMap::new();
        for (place, weight) in terms {
            *weights.entry(place).or_insert(0) += weight;
        }
        let terms: Vec<_> = weights.into_iter().filter(|&(_, weight)| weight != 0).collect();
        let at_least = |group, value: i64| match u32::try_from(value.max(0)) {
            Ok(value) => Self::at_least(group, value),
            Err(_) => Self::FALSE,
        };
        match terms[..] {
            [] => Self::Constant(bound >= 0),
            [(Place::Counter(group), 1)] => !at_least(group, bound.saturating_add(1)),
            [(Place::Counter(group), -1)] => at_least(group, bound.saturating_neg()),
            _ => Self::AtMost(Arc::new(Sum { terms, bound })),
        }
    }

    /// Every part holds.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true)
    }

    /// Some part holds.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false)
    }

    fn join(parts: impl IntoIterator<Item = Self>, all: bool) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(value) if value == all => {}
                Self::Constant(_) => return part,
                Self::All(inner) if all => kept.extend_from_slice(&inner),
                Self::Any(inner) if !all => kept.extend_from_slice(&inner),
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 => Self::Constant(all),
            1 => kept.remove(0),
            _ if all => Self::All(kept.into()),
            _ => Self::Any(kept.into()),
        }
    }

    /// `then` would hold after `updates`.
    pub fn after(updates: Vec<Update>, then: Self) -> Self {
        if updates.is_empty() || matches!(then, Self::Constant(_)) {
            return then;
        }
        Self::After(updates.into(), Arc::new(then))
    }

    /// The parts that must all hold: the condition itself, unless it is a conjunction.
    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::All(parts) => parts,
            Self::Constant(true) => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether it is true of a marking.
    pub fn holds(&self, marking: &[u32]) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Between(group, low, high) => (*low..=*high).contains(&marking[group.index()]),
            Self::AtMost(sum) => {
                let term = |&(place, weight): &(Place, i64)| weight * place.tokens(marking[place.group().index()]);
                sum.terms.iter().map(term).sum::<i64>() <= sum.bound
            }
            Self::Listed(table) => table.has(|column| marking[table.groups()[column].index()]),
            Self::Not(inner) => !inner.holds(marking),
            Self::All(parts) => parts.iter().all(|part| part.holds(marking)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(marking)),
            Self::After(updates, then) => {
                let mut next = marking.to_vec();
                Update::apply(updates, &mut next, &mut |_| {});
                then.holds(&next)
            }
        }
    }

    /// Rebuilds the condition with each atom (`Between`, `AtMost`, `Listed` or `After`) replaced.
    pub fn map_atoms(&self, replace: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Constant(_) => self.clone(),
            Self::Not(inner) => !inner.map_atoms(replace),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.map_atoms(replace))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.map_atoms(replace))),
            Self::Between(..) | Self::AtMost(_) | Self::Listed(_) | Self::After(..) => replace(self),
        }
    }

    /// The same condition where a group has this number. Sums, tables and `After` stay as they are.
    pub fn given(&self, group: GroupId, value: u32) -> Self {
        self.map_atoms(&mut |atom| match *atom {
            Self::Between(read, low, high) if read == group => Self::Constant((low..=high).contains(&value)),
            _ => atom.clone(),
        })
    }

    /// Visits every group that it depends on, perhaps more than once.
    pub fn reads(&self, visit: &mut dyn FnMut(GroupId)) {
        match self {
            Self::Constant(_) => {}
            Self::Between(group, ..) => visit(*group),
            Self::AtMost(sum) => sum.terms.iter().for_each(|(place, _)| visit(place.group())),
            Self::Listed(table) => table.groups().iter().copied().for_each(visit),
            Self::Not(inner) => inner.reads(visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.reads(visit)),
            Self::After(updates, then) => super::Footprint::of(then, updates).touched.into_iter().for_each(visit),
        }
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Not(inner) => Arc::unwrap_or_clone(inner),
            _ => Self::Not(Arc::new(self)),
        }
    }
}

impl BitAnd for Condition {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Condition {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}
