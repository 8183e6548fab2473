//! The sampler and `check` against the plain rules and each other, on random missions of random skillsets.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;
use skillcheck::check::Scope;
use skillcheck::engine::{Engine, Options};
use skillcheck::report::{SavedTrace, Verdict};
use skillcheck::source::Source;

use super::Project;
use super::plain::{RATE, SECOND, Term, Watch, World};
use crate::support::manager::Manager;
use crate::support::random_skillset::random_skillset;

const HORIZON: u64 = 12;
const PLAIN_RUNS: usize = 250;
const SAMPLED_RUNS: u64 = 2000;

fn join(operator: &'static str, left: Term, right: Term) -> Term {
    Term::Join(operator, left.into(), right.into())
}

/// A term and its text. Loops are definitions in the text, and are unrolled in the term.
fn random_term(rng: &mut Rng, manager: &Manager, depth: usize, definitions: &mut Vec<String>) -> (Term, String) {
    if depth > 0 && rng.u8(..8) > 0 {
        let (left, first) = random_term(rng, manager, depth - 1, definitions);
        if rng.u8(..6) == 0 {
            let (rounds, name) = (rng.u8(1..4), format!("L{}", definitions.len()));
            definitions.push(format!("{name}<n> = Lte<n, 0> else {first} ; {name}<n - 1>"));
            let round = |rest, _| join("else", Term::End(false), join(";", left.clone(), rest));
            return ((0..rounds).fold(Term::End(true), round), format!("{name}<{rounds}>"));
        }
        let (right, second) = random_term(rng, manager, depth - 1, definitions);
        let operator = [";", ";", "else", "|", "|", "#"][rng.usize(..6)];
        return (join(operator, left, right), format!("({first} {operator} {second})"));
    }
    let (skill, resource, time) =
        (rng.usize(..manager.skills.len()), rng.usize(..manager.resources.len()), rng.u64(..3));
    let (state, waits) = (rng.u32(..manager.resources[resource].size), rng.bool());
    match rng.u8(..10) {
        0..=1 => (Term::Delay(time * SECOND), format!("Delay<{time}>")),
        2 => {
            let text =
                format!("{} {} == S{state}", if waits { "await" } else { "test" }, manager.resources[resource].name);
            (Term::Sense(waits, resource, state), text)
        }
        _ => (Term::Call(skill), manager.skills[skill].name.clone()),
    }
}

fn random_mission(seed: u64) -> (Project, World, Term, String) {
    let ((mut skillset, manager), rng) = (random_skillset(seed), &mut Rng::with_seed(seed));
    let (mut lines, mut times) = (Vec::new(), Vec::new());
    let (system, text) = random_term(rng, &manager, 3, &mut lines);
    for skill in &manager.skills {
        let seconds = skill.endings.iter().map(|_| rng.u64(1..3)).collect_vec();
        let outcomes = skill.endings.iter().zip(&seconds).filter_map(|(ending, time)| {
            match &ending.name[skill.name.len() + 1..] {
                "interrupt" => None,
                "interrupted" => Some(format!("interrupted after {time}")),
                name => Some(format!("{name} after {time} chance 1 / {}", seconds.len() - 1)),
            }
        });
        lines.push(format!("skill {} {{ {} }}", skill.name, outcomes.format(" ")));
        times.push(seconds.iter().map(|time| time * SECOND).collect());
    }
    let events = manager.events.iter().map(|event| event.name.clone()).filter(|_| rng.bool()).collect_vec();
    lines.extend(events.iter().map(|event| format!("event {event} rate {RATE}")));
    // Many events change how periods are cut. These do nothing, so the plain rules can do without them.
    if seed % 8 < 2 {
        skillset += &format!("skillset noise {{ {} }}", (0..7).map(|at| format!("event n{at} {{ }}")).join(" "));
        lines.push("event noise.* rate 0.02".to_owned());
    }
    let (resource, skill) = (rng.usize(..manager.resources.len()), rng.usize(..manager.skills.len()));
    let resource = (resource, rng.u32(..manager.resources[resource].size));
    let mut world = World { manager, times, events, watch: Watch::default(), steps: Default::default() };
    // Steps that some runs take make for properties that could go either way.
    let mut action = || {
        let steps = world.sample(&system, HORIZON * SECOND, rng).2;
        rng.choice(steps).unwrap_or("stops".to_owned())
    };
    world.watch = Watch { resource, skill, actions: [action(), action()] };
    let kept = (0..5).map(|at| format!("keeps p{at}")).join(" and ");
    let mission = format!(
        "import \"r.rl\"\n{}\nsystem {text}\nguarantee g: P({kept} and stops within {HORIZON} and stops within 2) >= 0.5",
        lines.join("\n")
    );
    let story = format!("seed {seed}\n{skillset}\n{mission}\n{}", world.properties());
    (Project::with(&skillset, &mission, &world.properties()), world, system, story)
}

#[test]
fn random_missions_agree_with_the_plain_rules() {
    let (mut uncertain, mut proved, mut refuted) = (0, 0, 0);
    let seeds = std::env::var("SKILLCHECK_SEEDS").map_or(120, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (project, world, system, story) = random_mission(seed);
        let rng = &mut Rng::with_seed(seed);
        let runs = (0..PLAIN_RUNS).map(|_| world.sample(&system, HORIZON * SECOND, rng)).collect_vec();
        let early = (0..PLAIN_RUNS).filter(|_| world.sample(&system, 2 * SECOND, rng).1).count();
        let kept = (0..5).map(|at| runs.iter().filter(|(run, ..)| !run.violated[at]).count());
        let plain = kept.chain([runs.iter().filter(|(_, stops, _)| *stops).count(), early]);
        let sampled =
            project.assess(SAMPLED_RUNS).criteria.iter().map(|it| it.probability.sampler.unwrap()).collect_vec();
        for (at, (count, &share)) in plain.zip(&sampled).enumerate() {
            let expected = share * PLAIN_RUNS as f64;
            let allowed = 3.0 + 5.0 * (expected * (1.0 - share)).sqrt();
            assert!(
                (count as f64 - expected).abs() <= allowed,
                "criterion {at}: {count} plain runs, share {share}\n{story}"
            );
            uncertain += usize::from((0.05..0.95).contains(&share));
        }

        let checker = project.checker();
        let engine = [Engine::Explicit, Engine::Symbolic][seed as usize % 2];
        let report = checker.check(Scope::default(), &Options { engine, threads: Some(1), ..Options::default() });
        for (at, (property, is_violated)) in report.properties.iter().zip(world.explore(&system)).enumerate() {
            let verdict = if is_violated { Verdict::Violated } else { Verdict::Holds };
            // A run that never ends can violate the last property too.
            assert!(
                property.verdict == verdict || (at, property.verdict) == (4, Verdict::Violated),
                "p{at}: {property:?}\n{story}"
            );
            assert!(
                sampled[at] == 1.0 || property.verdict == Verdict::Violated,
                "p{at} has sampled violations\n{story}"
            );
            assert_eq!(property.trace.is_some(), property.verdict == Verdict::Violated, "p{at}\n{story}");
            *(if is_violated { &mut refuted } else { &mut proved }) += 1;
        }
        for steps in runs.iter().map(|(.., steps)| steps).unique().take(40) {
            let trace = json!({ "steps": steps.iter().map(|action| json!({ "action": action })).collect_vec() });
            let replays =
                checker.replay(&SavedTrace::read(&Source::new("trace.json", trace.to_string())).unwrap()).replays;
            assert!(replays[0].reproduced, "{steps:?}: {:?}\n{story}", replays[0].departures);
        }
    }
    assert!(
        uncertain > 40 && proved > 150 && refuted > 150,
        "{uncertain} uncertain, {proved} proved, {refuted} refuted"
    );
}
