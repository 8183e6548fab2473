//! A limit gives no verdict, and takes none away.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use skillcheck::engine::{self, Engine, Limit, Options, Question};
use skillcheck::net::{Condition, GroupId};

use super::{options, ring};
use crate::support::random_net::tina;

const ENGINES: [Engine; 3] = [Engine::Explicit, Engine::Symbolic, Engine::Auto];

#[test]
fn each_limit_ends_each_engine_with_its_reason() {
    let net = ring(40, 200);
    for engine in ENGINES {
        let stopped = options(engine, 2);
        stopped.progress.stop.store(true, Relaxed);
        let late = Options { deadline: Some(Instant::now()), ..options(engine, 2) };
        let cramped = Options { memory: Some(1 << 20), ..options(engine, 2) };
        for (options, limit) in [(stopped, Limit::Stopped), (late, Limit::Time), (cramped, Limit::Memory)] {
            assert_eq!(engine::count(&net, &options), Err(limit), "{engine:?}");
        }
    }
}

#[test]
fn a_shallow_violation_is_found_in_a_space_that_does_not_fit() {
    let net = ring(40, 200);
    let place = |name: &str| GroupId(net.groups.iter().position(|group| group.name == name).unwrap() as u32);
    let reachable =
        |name, tokens| Question::Reachable { target: Condition::at_least(place(name), tokens), traced: true };
    for engine in [Engine::Explicit, Engine::Auto] {
        let options = Options { memory: Some(8 << 20), ..options(engine, 2) };
        let answers = engine::answer(&net, &[], &[reachable("at39", 200), reachable("at1", 1)], &options);
        assert_eq!([&answers[0].verdict, &answers[1].verdict], [&Err(Limit::Memory), &Ok(true)]);
        let steps = &answers[1].paths.as_ref().unwrap()[0].steps;
        assert_eq!(Vec::from_iter(steps.iter().map(|&step| &net[step].name)), ["start0", "pass0"]);
    }
}

#[test]
fn an_unbounded_net_is_named_as_such() {
    let net = tina("pl fuel (300)\ntr burn fuel -> ash\ntr breed ash*300 -> ash*300 young\n");
    for engine in ENGINES {
        let Err(Limit::Beyond(reason)) = engine::count(&net, &options(engine, 2)) else { panic!("{engine:?}") };
        assert!(reason.contains("unbounded") && reason.contains("young"), "{reason}");
    }
}
