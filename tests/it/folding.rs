//! A folded net has exactly the runs of its original.

use fastrand::Rng;
use indexmap::IndexMap;
use skillcheck::net::{Condition, Folding, GroupId, GroupKind, Marking, Net, TransitionId, Unbounded, Update};

use crate::support::random_net::{markings, random_condition, random_net, tina};

/// How a walk through a net and its folding, side by side, ended.
enum Walk {
    Complete(usize),
    Overflow(Vec<TransitionId>),
    TooLarge,
}

/// Checks in each state that both nets enable the same transitions and agree on `conditions`.
fn walk(net: &Net, folding: &Folding, conditions: &[Condition], limit: usize) -> Walk {
    let folded_conditions: Vec<_> = conditions.iter().map(|condition| folding.condition(condition)).collect();
    let mut seen: IndexMap<Marking, (Marking, Option<(usize, TransitionId)>)> = IndexMap::new();
    seen.insert(folding.net.initial(), (net.initial(), None));
    for at in 0..limit {
        let Some((folded, (original, _))) = seen.get_index(at).map(|(key, value)| (key.clone(), value.clone())) else {
            return Walk::Complete(at);
        };
        for (condition, folded_condition) in conditions.iter().zip(&folded_conditions) {
            assert_eq!(condition.holds(&original), folded_condition.holds(&folded), "{condition:?}");
        }
        let mut held_back = false;
        for step in net.transition_ids() {
            match (net.fire(step, &original), folding.net.fire(step, &folded)) {
                (Some(original), Some(folded)) => {
                    assert!(folded.iter().zip(&folding.net.groups).all(|(&value, group)| value <= group.max()));
                    assert_eq!(seen.entry(folded).or_insert((original.clone(), Some((at, step)))).0, original);
                }
                (original, folded) => {
                    assert_eq!(folded, None);
                    held_back |= original.is_some();
                }
            }
        }
        assert_eq!(folding.overflow.holds(&folded), held_back);
        if held_back {
            let back = std::iter::successors(seen[at].1, |&(parent, _)| seen[parent].1);
            return Walk::Overflow(back.map(|(_, step)| step).collect::<Vec<_>>().into_iter().rev().collect());
        }
    }
    Walk::TooLarge
}

/// The number of states (if at most `limit`) and of widenings, as a driver would find them.
fn explore(net: &Net, conditions: &[Condition], limit: usize) -> Result<(Option<usize>, u32), Unbounded> {
    let mut folding = Folding::of(net)?;
    for widenings in 0..40 {
        match walk(net, &folding, conditions, limit) {
            Walk::Complete(states) => return Ok((Some(states), widenings)),
            Walk::TooLarge => return Ok((None, widenings)),
            Walk::Overflow(run) => folding = folding.widen(&run)?,
        }
    }
    panic!("widening does not end");
}

fn sizes(net: &Net) -> Vec<u32> {
    let folding = Folding::of(net).unwrap();
    assert_eq!(folding.overflow, Condition::FALSE);
    folding.net.groups.iter().map(|group| group.max() + 1).collect()
}

#[test]
fn random_nets_keep_their_runs() {
    let (mut bounded, mut unbounded, mut widened) = (0, 0, 0);
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let mut net = tina(&random_net(&mut random));
        let conditions: Vec<_> = (0..4).map(|_| random_condition(&net, 2, &mut random)).collect();
        let places = net.groups.len() as u32;
        net.units = (0..random.u8(..3)).map(|_| (0..3).map(|_| GroupId(random.u32(..places))).collect()).collect();
        if seed % 3 == 0 {
            let observer = net.add_group("seen", GroupKind::Exclusive(vec!["no".into(), "yes".into()]), 0);
            for updates in net.transitions.iter_mut().map(|transition| &mut transition.updates) {
                let [yes, no] = [1, 0].map(|value| vec![Update::Set(observer, value)]);
                updates.insert(random.usize(..=updates.len()), Update::If(conditions[0].clone(), yes, no));
            }
        }
        match explore(&net, &conditions, 1000) {
            Ok((None, _)) => {}
            Ok((states, widenings)) => {
                assert_eq!(states, markings(&net, 1000).map(|markings| markings.len()), "seed {seed}");
                bounded += 1;
                widened += u32::from(widenings > 0);
            }
            Err(cause) => {
                assert_eq!(markings(&net, 2000), None, "seed {seed}: {cause}");
                unbounded += 1;
            }
        }
    }
    assert!(bounded > 2000 && unbounded > 100 && widened > 50, "{bounded} {unbounded} {widened}");
}

#[test]
fn processes_become_exclusive_groups() {
    assert_eq!(sizes(&tina("pl a (1) pl x (1) tr t a -> b tr u b x -> c y tr v c -> a tr w y -> x")), [3, 2]);
    assert_eq!(sizes(&tina("pl a (1) tr t a -> b tr u b ->")), [3]);
}

#[test]
fn invariants_and_inhibitors_prove_capacities() {
    assert_eq!(sizes(&tina("pl a (9) tr t a*2 -> b tr u b -> a*2")), [10, 5]);
    assert_eq!(sizes(&tina("tr t p?-5 -> p*2")), [7]);
}

#[test]
fn large_nets_are_grouped_by_invariants() {
    let seat = |at: usize| {
        let next = (at + 1) % 2000;
        format!(
            "pl fork{at} (1) pl think{at} (1) tr left{at} think{at} fork{at} -> wait{at}
             tr right{at} wait{at} fork{next} -> eat{at} tr done{at} eat{at} -> think{at} fork{at} fork{next}\n"
        )
    };
    let net = tina(&(0..2000).map(seat).collect::<String>());
    assert_eq!(sizes(&net).len(), 4000);
    assert_eq!(Folding::of(&net).unwrap().overflow, Condition::FALSE);
}

#[test]
fn a_false_unit_is_dropped() {
    let mut net = tina("pl fuel (500) pl a (1) tr burn fuel -> tr t fuel?-1 a -> b c*2");
    net.units = vec![vec![GroupId(2), GroupId(3)]];
    assert!(Folding::of(&net).unwrap().net.groups.iter().any(|group| matches!(group.kind, GroupKind::Exclusive(_))));
    assert_eq!(explore(&net, &[], 1000), Ok((Some(502), 1)));
}

#[test]
fn a_pump_is_named() {
    let cause = Folding::of(&tina("pl a (1) tr go a -> b tr back b -> a heap")).err().unwrap().to_string();
    assert_eq!(cause, "the net is unbounded: firing `go`, `back` again and again puts ever more tokens in `heap`");
}

#[test]
fn a_pump_behind_a_long_run_is_found_by_widening() {
    let net = tina("pl fuel (500) tr burn fuel -> tr leak fuel?-1 -> heap");
    assert!(Folding::of(&net).is_ok());
    let pump = Unbounded::Pump { place: "heap".into(), transitions: vec!["leak".into()] };
    assert_eq!(explore(&net, &[], 10_000), Err(pump));
}

#[test]
fn a_pump_that_a_priority_stops_is_none() {
    let net = tina("tr fill -> p q tr stop q?3000 -> pr stop > fill");
    let (states, widenings) = explore(&net, &[], 10_000).unwrap();
    assert_eq!(states, Some(3001));
    assert!((1..5).contains(&widenings));
}

#[test]
fn counting_has_a_limit() {
    let net = tina("pl fuel (3) tr fill fuel -> p*1G");
    assert_eq!(explore(&net, &[], 10), Err(Unbounded::TooManyTokens("p".into())));
}

#[test]
fn a_net_without_counters_is_not_copied() {
    let mut net = Net::default();
    net.add_group("mode", GroupKind::Exclusive(vec!["only".into()]), 0);
    assert!(std::ptr::eq(&*Folding::of(&net).unwrap().net, &net));
}
