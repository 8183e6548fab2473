//! Floors that are drawn to make one thing happen.

use itertools::Itertools;
use serde_json::json;
use skillcheck::engine::Options;
use skillcheck::plan::Settings;

use super::{each, run, run_with};

fn requiring(formulas: &[&str]) -> String {
    let lines = formulas.iter().enumerate().map(|(at, formula)| format!("f{at} = '{formula}'")).join("\n");
    format!("[requirements]\n{lines}\n")
}

#[test]
fn a_path_keeps_clear_of_obstacles_where_it_can() {
    let (_, ticks) = run("......... ......... R...#...G ......... .........", "");
    assert_eq!(ticks.len() - 1, 12);
    assert!(ticks.iter().all(|cells| cells[0][0].abs_diff(2) > 1 || cells[0][1].abs_diff(4) > 1));
}

#[test]
fn only_the_robot_that_senses_an_obstacle_knows_it() {
    // r1 stands beside the obstacle from the start, and r2 still goes up to it before it turns back.
    let more = format!("sensor_range = 1\n{}", requiring(&["F r2 : g1"]));
    let (plan, ticks) = run("####R## R...x.G .#####. .......", &more);
    assert_eq!(plan["robots"][0]["sensed"], json!([{"tick": 0, "cell": [1, 4]}]));
    assert_eq!(plan["robots"][1]["sensed"], json!([{"tick": 3, "cell": [1, 4]}]));
    assert_eq!((ticks[3][1], ticks.len() - 1), ([1, 3], 16));
    assert_eq!(each(&plan["renewals"], "robot"), ["r2"]);
}

#[test]
fn a_sensor_sees_a_disc_and_a_blind_robot_feels_its_way() {
    let (plan, _) = run("xxxxx xxxxx xxRxx xxxxx xxxxx", "");
    assert_eq!(plan["robots"][0]["sensed"].as_array().unwrap().len(), 12);
    let (plan, _) = run("RxG ...", "sensor_range = 0");
    assert_eq!(
        plan["blocked"],
        json!([{"tick": 0, "robot": "r1", "move": "E", "mode": "autonomous", "hazard": "obstacle"}])
    );
    assert_eq!(plan["verdict"], "holds");
}

#[test]
fn walled_goals_are_explained_and_the_others_visited() {
    let (plan, _) = run("G#.R...xG ##.....## ....G.#R# ......#G#", "sensor_range = 1");
    assert_eq!(each(&plan["goals"], "verdict"), ["violated", "violated", "holds", "holds"]);
    let reasons = each(&plan["goals"], "reason");
    assert_eq!(
        reasons[..2],
        ["known obstacles wall it off from every robot", "the obstacle sensed at [0, 7] walls it off from every robot"]
    );
}

#[test]
fn robots_pass_in_a_bay_and_cannot_without_one() {
    let swap = requiring(&["F r1 : g2", "F r2 : g1"]);
    for bay in ["#.########", "#####.####", "########.#"] {
        assert_eq!(run(&format!("GR......RG {bay}"), &swap).0["verdict"], "holds");
    }
    assert_eq!(run("GR......RG", &swap).0["verdict"], "violated");
}

#[test]
fn idle_robots_leave_doorways_dead_ends_and_crowds() {
    let crowd = format!("{} RRRRRR.G", ["RRRRRRRR"; 5].join(" "));
    for grid in ["R..#... ...R..G ...#...", "R...#### ....RRRG ....####", &crowd] {
        assert_eq!(run(grid, &requiring(&["F r1 : g1"])).0["verdict"], "holds");
    }
}

#[test]
fn a_full_ring_of_robots_turns() {
    let (plan, ticks) = run("RR RR", &format!("[zones]\nfar = [[1, 1]]\n{}", requiring(&["F r1 : far"])));
    assert_eq!((&plan["verdict"], ticks.len()), (&json!("holds"), 3));
}

#[test]
fn goals_are_visited_in_order_across_robots() {
    let (plan, _) = run("RG.......... ............ R.........GG", &requiring(&["not g1 U g2", "not g2 U r2 : g3"]));
    let ticks = plan["goals"].as_array().unwrap().iter().map(|goal| goal["tick"].as_u64().unwrap()).collect_vec();
    assert!(ticks[2] < ticks[1] && ticks[1] < ticks[0], "{ticks:?}");
    assert_eq!((&plan["verdict"], &plan["goals"][2]["robot"]), (&json!("holds"), &json!("r2")));
}

#[test]
fn a_large_team_is_told_what_its_requirements_rule_out() {
    let grid = format!("{} {} G.G......G..", ["RRRRRRRRRRRR"; 2].join(" "), ["............"; 6].join(" "));
    let zone = "[zones]\nwet = [[7, 8], [8, 10]]\n";
    let (plan, _) = run(&grid, &format!("{zone}{}", requiring(&["forall r in r* : never r : wet"])));
    assert_eq!(each(&plan["goals"], "reason"), ["", "", "every way to it breaks `f0`"]);
    let (plan, _) = run(&grid, &requiring(&["not g2 U (g1 and not g2)", "not g1 U (g2 and not g1)"]));
    assert_eq!(each(&plan["goals"], "verdict"), ["violated", "violated", "holds"]);
    assert_eq!(each(&plan["requirements"], "verdict"), ["violated"; 2]);
}

#[test]
fn what_is_neither_planned_nor_refuted_is_unknown() {
    // r1 cannot pass r2, but the robots in the other room make the product too large to show it.
    let grid = format!("RR.G...... ########## {}", ["RRRRRRRRR."; 8].join(" "));
    let (plan, _) = run(&grid, &format!("[zones]\nend = [[0, 9]]\n{}", requiring(&["F r1 : end"])));
    assert_eq!((&plan["verdict"], &plan["goals"][0]["verdict"]), (&json!("unknown"), &json!("holds")));
}

#[test]
fn a_limit_gives_unknown_and_the_run_so_far() {
    let options = Options { deadline: Some(std::time::Instant::now()), ..Options::default() };
    let (plan, ticks) = run_with("R.G", "", &Settings { options, ..Settings::default() });
    assert_eq!((&plan["verdict"], ticks.len()), (&json!("unknown"), 1));
    assert_eq!(each(&plan["goals"], "reason"), ["the time limit was reached"]);
}
