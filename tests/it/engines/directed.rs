//! The directed search and tables of cases, against plain algorithms.

use std::sync::Arc;

use fastrand::Rng;
use skillcheck::engine::{Limit, Options, Quest};
use skillcheck::net::{Condition, GroupId, Net, Rows, TransitionId};

use super::compare;
use super::questions::Asker;
use crate::support::compiled;
use crate::support::random_net::markings;
use crate::support::random_skillset::random_skillset;

type Estimate<'a> = &'a dyn Fn(&[u32]) -> u32;

fn cost(_: TransitionId, marking: &[u32]) -> u32 {
    1 + marking.iter().sum::<u32>() % 4
}

#[test]
fn witnesses_are_cheapest_and_no_estimate_changes_the_verdict() {
    let mut reached = 0;
    for seed in 0..300 {
        let net = compiled(&random_skillset(seed).0).net;
        let Some(states) = markings(&net, 300) else { continue };
        let target = Asker { net: &net, random: Rng::with_seed(seed) }.condition(2);
        // The cost that is left from each state, by relaxing every edge until nothing changes.
        let mut left: Vec<_> = states.iter().map(|state| if target.holds(state) { 0 } else { 1 << 20 }).collect();
        let mut before = Vec::new();
        while before != left {
            before.clone_from(&left);
            for (at, state) in states.iter().enumerate() {
                for (step, next) in net.successors(state) {
                    left[at] = left[at].min(cost(step, &next) + left[states.get_index_of(&next).unwrap()]);
                }
            }
        }
        let exact = |marking: &[u32]| left[states.get_index_of(marking).unwrap()];
        let wild = |marking: &[u32]| marking.iter().sum::<u32>() * 7 % 23;
        let estimates: [(Estimate, bool); 3] = [(&|_| 0, true), (&exact, true), (&wild, false)];
        for (estimate, sound) in estimates {
            let quest = Quest { target: target.clone(), cost: &cost, estimate, most_states: 1000 };
            let witness = quest.witness(&net, &Options::default()).unwrap();
            assert_eq!(witness.is_some(), left[0] < 1 << 20, "seed {seed}");
            let Some(witness) = witness else { continue };
            let (end, paid) = witness.steps.iter().fold((net.initial(), 0), |(marking, paid), &step| {
                let next = net.fire(step, &marking).unwrap();
                (next.clone(), paid + cost(step, &next))
            });
            assert!(target.holds(&end) && (paid == left[0] || !sound), "seed {seed}");
            reached += usize::from(witness.steps.len() > 1);
        }
    }
    assert!(reached > 30, "only {reached} witnesses had several steps");
}

#[test]
fn a_search_past_its_limit_has_no_verdict() {
    let large = |net: &Net| markings(net, 50).is_none();
    let net = (0..).map(|seed| compiled(&random_skillset(seed).0).net).find(large).unwrap();
    let quest = Quest { target: Condition::FALSE, cost: &cost, estimate: &|_| 0, most_states: 5 };
    assert!(matches!(quest.witness(&net, &Options::default()), Err(Limit::Beyond(_))));
}

#[test]
fn engines_are_right_on_guards_with_tables() {
    let compared = (0..60).filter(|&seed| {
        let (mut net, mut random) = (compiled(&random_skillset(seed).0).net, Rng::with_seed(seed));
        let all: Vec<GroupId> = net.state_groups().collect();
        for at in 0..net.transitions.len() {
            let columns = random.usize(1..=3);
            let groups = random.choose_multiple(all.iter().copied(), columns);
            let mut row = |_| std::array::from_fn(|at| groups.get(at).map_or(0, |&it| random.u32(..=net[it].max())));
            let rows: Rows = (0..columns).map(&mut row).collect();
            net.transitions[at].guard =
                net.transitions[at].guard.clone() & !Condition::listed(&groups, &Arc::new(rows));
        }
        compare(&net, seed)
    });
    assert!(compared.count() > 40);
}
