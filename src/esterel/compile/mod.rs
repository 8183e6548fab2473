//! From a program to a net: the groups of its interface, and the circuit that computes an instant.

mod control;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::faults::Faults;
use super::kernel::{Program, Relation, Statement};
use super::logic::{LOW, MAX_GATES};
use super::threads::{Threads, flag};
use super::{Controller, Guess};
use crate::logic::Vocabulary;
use crate::net::{Circuit, Condition, GroupId, Latch, Net};
use crate::source::Diagnostic;
use control::Control;

pub fn compile(program: Program) -> Result<(Controller, Faults), Diagnostic> {
    let Program { body, symbols, inputs, outputs, relations } = program;
    let mut net = Net::default();
    let [input_groups, output_groups] = [(&inputs, "present"), (&outputs, "emitted")].map(|(signals, high)| {
        signals
            .iter()
            .map(|&signal| flag(&mut net, symbols.signals[signal].text(), ["absent", high]))
            .collect::<Vec<_>>()
    });
    // The initial state rests just before the program, so the first instant resumes like any other.
    let mut body = Statement::Sequence(vec![Statement::Pause(None), body]);
    let mut threads = Threads::new(symbols.variables, &mut net);
    let main = threads.add(&mut body, &mut net);
    net.groups[main.index()].initial = 1;

    let mut control = Control::new(&mut net, &symbols, &threads, main);
    inputs.iter().zip(&input_groups).for_each(|(&signal, &group)| control.input(signal, group));
    outputs.iter().zip(&output_groups).for_each(|(&signal, &group)| control.output(signal, group));
    let control::Outcome { logic, next, guesses, ties, sites } = control.run(&body);
    let mut unrolled = logic.unroll();
    let endless: Vec<_> = sites.loops.iter().map(|&(wire, _)| unrolled.wire(wire)).collect();
    let fault = unrolled.logic.any(endless.into_iter().chain([unrolled.undecided]));
    if logic.is_full() || unrolled.logic.is_full() {
        return Err(Diagnostic::error(format!("the program needs more than the limit of {MAX_GATES} gates")));
    }

    let latched = (input_groups.len()..net.groups.len()).map(|group| (GroupId(group as u32), Vec::new()));
    let mut latches: BTreeMap<_, _> = latched.collect();
    for ((group, value), wires) in next.into_iter().into_group_map().into_iter().sorted() {
        let wires: Vec<_> = wires.into_iter().map(|wire| unrolled.wire(wire)).collect();
        latches.entry(group).or_default().push((unrolled.logic.any(wires), value));
    }
    let silent =
        outputs.iter().zip(&output_groups).filter(|(_, group)| latches[group].iter().all(|case| case.0 == LOW));
    let warnings = silent.map(|(&output, _)| {
        let name = &symbols.signals[output];
        let help =
            "`never emitted(...)` holds of it trivially: look for a missing `run`, or a local signal of this name";
        Diagnostic::warning(format!("no statement can emit `{}`", name.text()))
            .at(name, "this output")
            .help(help.to_owned())
    });
    let warnings = warnings.collect();
    let mut guesses: Vec<_> = guesses.into_iter().map(|it| Guess { asked: unrolled.wire(it.asked), ..it }).collect();
    let mut circuit = Circuit {
        free: input_groups.iter().copied().chain(guesses.iter().map(|guess| guess.group)).collect(),
        allowed: Condition::all(relations.iter().map(|relation| relation.condition(&input_groups))),
        gates: Vec::new(),
        latches: latches.into_iter().map(|(group, cases)| Latch { group, cases }).collect(),
        ties,
    };
    net.add_transition("instant", Condition::TRUE, Vec::new());
    let faults = Faults::new(logic, sites, fault, (&net, &circuit, &unrolled));
    unrolled.install(&mut circuit, guesses.iter_mut().map(|guess| &mut guess.asked));
    net.circuit = Some(circuit);
    let vocabulary = Vocabulary { inputs: input_groups, outputs: output_groups, ..Vocabulary::default() };
    Ok((Controller { net, vocabulary, doubt: None, warnings, guesses }, faults))
}

impl Relation {
    fn condition(&self, inputs: &[GroupId]) -> Condition {
        let present = |&input: &usize| Condition::is(inputs[input], 1);
        match self {
            Self::Implication(first, second) => !present(first) | present(second),
            Self::Exclusion(signals) => at_most_one(&signals.iter().map(present).collect::<Vec<_>>()),
        }
    }
}

/// By halves, since all pairs would be quadratic.
fn at_most_one(parts: &[Condition]) -> Condition {
    if parts.len() < 2 {
        return Condition::TRUE;
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    at_most_one(left) & at_most_one(right) & !(Condition::any(left.to_vec()) & Condition::any(right.to_vec()))
}
