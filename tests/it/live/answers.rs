//! Every field of a monitor's answers, against the definitions.

use std::collections::HashSet;
use std::time::Duration;

use fastrand::Rng;
use skillcheck::engine::Horizon;
use skillcheck::live::{Monitor, Setup};
use skillcheck::report::{NoticeKind, Prediction, Status};

use super::checker;
use super::plain::Plain;

fn monitor(plain: &Plain, setup: Setup) -> Monitor {
    Monitor::new(checker(&plain.skillsets, &plain.properties), &setup).unwrap()
}

fn within(steps: u32) -> Setup {
    Setup { horizon: Some(Horizon { steps: Some(steps), time: None }), ..Setup::default() }
}

/// Each path is as long as its distance, keeps to the assumptions, and ends in a violation.
fn assert_paths(plain: &Plain, monitor: &Monitor, state: usize) {
    for (at, (invariant, prediction)) in plain.invariants.iter().zip(&monitor.reading().properties).enumerate() {
        let path = monitor.path(at);
        assert_eq!(path.len() as u32, prediction.distance.unwrap_or(0));
        let edges = path.iter().scan(state, |here, action| {
            let edge = plain.edges[*here].iter().find(|edge| edge.expected && *edge.step.action == **action).unwrap();
            *here = edge.to;
            Some(edge)
        });
        assert!(edges.last().is_none_or(|last| plain.violates(invariant, last)));
    }
}

fn assert_consistent(partial: &Prediction, exact: &Prediction) {
    let sharpened = (partial.status, exact.status) == (Status::Exposed, Status::Inevitable);
    let consistent = (partial.status == exact.status || partial.status == Status::Unknown || sharpened)
        && (partial.distance.is_none() || partial.distance == exact.distance)
        && partial.dangerous.iter().all(|action| exact.dangerous.contains(action))
        && partial.avoid.iter().all(|action| exact.avoid.contains(action));
    assert!(consistent && (partial == exact || !partial.complete), "{partial:?} contradicts {exact:?}");
}

#[test]
fn every_state_gets_the_defined_answer_even_if_unreachable_or_unsettled() {
    let mut statuses = HashSet::new();
    for (seed, plain) in (0..150).filter_map(|seed| Some((seed, Plain::random(seed, 3, false)?))) {
        let mut monitor = monitor(&plain, Setup::default());
        assert!(monitor.limit().is_none());
        for state in 0..plain.states.len() {
            let predictions = &monitor.read_line(&plain.line(state)).unwrap().properties;
            assert_eq!(*predictions, plain.predictions(state, None), "seed {seed}, {}", plain.line(state));
            statuses.extend(predictions.iter().map(|prediction| prediction.status.to_string()));
            assert_paths(&plain, &monitor, state);
        }
    }
    assert_eq!(statuses.len(), 4);
}

#[test]
fn no_horizon_contradicts_the_exact_answer_or_misses_what_is_within_it() {
    let mut unknown = 0;
    // More invariants than the search handles in one block.
    for plain in (200..240).filter_map(|seed| Plain::random(seed, if seed % 8 == 0 { 18 } else { 2 }, false)) {
        for steps in [1, 2, 3, 5, 1000] {
            let mut monitor = monitor(&plain, within(steps));
            for state in 0..plain.states.len() {
                let predictions = &monitor.read_line(&plain.line(state)).unwrap().properties;
                for (partial, exact) in predictions.iter().zip(plain.predictions(state, None)) {
                    assert_consistent(partial, &exact);
                    assert_eq!(partial.distance, exact.distance.filter(|&distance| distance <= steps));
                    assert!(partial.complete || steps < 1000);
                    unknown += usize::from(partial.status == Status::Unknown);
                }
                assert_paths(&plain, &monitor, state);
            }
        }
    }
    assert!(unknown > 100);
}

#[test]
fn a_limit_of_time_or_memory_leaves_the_first_step_and_contradicts_nothing() {
    let timed = |micros| Some(Horizon { steps: None, time: Some(Duration::from_micros(micros)) });
    for plain in (300..320).filter_map(|seed| Plain::random(seed, 2, false)) {
        for (horizon, memory) in [(timed(0), None), (timed(40), None), (None, Some(18_000))] {
            let mut monitor = monitor(&plain, Setup { horizon, memory, ..Setup::default() });
            assert_eq!(monitor.limit().is_some(), horizon.is_none());
            for state in 0..plain.states.len() {
                let predictions = &monitor.read_line(&plain.line(state)).unwrap().properties;
                for (partial, exact) in predictions.iter().zip(plain.predictions(state, None)) {
                    assert_consistent(partial, &exact);
                    assert!(exact.distance != Some(1) || partial.distance == Some(1));
                }
            }
        }
    }
}

#[test]
fn runs_by_actions_and_states_keep_did_and_stopped_right() {
    for (seed, plain) in (400..520).filter_map(|seed| Some((seed, Plain::random(seed, 3, true)?))) {
        let mut monitor = monitor(&plain, if seed % 3 == 0 { within(1000) } else { Setup::default() });
        let (mut rng, mut state) = (Rng::with_seed(seed), plain.initial());
        assert_eq!(monitor.reading().properties, plain.predictions(state, None));
        for _ in 0..150 {
            let Some(edge) = rng.choice(&plain.edges[state]).filter(|_| rng.u32(..5) > 0) else {
                state = rng.usize(..plain.states.len());
                monitor.read_line(&plain.line(state)).unwrap();
                continue;
            };
            state = edge.to;
            let exact = plain.predictions(state, Some(&edge.step));
            if rng.bool() {
                let reading = monitor.act(&edge.step.action).unwrap();
                assert_eq!(reading.properties, exact, "seed {seed}");
                assert_eq!(reading.notices.len(), usize::from(!edge.expected));
            } else {
                let reading = monitor.read_line(&plain.line(state)).unwrap();
                reading.properties.iter().zip(&exact).for_each(|(partial, exact)| assert_consistent(partial, exact));
                assert!(reading.notices.iter().all(|it| it.kind == NoticeKind::BrokenAssumption && !edge.expected));
            }
            assert_paths(&plain, &monitor, state);
        }
    }
}

#[test]
fn a_change_is_impossible_exactly_if_no_steps_make_it() {
    let mut kinds = Vec::new();
    for (seed, plain) in (600..660).filter_map(|seed| Some((seed, Plain::random(seed, 1, false)?))) {
        let mut monitor = monitor(&plain, if seed % 2 == 0 { within(1) } else { Setup::default() });
        let (mut rng, mut state) = (Rng::with_seed(seed), plain.initial());
        for _ in 0..60 {
            let (reachable, anywhere) = (plain.reachable(state, |_, _| true), rng.usize(..plain.states.len()));
            let next = if rng.bool() { *rng.choice(&reachable).unwrap() } else { anywhere };
            let reading = monitor.read_line(&plain.line(next)).unwrap();
            kinds.extend(reading.notices.iter().map(|notice| notice.kind));
            let impossible = reading.notices.iter().any(|notice| notice.kind == NoticeKind::ImpossibleChange);
            assert_eq!(impossible, !reachable.contains(&next), "seed {seed}");
            let step = |at: usize, action: &str| plain.edges[at].iter().find(|it| it.step.action == action).unwrap().to;
            assert!(impossible || reading.steps.iter().fold(state, |at, action| step(at, action)) == next);
            state = next;
        }
    }
    assert!(kinds.contains(&NoticeKind::MissedSteps) && kinds.contains(&NoticeKind::ImpossibleChange));
}
