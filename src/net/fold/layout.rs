//! Where each group of a net went when it was folded, and the translation of conditions and updates that follows.

use std::collections::BTreeMap;

use crate::net::ranges::between_within;
use crate::net::{Condition, GroupId, Place, Sum, Update};

/// What stands for one group of the original net.
#[derive(Clone, Copy, Debug)]
pub enum Home {
    /// A group of the same kind, whose number is at most this.
    Own(GroupId, u32),
    /// One value of an exclusive group.
    Member(GroupId, u32),
    /// Nothing: the place always holds this many tokens.
    Fixed(u32),
}

impl Home {
    pub fn group(self) -> Option<GroupId> {
        match self {
            Self::Own(group, _) | Self::Member(group, _) => Some(group),
            Self::Fixed(_) => None,
        }
    }
}

/// Tokens that the updates so far have added. The folded net adds them last, so conditions make up for them.
type Pending = BTreeMap<GroupId, i64>;

/// The home of each group.
#[derive(Debug)]
pub struct Layout(pub Vec<Home>);

impl Layout {
    pub fn condition(&self, condition: &Condition) -> Condition {
        self.condition_after(condition, &Pending::new())
    }

    /// The updates of groups other than counters.
    pub fn other_updates(&self, updates: &[Update]) -> Vec<Update> {
        self.updates_after(updates, &mut Pending::new())
    }

    fn condition_after(&self, condition: &Condition, pending: &Pending) -> Condition {
        condition.map_atoms(&mut |atom| match atom {
            &Condition::Between(group, low, high) => {
                let added = pending.get(&group).copied().unwrap_or(0);
                self.between(group, if low == 0 { 0 } else { i64::from(low) - added }, i64::from(high) - added)
            }
            Condition::AtMost(sum) => self.at_most(sum, pending),
            Condition::Listed(table) => self.condition_after(&table.spelled_out(), pending),
            Condition::After(updates, then) => {
                let mut pending = pending.clone();
                let updates = self.updates_after(updates, &mut pending);
                Condition::after(updates, self.condition_after(then, &pending))
            }
            _ => atom.clone(),
        })
    }

    fn between(&self, group: GroupId, low: i64, high: i64) -> Condition {
        let allows = |tokens: u32| (low..=high).contains(&tokens.into());
        match self.0[group.index()] {
            Home::Fixed(tokens) => Condition::Constant(allows(tokens)),
            Home::Member(group, value) => match (allows(0), allows(1)) {
                (false, true) => Condition::is(group, value),
                (true, false) => !Condition::is(group, value),
                (always, _) => Condition::Constant(always),
            },
            Home::Own(_, max) if high < 0 || low > max.into() => Condition::FALSE,
            Home::Own(group, max) => between_within(group, (low.max(0) as u32, high.min(max.into()) as u32), (0, max)),
        }
    }

    fn at_most(&self, sum: &Sum, pending: &Pending) -> Condition {
        let (mut terms, mut bound) = (Vec::new(), sum.bound);
        for &(place, weight) in &sum.terms {
            let mut known = pending.get(&place.group()).copied().unwrap_or(0);
            match (self.0[place.group().index()], place) {
                (Home::Fixed(tokens), _) => known += place.tokens(tokens),
                (Home::Own(group, _), Place::Counter(_)) => terms.push((Place::Counter(group), weight)),
                (Home::Own(group, _), Place::Member(_, value)) | (Home::Member(group, value), _) => {
                    terms.push((Place::Member(group, value), weight));
                }
            }
            bound = bound.saturating_sub(weight.saturating_mul(known));
        }
        Condition::at_most(terms, bound)
    }

    fn updates_after(&self, updates: &[Update], pending: &mut Pending) -> Vec<Update> {
        let mut folded = Vec::new();
        for update in updates {
            match update {
                &Update::Add(group, tokens) => *pending.entry(group).or_default() += i64::from(tokens),
                &Update::Set(group, value) => {
                    folded.extend(self.0[group.index()].group().map(|home| Update::Set(home, value)))
                }
                Update::If(condition, then, otherwise) => folded.extend(Update::branch(
                    self.condition_after(condition, pending),
                    self.updates_after(then, pending),
                    self.updates_after(otherwise, pending),
                )),
                Update::Repeat(pass) => folded.push(Update::Repeat(self.updates_after(pass, pending))),
                Update::Note(_) => folded.push(update.clone()),
            }
        }
        folded
    }
}
