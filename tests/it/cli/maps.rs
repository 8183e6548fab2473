//! Missions with maps, and with programs that misbehave.

use std::time::{Duration, Instant};

use super::{Folder, Run, each};

/// Mission B in the folder `m`.
fn lab() -> Folder {
    let folder = Folder::new();
    for file in ["mission_b.pars", "lab.pars", "particles.py", "maps/lab.yaml", "maps/lab.png"] {
        folder.write(&format!("m/{file}"), std::fs::read(format!("examples/missions/{file}")).unwrap());
    }
    folder
}

const DRIFT: &str = "mission m/mission_b.pars --method sampler --runs 1200 --set localisation=odometry_only";

#[test]
fn reports_show_the_map_and_its_collisions() {
    let folder = lab();
    let run = folder.run(&format!("{DRIFT} --html page.html")).exits(1);
    run.says("collides with an obstacle").says("280 by 290 cells of 0.05 m:").says("Where runs collide");
    let page = folder.read("page.html");
    assert!(["data:image/png", "class=\"trail collides\"", "class=\"spot\""].iter().all(|part| page.contains(part)));
    let report = folder.json(DRIFT, 1);
    let cells = ["free", "occupied", "unknown"].map(|kind| report["map"]["cells"][kind].as_u64().unwrap());
    assert_eq!(cells.iter().sum::<u64>(), 280 * 290);
    assert_eq!(each(&report["inputs"], "file")[..3], ["m/maps/lab.yaml", "m/maps/lab.png", "m/particles.py"]);
    for input in ["m/maps/lab.yaml", "m/maps/lab.png", "m/particles.py"] {
        folder.run(&format!("{DRIFT} -o {input}")).refuses("is an input");
    }
}

#[test]
fn another_map_is_one_setting_away() {
    let folder = lab();
    folder.write("tiny floor.yaml", folder.read("m/maps/lab.yaml").replace("lab.png", "tiny.pgm"));
    folder.write("tiny.pgm", "P2 3 1 255 0 205 254");
    let run = folder.run(&format!("{DRIFT} --set 'map=tiny floor.yaml' --html page.html")).exits(1);
    run.says("1 free, 1 occupied, 1 unknown").says("near (2, 2) 100.00%");
    folder.run(&format!("{DRIFT} --set map=tiny.pgm")).refuses("this is not a map");
}

#[test]
fn shards_add_up_their_collisions() {
    let folder = lab();
    (0..3).for_each(|at| drop(folder.run(&format!("{DRIFT} --shard {at}/3 --format json -o {at}.json"))));
    assert_eq!(folder.json("merge 0.json 1.json 2.json", 1), folder.json(DRIFT, 1));
}

#[test]
fn the_particle_filter_gets_the_robot_through() {
    let job = "mission m/mission_b.pars --method sampler --runs 60 --set localisation=black_box --allow-programs";
    lab().run(job).exits(0);
}

const ASKS: &str = "mission asks.pars --runs 600 --members 8";
const GREETS: &str = "read -r _; echo '{\"protocol\": 1}'";

/// A mission that asks a shell script, which first starts a child of its own.
fn asking(script: &str) -> Folder {
    let folder = Folder::new();
    let mission = "const box = \"sh box.sh\"
        system Ran<answer(box, 1, [0, 0])><y> ; Gtr<y[0], 0>  guarantee g: P(stops within 1) >= 0.5";
    folder.write("asks.pars", mission).write("box.sh", format!("sleep 100 2>&- & echo $$ $! >> pids\n{script}"));
    folder
}

fn eventually(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn assert_cleaned_up(folder: &Folder) {
    let is_gone = |pid| std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |it| it.contains(") Z"));
    let pids = folder.read("pids");
    eventually(|| pids.split_whitespace().all(is_gone));
}

#[test]
fn no_program_starts_unless_it_is_allowed() {
    let folder = asking("");
    for method in ["both", "filter", "sampler"] {
        folder.run(&format!("{ASKS} --method {method} --explain")).refuses("--allow-programs");
    }
    assert!(!folder.0.path().join("pids").exists());
    folder.run(&format!("{ASKS} --allow-programs --set box=./absent")).refuses("cannot start");
    folder.run(&format!("{ASKS} --allow-programs --set box=")).refuses("names no program");
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_misbehaves_is_named_and_cleaned_up() {
    for (script, complaint) in [
        ("exit 7".to_owned(), "ended (exit status: 7)"),
        (format!("{GREETS}; kill -KILL $$"), "SIGKILL"),
        (format!("{GREETS}; trap '' TERM; sleep 100"), "gave no answer in 2s"),
        ("echo Loading; sleep 100".to_owned(), "printed `Loading`"),
        (format!("{GREETS}; yes"), "printed `y`"),
        (format!("{GREETS}; cat /dev/zero"), "a line of more than"),
        (format!("{GREETS}; yes '{{\"history\": 0, \"output\": 1}}'"), "[number, number]"),
        (format!("{GREETS}; yes '{{\"history\": 0, \"output\": [NaN, 1]}}'"), "NaN"),
        (format!("{GREETS}; yes '{{\"history\": 0, \"output\": [1, 1]}}'"), "expected {\"history\": 1,"),
        (format!("{GREETS}; echo '{{\"error\": \"lost\"}}'"), "reports an error: lost"),
    ] {
        let folder = asking(&script);
        let patience = if complaint.contains("no answer") { "2s" } else { "60s" };
        folder.run(&format!("{ASKS} --allow-programs --program-timeout {patience}")).refuses(complaint);
        assert_cleaned_up(&folder);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hung_program_does_not_outlive_the_run() {
    for (signal, more) in [("INT", ""), ("INT", "--method filter"), ("KILL", ""), ("0", "--timeout 2s")] {
        let folder = asking("sleep 100 2>&-");
        let child = folder.command(&format!("{ASKS} --allow-programs {more}")).spawn().unwrap();
        eventually(|| folder.0.path().join("pids").exists());
        std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        if signal != "KILL" {
            Run::from(output).exits(3).says("unknown");
        }
        assert_cleaned_up(&folder);
    }
}
