//! The compiled net against the plain interpreter, and the engines against each other, on random programs.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use skillcheck::check::{Checker, Scope};
use skillcheck::engine::{Engine, Options};
use skillcheck::net::{Net, TransitionId};
use skillcheck::report::Verdict;

use super::plain::{self, INPUTS, OUTPUTS, State};
use super::{load, random};

const CHOICES: u64 = 1 << INPUTS.len();

/// For each state and each choice of inputs, the outputs and the next state; or else the first instant that can fail.
fn explore(start: State) -> Result<Vec<Vec<(u64, usize)>>, usize> {
    let (mut states, mut edges) = (IndexMap::from([(start, 1_usize)]), Vec::new());
    while let Some((state, &instant)) = states.get_index(edges.len()) {
        let reactions: Option<Vec<_>> = (0..CHOICES).map(|inputs| plain::instant(state, inputs)).collect();
        let edge = |(outputs, next)| {
            let entry = states.entry(next);
            let position = entry.index();
            entry.or_insert(instant + 1);
            (outputs, position)
        };
        edges.push(reactions.ok_or(instant)?.into_iter().map(edge).collect());
    }
    Ok(edges)
}

fn fire(net: &Net, marking: &[u32], inputs: u64) -> Vec<u32> {
    let choice: Vec<_> = (0..INPUTS.len()).map(|input| inputs >> input & 1 == 1).collect();
    net.fire_choosing(TransitionId(0), &choice, marking, &mut drop).unwrap()
}

/// Whether some run through the reachable markings never has this group at 1.
fn can_avoid(net: &Net, mut kept: HashSet<Vec<u32>>, group: usize) -> bool {
    loop {
        let before = kept.clone();
        kept.retain(|it| it[group] == 0 && (0..CHOICES).any(|inputs| before.contains(&fire(net, it, inputs))));
        if kept == before {
            return kept.contains(&net.initial());
        }
    }
}

#[test]
fn the_net_reacts_like_the_interpreter_to_all_inputs() {
    let (mut accepted, mut unconstructive, mut endless) = (0, 0, 0);
    for seed in 0..4000 {
        let (text, term) = random::program(seed);
        let (edges, model) = match (explore((term, 0)), load(&text)) {
            (Ok(edges), Ok(model)) => (edges, model),
            (Err(instant), Err(error)) => {
                let listed = |instant| error.contains(&format!("instant {instant}:"));
                assert!(
                    listed(instant) && !listed(instant + 1),
                    "{text}\nfails in instant {instant}, not as in {error}"
                );
                unconstructive += usize::from(error.contains("not constructive"));
                endless += usize::from(error.contains("instantaneous loop"));
                continue;
            }
            (plain, compiled) => panic!("{text}\n{:?} against {:?}", plain.err(), compiled.err()),
        };
        let (mut pairs, mut done) = (IndexSet::from([(0, model.net().initial())]), 0);
        while let Some((state, marking)) = pairs.get_index(done).cloned() {
            for (inputs, &(outputs, next)) in (0..).zip(&edges[state]) {
                let after = fire(model.net(), &marking, inputs);
                let expected: Vec<_> =
                    (0..OUTPUTS.len()).filter(|at| outputs >> at & 1 == 1).map(|at| OUTPUTS[at]).collect();
                assert_eq!(model.controller().unwrap().reaction(&after).outputs, expected, "{text}");
                pairs.insert((next, after));
            }
            done += 1;
        }
        accepted += 1;
    }
    assert!(accepted > 2000 && unconstructive > 100 && endless > 100, "{accepted} {unconstructive} {endless}");
}

#[test]
fn both_engines_count_the_plain_states_and_give_the_same_traces() {
    let formulas =
        ["never emitted(X)", "EX EX (emitted(Y) and not present(A))", "AG EF emitted(*)", "G F emitted(Z, X)"];
    let formulas = formulas.into_iter().chain(["EG not emitted(Y)", "G (present(A) => X (emitted(X) U present(B)))"]);
    let formulas: Vec<_> = formulas.map(str::to_owned).collect();
    let mut traced = 0;
    for seed in 0..150 {
        let (text, _) = random::program(seed);
        let Ok(model) = load(&text) else { continue };
        // Breadth first, with the least choice first, which is the one whose first inputs are absent.
        let (mut seen, mut runs) = (HashSet::from([model.net().initial()]), vec![(model.net().initial(), Vec::new())]);
        let mut done = 0;
        while let Some((marking, run)) = runs.get(done).cloned() {
            for inputs in [0, 2, 1, 3] {
                let next = fire(model.net(), &marking, inputs);
                let present = model.controller().unwrap().reaction(&next).inputs.join(" ");
                runs.extend(seen.insert(next.clone()).then(|| (next, [run.clone(), vec![present]].concat())));
            }
            done += 1;
        }
        let shortest = runs.iter().find(|(marking, _)| marking[INPUTS.len()] == 1).map(|(_, run)| run.clone());
        let avoidable = can_avoid(model.net(), seen, INPUTS.len() + 1);
        let checker = Checker::new(model, &[], &formulas).unwrap();
        let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
            let options = Options { engine, threads: Some(1), ..Options::default() };
            let counts = checker.count(&options).unwrap();
            assert_eq!((counts.states, counts.edges), (runs.len().into(), (4 * runs.len()).into()), "{text}");
            let report = checker.check(Scope::default(), &options);
            assert!(report.properties.iter().all(|property| property.reason.is_none()), "{text}\n{report}");
            assert_eq!(report.properties[4].verdict == Verdict::Holds, avoidable, "{text}");
            let steps = report.properties[0].trace.as_ref().map(|trace| trace.steps.iter());
            let inputs = steps.map(|steps| steps.map(|step| step.instant.as_ref().unwrap().inputs.join(" ")).collect());
            assert_eq!(inputs, shortest, "{text}");
            traced += report.properties.iter().filter(|property| property.trace.is_some()).count();
            serde_json::to_string(&report).unwrap()
        });
        assert_eq!(explicit, symbolic, "{text}");
    }
    assert!(traced > 500, "{traced}");
}
