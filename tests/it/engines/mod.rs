//! Both engines against plain algorithms, and against each other.

mod directed;
mod judge;
mod limits;
mod plain;
mod questions;

use fastrand::Rng;
use skillcheck::engine::{self, Counts, Engine, Options, Question};
use skillcheck::logic::Formula;
use skillcheck::net::{Condition, GroupKind, Net, Update};

use crate::support::compiled;
use crate::support::random_net::{random_net, tina};
use crate::support::random_skillset::random_skillset;
use plain::Graph;
use questions::Asker;

fn options(engine: Engine, threads: usize) -> Options {
    Options { engine, threads: Some(threads), ..Options::default() }
}

/// Asks every engine random questions, unless the net has too many states for the plain graph.
fn compare(net: &Net, seed: u64) -> bool {
    let Some(graph) = Graph::of(net, 600) else { return false };
    let counts = Counts { states: graph.edges.len().into(), edges: graph.edges.concat().len().into() };
    let mut asker = Asker { net, random: Rng::with_seed(seed) };
    // Long lists of fairness conditions, and of goals that must stay possible, have shortcuts of their own.
    let mut fairness = Vec::from_iter((0..seed % 3).map(|_| asker.condition(1)));
    let mut questions = asker.questions();
    if seed.is_multiple_of(2) {
        fairness.extend((0..seed % 9).map(|_| asker.condition(1) | asker.condition(0)));
        let possible = |_| Formula::from(asker.condition(0)).ef().ag();
        questions.extend((0..16).map(possible).map(|formula| Question::Ctl { formula, fair: false, traced: true }));
    }
    let runs = [options(Engine::Explicit, 1), options(Engine::Symbolic, 1), options(Engine::Auto, 2)].map(|options| {
        assert_eq!(engine::count(net, &options).as_ref(), Ok(&counts), "seed {seed}, {:?}", options.engine);
        engine::answer(net, &fairness, &questions, &options)
    });
    for (at, question) in questions.iter().enumerate() {
        println!("seed {seed}, question {at}");
        judge::judge(&graph, &fairness, question, &runs[0][at]);
        assert_eq!([&runs[1][at], &runs[2][at]], [&runs[0][at]; 2], "{question:?}");
    }
    true
}

#[test]
fn engines_are_right_on_random_skillsets() {
    let compared = (0..300).filter(|&seed| compare(&compiled(&random_skillset(seed).0).net, seed)).count();
    assert!(compared > 200, "only {compared} skillsets were small enough");
}

#[test]
fn engines_are_right_on_random_nets() {
    let net = |seed| tina(&random_net(&mut Rng::with_seed(seed)));
    let compared = (0..400).filter(|&seed| compare(&net(seed), seed)).count();
    assert!(compared > 100, "only {compared} nets were small enough");
}

/// A ring of stations that pass parts on, each with a switch: 2^n times C(n + parts - 1, parts) states.
fn ring(stations: usize, parts: usize) -> Net {
    let station = |at: usize| {
        let next = (at + 1) % stations;
        format!("pl off{at} (1)\ntr start{at} off{at} -> on{at}\ntr pass{at} on{at} at{at} -> off{at} at{next}\n")
    };
    tina(&format!("pl at0 ({parts})\ntr stop on0 on1 -> off0 off1\n{}", String::from_iter((0..stations).map(station))))
}

fn assert_engines_agree(net: &Net, fairness: &[Condition], questions: &[Question]) {
    let expected = engine::answer(net, fairness, questions, &options(Engine::Symbolic, 1));
    assert!(expected.iter().all(|answer| answer.paths.is_ok()));
    for threads in [1, 3] {
        assert_eq!(engine::answer(net, fairness, questions, &options(Engine::Explicit, threads)), expected);
    }
}

#[test]
fn engines_agree_where_tables_grow_and_threads_share_the_work() {
    let net = ring(7, 6);
    assert_eq!(engine::count(&net, &options(Engine::Explicit, 3)).unwrap().states, (128_u32 * 924).into());
    let mut asker = Asker { net: &net, random: Rng::with_seed(1) };
    assert_engines_agree(&net, &[asker.condition(1)], &asker.questions());
}

#[test]
fn engines_agree_on_states_of_several_words() {
    for seed in 0..40 {
        let mut net = compiled(&random_skillset(seed).0).net;
        let questions = Asker { net: &net, random: Rng::with_seed(seed) }.questions();
        for group in &mut net.groups {
            if let GroupKind::Exclusive(_) = group.kind {
                group.kind = GroupKind::Exclusive(vec![String::new(); 1 << 8]);
            }
        }
        assert_engines_agree(&net, &[], &questions);
    }
}

#[test]
fn a_question_about_many_observers_gets_the_answer_of_the_whole_net() {
    for seed in 0..60 {
        let (mut net, mut random) = (compiled(&random_skillset(seed).0).net, Rng::with_seed(seed));
        let mut asker = Asker { net: &net, random: random.fork() };
        let conditions = Vec::from_iter((0..12).map(|_| asker.condition(0) & asker.condition(1)));
        let records = [2, 2, 9].map(|size| net.add_group("record", GroupKind::Exclusive(vec![String::new(); size]), 0));
        let mut value = |net: &Net| random.choice(records).map(|it| (it, random.u32(..=net[it].max()))).unwrap();
        for at in 0..net.transitions.len() {
            let (record, value) = value(&net);
            net.transitions[at].updates.push(Update::Set(record, value));
        }
        let tested = |condition| Some(value(&net)).map(|(record, value)| Condition::is(record, value) & condition);
        let target = Condition::any(conditions.into_iter().filter_map(tested));
        let always = Question::Ctl { formula: Formula::from(!target.clone()).ag(), fair: false, traced: true };
        let questions = [always, Question::Unfair, Question::Reachable { target, traced: true }];
        let Some(graph) = Graph::of(&net, 3000) else { continue };
        for (question, answer) in questions.iter().zip(engine::answer(&net, &[], &questions, &Options::default())) {
            judge::judge(&graph, &[], question, &answer);
        }
    }
}
