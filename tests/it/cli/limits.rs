//! A run that is cut short, or whose output has nowhere to go.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command};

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

/// Presses Ctrl-C once the process listens for it and has this many threads, and waits with its input still open.
#[cfg(target_os = "linux")]
fn interrupt(mut child: Child, threads: usize) -> Run {
    const SIGINT: u64 = 1 << 1;
    let _input = child.stdin.take();
    let is_ready = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim();
        let listens = u64::from_str_radix(field("SigCgt:"), 16).unwrap() & SIGINT != 0;
        listens && field("Threads:").parse::<usize>().unwrap() >= threads || status.contains("zombie")
    };
    while !is_ready() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_prints_what_is_known() {
    let folder = with_inputs();
    let fleet = format!("{} --threads 2 --timeout 60s", too_large());
    for command in [format!("check {fleet}"), format!("states {fleet}")] {
        interrupt(folder.command(&command).spawn().unwrap(), 4).exits(3).says("unknown: the run was interrupted");
    }
    let mission = folder.command("mission a.pars --runs 1000000000000 --threads 2 --timeout 60s").spawn().unwrap();
    interrupt(mission, 4).exits(3).says("the sampler was stopped after");
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_ends_a_command_that_is_reading_or_waiting() {
    let folder = with_inputs();
    std::os::unix::fs::symlink("/dev/stdin", folder.0.path().join("slow.rl")).unwrap();
    for command in [
        "check slow.rl",
        "lint slow.rl",
        "states slow.rl",
        "diff rover.rl slow.rl",
        "shield slow.rl",
        "export slow.rl --to net",
        "init slow.rl",
        "replay rover.rl --trace /dev/stdin",
        "mission /dev/stdin",
        "plan /dev/stdin",
        "merge /dev/stdin",
        "validate 0.5 /dev/stdin",
        "simulate rover.rl",
        "simulate fixed.rl --random 10 --runs 1000000000000",
        "monitor rover.rl -p a.props --horizon 1",
    ] {
        let run = interrupt(folder.command(command).spawn().unwrap(), 2).exits(3);
        assert!(run.err.contains("the run was interrupted"), "{command}: {}", run.err);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_violation_that_the_monitor_has_shown_outlasts_ctrl_c() {
    let folder = with_inputs();
    let mut child = folder.command("monitor rover.rl -p a.props").spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(b"{\"action\": \"kick\"}\r").unwrap();
    let answer = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(answer.contains("violated"), "{answer}");
    interrupt(child, 2).exits(1);
}

/// Each command that prints, and its exit status.
const PRINTING: [(&str, i32); 16] = [
    ("check rover.rl -q", 1),
    ("check rover.rl -q --format json", 1),
    ("check rover.rl -q --format junit", 1),
    ("check rover.rl -q --format sarif", 1),
    ("lint fixed.rl -q", 0),
    ("diff rover.rl fixed.rl -q", 1),
    ("states rover.rl -q", 0),
    ("replay rover.rl --trace a.json", 0),
    ("simulate rover.rl", 0),
    ("simulate fixed.rl --random 5", 0),
    ("shield rover.rl -q -p b.props", 0),
    ("export rover.rl --to pnml", 0),
    ("mission a.pars -q --runs 100 --format csv", 0),
    ("plan a.toml -q", 0),
    ("validate 0.5 5/10", 0),
    ("completions bash", 0),
];
const MONITOR: &str = "monitor rover.rl -p a.props --format text";

fn with_inputs() -> Folder {
    let folder = Folder::new();
    folder.write("a.props", "shut = lid == Shut").write("b.props", "any = true").write("a.json", r#"{"steps": []}"#);
    folder.write("a.toml", "grid = 'R.G'");
    folder.write("a.pars", "system Ran<normal(0, 1)><x> ; Delay<1>\nguarantee done: P(stops within 2) >= 0.5");
    folder
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let folder = with_inputs();
    let closed = || std::io::pipe().unwrap().1;
    // The monitor leaves its input unread, so it cannot say that all is well.
    for (arguments, status) in PRINTING.into_iter().chain([(MONITOR, 3)]) {
        let run = Run::from(folder.command(arguments).stdout(closed()).output().unwrap()).exits(status);
        assert_eq!(run.err, "", "{arguments}");
    }
    for (arguments, status) in [("check rover.rl", 1), ("check missing.rl", 2), ("check --what", 2)] {
        Run::from(folder.command(arguments).stderr(closed()).output().unwrap()).exits(status);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = with_inputs();
    let full = || std::fs::File::options().write(true).open("/dev/full").unwrap();
    for (arguments, _) in PRINTING.into_iter().chain([(MONITOR, 0)]) {
        Run::from(folder.command(arguments).stdout(full()).output().unwrap())
            .refuses("cannot write to standard output");
    }
    folder.run("check fixed.rl -o /dev/full").refuses("cannot write /dev/full");
    Run::from(folder.command("check rover.rl").stderr(full()).output().unwrap()).exits(1);
}

#[test]
#[ignore = "needs root, to mount a small file system"]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    let script = "mkdir small && mount -t tmpfs -o size=8k tmpfs small && echo old > small/a.html || exit
        \"$0\" check fixed.rl --html small/a.html > /dev/null; status=$?; ls -A small; cat small/*; exit $status";
    let mut command = Command::new("unshare");
    command.args(["-m", "sh", "-c", script, env!("CARGO_BIN_EXE_skillcheck")]).current_dir(&folder.0);
    let run = Run::from(command.output().unwrap());
    assert_eq!(run.out, "a.html\nold\n", "{}", run.err);
    run.refuses("cannot write small/a.html");
}
