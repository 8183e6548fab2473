//! The built-in checks agree with their definitions, read off the plain state graph.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use skillcheck::engine::{self, Answer, Engine, Limit, Options, Question};
use skillcheck::net::{Condition, Footprint, GroupId, Net};
use skillcheck::skillset::{Check, Compiled, Finding, Input, Kind};

use crate::support::manager::{Manager, State, Step, last_set};
use crate::support::random_skillset::random_skillset;
use crate::support::{compiled, compiled_from, shared};

/// A check and its subject.
type Key = (Kind, String);

const STEP_CHECKS: [Kind; 4] =
    [Kind::SkippedEffect, Kind::StoppedAtStart, Kind::UnsettledInvariant, Kind::LeakedResource];

/// Runs every check, with the offending states in which `accepted` holds left out.
fn findings(compiled: &Compiled, net: &Net, accepted: &Condition) -> BTreeMap<Key, Finding> {
    run(compiled.checks(net), net, accepted)
}

fn answers(net: &Net, questions: &[Question]) -> Vec<Answer> {
    engine::answer(net, &[], questions, &Options { engine: Engine::Explicit, threads: Some(1), ..Options::default() })
}

fn run(checks: Vec<Check>, net: &Net, accepted: &Condition) -> BTreeMap<Key, Finding> {
    let questions: Vec<_> = checks.iter().map(|check| check.questions(accepted)).collect();
    let mut answers = answers(net, &questions.concat()).into_iter();
    let found = checks.iter().zip(questions).filter_map(|(check, asked)| {
        let finding = check.finding(&Vec::from_iter(answers.by_ref().take(asked.len()))).unwrap()?;
        Some(((check.kind, check.subject.as_ref().map(ToString::to_string).unwrap_or_default()), finding))
    });
    found.collect()
}

/// The findings that one step makes on its own.
fn offences(manager: &Manager, step: &Step) -> Vec<Key> {
    let mut found: Vec<_> = step.skipped.iter().map(|ending| (Kind::SkippedEffect, ending.clone())).collect();
    found.extend(step.missed.iter().map(|skill| (Kind::UnsettledInvariant, skill.clone())));
    let at_start = step.stopped.iter().filter(|skill| step.action == format!("{skill}.start"));
    found.extend(at_start.map(|skill| (Kind::StoppedAtStart, skill.clone())));
    for skill in &manager.skills {
        for (name, effects) in skill.ways_to_end() {
            let Some((_, before)) = step.found.iter().find(|(taken, _)| taken == name) else { continue };
            let leaks = skill.reset_elsewhere(name).into_iter().any(|(resource, held)| {
                let forgotten =
                    last_set(effects, resource).is_none_or(|state| state != held && step.skipped.contains(name));
                forgotten && before[resource] == held && step.next[resource] == held
            });
            found.extend(leaks.then(|| (Kind::LeakedResource, name.clone())));
        }
    }
    found
}

/// A model's reachable states, and which of them count as offending.
struct Graph<'a> {
    manager: &'a Manager,
    states: IndexSet<State>,
    edges: Vec<Vec<Step>>,
    counts: &'a dyn Fn(&State) -> bool,
}

impl Graph<'_> {
    /// Whether a state that counts cannot reach one in which some of the skills run.
    fn loses(&self, skills: &[usize]) -> bool {
        let runs = |state: &State| skills.iter().any(|&skill| state[self.manager.phase(skill)] != 0);
        let mut hopeful: Vec<_> = self.states.iter().map(runs).collect();
        loop {
            let leads_on =
                |steps: &Vec<Step>| steps.iter().any(|step| hopeful[self.states.get_index_of(&step.next).unwrap()]);
            let wider: Vec<_> =
                self.edges.iter().zip(&hopeful).map(|(steps, &known)| known || leads_on(steps)).collect();
            if wider == hopeful {
                return self.states.iter().zip(hopeful).any(|(state, hopeful)| !hopeful && (self.counts)(state));
            }
            hopeful = wider;
        }
    }

    fn steps(&self) -> impl Iterator<Item = (&State, &Step)> {
        self.states.iter().zip(&self.edges).flat_map(|(state, steps)| steps.iter().map(move |step| (state, step)))
    }

    fn findings(&self) -> BTreeSet<Key> {
        let (manager, counted) = (self.manager, || self.states.iter().filter(|state| (self.counts)(state)));
        let offending = self.steps().filter(|(state, _)| (self.counts)(state));
        let mut found: BTreeSet<_> = offending.flat_map(|(_, step)| offences(manager, step)).collect();
        let mut note = |kind, subject: &str, is_found: bool| found.extend(is_found.then(|| (kind, subject.to_owned())));
        let dead = |action: &str| self.steps().all(|(_, step)| step.action != action);
        note(
            Kind::Deadlock,
            "",
            self.states.iter().zip(&self.edges).any(|(state, steps)| steps.is_empty() && (self.counts)(state)),
        );
        for event in &manager.events {
            note(Kind::DeadAction, &event.name, dead(&event.name) && counted().count() > 0);
        }
        for (number, skill) in manager.skills.iter().enumerate() {
            let runs = |state: &State| state[manager.phase(number)] != 0;
            let alive = self.states.iter().any(runs);
            note(if alive { Kind::LostSkill } else { Kind::DeadSkill }, &skill.name, self.loses(&[number]));
            let request = format!("{}.interrupt", skill.name);
            for action in skill.endings.iter().map(|ending| &ending.name).chain([&request]) {
                note(Kind::DeadAction, action, dead(action) && counted().any(runs));
            }
            for ending in &skill.endings {
                let taken = || self.steps().filter(|(_, step)| step.action == ending.name);
                let broken =
                    ending.postconditions.iter().any(|expr| taken().all(|(_, step)| !expr.holds(&step.unsettled)));
                note(Kind::FalsePostcondition, &ending.name, broken && taken().any(|(state, _)| (self.counts)(state)));
            }
        }
        for skillset in &manager.skillsets {
            let skills: Vec<_> =
                (0..manager.skills.len()).filter(|&at| manager.skills[at].name.starts_with(skillset)).collect();
            note(Kind::LostSkillset, skillset, !skills.is_empty() && self.loses(&skills));
        }
        found
    }
}

#[test]
fn random_skillsets_get_the_findings_that_the_definitions_give() {
    let mut counts = BTreeMap::<_, usize>::new();
    for seed in 0..600 {
        let (text, manager) = random_skillset(seed);
        let (compiled, mut rng) = (compiled(&text), fastrand::Rng::with_seed(seed));
        let mut comparison = || Condition::is(GroupId(rng.u32(0..manager.resources.len() as u32)), rng.u32(0..2));
        // Some runs have `allow ... when`, and some `assume ... when`.
        let accepted = if seed % 4 == 1 { comparison() } else { Condition::FALSE };
        let (mut net, mut assumed) = (compiled.net.clone(), BTreeMap::new());
        for action in net.transitions.iter_mut().step_by(3).filter(|_| seed % 4 == 2) {
            let condition = assumed.entry(action.name.clone()).or_insert_with(&mut comparison);
            action.guard = action.guard.clone() & condition.clone();
        }
        let (states, edges) =
            manager.explore(|state, step| assumed.get(&step.action).is_none_or(|when| when.holds(state)));
        let graph = Graph { manager: &manager, states, edges, counts: &|state| !accepted.holds(state) };
        let found = findings(&compiled, &net, &accepted);
        assert_eq!(found.keys().cloned().collect::<BTreeSet<_>>(), graph.findings(), "seed {seed}:\n{text}");
        let may_reach = |targets: Vec<Condition>| {
            let questions =
                Vec::from_iter(targets.into_iter().map(|target| Question::Reachable { target, traced: false }));
            answers(&net, &questions).into_iter().map(|answer| answer.verdict.unwrap()).collect()
        };
        let sifted = run(compiled.sifted_checks(&net, may_reach), &net, &accepted);
        assert_eq!(format!("{sifted:?}"), format!("{found:?}"), "seed {seed}:\n{text}");
        for (key, finding) in found {
            *counts.entry(key.0).or_default() += 1;
            if !STEP_CHECKS.contains(&key.0) {
                continue;
            }
            let mut last = Step { next: manager.initial(), ..Step::default() };
            for &action in &finding.cases[0].path.as_ref().unwrap().steps {
                last = manager.steps(&last.next).into_iter().find(|step| step.action == net[action].name).unwrap();
            }
            assert!(
                offences(&manager, &last).contains(&key),
                "the path of {key:?} does not end in the offence:\n{text}"
            );
        }
    }
    assert!(Kind::CHECKS.iter().all(|kind| counts[kind] > 3), "{counts:?}");
}

#[test]
fn a_step_check_asks_for_exactly_the_states_that_offend() {
    let mut unsettled = 0;
    for seed in (0..4500).step_by(3) {
        let (text, manager) = random_skillset(seed);
        let compiled = compiled(&text);
        let checks = compiled.checks(&compiled.net).into_iter().filter(|check| STEP_CHECKS.contains(&check.kind));
        let targets = checks.map(|check| match check.questions(&Condition::FALSE).remove(0) {
            Question::Reachable { target, .. } => ((check.kind, check.subject.unwrap().name), target),
            other => panic!("{other:?}"),
        });
        let (targets, (states, edges)) = (Vec::from_iter(targets), manager.explore(|_, _| true));
        for (state, steps) in states.iter().zip(edges) {
            let marking = [state, &[0][..]].concat();
            let asked = targets.iter().filter(|(_, target)| target.holds(&marking)).map(|(key, _)| key.clone());
            let offending: BTreeSet<_> = steps.iter().flat_map(|step| offences(&manager, step)).collect();
            assert_eq!(BTreeSet::from_iter(asked), offending, "from {state:?} in\n{text}");
            unsettled += offending.iter().filter(|key| key.0 == Kind::UnsettledInvariant).count();
        }
    }
    assert!(unsettled > 200, "{unsettled}");
}

#[test]
fn each_pass_is_judged_by_the_pass_just_before_it() {
    // The fault stops c and d, whose effect stops b in a second pass, whose effect stops a in a third.
    let chain = compiled(
        "skillset m {
            resource { x { state { Ok Bad } initial Ok transition all } y { state { Ok Bad } initial Ok transition all } }
            resource z { state { Ok Bad } initial Ok transition all }
            event fault { effect x -> Bad }
            skill a { invariant i { guard z == Ok } }
            skill b { invariant i { guard y == Ok  effect z -> Bad } }
            skill c { invariant i { guard x == Ok  effect y -> Bad } }
            skill d { invariant i { guard x == Ok } }
        }",
    );
    assert_eq!(causes(&chain, Kind::UnsettledInvariant), ["m.b"]);
    let found = findings(&chain, &chain.net, &Condition::FALSE);
    let cause = &found[&(Kind::UnsettledInvariant, "m.b".to_owned())].cases[0].cause;
    assert!(cause.hint.as_ref().unwrap().contains("give m.d.invariant.i an effect"), "{cause:?}");
}

/// The subjects blamed for the findings of one check.
fn causes(compiled: &Compiled, kind: Kind) -> Vec<String> {
    let found = findings(compiled, &compiled.net, &Condition::FALSE).into_iter().filter(|(key, _)| key.0 == kind);
    let causes = found.flat_map(|(_, finding)| finding.cases).filter_map(|case| Some(case.cause.subject?.name));
    BTreeSet::from_iter(causes).into_iter().collect()
}

const DRONE: &str = "skillset d {
    resource battery { state { Good Flat } initial Good transition Good -> Flat }
    resource link { state { Up Down } initial Up transition all }
    resource motors { state { Free Used } initial Free transition all }
    event drain { effect battery -> Flat }
    event drop { effect link -> Down }
    event mend { effect link -> Up }
    skill fly {
        precondition { charged: battery == Good  idle: motors == Free  linked: link == Up }
        start motors -> Used
        invariant linked { guard link == Up }
        interrupt { effect motors -> Free }
    }
}";

#[test]
fn a_short_way_to_lose_a_skill_does_not_hide_a_longer_one() {
    let drone = compiled(DRONE);
    assert_eq!(causes(&drone, Kind::LostSkill), ["d.drain", "d.fly.invariant.linked"]);
    let found = findings(&drone, &drone.net, &Condition::FALSE);
    let lost = &found[&(Kind::LostSkill, "d.fly".to_owned())].cases;
    assert_eq!(lost[0].unmet[0].name, "precondition charged: battery == Good");
    assert_eq!(lost[0].cause.summary, "d.drain sets battery to Flat, which can block skills for good");
    let leak = &found[&(Kind::LeakedResource, "d.fly.invariant.linked".to_owned())].cases[0].cause;
    assert_eq!(leak.summary, "d.fly.invariant.linked stops the skill and leaves motors == Used");
    assert!(leak.hint.as_ref().unwrap().starts_with("add `effect motors -> Free`"));
    assert!(lost.iter().any(|case| case.cause.summary == leak.summary && case.unmet[0].name.contains("idle")));
}

#[test]
fn an_action_that_is_assumed_away_is_not_dead() {
    let drone = compiled(DRONE);
    let mut net = drone.net.clone();
    for action in &mut net.transitions {
        if ["d.drain", "d.drop", "d.fly.interrupt"].contains(&&*action.name) {
            action.guard = Condition::FALSE;
        }
    }
    assert!(findings(&drone, &net, &Condition::FALSE).is_empty());
}

#[test]
fn a_dead_skill_is_told_why() {
    let door = compiled(
        "skillset m {
            resource door { state { Shut Open Locked } initial Shut transition all }
            event close { effect door -> Shut }
            skill unlock { precondition p: door == Locked }
            skill enter { start door -> Open  invariant i { guard door == Shut } }
        }",
    );
    let found = findings(&door, &door.net, &Condition::FALSE);
    let dead = |skill: &str| &found[&(Kind::DeadSkill, skill.to_owned())];
    assert_eq!(
        dead("m.unlock").cases[0].cause.hint.as_deref(),
        Some("it needs door == Locked, and no effect sets that")
    );
    assert_eq!(dead("m.enter").message, "m.enter never runs: an invariant stops it whenever it starts");
}

#[test]
fn a_question_about_one_robot_of_a_fleet_stays_local() {
    let robot = |at| {
        format!(
            "resource drive{at} {{ state {{ Idle Busy }} initial Idle transition all }}
            skill go{at} {{ start drive{at} -> Busy  invariant i {{ guard stop == Clear }} interrupt {{ effect drive{at} -> Idle }} }}"
        )
    };
    let fleet = compiled(&format!(
        "skillset f {{ resource stop {{ state {{ Clear Pressed }} initial Clear transition all }}
            event press {{ effect stop -> Pressed }} {} }}",
        String::from_iter((0..300).map(robot))
    ));
    let leaks: Vec<_> =
        fleet.checks(&fleet.net).into_iter().filter(|check| check.kind == Kind::LeakedResource).collect();
    assert_eq!(leaks.len(), 300);
    for check in leaks {
        let [Question::Reachable { target, .. }] = &check.questions(&Condition::FALSE)[..] else { panic!() };
        // The stop, the robot's drive and skill, and the scratch.
        assert_eq!(Footprint::of(target, &[]).touched.len(), 4);
    }
}

#[test]
fn a_limit_leaves_every_check_unknown() {
    let drone = compiled(DRONE);
    for check in drone.checks(&drone.net) {
        let unknown = engine::Answer { verdict: Err(Limit::Time), paths: Err(Limit::Time) };
        let answers = vec![unknown; check.questions(&Condition::FALSE).len()];
        assert!(matches!(check.finding(&answers), Err(Limit::Time)), "{:?}", check.kind);
    }
}

#[test]
#[ignore = "needs the outside test data"]
fn the_public_skillsets_lose_skills_for_few_causes() {
    let lost = |file| causes(&compiled_from(&[Input::file(shared("data/skillsets").join(file))]), Kind::LostSkill);
    let interrupts =
        ["init_power", "safe_poweroff", "sitdown", "standup"].map(|skill| format!("spot.{skill}.interrupt"));
    assert_eq!(lost("spot.rl"), interrupts);
    assert_eq!(lost("uav_skillset.rl"), ["uav.battery_to_critical", "uav.battery_to_low", "uav.goto.invariant.in_air"]);
}
