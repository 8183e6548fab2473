//! A run that is cut short, or whose output has nowhere to go.

use super::{Folder, Run, each};

/// Far more states than the explicit engine can store.
fn too_large() -> String {
    (0..40).map(|number| format!(" r{number}=fixed.rl")).collect::<String>() + " --engine explicit"
}

#[test]
fn a_limit_gives_unknown_and_never_a_pass() {
    let (folder, fleet) = (Folder::new(), too_large());
    for (limit, reason) in [("--timeout 100ms", "the time limit"), ("--memory 1M", "the memory limit")] {
        let report = folder.json(&format!("check {fleet} {limit} -f 'running(r0.drive) => r0.lid == Shut'"), 3);
        assert_eq!(report["properties"][0]["verdict"], "unknown");
        assert!(report["properties"][0]["reason"].as_str().unwrap().contains(reason));
        assert!(each(&report["unknown"], "check").contains(&"lost_skill"));

        let run = folder.run(&format!("check {fleet} {limit}")).exits(3).says(reason).says("lost_skill (80)");
        assert!(!run.out.contains("nothing found"));
        assert!(folder.json(&format!("states {fleet} {limit}"), 3)["states"].is_null());
    }
}

#[test]
fn a_violation_found_before_the_limit_stands() {
    let report = Folder::new().json(&format!("check {} --memory 20M -f 'ready(r0.dock)'", too_large()), 1);
    assert_eq!(report["properties"][0]["verdict"], "violated");
    assert!(!report["unknown"].as_array().unwrap().is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_prints_what_is_known() {
    const SIGINT: u64 = 1 << 1;
    let folder = Folder::new();
    let child = folder.command(&format!("check {} --timeout 60s", too_large())).spawn().unwrap();
    let is_listening = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(caught.trim(), 16).unwrap() & SIGINT != 0 || status.contains("zombie")
    };
    while !is_listening() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    Run::from(child.wait_with_output().unwrap()).exits(3).says("unknown: the run was interrupted");
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let folder = Folder::new();
    for (arguments, status) in
        [("check rover.rl -q", 1), ("check rover.rl -q --format junit", 1), ("completions bash", 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::from(folder.command(arguments).stdout(writer).output().unwrap()).exits(status);
        assert_eq!(run.err, "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = Folder::new().command("check fixed.rl").stdout(full).output().unwrap();
    Run::from(output).refuses("cannot write to standard output");
}
