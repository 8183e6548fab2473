use super::{Folder, each};

#[test]
fn steps_are_taken_by_name_or_number_and_refusals_are_explained() {
    let script = "drive.start\nwhy dock.start\ndrive.start\nshut\ndock.interrupt\n1\nstate\n";
    (Folder::new().feed("simulate rover.rl", script).exits(0))
        .says("1 rover.drive.start wheels: Free -> Used")
        .says("rover.dock.start is refused: precondition idle needs `wheels == Free` (rover.rl:15), but rover.wheels is Used")
        .says("rover.drive.start is refused: rover.drive has not ended yet")
        .says("rover.shut is refused: its guard needs `lid == Open`")
        .says("rover.dock.interrupt is refused: it is not enabled while rover.dock is ready")
        .says("2 rover.open lid: Shut -> Open rover.rl:4 invariant closed stops drive")
        .says("rover.wheels Used rover.lid Open rover.drive ready");
}

#[test]
fn a_run_can_be_undone_redone_saved_and_replayed() {
    let folder = Folder::new();
    folder.feed("simulate rover.rl", "open\nshut\ndock.start\nundo 3\nredo 2\nkick\nredo\nsave run.json\n").exits(0);
    let replays = folder.json("replay rover.rl --trace run.json", 0);
    assert_eq!(each(&replays["replays"][0]["trace"]["steps"], "action"), ["rover.open", "rover.shut", "rover.kick"]);
    folder.feed("simulate rover.rl", "save rover.rl\n").refuses("is an input");
}

#[test]
fn a_counterexample_is_loaded_and_its_violation_shown() {
    let folder = Folder::new();
    folder
        .write("my.props", "gentle = not stopped(drive)")
        .run("check rover.rl -p my.props --format json -o report.json");
    let run = folder.feed("simulate rover.rl -p my.props", "load report.json gentle\nundo\n").exits(0);
    assert_eq!(run.out.matches("violated: gentle").count(), 1);
    run.says("back in the state after step 1");
}

#[test]
fn a_mistake_ends_a_script() {
    Folder::new().feed("simulate rover.rl", "drive.strat\n").refuses("did you mean `drive.start`?");
    Folder::new().feed("simulate rover.rl", "0\n").refuses("no enabled action has the number 0");
}

#[test]
fn random_runs_follow_their_seed_and_stop_at_a_violation() {
    let folder = Folder::new();
    let run = |seed| folder.json(&format!("simulate fixed.rl --random 30 --seed {seed}"), 0);
    assert_eq!(run(1)["steps"].as_array().unwrap().len(), 30);
    assert!(run(1) == run(1) && run(1) != run(2));

    folder.write("my.props", "gentle = not stopped(drive)");
    let found = folder.run("simulate fixed.rl -p my.props --random 3 --runs 500").exits(1).says("violated: gentle");
    let seed = found.out.lines().last().unwrap().strip_suffix(" repeats this run.").unwrap();
    assert_eq!(folder.run(&format!("simulate fixed.rl -p my.props --random 3 {seed}")).out, found.out);
}
