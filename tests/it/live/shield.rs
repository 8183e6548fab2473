//! Shields, read back from their text, against the definitions.

use std::collections::HashSet;

use indexmap::IndexSet;
use skillcheck::check::Scope;
use skillcheck::engine::Options;
use skillcheck::live::{Cost, Shield};
use skillcheck::report::Verdict;

use super::checker;
use super::plain::{Edge, Plain};

fn shield(skillsets: &str, properties: &str) -> Shield {
    Shield::of(&checker(skillsets, properties), &Options::default()).unwrap().unwrap()
}

/// The skills that the edges `taken` kill or lose, and whether they add a deadlock.
fn plain_costs(plain: &Plain, taken: &dyn Fn(usize, &Edge) -> bool) -> Vec<String> {
    let fate = |taken: &dyn Fn(usize, &Edge) -> bool, phase: usize| {
        let mut lost = plain.reachable(plain.initial(), taken);
        let reachable = lost.len();
        let runs = |at: usize, lost: &IndexSet<usize>| {
            plain.states[at][phase] > 0 || plain.edges[at].iter().any(|it| taken(at, it) && !lost.contains(&it.to))
        };
        while let Some(&at) = lost.iter().find(|&&at| runs(at, &lost)) {
            lost.swap_remove(&at);
        }
        (lost.len() < reachable, lost.is_empty())
    };
    let skills = plain.manager.skills.iter().enumerate().filter_map(|(at, skill)| {
        match (fate(&|_, edge| edge.expected, plain.manager.phase(at)), fate(taken, plain.manager.phase(at))) {
            ((true, _), (false, _)) => Some(format!("dead {}", skill.name)),
            ((_, true), (_, false)) => Some(format!("lost {}", skill.name)),
            _ => None,
        }
    });
    let stuck =
        |at: usize| plain.edges[at].iter().any(|it| it.expected) && !plain.edges[at].iter().any(|it| taken(at, it));
    skills
        .chain(plain.reachable(plain.initial(), taken).into_iter().any(stuck).then(|| "deadlock".to_owned()))
        .collect()
}

#[test]
fn a_shield_blocks_exactly_the_steps_that_expose_an_invariant() {
    let (mut blocked, mut seen) = (0, HashSet::new());
    for (seed, plain) in (0..400).filter_map(|seed| Some((seed, Plain::random(seed, 2, seed % 4 == 0)?))) {
        let (shield, initial) = (shield(&plain.skillsets, &plain.properties), plain.initial());
        let hopeless = |at: &usize| {
            plain.is_violated(&plain.invariants[*at], initial, None) || plain.invariants[*at].exposed[initial]
        };
        let (lost, kept): (Vec<_>, Vec<_>) = (0..2).partition(hopeless);
        let unprotected: HashSet<_> = shield.unprotected.iter().map(|it| it.property.clone()).collect();
        assert_eq!(unprotected, lost.iter().map(|at| format!("p{at}")).collect(), "seed {seed}");

        let shielded = checker(&plain.skillsets, &format!("{}{shield}", plain.properties));
        let report = shielded.check(Scope { builtin: false, ..Scope::BARE }, &Options::default());
        assert!(kept.iter().all(|&at| report.properties[at].verdict == Verdict::Holds), "seed {seed}");

        let needed =
            |_, edge: &Edge| edge.expected && !kept.iter().any(|&at| plain.exposes(&plain.invariants[at], edge));
        for state in plain.reachable(initial, needed) {
            let marking = [&plain.states[state][..], &[0]].concat();
            for edge in &plain.edges[state] {
                let action =
                    shielded.requirements().net.transitions.iter().find(|it| it.name == edge.step.action).unwrap();
                assert_eq!(action.guard.holds(&marking), needed(state, edge), "seed {seed}, {}\n{shield}", action.name);
                blocked += usize::from(edge.expected && !needed(state, edge));
            }
        }

        let costs = shield.costs.iter().map(|cost| match cost {
            Cost::DeadSkill { subject } => format!("dead {subject}"),
            Cost::LostSkill { subject, .. } => format!("lost {subject}"),
            Cost::Deadlock { .. } => "deadlock".to_owned(),
            Cost::Unknown { reason } => panic!("{reason}"),
        });
        assert_eq!(costs.collect::<Vec<_>>(), plain_costs(&plain, &needed), "seed {seed}");
        seen.extend(shield.costs.iter().map(std::mem::discriminant));
    }
    assert!(blocked > 500 && seen.len() == 3, "{blocked} steps blocked, {} kinds of cost", seen.len());
}

const CART: &str = "skillset cart {
    resource load { state { Light Heavy Stuck } initial Light transition all }
    resource door { state { Shut Open } initial Shut transition all }
    skill fill { success done { effect load -> Heavy } }
    skill open { start door -> Open  success shut { effect door -> Shut } }
    skill roll { }
}";

#[test]
fn a_suggested_precondition_makes_its_line_needless() {
    let property = "steady = not (running(roll) and door == Open)";
    let first = shield(CART, property);
    let lines: Vec<_> =
        first.lines.iter().map(|it| (&*it.action, it.when.as_deref(), it.precondition.as_deref())).collect();
    let expected = [
        ("cart.open.start", Some("ready(cart.roll)"), None),
        ("cart.roll.start", Some("cart.door == Shut"), Some("door == Shut")),
    ];
    assert_eq!(lines, expected);
    let fixed = CART.replace("skill roll {", "skill roll { precondition shield: door == Shut");
    assert_eq!(shield(&fixed, property).lines.len(), 1);
}

#[test]
fn a_limit_on_a_count_stays_a_count() {
    let skills: String = (0..24).map(|at| format!("skill go{at} {{ }}\n")).collect();
    let shield = shield(&format!("skillset fleet {{ skill rest {{ }} {skills} }}"), "few = count(running(go*)) <= 6");
    assert_eq!(shield.lines.len(), 24);
    assert!(shield.lines.iter().all(|line| line.when.as_deref() == Some("count(running(fleet.go*)) <= 5")), "{shield}");
}

#[test]
fn enabled_and_deadlock_are_refused() {
    for property in ["p = not deadlock", "let free = enabled(roll.start)\np = AG (free or door == Open)"] {
        let refusal = Shield::of(&checker(CART, property), &Options::default()).unwrap_err();
        assert!(refusal.to_string().contains("a shield cannot keep `p`"));
    }
}
