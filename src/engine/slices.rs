//! Splits a question about many observers into several questions about few.
//!
//! A group that transitions set and never read only records what happened, as `did` and `stopped` do. Every step sets
//! every such record, so many of them in one net leave no step local. A slice of the net keeps only what one part of a
//! question can tell apart. It has the same runs, and so the same shortest paths.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{Answer, Limit, Path, Question};
use crate::net::{Condition, GroupId, GroupKind, Net, Transition, Update};

/// A question whose parts look at the records in no more ways than this is left whole.
const FEW: usize = 4;

/// The ranges of records that a condition tests.
type Ranges = BTreeSet<(GroupId, u32, u32)>;

/// Answers the questions, with `answer` run on the net or on slices of it.
pub fn answer(net: &Net, questions: &[Question], answer: impl Fn(&Net, &[Question]) -> Vec<Answer>) -> Vec<Answer> {
    let records = records(net);
    let parts: Vec<_> = questions.iter().map(|question| split(question.target()?.0, &records)).collect();
    let whole = questions.iter().zip(&parts).filter(|(_, parts)| parts.is_none());
    let mut answers = answer(net, &Vec::from_iter(whole.map(|(question, _)| question.clone()))).into_iter();

    let mut slices = IndexMap::<&Ranges, Vec<(usize, Question)>>::new();
    for (position, parts) in parts.iter().enumerate() {
        let traced = [true, false].into_iter().any(|verdict| questions[position].wants_paths(verdict));
        for (ranges, parts) in parts.iter().flatten() {
            let target = Condition::any(parts.iter().cloned());
            slices.entry(ranges).or_default().push((position, Question::Reachable { target, traced }));
        }
    }
    let mut partial = vec![Vec::new(); questions.len()];
    for (ranges, asked) in slices {
        let (positions, asked): (Vec<_>, Vec<_>) = asked.into_iter().unzip();
        let answers = answer(&slice(net, &records, ranges), &asked);
        positions.into_iter().zip(answers).for_each(|(position, answer)| partial[position].push(answer));
    }
    let joined = questions.iter().zip(partial).filter_map(|(question, partial)| match question.target() {
        Some((_, if_reached)) if !partial.is_empty() => Some(join(&partial, if_reached)),
        _ => answers.next(),
    });
    joined.collect()
}

fn records(net: &Net) -> BTreeSet<GroupId> {
    let (mut set, mut read) = (BTreeSet::new(), vec![false; net.groups.len()]);
    for Transition { guard, updates, .. } in &net.transitions {
        guard.reads(&mut |group| read[group.index()] = true);
        Update::walk(updates, &mut |update| match update {
            Update::Set(group, _) => _ = set.insert(*group),
            Update::If(condition, ..) => condition.reads(&mut |group| read[group.index()] = true),
            _ => {}
        });
    }
    set.retain(|&group| !read[group.index()] && matches!(net[group].kind, GroupKind::Exclusive(_)));
    set
}

/// The alternatives of a condition by the ranges that they test, if those are many.
fn split(target: &Condition, records: &BTreeSet<GroupId>) -> Option<IndexMap<Ranges, Vec<Condition>>> {
    let (mut parts, mut plain) = (IndexMap::<_, Vec<_>>::new(), true);
    let mut open = vec![target.clone()];
    while let Some(part) = open.pop().filter(|_| !records.is_empty()) {
        match (&part, !part.clone()) {
            (Condition::Any(inner), _) => open.extend(inner.iter().cloned()),
            (_, Condition::All(inner)) => open.extend(inner.iter().map(|part| !part.clone())),
            _ => {
                let mut ranges = Ranges::new();
                part.map_atoms(&mut |atom| {
                    match *atom {
                        Condition::Between(group, low, high) if records.contains(&group) => {
                            ranges.insert((group, low, high));
                        }
                        _ => atom.reads(&mut |group| plain &= !records.contains(&group)),
                    }
                    atom.clone()
                });
                parts.entry(ranges).or_default().push(part);
            }
        }
    }
    (plain && parts.len() > FEW).then_some(parts)
}

/// The net with only these ranges recorded: values that they do not tell apart become one.
fn slice(net: &Net, records: &BTreeSet<GroupId>, ranges: &Ranges) -> Net {
    let record = |update: &Update| match *update {
        Update::Set(group, value) if records.contains(&group) => {
            let own = || ranges.iter().filter(|range| range.0 == group).map(|&(_, low, high)| low..=high);
            let alike = |other: &u32| own().all(|range| range.contains(other) == range.contains(&value));
            Vec::from_iter(own().next().map(|_| Update::Set(group, (0..value).find(alike).unwrap_or(value))))
        }
        _ => vec![update.clone()],
    };
    let mut slice = net.clone();
    for transition in &mut slice.transitions {
        transition.updates = Update::replace_leaves(&transition.updates, &record);
    }
    slice
}

/// The answer to a question from those to its alternatives.
fn join(partial: &[Answer], if_reached: bool) -> Answer {
    let reached = partial.iter().any(|answer| answer.verdict == Ok(true));
    let unknown = partial.iter().find_map(|answer| answer.verdict.clone().err()).filter(|_| !reached);
    let paths = partial.iter().map(|answer| answer.paths.clone()).collect::<Result<Vec<_>, Limit>>();
    let shortest = |paths: Vec<Vec<_>>| {
        paths
            .concat()
            .into_iter()
            .min_by_key(|path: &Path| (path.steps.len(), path.steps.clone(), path.choices.clone()))
            .into_iter()
            .collect()
    };
    Answer { verdict: unknown.map_or(Ok(reached == if_reached), Err), paths: paths.map(shortest) }
}
