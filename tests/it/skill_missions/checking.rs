//! `check`, `states` and `replay` on missions.

use std::process::Command;

use skillcheck::engine::{Engine, Options};
use skillcheck::report::{Property, SavedTrace, Verdict, write_json};
use skillcheck::source::Source;

use super::Project;

const SKILLS: &str = "skill r.walk { success.arrived after 5  failure.blocked after 1 chance 0 }
                      skill r.sit { success.down after 1 }  skill r.jam { success.done after 1 }";

fn judge(mission: &str, properties: &str) -> Property {
    Project::new(&format!("{SKILLS} {mission}"), properties).check().properties.remove(0)
}

fn actions(property: &Property) -> Vec<&str> {
    property.trace.iter().flat_map(|trace| &trace.steps).map(|step| step.action.as_str()).collect()
}

#[test]
fn counters_are_exact() {
    let mission =
        |rounds| format!("Loop<n> = Eq<n, 700> ; r.jam else Gte<n, {rounds}> else r.sit ; Loop<n + 1> system Loop<0>");
    assert_eq!(judge(&mission(699), "p = r.link == Up").verdict, Verdict::Holds);
    let violated = judge(&mission(700), "p = r.link == Up");
    assert_eq!((violated.verdict, actions(&violated).len()), (Verdict::Violated, 1401));
    assert!(!violated.trace.unwrap().relies_on_data());
}

#[test]
fn nested_loops_and_fleets_are_exact() {
    let nested = "Inner<i, n> = Lte<i, 0> else (Eq<i * n, 2 * 37> ; r.jam else r.sit) ; Inner<i - 1, n>
                  Outer<n, last> = Gtr<n, last> else Inner<3, n> ; Outer<n + 1, last>";
    assert_eq!(judge(&format!("{nested} system Outer<1, 36>"), "p = r.link == Up").verdict, Verdict::Holds);
    let violated = judge(&format!("{nested} system Outer<1, 40>"), "p = r.link == Up");
    assert_eq!(actions(&violated).len(), 2 * (36 * 3 + 1) + 1);

    let fleet = "import a = \"r.rl\"  import b = \"r.rl\"  skill *.sit { success.down after 1 }  event * rate 1
                 Sit<n>(robot) = Lte<n, 0> else robot.sit ; Sit<n - 1>
                 system Sit<2>(a) | Sit<3>(b) | Sit<1>(r)";
    let properties = "all = count(running(*.sit)) < 3  ends = F did(stops)";
    let report = Project::new(fleet, properties).check();
    assert_eq!([0, 1].map(|at| report.properties[at].verdict), [Verdict::Violated, Verdict::Holds]);
}

#[test]
fn a_counter_with_no_bound_proves_nothing() {
    let endless = "Loop<n> = Lss<n, 0> ; r.jam else r.sit ; Loop<n + 1> system Loop<0>";
    let report =
        Project::new(&format!("{SKILLS} {endless}"), "p = r.link == Up  q = G F ready(r.sit)  r = ready(r.sit)")
            .check();
    let verdicts: Vec<_> = report.properties.iter().map(|property| property.verdict).collect();
    assert_eq!(verdicts, [Verdict::Unknown, Verdict::Unknown, Verdict::Violated]);
    assert!(report.properties[0].reason.as_ref().unwrap().contains("`Loop.n`"));
    // One that steers nothing is no trouble.
    assert_eq!(
        judge("Loop<n> = r.sit ; Delay<1> ; Loop<n + 1> system Loop<0>", "p = r.link == Up").verdict,
        Verdict::Holds
    );
}

#[test]
fn a_trace_that_rests_on_a_draw_says_so() {
    let violated = judge("system Ran<uniform(0, 1)><u> ; Gtr<u * u, 2> ; r.jam", "p = r.link == Up");
    let trace = violated.trace.unwrap();
    assert!(trace.relies_on_data());
    assert_eq!(trace.steps[0].data[0].to_string(), "`Gtr<u * u, 2>` is taken as true");
    let either = "system Ran<uniform(0, 1)><u> ; (Lss<u, 0.5> ; r.sit | Gte<u, 0.5> ; r.walk)";
    assert_eq!(judge(either, "p = count(running(r.*)) <= 1").verdict, Verdict::Holds);
}

#[test]
fn what_has_no_chance_or_rate_never_happens() {
    let report = Project::new(&format!("{SKILLS} system r.walk"), "p = never did(aborts)").check();
    assert_eq!(report.properties[0].verdict, Verdict::Holds);
    assert_eq!(report.assumptions[0].actions.as_ref().unwrap(), &["r.drop", "r.back", "r.walk.failure.blocked"]);
    let dropped = judge("event r.drop rate 1e-9 system r.walk", "p = never did(aborts)");
    assert_eq!(actions(&dropped), ["r.walk.start", "r.drop", "aborts"]);
    assert_eq!(dropped.trace.unwrap().steps[2].remarks[0].text, "because r.walk is stopped by invariant linked");
}

#[test]
fn timing_is_free() {
    assert_eq!(judge("system r.walk # Delay<1000>", "p = never did(r.walk.interrupt)").verdict, Verdict::Violated);
    // An interrupting phase of which the mission says nothing may take any time.
    assert_eq!(judge("system (r.walk # Delay<1>) ; r.sit", "p = never did(aborts)").verdict, Verdict::Violated);
}

#[test]
fn liveness() {
    let ends = "p = F did(stops)";
    assert_eq!(judge("event * rate 1 system Delay<1> ; r.sit", ends).verdict, Verdict::Holds);
    assert_eq!(judge("event * rate 1 system r.sit", "p = running(r.sit) leads to did(stops)").verdict, Verdict::Holds);
    let retrying = judge("event * rate 1 Try = r.walk else await r.link == Up ; Try system Try", ends);
    assert!(retrying.verdict == Verdict::Violated && retrying.trace.unwrap().loop_from.is_some());
    for silent in ["Tick = Delay<1> ; Tick system r.sit ; Tick", "system r.sit ; await r.link == Down"] {
        assert_eq!(actions(&judge(silent, ends)).last(), Some(&"idles"));
    }
    let ticking = "Tick = Delay<1> ; Tick system r.sit # Tick";
    assert_eq!(judge(ticking, ends).verdict, Verdict::Violated);
    assert_eq!(judge(ticking, "p = F did(stops) fair skills").verdict, Verdict::Holds);
}

#[test]
fn nothing_holds_for_a_wrong_reason() {
    assert_eq!(judge("system r.walk # Delay<1000>", "p = possible did(r.walk.interrupt)").verdict, Verdict::Unknown);
    assert_eq!(judge("system r.jam", "p = r.link == Up  assume never r.jam.start").verdict, Verdict::Violated);
    let report = Project::new(&format!("{SKILLS} system r.sit ; In<c><x> ; r.jam"), "p = r.link == Up").check();
    assert_eq!((report.properties[0].verdict, report.findings[0].check), (Verdict::Unknown, "mission_error"));
    // An error behind a test that the skillsets never pass is none.
    assert_eq!(judge("system r.sit ; test r.link == Down ; In<c><x>", "p = r.link == Up").verdict, Verdict::Holds);
}

#[test]
fn states_are_counted() {
    let checker =
        Project::new(&format!("{SKILLS} Loop<n> = Lte<n, 0> else r.sit ; Loop<n - 1> system Loop<10>"), "").checker();
    for engine in [Engine::Explicit, Engine::Symbolic] {
        let counts = checker.count(&Options { engine, ..Options::default() }).unwrap();
        assert_eq!((counts.states, counts.edges), (22_u32.into(), 21_u32.into()));
    }
}

#[test]
fn a_replay_departs_where_the_mission_does() {
    let project = |system| Project::new(&format!("{SKILLS} system {system}"), "p = r.link == Up");
    let (old, mut json) = (project("r.sit ; r.jam"), Vec::new());
    write_json(&old.check(), &mut json).unwrap();
    let traces = SavedTrace::read(&Source::new("report.json", String::from_utf8(json).unwrap())).unwrap();
    assert!(old.checker().replay(&traces).replays[0].reproduced);
    let replay = project("r.sit ; r.walk").checker().replay(&traces).replays.remove(0);
    assert_eq!((replay.reproduced, replay.departures[0].step), (false, 3));
}

#[test]
fn imported_files_are_inputs() {
    let project = Project::new("system Stop guarantee g: P(keeps p) >= 0.5", "p = r.link == Up");
    let run = |arguments: &[&str]| {
        let output =
            Command::new(env!("CARGO_BIN_EXE_skillcheck")).args(arguments).current_dir(project.0.path()).output();
        let output = output.unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    for command in ["check", "mission"] {
        let (code, json) = run(&[command, "m.pars", "--format", "json"]);
        assert_eq!(code, Some(0), "{json}");
        assert!(json.contains("events with no rate never happen"), "{json}");
        for input in ["r.rl", "r.props"] {
            assert!(json.contains(&format!("\"file\": \"{input}\",\n      \"sha256\"")), "{json}");
            let (code, error) = run(&[command, "m.pars", "--html", input]);
            assert!(code == Some(2) && error.contains("is an input"), "{error}");
        }
    }
    for format in ["text", "junit", "sarif"] {
        let (code, report) =
            run(&["check", "m.pars", "-f", "never did(stops)", "--format", format, "--html", "out.html"]);
        assert!(code == Some(1) && report.contains("stops"), "{report}");
    }
    for command in [&["lint", "m.pars"][..], &["simulate", "m.pars"], &["export", "m.pars", "--to", "net"]] {
        assert_eq!(run(command).0, Some(2));
    }
}
