//! The lints agree with trying every value of the resources.

use std::collections::BTreeMap;

use skillcheck::skillset::{Input, Kind, Lint};

use crate::support::manager::{Effects, Expr, Manager, State, last_set};
use crate::support::random_skillset::random_skillset;
use crate::support::{compiled, compiled_from, shared};

/// For each lint and subject, the values that are examples of it.
type Found = BTreeMap<(Kind, String), Vec<State>>;

struct Plain<'a> {
    manager: &'a Manager,
    all: Vec<State>,
    found: Found,
}

fn such_that(states: &[State], test: impl Fn(&State) -> bool) -> Vec<State> {
    states.iter().filter(|state| test(state)).cloned().collect()
}

impl Plain<'_> {
    fn note(&mut self, kind: Kind, subject: &str, examples: Vec<State>) {
        if !examples.is_empty() {
            self.found.insert((kind, subject.to_owned()), examples);
        }
    }

    fn guards<'g>(&mut self, guards: impl Iterator<Item = (String, &'g Expr)>) -> Vec<State> {
        guards.fold(self.all.clone(), |given, (subject, guard)| {
            let holding = such_that(&given, |state| guard.holds(state));
            if holding.is_empty() {
                self.note(Kind::NeverTrue, &subject, given);
            } else if holding == given {
                self.note(Kind::NeverFalse, &subject, given);
            }
            holding
        })
    }

    fn effects(&mut self, subject: &str, effects: &Effects, allowed: &[State]) {
        self.note(
            Kind::InfeasibleEffect,
            subject,
            such_that(allowed, |state| !self.manager.apply(effects, &mut state.clone())),
        );
    }
}

fn enumerate(manager: &Manager) -> Found {
    let all = manager.resources.iter().fold(vec![Vec::new()], |states: Vec<State>, resource| {
        states.iter().flat_map(|state| (0..resource.size).map(move |value| [&state[..], &[value]].concat())).collect()
    });
    let mut plain = Plain { manager, all: all.clone(), found: Found::new() };
    let mut set = Vec::new();
    for event in &manager.events {
        let allowed = plain.guards([(event.name.clone(), &event.guard)].into_iter());
        plain.effects(&event.name, &event.effects, &allowed);
        set.extend(&event.effects);
    }
    for skill in &manager.skills {
        let allowed =
            plain.guards((0..).map(|at| format!("{}.precondition.p{at}", skill.name)).zip(&skill.preconditions));
        plain.effects(&format!("{}.start", skill.name), &skill.start, &allowed);
        let running = plain.guards(skill.invariants.iter().map(|invariant| (invariant.name.clone(), &invariant.guard)));
        for invariant in &skill.invariants {
            let broken = |state: &State| {
                let mut started = state.clone();
                manager.apply(&skill.start, &mut started) && !invariant.guard.holds(&started)
            };
            plain.note(Kind::BrokenAtStart, &invariant.name, such_that(&allowed, broken));
        }
        for (at, (name, effects)) in skill.ways_to_end().enumerate() {
            let invariant = skill.invariants.get(at);
            let allowed =
                invariant.map_or(running.clone(), |invariant| such_that(&all, |state| !invariant.guard.holds(state)));
            plain.effects(name, effects, &allowed);
            let taken = skill.reset_elsewhere(name);
            let kept = |state: &State| {
                taken.iter().any(|&(resource, held)| state[resource] == held && last_set(effects, resource).is_none())
            };
            plain.note(Kind::UnreleasedResource, name, such_that(&allowed, kept));
            set.extend(effects);
        }
        set.extend(&skill.start);
    }
    for (at, resource) in manager.resources.iter().enumerate() {
        for state in (0..resource.size).filter(|&state| state != resource.initial && !set.contains(&&(at, state))) {
            plain.note(Kind::UnusedState, &format!("{}.S{state}", resource.name), all.clone());
        }
    }
    plain.found
}

#[test]
fn random_skillsets_get_the_lints_that_enumeration_gives() {
    let mut counts = BTreeMap::<_, usize>::new();
    for seed in 0..500 {
        let (text, manager) = random_skillset(seed);
        let (lints, expected) = (compiled(&text).lint().unwrap(), enumerate(&manager));
        let mut found: Vec<_> = lints.iter().map(|lint| (lint.kind, lint.subject.to_string())).collect();
        found.sort();
        assert!(found.iter().eq(expected.keys()), "{found:?}\n{:?}\n{text}", expected.keys());
        for Lint { kind, subject, example, .. } in lints {
            // Every way of filling in the other resources must be an example too.
            let named = |name: &str| manager.resources.iter().position(|resource| resource.name == name).unwrap();
            let fits = |state: &&State| {
                example.iter().all(|(resource, value)| format!("S{}", state[named(resource)]) == *value)
            };
            let free =
                manager.resources.iter().filter(|resource| example.iter().all(|(name, _)| *name != resource.name));
            let ways = free.map(|resource| resource.size as usize).product::<usize>();
            assert_eq!(
                expected[&(kind, subject.to_string())].iter().filter(fits).count(),
                ways,
                "{subject} in\n{text}"
            );
            *counts.entry(kind).or_default() += 1;
        }
    }
    assert!(Kind::LINTS.iter().all(|kind| counts[kind] > 30), "{counts:?}");
}

#[test]
fn a_lint_is_shown_by_the_states_in_which_it_happens() {
    let mut shown = 0;
    for seed in 0..300 {
        let (text, manager) = random_skillset(seed);
        let (states, edges) = manager.explore(|_, _| true);
        for Lint { kind, subject, shown_by, .. } in compiled(&text).lint().unwrap() {
            let ending =
                manager.skills.iter().flat_map(|skill| skill.ways_to_end()).any(|(name, _)| *name == subject.name);
            let invariants = manager
                .skills
                .iter()
                .flat_map(|skill| skill.invariants.iter().map(move |invariant| (skill, invariant)));
            let invariant = invariants.into_iter().find(|(_, invariant)| invariant.name == subject.name);
            for (state, steps) in states.iter().zip(&edges) {
                let happens = match (kind, invariant) {
                    (Kind::InfeasibleEffect, _) if ending => {
                        steps.iter().any(|step| step.skipped.contains(&subject.name))
                    }
                    (Kind::BrokenAtStart, Some((skill, invariant))) => {
                        let start = format!("{}.start", skill.name);
                        steps.iter().any(|step| step.action == start && !invariant.guard.holds(&step.unsettled))
                    }
                    _ => continue,
                };
                assert_eq!(
                    shown_by.as_ref().unwrap().holds(&[state, &[0][..]].concat()),
                    happens,
                    "{subject} in\n{text}"
                );
                shown += usize::from(happens);
            }
        }
    }
    assert!(shown > 500, "{shown}");
}

#[test]
fn effects_that_lack_one_transition_have_one_cause() {
    let lints = compiled(
        "skillset r {
            resource fuse { state { New Blown } initial New transition New -> Blown }
            event blow { effect fuse -> Blown }
            skill mend { success ok { effect fuse -> New } failure ko { effect fuse -> New } }
        }",
    )
    .lint()
    .unwrap();
    let [ok, ko] = &lints[..] else { panic!("{lints:?}") };
    assert_eq!(ok.message, "r.mend.success.ok can skip all its effects, because fuse cannot go from Blown to New");
    assert_eq!(ok.example, [("r.fuse".to_owned(), "Blown".to_owned())]);
    assert_eq!([ok, ko].map(|lint| &lint.cause.subject.as_ref().unwrap().name), ["r.fuse.Blown->New"; 2]);
}

#[test]
fn a_guard_over_hundreds_of_resources_is_decided() {
    let resources: String =
        (0..300).map(|at| format!("resource r{at} {{ state {{ A B }} initial A transition all }}\n")).collect();
    let chain: String = (1..300).map(|at| format!("(r{} == B => r{at} == B) and ", at - 1)).collect();
    let text = format!("skillset m {{ {resources} event e {{ guard {chain} r0 == B and r299 == A }} }}");
    assert_eq!(compiled(&text).lint().unwrap()[0].kind, Kind::NeverTrue);
}

#[test]
#[ignore = "needs the outside test data"]
fn oneras_suite_is_read_and_linted_as_expected() {
    let table = std::fs::read_to_string(shared("data/rl-suite/expected.tsv")).unwrap();
    for (file, expected) in table.lines().skip(1).filter_map(|line| line.split_once('\t')) {
        let input = [Input::file(shared("data/rl-suite").join(file))];
        if file.starts_with("parsing") {
            assert_eq!(skillcheck::skillset::load(&input).is_ok(), expected == "read", "{file}");
            continue;
        }
        let mut lints = compiled_from(&input).lint().unwrap();
        lints.retain(|lint| !matches!(lint.kind, Kind::UnusedState | Kind::UnreleasedResource));
        assert!(
            lints.iter().any(|lint| lint.kind.name() == expected) || lints.is_empty() && expected == "clean",
            "{file}"
        );
    }
}
