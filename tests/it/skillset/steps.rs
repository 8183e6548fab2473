//! The compiled net takes the manager's steps.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use skillcheck::net::{GroupKind, Update};
use skillcheck::skillset::{Compiled, Input};

use crate::support::manager::{Manager, Step};
use crate::support::random_skillset::random_skillset;
use crate::support::{compiled, compiled_from, shared};

/// Compares every step from one state, and gives them.
fn compare(compiled: &Compiled, manager: &Manager, state: &[u32], text: &str) -> Vec<Step> {
    let (net, marking) = (&compiled.net, [state, &[0]].concat());
    let steps = manager.steps(state);
    let mut expected = steps.iter();
    for action in net.transition_ids() {
        let mut notes = Vec::new();
        let Some(next) = net.fire_noting(action, &marking, &mut |note| notes.push(note)) else { continue };
        let (step, explained) = (expected.next().expect(text), compiled.explain(action, &notes));
        let stopped = explained.stopped.iter().map(|stop| stop.skill.to_string()).collect();
        let broken = explained.stopped.iter().flat_map(|stop| &stop.invariants).map(ToString::to_string).collect();
        let skipped = explained.skipped.iter().map(ToString::to_string).collect();
        assert_eq!(
            (&net[action].name, next, &stopped, &broken, &skipped),
            (&step.action, [&step.next[..], &[0]].concat(), &step.stopped, &step.broken, &step.skipped),
            "from {state:?} in\n{text}"
        );
        let ending = manager.skills.iter().flat_map(|skill| &skill.endings).find(|ending| ending.name == step.action);
        let kept = ending.is_none_or(|ending| ending.postconditions.iter().all(|expr| expr.holds(&step.unsettled)));
        let promise = compiled.vocabulary.postconditions.iter().find(|(ending, _)| *ending == action);
        assert_eq!(promise.is_none_or(|(_, promise)| promise.holds(&marking)), kept, "{} in\n{text}", step.action);
    }
    assert!(expected.next().is_none(), "a step from {state:?} is missing in\n{text}");
    steps
}

#[test]
fn random_skillsets_step_as_the_manager_does() {
    let (mut cascades, mut skips, mut extra_passes) = (0, 0, 0);
    for seed in 0..2000 {
        let (text, manager) = random_skillset(seed);
        let compiled = compiled(&text);
        assert!(
            manager.resources.iter().zip(&compiled.net.groups).all(|(resource, group)| resource.name == group.name)
        );
        assert_eq!(compiled.net.initial(), [manager.initial(), vec![0]].concat());
        for state in manager.explore(|_, _| true).0 {
            for step in compare(&compiled, &manager, &state, &text) {
                cascades += usize::from(step.stopped.len() > 1);
                skips += step.skipped.len();
                extra_passes += step.missed.len();
            }
        }
    }
    assert!(cascades > 1000 && skips > 1000 && extra_passes > 100, "{cascades} {skips} {extra_passes}");
}

#[test]
fn steps_are_exact_from_settled_states_that_are_not_reachable() {
    for seed in 0..1000 {
        let (text, manager) = random_skillset(seed);
        let (compiled, mut rng) = (compiled(&text), fastrand::Rng::with_seed(seed));
        for _ in 0..20 {
            let mut state: Vec<_> = manager.resources.iter().map(|resource| rng.u32(0..resource.size)).collect();
            for skill in &manager.skills {
                let may_run = skill.invariants.iter().all(|invariant| invariant.guard.holds(&state));
                state.push(if may_run { rng.u32(0..=skill.endings.last().unwrap().from) } else { 0 });
            }
            compare(&compiled, &manager, &state, &text);
        }
    }
}

#[test]
fn a_step_tests_only_the_invariants_that_it_can_break() {
    let compiled = compiled(
        "skillset r {
            resource power { state { On Off } initial On transition all }
            resource lamp { state { On Off } initial Off transition all }
            event cut { effect power -> Off }
            event mend { effect power -> On }
            skill shine { precondition p: power == On  start lamp -> On  invariant i { guard power == On  effect lamp -> Off } }
            skill read { invariant i { guard lamp == On } }
        }",
    );
    let tests = |name: &str| {
        let action = compiled.net.transitions.iter().find(|action| action.name == name).unwrap();
        let mut count = 0;
        Update::walk(&action.updates, &mut |update| {
            count += usize::from(matches!(update, Update::If(..) | Update::Repeat(_)))
        });
        count
    };
    assert_eq!(["r.cut", "r.mend", "r.shine.start", "r.read.start"].map(tests), [2, 0, 0, 1]);
}

#[test]
#[ignore = "needs the outside test data"]
fn turtlebot_steps_equal_those_of_its_generated_manager() {
    let Compiled { net, system, .. } = compiled_from(&[Input::file(shared("data/skillsets/turtlebot.rl"))]);
    let print = |marking: &[u32]| {
        let values = net.groups.iter().zip(marking).enumerate().filter_map(|(at, (group, &value))| match &group.kind {
            GroupKind::Exclusive(states) if at < system.resources.len() => Some(states[value as usize].clone()),
            GroupKind::Exclusive(_) => Some(value.to_string()),
            _ => None,
        });
        values.collect::<Vec<_>>().join(",")
    };
    let (mut states, mut changes, mut done) = (IndexSet::from([net.initial()]), BTreeSet::new(), 0);
    while let Some(state) = states.get_index(done).cloned() {
        for (action, next) in net.successors(&state).filter(|(_, next)| *next != state) {
            changes.insert(format!("{}\t{}\t{}", print(&state), net[action].name, print(&next)));
            states.insert(next);
        }
        done += 1;
    }
    let recorded = std::fs::read_to_string(shared("data/skillsets/turtlebot_manager.tsv")).unwrap();
    assert_eq!(changes, recorded.lines().skip(1).map(str::to_owned).collect());
}
