//! One net that runs two versions of a model in step, for as long as they agree.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use crate::check::Checker;
use crate::net::{Condition, Footprint, GroupId, GroupKind, Net, Place, Transition, TransitionId, Update};
use crate::report::{Role, Shift};

/// Two versions side by side. Resources, skills, their values and actions are matched by name.
pub struct Joint {
    /// The new version's groups, then those that only the old one has. Its steps are those on which the two agree.
    pub net: Net,
    /// For each transition, its action in each version.
    pub actions: Vec<Both<Option<TransitionId>>>,
    /// The steps on which the versions may disagree. Every one that is left out is the same in both.
    pub suspects: Vec<Suspect>,
}

#[derive(Clone, Copy)]
pub struct Both<T> {
    pub old: T,
    pub new: T,
}

/// An action, and the states in which it differs in one way.
pub struct Suspect {
    pub action: TransitionId,
    pub shift: Shift,
    pub states: Condition,
}

/// Where a version's groups, and their values, are in the joint net.
type Places = Vec<(GroupId, Vec<u32>)>;

struct Builder {
    net: Net,
    /// By group: which versions have it.
    owners: Vec<Both<bool>>,
}

impl Joint {
    /// What both versions have starts as it does in the new one.
    pub fn new(versions: Both<&Checker>) -> Self {
        let mut builder = Builder { net: Net::default(), owners: Vec::new() };
        let places = builder.groups(versions);
        let mut pairs = IndexMap::<&str, Both<Option<TransitionId>>>::new();
        let (old, new) = (&*versions.old.requirements.net, &*versions.new.requirements.net);
        pairs.extend(new.transition_ids().map(|id| (&*new[id].name, Both { old: None, new: Some(id) })));
        for id in old.transition_ids() {
            pairs.entry(&old[id].name).or_insert(Both { old: None, new: None }).old = Some(id);
        }
        let resources_differ =
            [&places.old, &places.new].into_iter().zip([versions.old, versions.new]).any(|(places, it)| {
                it.model.vocabulary().resources.iter().any(|resource| !builder.is_shared(places[resource.index()].0))
            });

        let mut suspects = Vec::new();
        for (name, ids) in &pairs {
            let absent = || Transition { name: String::new(), guard: Condition::FALSE, updates: Vec::new() };
            let old = ids.old.map_or_else(absent, |id| moved(&old[id], &places.old));
            let new = ids.new.map_or_else(absent, |id| moved(&new[id], &places.new));
            let (agreed, updates) = (builder.agreement(&old.updates, &new.updates), builder.merge(&old, &new));
            let (both, gained, lost) = match old.guard == new.guard {
                true => (new.guard, Condition::FALSE, Condition::FALSE),
                false => (
                    old.guard.clone() & new.guard.clone(),
                    new.guard.clone() & !old.guard.clone(),
                    old.guard & !new.guard,
                ),
            };
            // An added or removed resource may change only by added or removed actions, and then hold others up.
            let alone = resources_differ && (ids.old.is_none() || ids.new.is_none());
            let enabled = if alone { gained.clone() | lost.clone() } else { both.clone() };
            let action = builder.net.add_transition(*name, enabled & agreed.clone(), updates);
            let ways = [(Shift::Gained, gained), (Shift::Lost, lost), (Shift::Changed, both & !agreed)];
            let ways = ways.into_iter().filter(|(_, states)| *states != Condition::FALSE);
            suspects.extend(ways.map(|(shift, states)| Suspect { action, shift, states }));
        }
        Self { net: builder.net, actions: pairs.into_values().collect(), suspects }
    }
}

impl Builder {
    fn groups(&mut self, versions: Both<&Checker>) -> Both<Places> {
        let mut groups = IndexMap::<(Role, &str), (IndexSet<&str>, u32, Both<bool>)>::new();
        let [new, old] = [(versions.new, true), (versions.old, false)].map(|(version, is_new)| {
            let places = version.variables.iter().map(|variable| {
                let entry = groups.entry((variable.role, &variable.name));
                let group = GroupId(entry.index() as u32);
                let (values, _, owners) =
                    entry.or_insert((IndexSet::new(), variable.initial, Both { old: false, new: is_new }));
                owners.old |= !is_new;
                (group, variable.values.iter().map(|value| values.insert_full(value).0 as u32).collect())
            });
            places.collect()
        });
        for ((_, name), (values, initial, owners)) in groups {
            self.net.add_group(name, GroupKind::Exclusive(values.into_iter().map(str::to_owned).collect()), initial);
            self.owners.push(owners);
        }
        Both { old, new }
    }

    fn is_shared(&self, group: GroupId) -> bool {
        self.owners[group.index()].old && self.owners[group.index()].new
    }

    /// Where two lists of updates leave all that the versions share alike.
    fn agreement(&self, old: &[Update], new: &[Update]) -> Condition {
        if old == new {
            return Condition::TRUE;
        }
        let written: BTreeSet<_> = [old, new].into_iter().flat_map(written).collect();
        Condition::all(written.into_iter().filter(|&group| self.is_shared(group)).map(|group| {
            let [old, new] = [old, new].map(|updates| Update::deciding(updates, group));
            let ends = |updates: &Vec<Update>, value| match updates[..] {
                [.., Update::Set(_, last)] => Condition::Constant(last == value),
                _ => Condition::after(updates.clone(), Condition::is(group, value)),
            };
            let alike = (0..=self.net[group].max()).map(|value| ends(&old, value) & ends(&new, value));
            if old == new { Condition::TRUE } else { Condition::any(alike) }
        }))
    }

    /// What a step on which the versions agree does to the groups of both.
    fn merge(&mut self, old: &Transition, new: &Transition) -> Vec<Update> {
        let own = |updates| Vec::from_iter(written(updates).into_iter().filter(|&group| !self.is_shared(group)));
        let (of_old, of_new) = (own(&old.updates), own(&new.updates));
        if of_old.is_empty() || of_new.is_empty() {
            return if of_old.is_empty() { new } else { old }.updates.clone();
        }
        // Each version must see the state before the step, so what the old one makes of its own groups is kept aside.
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for group in of_old {
            let (max, updates) = (self.net[group].max(), Update::deciding(&old.updates, group));
            let aside = self.aside(group);
            for value in 0..=max {
                let ends = Condition::after(updates.clone(), Condition::is(group, value));
                before.extend(Update::branch(ends, vec![Update::Set(aside, value)], Vec::new()));
                after.extend(Update::branch(Condition::is(aside, value), vec![Update::Set(group, value)], Vec::new()));
            }
            after.push(Update::Set(aside, 0));
        }
        [before, new.updates.clone(), after].concat()
    }

    /// The scratch group that holds a group's next value.
    fn aside(&mut self, group: GroupId) -> GroupId {
        let (name, size) = (format!("next {}", group.0), self.net[group].max() + 1);
        match self.net.groups[self.owners.len()..].iter().position(|scratch| scratch.name == name) {
            Some(at) => GroupId((self.owners.len() + at) as u32),
            None => self.net.add_group(name, GroupKind::Scratch(size), 0),
        }
    }
}

fn written(updates: &[Update]) -> Vec<GroupId> {
    Footprint::of(&Condition::TRUE, updates).written
}

/// A version's transition in the joint net's numbers, without its notes.
fn moved(transition: &Transition, places: &Places) -> Transition {
    let (guard, updates) = (moved_condition(&transition.guard, places), moved_updates(&transition.updates, places));
    Transition { name: String::new(), guard, updates }
}

fn moved_updates(updates: &[Update], places: &Places) -> Vec<Update> {
    let moved = updates.iter().flat_map(|update| match update {
        Update::Set(group, value) => {
            let (group, values) = &places[group.index()];
            vec![Update::Set(*group, values[*value as usize])]
        }
        Update::If(test, then, otherwise) => {
            Update::branch(moved_condition(test, places), moved_updates(then, places), moved_updates(otherwise, places))
        }
        Update::Repeat(pass) => vec![Update::Repeat(moved_updates(pass, places))],
        Update::Note(_) => Vec::new(),
        Update::Add(..) => unreachable!("skillsets have no counters"),
    });
    moved.collect()
}

fn moved_condition(condition: &Condition, places: &Places) -> Condition {
    condition.map_atoms(&mut |atom| match atom {
        Condition::Between(group, low, high) => {
            let (group, values) = &places[group.index()];
            let within = values.iter().take((*high as usize).saturating_add(1)).skip(*low as usize);
            Condition::one_of(*group, within.copied().collect())
        }
        Condition::AtMost(sum) => {
            let moved = |&(place, weight): &(Place, i64)| match (place, &places[place.group().index()]) {
                (Place::Member(_, value), (group, values)) => (Place::Member(*group, values[value as usize]), weight),
                (Place::Counter(_), (group, _)) => (Place::Counter(*group), weight),
            };
            Condition::at_most(sum.terms.iter().map(moved), sum.bound)
        }
        Condition::After(updates, then) => {
            Condition::after(moved_updates(updates, places), moved_condition(then, places))
        }
        _ => atom.clone(),
    })
}
