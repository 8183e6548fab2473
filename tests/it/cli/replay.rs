use serde_json::json;

use super::{Folder, ROVER, each};

fn with_report() -> Folder {
    let folder = Folder::new();
    folder.run("check rover.rl -f 'G F ready(dock)' --format json -o report.json").exits(1);
    folder
}

#[test]
fn every_trace_of_a_report_is_reproduced_on_its_own_model() {
    let replays = with_report().json("replay rover.rl --trace report.json", 0);
    let names = each(&replays["replays"], "name");
    assert!(names.contains(&"f1") && names.contains(&"lost_skill rover.dock"), "{names:?}");
    assert!(names.contains(&"lost_skill rover.drive by rover.kick"), "{names:?}");
    assert!(replays["replays"][0]["trace"]["loop_from"].is_u64());
}

#[test]
fn a_changed_model_names_the_first_step_that_no_longer_works() {
    let folder = with_report();
    let replay = |model: String| {
        folder.write("new.rl", model).run("replay new.rl --trace report.json --only rover.drive.invariant.closed")
    };
    replay(super::fixed_rover())
        .exits(1)
        .says("step 2, rover.open, no longer works: after it, rover.wheels is Free, not Used");
    replay(ROVER.replace("event open", "event lift"))
        .exits(1)
        .says("step 2, rover.open, no longer works: the model has no");
    (replay(ROVER.replace("safe: lid == Shut", "safe: lid == Open")).exits(1))
        .says("step 1, rover.drive.start, no longer works: precondition safe needs `lid == Open` (new.rl:9)");
    replay(ROVER.replace("initial Shut", "initial Open")).exits(1).says("the initial state differs: rover.lid is Open");
    replay(ROVER.replace("skill dock", "skill park")).exits(0).says("not compared: rover.dock");
}

#[test]
fn an_assumption_that_rules_out_a_step_is_named() {
    let folder = with_report();
    folder.write("my.props", "assume never drive.interrupt");
    let replays = folder.json("replay rover.rl -p my.props --trace report.json --only rover.drive.interrupt", 1);
    let reason = "it is ruled out by `assume never drive.interrupt` (my.props:1)";
    assert_eq!(
        replays["replays"][0]["departures"],
        json!([{ "step": 2, "action": "rover.drive.interrupt", "reason": reason }])
    );
}

#[test]
fn a_trace_may_be_written_by_hand_without_states() {
    let folder = Folder::new();
    let steps = r#""steps": [{"action": "rover.open"}, {"action": "rover.kick"}]"#;
    let replay = |from| {
        folder.write("t.json", format!("{{{steps}, \"loop_from\": {from}}}")).run("replay rover.rl --trace t.json")
    };
    replay(1).exits(0).says("step 2 repeats for ever");
    replay(0).exits(1).says("no longer closes the loop");
}

#[test]
fn a_file_that_is_no_report_is_refused() {
    let folder = with_report();
    for content in ["{}", "[1]", "{\"steps\": 3}", "{\"properties\": [{\"trace\": {}}]}"] {
        folder.write("bad.json", content).run("replay rover.rl --trace bad.json").refuses("not a JSON report or trace");
    }
    folder
        .write("new.json", r#"{"version": 2, "steps": []}"#)
        .run("replay rover.rl --trace new.json")
        .refuses("version 2");
    folder.run("replay rover.rl --trace report.json --only rover.drvie").refuses("did you mean `rover.drive`?");
}
