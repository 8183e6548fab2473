use serde_json::json;

use super::{Folder, each, findings};

#[test]
fn a_sound_model_passes_and_says_that_no_property_was_checked() {
    let run = Folder::new().run("check fixed.rl").exits(0).says("none of yours was checked").says("nothing found");
    assert!(run.err.starts_with("took ") && !run.out.contains("engine"));
}

#[test]
fn lost_skills_are_told_by_cause() {
    let run = Folder::new().run("check rover.rl").exits(1);
    assert_eq!(run.out.matches("error[").count(), 2, "{}", run.out);
    run.says("1 rover.drive.start wheels: Free -> Used rover.rl:7")
        .says("2 rover.open lid: Shut -> Open rover.rl:4 invariant closed stops drive rover.rl:11")
        .says("after this step, rover.drive can never run again")
        .says("never true again: precondition idle: wheels == Free rover.rl:8")
        .says("other steps of no return: rover.kick")
        .says("no interrupt block, so no effect")
        .says("from 2 causes");
}

#[test]
fn json_has_one_finding_for_each_check_and_subject_and_groups_them_apart() {
    let report = Folder::new().json("check rover.rl", 1);
    let expected = [
        "lost_skill rover.drive",
        "lost_skill rover.dock",
        "lost_skillset rover",
        "leaked_resource rover.drive.invariant.closed",
        "leaked_resource rover.drive.interrupt",
    ];
    assert_eq!(findings(&report), expected);
    assert_eq!(each(&report["findings"], "severity"), ["error", "error", "error", "warning", "warning"]);
    assert_eq!(each(&report["causes"], "subject"), ["rover.drive.invariant.closed", "rover.drive.interrupt"]);
    assert_eq!(report["causes"][1]["findings"], json!([0, 1, 4]));
}

#[test]
fn a_json_trace_has_complete_states() {
    let report =
        Folder::new().json("check rover.rl --no-builtin -f 'not (wheels == Used and lid == Open and ready(dock))'", 1);
    let state = |wheels, lid, drive| {
        json!({
            "resources": { "rover.wheels": wheels, "rover.lid": lid },
            "skills": { "rover.drive": drive, "rover.dock": "ready" },
        })
    };
    let (property, trace) = (&report["properties"][0], &report["properties"][0]["trace"]);
    assert_eq!(
        (&report["version"], &property["name"], &property["verdict"]),
        (&json!(1), &json!("f1"), &json!("violated"))
    );
    assert_eq!(trace["initial"], state("Free", "Shut", "ready"));
    assert_eq!(each(&trace["steps"], "action"), ["rover.drive.start", "rover.open"]);
    assert_eq!(trace["steps"][0]["state"], state("Used", "Shut", "running"));
    assert_eq!(trace["steps"][1]["state"], state("Used", "Open", "ready"));
    assert_eq!(trace["steps"][1]["stopped"], json!(["rover.drive"]));
    assert_eq!(trace["loop_from"], json!(null));
}

#[test]
fn an_existential_property_that_holds_is_shown_by_a_run() {
    let folder = Folder::new();
    folder.run("check fixed.rl -f 'EF running(dock)'").exits(0).says("holds: f1").says("1 rover.dock.start");
    let untraced = folder.json("check fixed.rl -f 'EF running(dock)' --no-traces", 0);
    assert_eq!(
        (&untraced["properties"][0]["verdict"], untraced["properties"][0].get("trace")),
        (&json!("holds"), None)
    );
}

#[test]
fn a_nested_formula_says_which_step_matters() {
    let folder = Folder::new();
    folder.run("check rover.rl --no-builtin -f 'AG EF wheels == Free'").exits(1).says("rover.rl:11 ^ no return");
    let report = folder.json("check fixed.rl -f 'AG (running(dock) => AF ready(dock))'", 1);
    let trace = &report["properties"][0]["trace"];
    assert_eq!((&trace["decided_after"], &trace["no_return"]), (&json!(1), &json!(null)));
}

#[test]
fn a_net_is_checked_for_deadlocks_in_its_own_terms() {
    let folder = Folder::new();
    folder.write("line.net", "pl stock (2)\ntr ship stock -> gone\n");
    folder
        .run("check line.net")
        .exits(1)
        .says("2 ship stock: 1 -> 0, gone: 1 -> 2")
        .says("at the end: stock has 0, gone has 2");
    let report = folder.json("check line.net", 1);
    assert_eq!(report["findings"][0]["trace"]["initial"], json!({ "places": { "stock": 2, "gone": 0 } }));
    folder.run("check line.net --no-builtin").exits(0).says("skipped");
}

#[test]
fn a_long_trace_shows_both_its_ends() {
    let folder = Folder::new();
    folder.write("line.net", "pl stock (500)\ntr ship stock -> gone\n");
    let run = folder.run("check line.net").says("1 ship stock: 500 -> 499").says("... 460 steps ...").says("500 ship");
    assert!(run.out.lines().count() < 60);
    assert_eq!(folder.run("check line.net --verbose").out.matches(" ship ").count(), 500);
}

#[test]
fn a_fleet_with_one_fault_in_every_robot_reads_like_one_robot() {
    let folder = Folder::new();
    let fleet: String = (0..30).map(|number| format!(" r{number}=rover.rl")).collect();
    let run = folder.run(&format!("check{fleet}")).exits(1).says("29 more like it: r1.drive.interrupt, r2.");
    assert!(run.out.lines().count() < 60, "{}", run.out);
    run.says("from 60 causes").says("--verbose shows it all");
}

#[test]
fn output_does_not_depend_on_the_engine_or_the_threads() {
    let folder = Folder::new();
    let formulas = "-f 'count(running(*)) <= 1' -f 'AG (running(a.dock) => AF ready(a.dock))' -f 'G F b.lid == Shut'";
    for format in ["text -v", "json", "junit", "sarif"] {
        let output = |options| {
            folder.run(&format!("check a=rover.rl b=fixed.rl {formulas} --format {format} {options}")).exits(1).out
        };
        let expected = output("--engine explicit --threads 1");
        for options in ["--engine explicit --threads 3", "--engine symbolic", "--threads 1", "--threads 2"] {
            assert!(output(options) == expected, "{format} differs under {options}");
        }
    }
}

#[test]
fn states_are_counted_under_the_assumptions() {
    let folder = Folder::new();
    folder.write("shut.props", "assume never open\nassume never kick");
    folder.run("states fixed.rl").exits(0).says("states: 5 edges: 19");
    assert_eq!(folder.json("states fixed.rl -p shut.props", 0), json!({ "version": 1, "states": "3", "edges": "6" }));
}

#[test]
fn colour_is_for_terminals_and_names_cannot_steer_one() {
    let folder = Folder::new();
    folder.write("odd.net", "pl p (1)\ntr {a\u{1b}[2Jb} p ->\n");
    assert!(!folder.run("check odd.net").says("a\\u{1b}[2Jb").out.contains('\u{1b}'));
    assert!(folder.run("check rover.rl --color always").out.contains("\u{1b}[31m"));
}
