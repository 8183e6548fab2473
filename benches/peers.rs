//! Runs both engines beside their peers, and prints the tables of `docs/performance.md`.
//!
//! `cargo bench --bench peers -- [explicit] [symbolic] [fleet]`

mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use support::{Run, header, is_installed, shared, wanted};

/// Commands that take one model file and count its states. Those that are not on the path are left out.
const SKILLSET_PEERS: [&str; 1] = ["its-reach"];
const NET_PEERS: [&str; 3] = ["its-reach", "ltsmin", "pnmc"];

const NETS: [&str; 8] = [
    "Philosophers-PT-000020",
    "Ring-PT-none",
    "ProductionCell-PT-none",
    "NoC3x3-PT-1A",
    "Anderson-PT-05",
    "Raft-PT-06",
    "RwMutex-PT-r0100w0010",
    "FMS-PT-00100",
];

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (name, part) in [("explicit", explicit as fn(&Path)), ("symbolic", symbolic), ("fleet", fleet)] {
        if wanted(name) {
            part(folder.path());
        }
    }
}

fn model(file: &str) -> String {
    shared("bench").join(file).display().to_string()
}

/// Runs each command of a build, which is not timed.
fn build(folder: &Path, commands: &[(&str, &str)]) {
    for (command, file) in commands {
        let mut words = command.split(' ').chain([*file]);
        let mut command = Command::new(words.next().expect("a program"));
        let status = command.args(words).current_dir(folder).stdout(Stdio::null()).status();
        assert!(status.is_ok_and(|status| status.success()), "{command:?} failed");
    }
}

fn rumur(name: &str, folder: &Path) -> Run {
    let generate = "rumur --threads 2 --deadlock-detection off --counterexample-trace off -o rumur.c";
    let compile = "gcc -O3 -march=native -std=c11 -mcx16 -pthread -o rumur";
    build(folder, &[(generate, &model(&format!("{name}.m"))), (compile, "rumur.c")]);
    Run::of(&["./rumur"], folder, 600)
}

fn spin(name: &str, table: &str, folder: &Path) -> Run {
    let compile = "gcc -O2 -w -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DBFS -o pan";
    build(folder, &[("spin -a", &model(&format!("{name}.pml"))), (compile, "pan.c")]);
    Run::of(&["./pan", table], folder, 600)
}

/// The number after `states:` or `edges:`.
fn counted(run: &Run, what: &str) -> f64 {
    let mut words = run.output.split_whitespace().skip_while(|word| word.trim_end_matches(':') != what);
    words.nth(1).and_then(|count| count.parse().ok()).expect("a count")
}

fn explicit(folder: &Path) {
    let ours = |command, name, threads| {
        Run::ours(&[command, &model(&format!("{name}.rl")), "--engine", "explicit", "--threads", threads])
    };
    header(&["count", "skillcheck", "on one thread", "Rumur", "Spin", "faster by", "edges a second"]);
    for (name, table) in [("warehouse_6", Some("-w23")), ("rover_10", Some("-w25")), ("warehouse_7", None)] {
        let (two, one) = (ours("states", name, "2"), ours("states", name, "1"));
        let peers = table.map_or("| |".into(), |table| {
            let (rumur, spin) = (rumur(name, folder), spin(name, table, folder));
            assert!(rumur.output.contains(&counted(&two, "states").to_string()), "Rumur counts otherwise");
            format!("{rumur} | {spin} | {:.0}x", rumur.seconds.min(spin.seconds) / two.seconds)
        });
        let (scaling, rate) = (one.seconds / two.seconds, counted(&two, "edges") / two.seconds / 1e6);
        println!("| `{name}` | {two} | {scaling:.2}x as long | {peers} | {rate:.0} million |");
    }
    println!("\nA full explicit `check` of `warehouse_6`: {}.", ours("check", "warehouse_6", "2"));
}

fn symbolic(folder: &Path) {
    header(&["count", "states", "symbolic", "auto", "best peer", "faster by"]);
    let skillsets = ["warehouse_20", "warehouse_30", "rover_20", "rover_30"];
    let skillsets = skillsets.map(|name| (name, model(&format!("{name}.rl")), &SKILLSET_PEERS[..]));
    let net = |name| shared(&format!("data/mcc/{name}/model.pnml")).display().to_string();
    for (name, file, peers) in skillsets.into_iter().chain(NETS.map(|name| (name, net(name), &NET_PEERS[..]))) {
        let [alone, auto] = ["symbolic", "auto"].map(|engine| Run::ours(&["states", &file, "--engine", engine]));
        let runs =
            peers.iter().filter(|peer| is_installed(peer)).map(|peer| (peer, Run::of(&[peer, &file], folder, 30)));
        let best = runs.filter(|(_, run)| run.status.is_none_or(|status| status == 0));
        let best = best.min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds)).map_or("|".into(), |(peer, run)| {
            let over = if run.status.is_none() { "over " } else { "" };
            format!("{peer}: {run} | {over}{:.0}x", run.seconds / alone.seconds)
        });
        println!("| `{name}` | {:.1e} | {alone} | {auto} | {best} |", counted(&alone, "states"));
    }
}

/// Whole checks of large fleets, against the time that Rumur takes to count a small one.
fn fleet(folder: &Path) {
    let yardstick = rumur("warehouse_6", folder);
    println!("\nRumur counts `warehouse_6` in {yardstick}.");
    header(&["check", "skillcheck", "of Rumur's time"]);
    let row = |what: &str, skillset: &str, properties: &str, status| {
        let files = ["fleet.rl", "fleet.props"].map(|name| folder.join(name).display().to_string());
        fs::write(&files[0], skillset)
            .and_then(|()| fs::write(&files[1], format!("// Properties.\n{properties}")))
            .expect("room for two files");
        let only_properties = if properties.is_empty() { &[][..] } else { &["--no-builtin"] };
        let run = Run::ours(&[&["check", &files[0], "-p", &files[1]], only_properties].concat());
        assert_eq!(run.status, Some(status), "{what}");
        println!("| {what} | {run} | {:.0}% |", 100.0 * run.seconds / yardstick.seconds);
    };
    let read = |file| fs::read_to_string(model(file)).expect("the benchmark models");
    let (small, large) = (read("warehouse_30.rl"), read("warehouse_100.rl"));
    let without = |skill: &str, effect: &str| {
        let (before, after) = large.split_at(large.find(&format!("skill {skill} ")).expect("the skill"));
        let (before_failure, after) = after.split_at(after.find("failure").expect("its failure"));
        [before, before_failure, &after.replacen(effect, "", 1)].concat()
    };
    row("`warehouse_100`", &large, "", 0);
    row("the same, with its declarations shuffled", &shuffled(&large), "", 0);
    row("one robot leaves an aisle taken (4 skills lost)", &without("fetch57", "aisle57 -> Free"), "", 1);
    row("one robot leaves the charger taken (all 300 lost)", &without("charge57", "charger -> Free"), "", 1);
    let every_robot = |template: &str| String::from_iter((0..30).map(|at| template.replace('#', &at.to_string())));
    let idle = every_robot("idle# = G (drive# == Busy => F drive# == Idle)\n");
    let delivers = every_robot("delivers# = G (cargo# == Loaded => F cargo# == Empty)\n");
    row("`warehouse_30`, fair LTL: 30 hold, 30 fail with loops", &small, &format!("fair skills\n{idle}{delivers}"), 1);
    let small = read("warehouse_20.rl");
    row("`warehouse_20`, `AG EF running` for all 60 skills", &small, "can = forall s in * : AG EF running(s)", 0);
}

/// The skillset with its resources, events and skills in a random order.
fn shuffled(skillset: &str) -> String {
    let (head, body) = skillset.trim_end().trim_end_matches('}').split_once('\n').expect("a body");
    let mut declarations: Vec<String> = Vec::new();
    for line in body.split_inclusive('\n') {
        match declarations.last_mut() {
            Some(last) if last.matches('{').count() > last.matches('}').count() => last.push_str(line),
            _ => declarations.push(line.into()),
        }
    }
    fastrand::Rng::with_seed(1).shuffle(&mut declarations);
    format!("{head}\n{}}}\n", declarations.concat())
}
