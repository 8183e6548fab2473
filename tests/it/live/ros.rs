//! Statuses from other people's ROS 2 software: Cyclone DDS publishes them, and `rosbags` records them.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};

use super::command::{RUN, command, fed, lines};
use super::{mission, state_line};
use crate::support::{isolated_python, python};

/// The states of the recorded run as JSON lines, and the answer to each.
fn run() -> (String, Vec<Value>) {
    let mut monitor = mission("");
    let mut states = vec![(state_line(&monitor), json!(monitor.reading())["properties"].take())];
    for line in std::fs::read_to_string(RUN).unwrap().lines() {
        let answer = json!(monitor.read_line(line).unwrap())["properties"].take();
        states.push((state_line(&monitor), answer));
    }
    (states.iter().map(|(state, _)| state).join("\n"), states.into_iter().map(|(_, answer)| answer).collect())
}

fn record(bag: &Path, options: &[&str]) {
    let output =
        fed(Command::new(python()).args(["-B", "tests/ros/record.py"]).arg(bag).args(options), run().0.as_bytes());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn replay(bag: &Path, options: &[&str]) -> (Vec<Value>, String, Option<i32>) {
    let output = command("monitor").arg("--bag").arg(bag).args(options).output().unwrap();
    (lines(&output), String::from_utf8_lossy(&output.stderr).into_owned(), output.status.code())
}

#[test]
#[ignore = "needs rosbags from PyPI"]
fn a_bag_gives_the_verdicts_of_its_states() {
    let folder = tempfile::tempdir().unwrap();
    for options in ["plain", "zstd", "big-endian"] {
        let bag = folder.path().join(options);
        record(&bag, &[options]);
        let (timeline, _, exit) = replay(&bag, &[]);
        assert_eq!(timeline[0]["properties"]["action_guard"]["status"], "stale");
        assert_eq!(timeline[1..].iter().map(|line| line["properties"].clone()).collect_vec(), run().1);
        let goal = timeline.iter().find_map(|line| line["inputs"]["spot.go_to_waypoint"].get("goal")).unwrap();
        assert_eq!((&goal["pose"]["position"]["y"], &goal["via"][1]["label"]), (&json!(-2.5), &json!("gué")));
        assert_eq!(exit, Some(1));
    }
}

#[test]
fn a_record_that_overruns_its_chunk_is_an_error() {
    let record = |opcode: u8, body: &[u8]| [&[opcode], &(body.len() as u64).to_le_bytes()[..], body].concat();
    // No times, checksum or compression, and one byte of records.
    let chunk = [&[0; 32], &1_u64.to_le_bytes()[..], &record(0x80, b"")].concat();
    let bag = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&bag, [&b"\x89MCAP0\r\n"[..], &record(6, &chunk)].concat()).unwrap();
    let (_, message, exit) = replay(bag.path(), &[]);
    assert!(exit == Some(2) && message.contains("cut short"), "{message}");
}

#[test]
#[ignore = "needs rosbags from PyPI"]
fn silence_damage_and_other_robots_in_a_bag_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let (bag, file) = (folder.path().join("run"), folder.path().join("run/run.mcap"));
    record(&bag, &["plain"]);
    let notices = replay(&file, &["--stale", "4s"]).0.iter().map(|line| line["notices"].to_string()).join("");
    assert!(notices.contains("the manager of manipulator has been silent for 4s"));
    assert!(replay(&file, &["--node", "body", "leg"]).1.contains("/NODE/manipulator_skillset/status"));

    let whole = std::fs::read(&file).unwrap();
    std::fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    assert!(replay(&file, &[]).1.contains("the recording is cut short"));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let mut damaged = whole.clone();
        (0..8).for_each(|_| damaged[rng.usize(..whole.len())] = rng.u8(..));
        std::fs::write(&file, damaged).unwrap();
        assert!(matches!(replay(&file, &[]), (_, _, Some(0..=3))));
    }
}

#[test]
fn a_file_that_is_no_bag_is_refused() {
    let (_, fault, exit) = replay(Path::new(RUN), &[]);
    assert!(fault.contains("this is not an MCAP recording") && exit == Some(2), "{fault}");
}

/// Discovery multicasts on every interface, so it runs in a network namespace that has only loopback.
#[test]
#[cfg(feature = "ros")]
#[ignore = "needs root, iproute2, and cyclonedds from PyPI"]
fn live_managers_get_the_right_diagnostics_and_go_stale() {
    let (mut managers, monitor) = (isolated_python(), command("monitor"));
    managers.arg("tests/ros/publish.py");
    let (states, answers) = run();
    let output = fed(managers.arg(monitor.get_program()).args(monitor.get_args()), states.as_bytes());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let (received, stale) = (lines(&output), json!({ "level": 3, "message": "stale" }));
    let [before, during @ .., silent, back, gone] = &received[..] else { panic!("too few diagnostics") };
    assert_eq!(during.len(), answers.len());
    for (diagnostics, answer) in during.iter().zip(&answers).chain([(back, &answers[answers.len() - 1])]) {
        for (name, answer) in answer.as_object().unwrap() {
            let list = |key: &str| answer[key].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).join(", ");
            let status = &diagnostics[format!("skillcheck: {name}")];
            let level = if answer["status"] == "safe" { 0 } else { 2 };
            assert_eq!((&status["level"], &status["message"]), (&json!(level), &answer["status"]));
            let values = json!([status["distance"], status["dangerous"], status["avoid"]]);
            assert_eq!(values, json!([answer["distance"].to_string(), list("dangerous"), list("avoid")]));
        }
    }
    for (diagnostics, reason) in
        [(before, "has not been heard from"), (silent, "has been silent for 3s"), (gone, "has gone")]
    {
        let guard = &diagnostics["skillcheck: safety_guard"];
        assert_eq!(json!({ "level": guard["level"], "message": guard["message"] }), stale);
        assert_eq!(diagnostics["skillcheck: manager of manipulator"]["message"], reason);
    }
}
