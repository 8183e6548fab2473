//! Accounts for a change of state that no one step makes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::rules::Rules;
use crate::check::Checker;
use crate::logic::SkillTerms;
use crate::net::{Marking, TransitionId};
use crate::report::{Notice, NoticeKind};

/// The values, over all the states that it stores, after which the search for missed steps gives up.
const SEARCHED: usize = 1 << 18;
/// The most changes or steps that a notice names.
const NAMED: usize = 6;

pub enum Gap {
    /// These steps would account for it.
    Missed(Vec<TransitionId>),
    Impossible,
    Unexplained,
}

impl Rules {
    /// Looks for steps from one state to another, first through the states that differ least from the goal.
    pub fn bridge(&self, from: &[u32], to: &[u32]) -> Gap {
        let mut found = IndexMap::<Marking, Option<(usize, TransitionId)>, FxBuildHasher>::default();
        found.insert(from.to_vec(), None);
        let mut open = BinaryHeap::from([Reverse((0, 0, 0))]);
        while let Some(Reverse((_, steps, at))) = open.pop() {
            if found.len() * from.len() > SEARCHED {
                return Gap::Unexplained;
            }
            let here = found.keys()[at].clone();
            let settled = at > 0 || self.is_settled(from);
            for action in self.enabled(&here) {
                let mut next = here.clone();
                self.step(action, &mut next, settled);
                let differences = next.iter().zip(to).filter(|(one, other)| one != other).count();
                if differences == 0 {
                    let back = std::iter::successors(Some((at, action)), |&(before, _)| found[before]);
                    return Gap::Missed(back.map(|(_, action)| action).collect_vec().into_iter().rev().collect());
                }
                let position = found.len();
                found.entry(next).or_insert_with(|| {
                    open.push(Reverse((2 * differences + steps, steps + 1, position)));
                    Some((at, action))
                });
            }
        }
        Gap::Impossible
    }
}

impl Gap {
    pub fn steps(&self) -> &[TransitionId] {
        if let Self::Missed(steps) = self { steps } else { &[] }
    }

    pub fn notice(&self, checker: &Checker, from: &[u32], to: &[u32], settled: bool) -> Notice {
        let changes = || {
            let changed = checker.variables().iter().zip(from.iter().zip(to)).filter(|(_, (from, to))| from != to);
            some(changed.map(|(it, (&from, &to))| format!("{} {} -> {}", it.name, it.show(from), it.show(to))))
        };
        let (kind, message) = match self {
            Self::Missed(steps) => {
                let names = some(steps.iter().map(|&action| checker.model().net()[action].name.clone()));
                (NoticeKind::MissedSteps, format!("steps were missed; these would account for the change: {names}"))
            }
            Self::Impossible if !settled => {
                let broken = some(broken_invariants(checker, to));
                (NoticeKind::ImpossibleChange, format!("the model would have stopped a skill, as {broken}"))
            }
            Self::Impossible => {
                (NoticeKind::ImpossibleChange, format!("no steps of the model make this change: {}", changes()))
            }
            Self::Unexplained => {
                (NoticeKind::UnexplainedChange, format!("no steps were found that make this change: {}", changes()))
            }
        };
        Notice { kind, message }
    }
}

fn broken_invariants(checker: &Checker, state: &[u32]) -> impl Iterator<Item = String> {
    let model = checker.model();
    let skills = model.skillsets().into_iter().flat_map(|all| &all.system.skills).zip(&model.vocabulary().skills);
    let active = skills.filter(|(_, terms)| state[terms.phase.index()] != SkillTerms::READY);
    let broken = active.flat_map(|(skill, _)| skill.invariants()).filter(|(_, guard)| !guard.condition.holds(state));
    broken.map(|(invariant, _)| format!("{} is false", invariant.label))
}

/// "a, b and 4 more".
fn some(mut items: impl Iterator<Item = String>) -> String {
    let named = items.by_ref().take(NAMED).join(", ");
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
