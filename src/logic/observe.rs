//! Gives probes their conditions: guards for `enabled`, and observer groups for `did` and `stopped`.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Vocabulary;
use super::atoms::{Probe, Probes};
use crate::net::{Condition, GroupId, GroupKind, Net, Note, Update};

/// The numbers of some probes that need observers.
pub type Watched = BTreeSet<usize>;

/// A net with observers, and the condition that each watched probe has on it.
pub struct Observed {
    pub net: Arc<Net>,
    pub flags: Vec<(Note, GroupId)>,
    conditions: FxHashMap<usize, Condition>,
}

/// Fills in probes on the net that the assumptions leave.
pub struct Observer<'a> {
    net: &'a Arc<Net>,
    vocabulary: &'a Vocabulary,
    probes: &'a Probes,
    /// By probe, the condition of each that needs no observer.
    enabled: Vec<Option<Condition>>,
}

impl<'a> Observer<'a> {
    pub fn new(net: &'a Arc<Net>, vocabulary: &'a Vocabulary, probes: &'a Probes) -> Self {
        let enabled = probes.all().iter().map(|probe| {
            let Probe::Enabled(actions) = probe else { return None };
            let guards: IndexSet<_> = actions.iter().map(|&action| &net[action].guard).collect();
            Some(Condition::any(guards.into_iter().cloned()))
        });
        Self { net, vocabulary, probes, enabled: enabled.collect() }
    }

    /// Adds the probes of a condition that need observers.
    pub fn watch(&self, condition: &Condition, watched: &mut Watched) {
        condition
            .reads(&mut |group| watched.extend(self.probes.number(group).filter(|&at| self.enabled[at].is_none())));
    }

    /// Whether a group stands in for `enabled` or `deadlock`.
    pub fn is_enabling(&self, group: GroupId) -> bool {
        self.probes.number(group).is_some_and(|probe| self.enabled[probe].is_some())
    }

    /// The condition with its stand-ins replaced. `observed` must watch all its probes.
    pub fn fill(&self, condition: &Condition, observed: &Observed) -> Condition {
        condition.map_atoms(&mut |atom| match *atom {
            Condition::Between(group, ..) => match self.probes.number(group) {
                Some(probe) => self.enabled[probe].as_ref().unwrap_or_else(|| &observed.conditions[&probe]).clone(),
                None => atom.clone(),
            },
            _ => atom.clone(),
        })
    }

    /// How many updates the net has once it observes these probes, at most.
    pub fn cost(&self, watched: &Watched) -> usize {
        let mut updates = self.net.transitions.len() * (1 + watched.len());
        self.net.transitions.iter().for_each(|transition| Update::walk(&transition.updates, &mut |_| updates += 1));
        updates
    }

    /// The net with observers for these probes. Each is zero at the start and when no probe holds.
    pub fn observe(&self, watched: &Watched) -> Observed {
        let mut observed = Observed { net: self.net.clone(), flags: Vec::new(), conditions: FxHashMap::default() };
        // For each action, the `did` probes that it satisfies; for each note, the flags that it raises.
        let mut satisfied = vec![Vec::new(); self.net.transitions.len()];
        let mut raised = FxHashMap::<Note, Vec<Update>>::default();
        let mut resets = Vec::new();
        for &probe in watched {
            match &self.probes.all()[probe] {
                Probe::Enabled(_) => {}
                Probe::Did(actions) => actions.iter().for_each(|action| satisfied[action.index()].push(probe)),
                Probe::Stopped(skills) => {
                    let kind = GroupKind::Exclusive(vec!["no".to_owned(), "yes".to_owned()]);
                    let flag = Arc::make_mut(&mut observed.net).add_group(format!("stopped {probe}"), kind, 0);
                    for note in skills.iter().map(|&skill| self.vocabulary.skills[skill].stopped) {
                        raised.entry(note).or_insert_with(|| vec![Update::Note(note)]).push(Update::Set(flag, 1));
                        observed.flags.push((note, flag));
                    }
                    resets.push(Update::Set(flag, 0));
                    observed.conditions.insert(probe, Condition::is(flag, 1));
                }
            }
        }
        if !resets.is_empty() {
            let raise = |note| raised.get(&note).cloned().unwrap_or_else(|| vec![Update::Note(note)]);
            for transition in &mut Arc::make_mut(&mut observed.net).transitions {
                transition.updates = [resets.clone(), Update::replace_notes(&transition.updates, &raise)].concat();
            }
        }
        observed.remember_last_action(&satisfied);
        observed
    }
}

impl Observed {
    /// Adds one group for all `did` probes. Actions that satisfy the same ones share a number.
    fn remember_last_action(&mut self, satisfied: &[Vec<usize>]) {
        let mut classes = IndexSet::from([&[][..]]);
        let numbers: Vec<_> = satisfied.iter().map(|probes| classes.insert_full(probes).0 as u32).collect();
        if classes.len() == 1 {
            return;
        }
        let net = Arc::make_mut(&mut self.net);
        let group =
            net.add_group("did", GroupKind::Exclusive((0..classes.len()).map(|at| at.to_string()).collect()), 0);
        for (transition, number) in net.transitions.iter_mut().zip(numbers) {
            transition.updates.push(Update::Set(group, number));
        }
        let mut cases = FxHashMap::<usize, Vec<Condition>>::default();
        for (probes, number) in classes.into_iter().zip(0..) {
            probes.iter().for_each(|&probe| cases.entry(probe).or_default().push(Condition::is(group, number)));
        }
        self.conditions.extend(cases.into_iter().map(|(probe, cases)| (probe, Condition::any(cases))));
    }
}
