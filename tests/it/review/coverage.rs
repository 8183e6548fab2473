use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;
use skillcheck::check::Scope;
use skillcheck::engine::Options;
use skillcheck::report::{Coverage, Verdict};

use super::{atom, checker, engines, samples, versions};
use crate::support::manager::{Manager, State};

fn graph(manager: &Manager) -> BTreeMap<State, Vec<(String, State)>> {
    let (states, edges) = manager.explore(|_, _| true);
    states
        .into_iter()
        .zip(edges)
        .map(|(state, steps)| (state, steps.into_iter().map(|it| (it.action, it.next)).collect()))
        .collect()
}

/// Each mutant is written out and checked afresh. The verdicts on the invariants come from its plain graph.
#[test]
fn coverage_agrees_with_checking_each_mutant() {
    let mut seen = BTreeMap::<_, usize>::new();
    for (seed, text, manager) in samples(120).take(25) {
        let (random, options) = (&mut Rng::with_seed(seed), &engines()[seed as usize % 2]);
        let pairs = Vec::from_iter((0..4).map(|_| [(); 2].map(|()| atom(&manager, random))));
        let properties =
            pairs.iter().enumerate().map(|(at, [a, b])| format!("p{at} = not ({} and {})", a.0, b.0)).join("\n");
        let mut failures = |version: &Manager| -> BTreeSet<String> {
            let states = version.explore(|_, _| true).0;
            let violated =
                pairs.iter().positions(|pair| states.iter().any(|it| pair.iter().all(|atom| it[atom.1] == atom.2)));
            let findings =
                checker(&versions::text(version, random), "").check(Scope::default(), &engines()[0]).findings;
            let findings = findings.into_iter().map(|it| [it.check.to_owned()].into_iter().chain(it.subject).join(" "));
            violated.map(|at| format!("p{at}")).chain(findings).collect()
        };
        let (whole, failing) = (graph(&manager), failures(&manager));
        let expected = versions::removals(&manager).into_iter().map(|(kind, subject, mutant)| {
            let new = (graph(&mutant) != whole).then(|| &failures(&mutant) - &failing);
            let outcome = new.as_ref().map_or("redundant", |new| if new.is_empty() { "uncovered" } else { "covered" });
            *seen.entry(outcome).or_default() += 1;
            (outcome, kind.to_owned(), subject, new.unwrap_or_default())
        });

        let report = checker(&text, &properties).check(Scope { coverage: true, ..Scope::default() }, options);
        let Coverage { uncovered, redundant, covered, .. } = report.coverage.unwrap();
        let lists = [("uncovered", uncovered), ("redundant", redundant), ("covered", covered)];
        let found = lists.into_iter().flat_map(|(outcome, list)| {
            list.into_iter()
                .map(move |it| (outcome, format!("{:?}", it.kind), it.subject, BTreeSet::from_iter(it.caught_by)))
        });
        assert_eq!(found.sorted().collect_vec(), expected.sorted().collect_vec(), "seed {seed}\n{text}");
    }
    assert!(seen.len() == 3 && seen.values().all(|&count| count > 30), "{seen:?}");
}

#[test]
fn a_limit_leaves_coverage_unknown() {
    let options = Options { deadline: Some(std::time::Instant::now()), ..Options::default() };
    let drone = checker(include_str!("../../../skillsets/drone.rl"), "");
    let report = drone.check(Scope { coverage: true, ..Scope::default() }, &options);
    assert_eq!(report.verdict(false), Verdict::Unknown);
    assert_eq!(report.coverage.unwrap().unknown.len(), drone.model().skillsets().unwrap().system.clauses().len());
}
