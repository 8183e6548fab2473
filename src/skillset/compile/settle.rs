//! The settling that ends a step, cut down to the invariants that the step can break.
//!
//! In a settled state, every active skill's invariants hold. One becomes false only if an effect turns one of its
//! comparisons against it, so a step tests those, and in turn those that their effects can break.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::marks::{EndingId, Mark, Marks};
use crate::logic::SkillTerms;
use crate::net::{Condition, GroupId, Update};
use crate::skillset::facts::Facts;
use crate::skillset::{Effect, System};

/// A comparison in an invariant's guard.
struct Watch {
    invariant: EndingId,
    state: u32,
    /// Whether the guard is the better for the resource being in that state.
    wanted: bool,
}

/// What a step does to a skill before it settles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    None,
    Started(usize),
    Ended(usize),
}

/// The invariants that one step has to test.
pub struct Threats {
    invariants: BTreeSet<EndingId>,
    /// Whether stopping one skill can break the invariant of an earlier one, which takes another pass.
    repeats: bool,
}

pub struct Settler<'a> {
    system: &'a System,
    marks: &'a Marks,
    /// For each resource, the comparisons on it.
    watches: Vec<Vec<Watch>>,
    /// The number of comparisons and effects in all the invariants that steps were suspected of breaking.
    pub work: usize,
}

impl<'a> Settler<'a> {
    pub fn new(system: &'a System, marks: &'a Marks) -> Self {
        let watches = system.resources.iter().map(|_| Vec::new()).collect();
        let mut settler = Self { system, marks, watches, work: 0 };
        for (skill, declared) in system.skills.iter().enumerate() {
            for (ending, (_, guard)) in declared.invariants().enumerate() {
                settler.watch(EndingId { skill, ending }, &guard.condition, true);
            }
        }
        settler
    }

    fn watch(&mut self, invariant: EndingId, part: &Condition, wanted: bool) {
        match part {
            Condition::Between(resource, state, _) => {
                self.watches[resource.index()].push(Watch { invariant, state: *state, wanted });
            }
            Condition::Not(inner) => self.watch(invariant, inner, !wanted),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().for_each(|part| self.watch(invariant, part, wanted));
            }
            _ => {}
        }
    }

    /// The invariants that putting a resource in a state can break.
    fn broken_by(&self, resource: GroupId, state: u32) -> impl Iterator<Item = EndingId> {
        let against = move |watch: &&Watch| (watch.state == state) != watch.wanted;
        self.watches[resource.index()].iter().filter(against).map(|watch| watch.invariant)
    }

    fn guard(&self, invariant: EndingId, facts: &Facts) -> Condition {
        self.system[invariant].guard().map_or(Condition::TRUE, |guard| facts.fold(&guard.condition))
    }

    /// Applies feasible effects in a settled state of which `facts` are known, and settles again.
    pub fn apply(&mut self, effects: &[Effect], mut facts: Facts, change: Change) -> Vec<Update> {
        let mut writes = Effect::outcome(effects);
        writes.retain(|&resource, &mut state| facts.set(resource, state));
        let mut suspects: Vec<_> =
            writes.iter().flat_map(|(&resource, &state)| self.broken_by(resource, state)).collect();
        if let Change::Started(skill) = change {
            suspects
                .extend((0..self.system.skills[skill].invariants().count()).map(|ending| EndingId { skill, ending }));
        }
        let Threats { invariants, repeats } = self.threats(suspects, &mut facts, change);
        let invariants = Vec::from_iter(invariants);
        let pass = invariants.chunk_by(|one, other| one.skill == other.skill).flat_map(|invariants| {
            let active = !repeats && change == Change::Started(invariants[0].skill);
            self.stop(invariants, &facts, active)
        });
        let sets = writes.into_iter().map(|(resource, state)| Update::Set(resource, state));
        if repeats {
            sets.chain([Update::Repeat([self.note(Mark::Pass)].into_iter().chain(pass).collect())]).collect()
        } else {
            sets.chain(pass).collect()
        }
    }

    /// The settling that tests every invariant.
    pub fn in_full(&self) -> Update {
        let invariants: Vec<_> = self.system.ending_ids().filter(|&id| self.system[id].guard().is_some()).collect();
        let facts = Facts::given(self.system, &Condition::TRUE);
        let by_skill = invariants.chunk_by(|one, other| one.skill == other.skill);
        Update::Repeat(by_skill.flat_map(|invariants| self.stop(invariants, &facts, false)).collect())
    }

    /// Follows the suspects' effects to the invariants that they can break in turn, and widens `facts` to what holds
    /// all through the settling.
    fn threats(&mut self, mut suspects: Vec<EndingId>, facts: &mut Facts, change: Change) -> Threats {
        let mut invariants = BTreeSet::new();
        // For each write of an invariant, the last skill that makes it.
        let mut writers = FxHashMap::<_, usize>::default();
        while let Some(suspect) = suspects.pop() {
            let declared = &self.system[suspect];
            self.work += declared.effects.len();
            declared.guard().into_iter().for_each(|guard| guard.condition.reads(&mut |_| self.work += 1));
            let ended = change == Change::Ended(suspect.skill);
            if ended || invariants.contains(&suspect) || self.guard(suspect, facts) == Condition::TRUE {
                continue;
            }
            invariants.insert(suspect);
            for (resource, state) in Effect::outcome(&declared.effects) {
                let writer = writers.entry((resource, state)).or_insert_with(|| {
                    facts.admit(resource, state);
                    suspects.extend(self.broken_by(resource, state));
                    suspect.skill
                });
                *writer = suspect.skill.max(*writer);
            }
        }
        let repeats = writers.into_iter().any(|((resource, state), writer)| {
            self.broken_by(resource, state).any(|broken| broken.skill < writer && invariants.contains(&broken))
        });
        Threats { invariants, repeats }
    }

    /// One skill's turn in a pass. `active` says that it is known not to be ready.
    fn stop(&self, invariants: &[EndingId], facts: &Facts, active: bool) -> Vec<Update> {
        let skill = invariants[0].skill;
        let phase = self.system.phase(skill);
        let guards: Vec<_> = invariants.iter().map(|&invariant| self.guard(invariant, facts)).collect();
        let mut stop = vec![self.note(Mark::Stop(skill))];
        for (&invariant, guard) in invariants.iter().zip(&guards) {
            let broken = self.broken(invariant, facts);
            stop.extend(if guards.len() == 1 { broken } else { Update::branch(!guard.clone(), broken, Vec::new()) });
        }
        stop.push(Update::Set(phase, SkillTerms::READY));
        let active = if active { Condition::TRUE } else { self.system.active(skill) };
        Update::branch(active & !Condition::all(guards), stop, Vec::new())
    }

    fn broken(&self, invariant: EndingId, facts: &Facts) -> Vec<Update> {
        let effects = &self.system[invariant].effects;
        let sets = Effect::outcome(effects).into_iter().map(|(resource, state)| Update::Set(resource, state));
        let applied = sets.chain(effects.first().map(|_| self.note(Mark::Applied(invariant)))).collect();
        let outcome = Update::branch(facts.feasible(effects), applied, vec![self.note(Mark::Skipped(invariant))]);
        [self.note(Mark::Broken(invariant))].into_iter().chain(outcome).collect()
    }

    pub fn note(&self, mark: Mark) -> Update {
        Update::Note(self.marks.note(mark))
    }
}
