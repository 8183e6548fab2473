//! Answers questions about a circuit on nets that forget the signals which those questions do not read.
//!
//! Free groups, and latches that no gate reads, only record the last step. Each one can double the states and ties
//! distant levels together, yet no later step depends on it. A net without it has the same runs.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Answer, Options, Path, Question};
use crate::net::{Circuit, Condition, Footprint, Gate, GroupId, Latch, Net};

/// Questions share a search as long as they read no more records than this between them.
const FEW: usize = 4;

type Groups = BTreeSet<GroupId>;

/// Answers the questions, with `answer` run on the net or, if it has a circuit, on forgetful copies.
pub fn answer(
    net: &Net,
    fairness: &[Condition],
    questions: &[Question],
    options: &Options,
    answer: impl Fn(&Net, &[Question]) -> Vec<Answer>,
) -> Vec<Answer> {
    let Some(circuit) = &net.circuit else { return answer(net, questions) };
    let records = records(net, circuit, fairness);
    let mut batches: Vec<(Groups, Vec<Question>)> = Vec::new();
    for question in questions {
        let read = RefCell::new(Groups::new());
        let question = question.map_conditions(&|condition| {
            condition.reads(&mut |group| read.borrow_mut().extend(records.get(&group)));
            condition.clone()
        });
        let read = read.into_inner();
        match batches.last_mut() {
            Some((kept, batch)) if kept.union(&read).count() <= FEW.max(kept.len()) => {
                kept.extend(read);
                batch.push(question);
            }
            _ => batches.push((read, vec![question])),
        }
    }
    let answers = batches.iter().map(|(kept, batch)| match options.check() {
        Ok(()) => answer(&forgetting(net, circuit, &(&records - kept)), batch),
        Err(limit) => vec![Answer { verdict: Err(limit), paths: Ok(Vec::new()) }; batch.len()],
    });
    let mut answers: Vec<_> = answers.flatten().collect();
    answers.iter_mut().flat_map(|answer| answer.paths.iter_mut().flatten()).for_each(|path| close_loop(net, path));
    answers
}

fn records(net: &Net, circuit: &Circuit, fairness: &[Condition]) -> Groups {
    let mut records: Groups = circuit.latches.iter().map(|latch| latch.group).collect();
    for gate in &circuit.gates {
        if let Gate::Test(condition) = gate {
            condition.reads(&mut |group| _ = records.remove(&group));
        }
    }
    records.extend(&circuit.free);
    fairness.iter().for_each(|condition| condition.reads(&mut |group| _ = records.remove(&group)));
    let touched = net.transitions.iter().flat_map(|it| Footprint::of(&it.guard, &it.updates).touched);
    &records - &touched.collect()
}

/// The net in which some records are always 0.
fn forgetting(net: &Net, circuit: &Circuit, forgotten: &Groups) -> Net {
    let kept = circuit.latches.iter().filter(|latch| !forgotten.contains(&latch.group)).cloned();
    let cleared = forgotten.iter().map(|&group| Latch { group, cases: Vec::new() });
    let mut net = net.clone();
    net.circuit.iter_mut().for_each(|circuit| circuit.latches = kept.clone().chain(cleared.clone()).collect());
    net
}

/// The forgotten records may differ at the two ends of a loop. They agree one step further on.
fn close_loop(net: &Net, path: &mut Path) {
    let Some(start) = path.loop_from else { return };
    let after = |steps| {
        let mut moves = path.moves().take(steps);
        moves.try_fold(net.initial(), |marking, (step, choice)| net.fire_choosing(step, choice, &marking, &mut drop))
    };
    if after(start) != after(path.steps.len()) {
        path.steps.push(path.steps[start]);
        path.choices.push(path.choices[start].clone());
        path.loop_from = Some(start + 1);
    }
}
