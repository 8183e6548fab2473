//! `skillcheck plan`.

use super::{Folder, Run, each};

fn with(scenario: &str) -> Folder {
    let folder = Folder::new();
    folder.write("s.toml", scenario);
    folder
}

#[test]
fn the_exit_status_tells_done_from_impossible_and_unknown() {
    with("grid = 'R.G'").run("plan s.toml").exits(0).says("The task is done: 1 of 1 goal visited in 2 ticks.");
    with("grid = 'R..'").run("plan s.toml").exits(0).says("stays where it is");
    with("grid = 'GR.xG'").run("plan s.toml").exits(1).says("the obstacle sensed at [0, 3] walls it off");
    with("grid = 'R.G'").run("plan s.toml --timeout 0s").exits(3).says("the time limit was reached");
    with("grid = 'R.G'").run("plan s.toml --mode manual").refuses("needs an operator");
    with("grid = 'R.G'").run("plan s.toml --html s.toml").refuses("is an input");
}

#[test]
fn a_run_depends_on_its_seed_and_on_nothing_else() {
    let folder = with(include_str!("../../../examples/plans/team.toml"));
    let run = |options| folder.json(&format!("plan s.toml --confirm {options}"), 0);
    assert_eq!(run("--threads 1 --engine explicit"), run("--threads 3"));
    assert_ne!(run("--seed 1")["robots"], run("--seed 2")["robots"]);
    assert_eq!(run("--operator none")["robots"], run("--mode autonomous")["robots"]);
}

#[test]
fn the_terminal_operator_reads_a_pipe_to_its_end() {
    let folder = with("grid = '''\nR...G\n.....'''");
    let run = folder.feed("plan s.toml --operator terminal --format json", "up\r\nNS\n").exits(0);
    assert!(run.err.contains("`up` is not a path") && run.err.contains("blocked at tick 0"), "{}", run.err);
    let plan: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(plan["robots"][0]["path"][2], serde_json::json!([1, 0]));
    assert_eq!(each(&plan["blocked"], "move"), ["N"]);
    assert_eq!([&plan["mode"][1], &plan["mode"][2]], ["manual", "autonomous"]);
}

#[test]
fn a_silent_terminal_does_not_outlast_the_time_limit() {
    let folder = with("grid = 'R.G'");
    let mut child = folder.command("plan s.toml --operator terminal --timeout 300ms").spawn().unwrap();
    let _held_open = child.stdin.take();
    Run::from(child.wait_with_output().unwrap()).exits(3).says("the time limit was reached");
}

#[test]
#[ignore = "needs ../shared"]
fn a_team_crosses_a_real_map() {
    let map = std::fs::canonicalize(crate::support::shared("data/maps/depot/depot.yaml")).unwrap();
    let points = "robots = [[2, 2], [2, 12]]\ngoals = [[28, 8], [10, 8]]\nhidden = [[6, 8]]";
    let plan = with(&format!("map = '{}'\ncell_size = 0.2\n{points}", map.display())).json("plan s.toml", 0);
    assert_eq!(plan["robots"][0]["path_metres"][0], serde_json::json!([2.1, 2.1]));
    assert_eq!(plan["grid"].as_array().unwrap().len(), 77);
}
