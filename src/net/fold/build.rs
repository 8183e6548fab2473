//! Writes the folded net, given its exclusive sets and the capacities of the other places.

use std::collections::BTreeMap;

use super::cover::Set;
use super::facts::Facts;
use super::incidence::Touch;
use super::layout::{Home, Layout};
use crate::net::ranges::tidy;
use crate::net::{Condition, GroupId, GroupKind, Net, Transition, Update};

/// The name of the value that an exclusive group has when none of its places is marked.
const NONE: &str = "(none)";

/// The folded net, where its groups came from, and its overflow condition.
pub fn build(original: &Net, facts: &Facts, sets: &[Set], capacities: &[u32]) -> (Net, Layout, Condition) {
    let mut builder =
        Builder { net: Net::default(), layout: Layout(Vec::new()), vacant: Vec::new(), proven: Vec::new() };
    builder.add_groups(original, facts, sets, capacities);
    let transitions = original.transitions.iter().zip(&facts.incidence);
    let overflows: Vec<_> =
        transitions.map(|(transition, touches)| builder.add_transition(transition, touches)).collect();
    (builder.net, builder.layout, Condition::any(overflows))
}

struct Builder {
    net: Net,
    layout: Layout,
    /// For each folded group, its number when none of its places is marked, if that can happen.
    vacant: Vec<Option<u32>>,
    /// For each folded group, whether its domain is known to suffice.
    proven: Vec<bool>,
}

/// What one transition does to the places of one exclusive group.
#[derive(Default)]
struct Move {
    taken: i64,
    given: i64,
    to: u32,
}

impl Builder {
    fn add_groups(&mut self, original: &Net, facts: &Facts, sets: &[Set], capacities: &[u32]) {
        let mut homes = vec![None; original.groups.len()];
        let shared = sets.iter().filter(|set| set.places.len() > 1);
        let starting: BTreeMap<_, _> = shared.map(|set| (set.places[0], set)).collect();
        for (place, group) in original.groups.iter().enumerate() {
            if let Some(set) = starting.get(&place) {
                let members = set.places.iter().map(|&member| &original.groups[member]);
                let marked = members.clone().position(|member| member.initial > 0).unwrap_or(set.places.len());
                let kind = GroupKind::Exclusive(members.map(|member| member.name.clone()).collect());
                let id = self.add_group(&group.name, kind, marked as u32, set.proven);
                set.places.iter().zip(0..).for_each(|(&member, value)| homes[member] = Some(Home::Member(id, value)));
            }
            let home = homes[place].unwrap_or_else(|| {
                let (kind, proven) = match original.is_counter(GroupId(place as u32)) {
                    true if !facts.varies[place] => return Home::Fixed(group.initial),
                    true => {
                        (GroupKind::Counter(Some(capacities[place])), facts.bounds[place] == Some(capacities[place]))
                    }
                    false => (group.kind.clone(), true),
                };
                let id = self.add_group(&group.name, kind, group.initial, proven);
                Home::Own(id, self.net[id].max())
            });
            self.layout.0.push(home);
        }

        let moves = facts.incidence.iter().flatten().flat_map(|touches| self.moves(touches));
        let emptied = moves.filter(|(_, moved)| (moved.taken, moved.given) == (1, 0)).map(|(group, _)| group.index());
        let empty = self.net.groups.iter().enumerate().filter(|(_, group)| group.initial > group.max());
        for group in emptied.chain(empty.map(|(group, _)| group)).collect::<Vec<_>>() {
            if let (None, GroupKind::Exclusive(places)) = (self.vacant[group], &mut self.net.groups[group].kind) {
                self.vacant[group] = Some(places.len() as u32);
                places.push(NONE.to_owned());
            }
        }
    }

    fn add_group(&mut self, name: &str, kind: GroupKind, initial: u32, proven: bool) -> GroupId {
        self.vacant.push(None);
        self.proven.push(proven);
        self.net.add_group(name, kind, initial)
    }

    fn moves(&self, touches: &[Touch]) -> BTreeMap<GroupId, Move> {
        let mut moves = BTreeMap::<_, Move>::new();
        for touch in touches.iter().filter(|touch| touch.change != 0) {
            if let Home::Member(group, value) = self.layout.0[touch.place] {
                let moved = moves.entry(group).or_default();
                if touch.change < 0 {
                    moved.taken -= touch.change;
                } else {
                    (moved.given, moved.to) = (moved.given + touch.change, value);
                }
            }
        }
        moves
    }

    /// Gives where the transition is enabled but would break an assumption.
    fn add_transition(&mut self, transition: &Transition, touches: &Option<Vec<Touch>>) -> Condition {
        let enabled = if touches.is_some() { self.layout.condition(&transition.guard) } else { Condition::FALSE };
        let touches = touches.as_deref().unwrap_or_default();
        let mut updates = self.layout.other_updates(&transition.updates);
        // For each group that gains tokens, where it has room for them.
        let mut rooms = Vec::new();
        for touch in touches.iter().filter(|touch| touch.change != 0) {
            if let Home::Own(group, capacity) = self.layout.0[touch.place] {
                updates.push(Update::Add(group, touch.change as i32));
                if touch.change > 0 {
                    let most = capacity.checked_sub(touch.change as u32);
                    rooms.push((group, most.map_or(Condition::FALSE, |most| Condition::Between(group, 0, most))));
                }
            }
        }
        for (group, moved) in self.moves(touches) {
            let vacant = self.vacant[group.index()];
            updates.push(Update::Set(group, vacant.filter(|_| moved.given == 0).unwrap_or(moved.to)));
            match (moved.taken, moved.given, vacant) {
                (0, 1, Some(vacant)) => rooms.push((group, Condition::is(group, vacant))),
                (taken, given, _) if given > taken => rooms.push((group, Condition::FALSE)),
                _ => {}
            }
        }
        let assumed = rooms.iter().filter(|(group, _)| !self.proven[group.index()]);
        let overflow = tidy(&(Condition::any(assumed.map(|(_, room)| !room.clone())) & enabled.clone()));
        let guard = tidy(&(enabled & Condition::all(rooms.into_iter().map(|(_, room)| room))));
        if guard == Condition::FALSE {
            updates.clear();
        }
        self.net.add_transition(&transition.name, guard, updates);
        overflow
    }
}
