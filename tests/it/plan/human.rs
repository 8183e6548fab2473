//! The operator, the runtime checker and trust.

use itertools::Itertools;
use serde_json::json;
use skillcheck::plan::{Mode, Settings};

use super::{each, run, run_with, scenario};

const PILLAR: &str = "......... ......... R...#...G ......... .........";

#[test]
fn an_operator_may_take_the_shorter_way_past_an_obstacle() {
    let script = "[operator]\nscript = '3E N 2E S 3E'";
    assert_eq!(run(PILLAR, script).1.len() - 1, 10);
    assert_eq!(run(PILLAR, "[operator]\ntiring = 0").1.len() - 1, 10);
    assert_eq!(
        run_with(PILLAR, script, &Settings { mode: Some(Mode::Autonomous), ..Settings::default() }).1.len() - 1,
        12
    );
    assert_eq!(run(PILLAR, "[operator]\nscript = ''").1, run(PILLAR, "").1);
}

#[test]
fn the_checker_names_each_hazard() {
    let tables = "[zones]\npit = [[2, 0]]\n[requirements]\ndry = 'never pit'\n[trust]\nthreshold = 0\n";
    let (plan, ticks) = run("#....... RR.....G ........", &format!("{tables}[operator]\nscript = 'r1 NWSEE r2 4.W'"));
    assert_eq!(
        each(&plan["blocked"], "hazard"),
        ["obstacle", "obstacle", "requirement", "collision", "swap", "collision"]
    );
    assert_eq!(ticks[5], ticks[0]);
    assert_eq!(plan["verdict"], "holds");
}

#[test]
fn trust_follows_the_equation_and_decides_the_mode() {
    let trust = "[trust]\ninitial = 0.9\nthreshold = 0.6\nA = 0.7\nB1 = 0.2\nB2 = 0.1\nC1 = 0.25\nC2 = 0.05";
    let (plan, _) = run("R.........x.........G .....................", &format!("{trust}\n[operator]\nscript = '20N'"));
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let [robots, human] = ["robots", "human"]
        .map(|who| plan["performance"].as_array().unwrap().iter().map(|it| number(&it[who])).collect_vec());
    assert!(robots.contains(&0.0) && human.contains(&0.0));
    let mut expected = 0.9;
    for k in 1..robots.len() {
        expected = 0.7 * expected + 0.2 * robots[k] - 0.1 * robots[k - 1] + 0.25 * human[k] - 0.05 * human[k - 1];
        assert!((number(&plan["trust"][k]) - expected).abs() < 1e-12);
        assert_eq!(plan["mode"][k], if expected < 0.6 { "autonomous" } else { "manual" });
    }
    assert_eq!(plan["mode"].as_array().unwrap().iter().dedup().collect_vec(), ["manual", "autonomous", "manual"]);
}

#[test]
fn a_script_waits_for_its_tick() {
    let (_, ticks) = run("R.....G .......", "[operator]\nscript = '@2 r1 S # aside'");
    assert_eq!(ticks[1..4], [[[0, 1]], [[0, 2]], [[1, 2]]]);
}

#[test]
fn a_terminal_is_asked_until_it_leaves() {
    let (mut answers, mut asked) = (["r7 E", "nS", "", "auto", "W"].into_iter(), Vec::new());
    let plan =
        scenario("R.....xG ........", "[operator]\nkind = 'terminal'").plan(&Settings::default(), &mut |prompt| {
            asked.push(json!([prompt.tick, prompt.picture, prompt.blocked.len(), prompt.complaint]));
            answers.next().map(str::to_owned)
        });
    let start = ["1......G", "........"];
    let expected = [
        json!([0, start, 0, null]),
        json!([0, start, 0, "there is no robot `r7`; the last is r1"]),
        json!([2, [".......G", "1......."], 1, null]),
    ];
    assert_eq!((&asked[..3], asked.len()), (&expected[..], 4));
    assert_eq!(plan.mode.iter().position(|&mode| mode == Mode::Autonomous), Some(3));
    assert_eq!(plan.robots[0].path.last(), Some(&[0, 7]));
}
