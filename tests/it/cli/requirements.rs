//! What the report says about assumptions, fairness and `allow`.

use serde_json::{Value, json};

use super::{Folder, findings};

fn check(model: &str, properties: &str, status: i32) -> Value {
    Folder::new().write("my.props", properties).json(&format!("check {model} -p my.props"), status)
}

#[test]
fn the_report_lists_what_it_rests_on() {
    let folder = Folder::new();
    let properties = "assume never drive.interrupt\n/// Nobody kicks it.\nassume rover.k* when ready(drive)\nfair skills\n\
                      allow lost_skill because \"known\"";
    folder.write("my.props", properties);
    (folder.run("check rover.rl -p my.props"))
        .says("assume never drive.interrupt my.props:1")
        .says("Nobody kicks it. restricts rover.kick")
        .says("fair skills my.props:4")
        .says("because \"known\" my.props:5 accepts rover.drive, rover.dock");
}

#[test]
fn allowed_findings_pass_and_warnings_fail_only_when_denied() {
    let folder = Folder::new();
    folder.write("my.props", "allow lost_skill rover.d*\nallow lost_skillset");
    let report = folder.json("check rover.rl -p my.props", 0);
    assert!(findings(&report).iter().all(|finding| finding.starts_with("leaked_resource")));
    assert_eq!(report["allows"][0]["accepted"], json!(["rover.drive", "rover.dock"]));
    folder.run("check rover.rl -p my.props --deny-warnings").exits(1);
}

#[test]
fn an_allow_with_a_condition_leaves_the_other_states_reported() {
    let leak = "leaked_resource rover.drive.invariant.closed".to_owned();
    let missed = check("rover.rl", "allow leaked_resource *.closed when lid == Open", 1);
    assert!(findings(&missed).contains(&leak));
    assert_eq!(missed["allows"][0]["accepted"], json!([]));

    let met = check("rover.rl", "allow leaked_resource *.closed when lid == Shut", 1);
    assert!(!findings(&met).contains(&leak));

    let partly = check("rover.rl", "allow lost_skill dock when lid == Open", 1);
    assert!(findings(&partly).contains(&"lost_skill rover.dock".to_owned()));
    assert_eq!(partly["allows"][0]["accepted"], json!(["rover.dock"]));
}

#[test]
fn an_allow_that_accepts_nothing_is_a_warning_only_if_its_check_ran() {
    assert_eq!(findings(&check("fixed.rl", "allow deadlock", 0)), ["unused_allow allow deadlock"]);
    assert_eq!(findings(&check("fixed.rl --no-builtin", "allow deadlock", 0)), [""; 0]);
    assert_eq!(findings(&check("fixed.rl", "allow never_false", 0)), [""; 0]);
}

#[test]
fn a_skill_that_never_ends_gets_the_hint_that_cures_it() {
    let ends = "ends = G (running(dock) => F ready(dock))";
    let folder = Folder::new();
    let run = folder.write("my.props", ends).run("check fixed.rl -p my.props").exits(1);
    run.says("the loop begins here").says("rover.dock never ends").says("`fair skills`");
    assert_eq!(check("fixed.rl", &format!("{ends} fair skills"), 0)["properties"][0]["verdict"], "holds");

    let other_loop = check("fixed.rl", "shuts = G F lid == Shut", 1);
    assert!(other_loop["properties"][0]["trace"]["loop_from"].is_u64());
    assert_eq!(other_loop["properties"][0].get("hint"), None);
}

#[test]
fn fairness_that_no_path_can_meet_is_an_error() {
    let report = check("rover.rl --no-builtin", "fair wheels == Free", 1);
    assert_eq!(findings(&report), ["no_fair_path"]);
    assert_eq!(report["findings"][0]["trace"]["steps"].as_array().unwrap().len(), 2);
    check("fixed.rl", "fair wheels == Free", 0);
}

#[test]
fn a_property_or_an_assumption_that_says_nothing_is_a_warning() {
    let vacuous = "idle = (running(drive) and running(dock)) => lid == Open\nreal = running(drive) => lid == Shut";
    assert_eq!(findings(&check("fixed.rl", vacuous, 0)), ["vacuous_property idle"]);
    for assumption in ["assume never dock.start", "assume never dock.success.*  assume never dock.interrupt"] {
        assert_eq!(findings(&check("fixed.rl --no-builtin", assumption, 0)), ["vacuous_assumption rover.dock"]);
    }
}

#[test]
fn an_unsettled_invariant_is_a_warning_even_without_the_built_in_checks() {
    let folder = Folder::new();
    let skillset = "skillset m {
        resource power { state { On Off } initial On transition all }
        resource link { state { Up Down } initial Up transition all }
        event cut { effect power -> Off }
        skill stream { invariant linked { guard link == Up } }
        skill relay { invariant powered { guard power == On  effect link -> Down } }
        skill blink { invariant powered { guard power == On } }
    }";
    let report = folder.write("m.rl", skillset).json("check m.rl --no-builtin", 0);
    assert_eq!(findings(&report), ["unsettled_invariant m.stream"]);
    assert_eq!(report["findings"][0]["severity"], "warning");
}
