//! The comparisons from which a shield's conditions are built, the most telling first.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::wording::skillset_of;
use crate::logic::SkillTerms;
use crate::net::{Condition, GroupId, Sum, TransitionId};
use crate::skillset::Compiled;

/// How far the bound of an invariant's `count` is varied. One step seldom moves a count further.
const SLACK: i64 = 2;

pub struct Literals<'a> {
    skillsets: &'a Compiled,
    /// The groups that the invariants name.
    named: IndexSet<GroupId>,
    /// Their counts. Spelled out case by case, "at most three of thirty" would take thousands of lines.
    counts: Vec<Condition>,
}

impl<'a> Literals<'a> {
    pub fn new(skillsets: &'a Compiled, hazards: &[Condition]) -> Self {
        let (mut named, mut counts) = (IndexSet::new(), IndexSet::new());
        for hazard in hazards {
            hazard.reads(&mut |group| named.extend([group]));
            hazard.map_atoms(&mut |atom| {
                if let Condition::AtMost(sum) = atom {
                    let bounds = sum.bound - SLACK..=sum.bound + SLACK;
                    counts.extend(bounds.map(|bound| Condition::AtMost(Arc::new(Sum { bound, ..Sum::clone(sum) }))));
                }
                atom.clone()
            });
        }
        Self { skillsets, named, counts: counts.into_iter().flat_map(|count| [!count.clone(), count]).collect() }
    }

    /// First an order that favours what a precondition can say, then one that favours the invariants' own terms.
    pub fn orders(&self, action: TransitionId) -> Vec<Vec<Condition>> {
        let Compiled { net, system, .. } = self.skillsets;
        let is_skill = |group: GroupId| group.index() >= system.resources.len();
        let is_foreign = |group: GroupId| skillset_of(&net[group].name) != skillset_of(&net[action].name);
        let groups = net.state_groups().sorted_by_key(|&it| (!self.named.contains(&it), is_skill(it), is_foreign(it)));
        let (own, others): (Vec<_>, Vec<_>) = groups.clone().partition(|&it| !is_skill(it) && !is_foreign(it));
        let about = |groups: &[GroupId]| {
            let literals = groups.iter().flat_map(|&group| {
                let ready = is_skill(group).then(|| Condition::is(group, SkillTerms::READY));
                ready.into_iter().chain((0..=net[group].max()).map(move |value| !Condition::is(group, value)))
            });
            literals.collect_vec()
        };
        let mut orders = vec![
            [about(&own), self.counts.clone(), about(&others)].concat(),
            [self.counts.clone(), about(&groups.collect_vec())].concat(),
        ];
        orders.dedup();
        orders
    }
}
