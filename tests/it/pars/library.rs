//! The library's behaviours do what their names say, and the examples run.

use skillcheck::pars::Analysis;
use skillcheck::report::Verdict;

use super::{assess, both, predict, sampler};

const SEARCH: &str = include_str!("../../../examples/missions/biohazard_search.pars");

#[test]
fn behaviours_and_triggers() {
    for (mission, start, claim) in [
        ("AtGoal<[7, 7], 0.3> # GoTo<[7, 7]>", "[3, 3]", "stops within 15 and norm(Pioneer.p - [7, 7]) < 0.5"),
        ("After<30> # GoToGuarded<[7, 7], 1>", "[3, 3]", "stops within 30 and norm(Pioneer.p - [7, 7]) < 0.2"),
        ("Near<0.5> # MoveToward", "[3, 3]", "stops within 12 and norm(Pioneer.p - Sensors.target) <= 0.5"),
        ("Detected # Spin", "[7, 5]", "stops within 10 and not stops within 1 and norm(Pioneer.p - [7, 5]) < 0.3"),
        ("NotDetected # StandStill", "[7, 5]", "stops within 0"),
        ("After<10> # AvoidObstacles", "[0.7, 5]", "stops within 10 and Pioneer.p[0] > 1.4"),
        ("After<60> # Wander", "[5, 5]", "stops within 60 and norm(Pioneer.p - [5, 5]) > 0.5"),
        ("Rush", "[9, 5]", "aborts within 3"),
    ] {
        let text = format!(
            "import behaviours
             Rush = In<percept><s> ; Move<[1, 0]> ; Rush
             system ({mission}) # World<[10, 10], [5, 5], {start}, [1, 0]>
             guarantee g: P({claim}) >= 0.9"
        );
        let result = assess(&text, &sampler(300, 0));
        assert_eq!(result.verdict, Verdict::Holds, "{mission}: {result:?}");
    }
}

#[test]
fn the_methods_agree_on_the_search() {
    let result = assess(SEARCH, &Analysis { members: Some(1024), ..both(5000) });
    let (filter, sampler) = (result.filter.unwrap().probability, result.sampler.unwrap().probability);
    assert!((filter - sampler).abs() < 0.05, "{filter} and {sampler}");
}

#[test]
fn threads_change_nothing() {
    let report = |threads| {
        let mut analysis = Analysis { members: Some(200), tracks: true, ..both(20_000) };
        analysis.options.threads = Some(threads);
        serde_json::to_string(&predict(&SEARCH.replace("limit = 60", "limit = 5"), &analysis).unwrap()).unwrap()
    };
    assert_eq!(report(1), report(3));
}
