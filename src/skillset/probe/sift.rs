//! Clears the actions that offend in no reachable state, before each of the others is probed for each subject.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Prober;
use crate::net::Condition;
use crate::skillset::compile::Mark;
use crate::skillset::leak::Leak;

/// The checks that probe each action which passes a kind of mark.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Suspicion {
    Skips,
    Leaks,
    StopsLate,
}

impl Suspicion {
    fn of(mark: Mark) -> Option<Self> {
        match mark {
            Mark::Skipped(_) => Some(Self::Skips),
            Mark::Broken(_) => Some(Self::Leaks),
            Mark::Pass => Some(Self::StopsLate),
            Mark::Stop(_) | Mark::Applied(_) => None,
        }
    }
}

impl Prober<'_> {
    /// Forgets the actions that offend in no reachable state. Where every action can stop every skill, a probe for
    /// each action and each subject is cubic, and one for each action and all subjects together is not.
    /// `may_reach` tells of each condition whether it may be reachable.
    pub fn sifted(mut self, may_reach: impl FnOnce(Vec<Condition>) -> Vec<bool>) -> Self {
        let leaks = self.compiled.leaks.iter().flatten();
        let held: FxHashMap<_, _> = leaks
            .map(|&(id, ref leaks)| (id, Condition::any(leaks.iter().filter(|it| !it.if_skipped).map(Leak::is_held))))
            .collect();
        let passed =
            self.passing.iter().filter(|(mark, _)| !matches!(mark, Mark::Broken(id) if held[id] == Condition::FALSE));
        let passed = passed.filter_map(|(&mark, actions)| Some((Suspicion::of(mark)?, actions)));
        let suspects: BTreeSet<_> =
            passed.flat_map(|(suspicion, actions)| actions.iter().map(move |&action| (action, suspicion))).collect();
        let probe = |(action, suspicion)| {
            let listener = |mark| match (suspicion, mark) {
                (Suspicion::Skips, Mark::Skipped(_)) => self.raise(&Condition::TRUE),
                (Suspicion::Leaks, Mark::Broken(id)) => self.raise(&held[&id]),
                _ => Vec::new(),
            };
            match suspicion {
                Suspicion::StopsLate => self.stops_late(action, None),
                _ => self.after(action, &listener, Condition::is(self.scratch, 1)),
            }
        };
        let probes = suspects.iter().map(|&suspect| probe(suspect).unwrap_or(Condition::TRUE)).collect();
        let cleared = suspects.into_iter().zip(may_reach(probes)).filter(|(_, reached)| !reached);
        let cleared: FxHashSet<_> = cleared.map(|(suspect, _)| suspect).collect();
        for (&mark, actions) in &mut self.passing {
            actions.retain(|&action| Suspicion::of(mark).is_none_or(|it| !cleared.contains(&(action, it))));
        }
        Self { copied: 0.into(), ..self }
    }
}
