use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use indexmap::IndexMap;
use skillcheck::check::Comparison;
use skillcheck::engine::Options;
use skillcheck::report::{Diff, Shift, Verdict, Version};
use skillcheck::source::Source;

use super::{engines, model, samples, versions};
use crate::support::manager::Manager;

const DRONE: &str = include_str!("../../../skillsets/drone.rl");

fn diff(old: &str, new: &str, properties: &str, options: &Options) -> Diff {
    let comparison = Comparison::new(model(old), model(new), &[Source::new("test.props", properties)], &[]);
    comparison.unwrap_or_else(|error| panic!("{error}")).diff(options)
}

fn named<'a>(manager: &'a Manager, state: &[u32]) -> BTreeMap<&'a str, u32> {
    let resources = manager.resources.iter().map(|it| (it.size > 0).then_some(it.name.as_str()));
    let names = resources.chain(manager.skills.iter().map(|it| Some(it.name.as_str())));
    names.zip(state).filter_map(|(name, &value)| Some((name?, value))).collect()
}

/// Walks both state graphs in step. For each kind of difference and action, the length of a shortest run to it.
fn plain(old: &Manager, new: &Manager) -> BTreeMap<(&'static str, String), usize> {
    let agree = |one: &[u32], other: &[u32]| {
        let other = named(new, other);
        named(old, one).iter().all(|(name, value)| other.get(name).is_none_or(|it| it == value))
    };
    let resources =
        |it: &Manager| BTreeSet::from_iter(it.resources.iter().filter(|it| it.size > 0).map(|it| it.name.clone()));
    let declares = |it: &Manager, action: &str| {
        it.events.iter().any(|it| it.name == action) || it.skills.iter().any(|it| action.starts_with(&it.name))
    };
    let (mut pairs, mut found, mut next) = (IndexMap::from([((old.initial(), new.initial()), 0)]), BTreeMap::new(), 0);
    while let Some(((one, other), depth)) = pairs.get_index(next).map(|(pair, &depth)| (pair.clone(), depth + 1)) {
        let steps =
            |it: &Manager, state| BTreeMap::from_iter(it.steps(state).into_iter().map(|it| (it.action, it.next)));
        let (before, after) = (steps(old, &one), steps(new, &other));
        for action in before.keys().chain(after.keys()) {
            let (was, is) = (before.get(action), after.get(action));
            let pair = (was.unwrap_or(&one).clone(), is.unwrap_or(&other).clone());
            let kind = match (was, is) {
                (None, _) => Some("gained"),
                (_, None) => Some("lost"),
                _ => (!agree(&pair.0, &pair.1)).then_some("changed"),
            };
            let own = resources(old) != resources(new) && declares(old, action) != declares(new, action);
            if kind.is_none() || own && agree(&pair.0, &pair.1) {
                pairs.entry(pair).or_insert(depth);
            }
            kind.into_iter().for_each(|kind| _ = found.entry((kind, action.clone())).or_insert(depth));
        }
        next += 1;
    }
    found
}

#[test]
fn differences_are_those_of_the_two_state_graphs() {
    let mut seen = BTreeMap::<_, usize>::new();
    for (seed, _, original) in samples(300).take(250) {
        let random = &mut Rng::with_seed(seed);
        let mut pair = [versions::mutant(&original, random), original];
        if random.bool() {
            pair[1] = versions::mutant(&pair[1], random);
        }
        random.shuffle(&mut pair);
        let (expected, [old, new]) = (plain(&pair[0], &pair[1]), pair.each_ref().map(|it| versions::text(it, random)));
        let diffs = engines().map(|options| diff(&old, &new, "", &options));
        let found = Shift::ALL.into_iter().flat_map(|shift| {
            let steps = diffs[0].steps(shift).iter();
            steps.map(move |it| ((shift.name(), it.action.clone()), it.trace.as_ref().unwrap().steps.len()))
        });
        assert_eq!(BTreeMap::from_iter(found), expected, "seed {seed}\n{old}\n{new}");
        assert_eq!(diffs[0].verdict(), if expected.is_empty() { Verdict::Holds } else { Verdict::Violated });
        assert_eq!(serde_json::to_value(&diffs[0]).unwrap(), serde_json::to_value(&diffs[1]).unwrap(), "seed {seed}");
        *seen.entry(expected.keys().next().map(|key| key.0)).or_default() += 1;
    }
    assert!(seen.len() == 4 && seen.values().all(|&count| count > 10), "{seen:?}");
}

#[test]
fn a_reformatted_and_reordered_file_has_an_empty_diff() {
    for (seed, text, manager) in samples(500).take(100) {
        let diff = diff(&text, &versions::text(&manager, &mut Rng::with_seed(seed)), "", &engines()[0]);
        assert_eq!(diff.text(Default::default()), "The behaviour is the same.\n", "seed {seed}");
    }
}

#[test]
fn a_deleted_precondition_is_a_gained_step_and_a_changed_verdict() {
    let new = DRONE.replacen("charged: battery == Good", "", 1);
    let diff = diff(DRONE, &new, "fresh = enabled(take_off.start) => battery == Good", &Options::default());
    let [gained] = &diff.gained[..] else { panic!("{diff:?}") };
    assert_eq!(gained.action, "drone.take_off.start");
    assert!(gained.refusal.as_ref().unwrap().contains("precondition charged"));
    assert_eq!((diff.properties[0].old, diff.properties[0].new), (Some(Verdict::Holds), Some(Verdict::Violated)));
    assert!(diff.findings.iter().any(|it| it.only_in == Version::New && it.finding.check == "stopped_at_start"));
    assert!(diff.markdown(false).contains("- **gained** `drone.take_off.start`"));
}

#[test]
fn an_added_resource_is_followed_to_the_steps_that_it_holds_up() {
    let wind =
        "resource wind { state { Calm Strong } initial Calm transition all } event gust { effect wind -> Strong }";
    let new =
        DRONE.replacen("skill take_off {", &format!("{wind} skill take_off {{ precondition calm: wind == Calm"), 1);
    let properties = "let calm = wind == Calm  safe = did(take_off.start) => calm  expect violated safe because \"?\"";
    let diff = diff(DRONE, &new, properties, &Options::default());
    assert_eq!((&*diff.added[0].name, &*diff.gained[0].action), ("drone.wind", "drone.gust"));
    let actions: Vec<_> = diff.lost[0].trace.iter().flat_map(|it| &it.steps).map(|step| &step.action).collect();
    assert_eq!(actions, ["drone.hand_over", "drone.gust", "drone.take_off.start"]);
    assert_eq!((diff.properties[0].old, diff.properties[0].new), (None, Some(Verdict::Holds)));
    assert_eq!(diff.left_out.len(), 3);
}

#[test]
fn a_name_that_neither_version_has_is_an_error() {
    let error = Comparison::new(model(DRONE), model(DRONE), &[], &["batery == Good".to_owned()]).unwrap_err();
    assert!(error.to_string().contains("batery"), "{error}");
}

#[test]
fn another_initial_state_is_a_difference() {
    let diff = diff(DRONE, &DRONE.replace("initial Fix", "initial NoFix"), "", &Options::default());
    assert_eq!((&*diff.initial[0].new, diff.verdict()), ("NoFix", Verdict::Violated));
    assert!(Shift::ALL.iter().all(|&shift| diff.steps(shift).is_empty()));
}

#[test]
fn a_limit_never_passes_for_the_same_behaviour() {
    let options = Options { deadline: Some(std::time::Instant::now()), ..Options::default() };
    let diff = diff(DRONE, &DRONE.replacen("charged: battery == Good", "", 1), "", &options);
    assert_eq!(diff.verdict(), Verdict::Unknown);
}
