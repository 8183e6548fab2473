//! The two commands, on the Spot and Jaco mission.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use super::MISSION;

pub const RUN: &str = "examples/spot_jaco/run.jsonl";

pub fn command(name: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_skillcheck"));
    command.arg(name).args(MISSION);
    command
}

/// Runs a command on some standard input.
pub fn fed(command: &mut Command, input: &[u8]) -> Output {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    command.stdin(file.reopen().unwrap()).output().unwrap()
}

pub fn lines(output: &Output) -> Vec<Value> {
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

#[test]
fn the_monitor_warns_of_the_unsafe_start_before_it_happens() {
    let run = std::fs::read(RUN).unwrap();
    for search in [&[][..], &["--horizon", "1"], &["--budget", "1s"]] {
        let output = fed(command("monitor").args(search), &run);
        let guard: Vec<_> = lines(&output).iter().map(|line| line["properties"]["safety_guard"].clone()).collect();
        let first = guard.iter().position(|answer| answer["status"] == "violated").unwrap();
        assert!(run.lines().nth(first).unwrap().unwrap().contains("spot.go_to_waypoint.start"));
        let warning = &guard[first - 1];
        assert_eq!((&warning["avoid"], &warning["distance"]), (&json!(["spot.go_to_waypoint.start"]), &json!(1)));
        assert_eq!((warning["complete"] == false, output.status.code()), (search.contains(&"1"), Some(1)));
    }
}

#[test]
fn each_line_is_answered_before_the_next_is_read() {
    let mut child = command("monitor").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |line: &[u8]| {
        input.write_all(&[line, b"\n"].concat()).unwrap();
        serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask(b"x"), json!({ "error": "line 1: expected a JSON object" }));
    assert!(ask(b"{\"action\": \"\xff\"}")["error"].is_string());
    assert!(ask(&vec![b'{'; 17 << 20])["error"].as_str().unwrap().contains("limit of 16 MiB"));
    assert_eq!(ask(br#"{"action": "spot.power_on.start"}"#)["properties"]["action_guard"]["status"], "safe");
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_run_saved_on_windows_gives_the_same_answers() {
    let run = std::fs::read_to_string(RUN).unwrap();
    let windows = format!("\u{feff}{}\r\n", run.replace('\n', "\r\n"));
    for saved in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        assert_eq!(fed(&mut command("monitor"), &saved), fed(&mut command("monitor"), run.as_bytes()));
    }
}

#[test]
fn the_text_view_gives_the_path_to_the_nearest_violation() {
    let output = fed(command("monitor").args(["--format", "text"]), b"");
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("path: spot.power_on.start, spot.power_on.success.powered, spot.stand.start,"), "{text}");
    assert_eq!(output.status.code(), Some(0));
}

#[test]
fn the_saved_shield_is_what_the_command_prints_and_it_keeps_both_guards() {
    let (saved, output) = ("examples/spot_jaco/shield.props", command("shield").output().unwrap());
    assert_eq!(String::from_utf8(output.stdout).unwrap(), std::fs::read_to_string(saved).unwrap());
    assert_eq!(command("check").args(["-p", saved]).output().unwrap().status.code(), Some(0));
}

#[test]
fn an_invariant_that_the_world_can_break_alone_is_an_error() {
    let file = tempfile::Builder::new().suffix(".props").tempfile().unwrap();
    std::fs::write(&file, "ours = lease == Mission").unwrap();
    let output = command("shield").arg("-p").arg(file.path()).output().unwrap();
    let fault =
        "the initial state cannot be protected: ours is violated by uncontrollable actions alone (spot.tablet_takes)";
    assert!(String::from_utf8_lossy(&output.stderr).contains(fault) && output.status.code() == Some(1));
}
