//! `mission --sweep`, `--shard` and `merge`.

use itertools::Itertools;

use super::{Folder, Run, each};
use crate::support::isolated_python;

/// One run in a thousand aborts, so small shards differ in their causes of failure.
const DRIVE: &str = "const sd = 0.5
const start = [0, 0]
Robot<x> = In<cmd><v> ; Ran<normal(v, sd)><z> ; Gtr<z, -0.75> ; Delay<1 + abs(z)> ; Robot<x + z>
Drive<n> = Lte<n, 0> | Gtr<n, 0> ; Out<cmd, 1> ; Drive<n - 1>
system Robot<start[0]> # Drive<5>
guarantee far: P(stops within 9 and Robot.x > 3) >= 0.6
guarantee ends: P(stops within 7) < 0.5
";

/// Two properties hold for want of a trigger, and the finding about one of them is allowed.
const PROPERTIES: &str = "fair skills
assume kick when false
allow vacuous_property idle
back = AG EF wheels == Free
apart = never running(drive) and running(dock)
idle = AG (running(drive) and running(dock) -> lid == Shut)
shut = always lid == Shut
odd = AG (running(drive) and lid == Open -> wheels == Free)
ends = G (running(dock) -> F not running(dock))
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("drive.pars", DRIVE).write("rover.props", PROPERTIES);
    folder
}

/// Runs each shard of a job, and names their files from the last to the first.
fn shards(folder: &Folder, job: &str, count: usize) -> String {
    let shard = |index| {
        let run = folder.run(&format!("{job} --shard {index}/{count} --format json -o {index}.json"));
        assert_ne!(run.status, 2, "{}", run.err);
        format!("{index}.json")
    };
    (0..count).rev().map(shard).join(" ")
}

#[test]
fn a_merge_is_the_unsharded_result() {
    let folder = folder();
    for job in [
        "mission drive.pars --runs 3001 --seed 4 --members 64 --until 20",
        "mission drive.pars --runs 70000 --method sampler --set sd=0.9",
        "mission drive.pars --runs 3 --members 16",
        "mission drive.pars --method filter --members 16",
        "mission drive.pars --runs 600 --members 16 --sweep sd=0.1..0.5:0.2 --sweep start=[0,0],[1,0]",
        "check rover.rl -p rover.props -f 'EF running(dock)'",
        "check fixed.rl --no-builtin",
    ] {
        let whole = folder.run(&format!("{job} --format json"));
        assert_ne!(whole.status, 2, "{}", whole.err);
        for count in [1, 2, 7] {
            let files = shards(&folder, job, count);
            assert_eq!(folder.run(&format!("merge {files}")).exits(whole.status).out, whole.out, "{job} in {count}");
            if job.starts_with("mission") && count == 2 {
                let merged = folder.run(&format!("merge {files} --format csv -o merged.csv --html merged.html"));
                let whole = folder.run(&format!("{job} --format csv -o whole.csv --html whole.html"));
                assert_eq!(merged.out, whole.out);
                assert_eq!(folder.read("merged.csv"), folder.read("whole.csv"));
                assert_eq!(folder.read("merged.html"), folder.read("whole.html"));
            }
        }
    }
}

#[test]
fn shards_share_out_the_work() {
    let folder = folder();
    let second = folder.json("check rover.rl -p rover.props --shard 1/2", 1);
    assert_eq!(each(&second["properties"], "name"), ["apart", "shut", "ends"]);
    assert_eq!(second["findings"].as_array().unwrap().len(), 0);
    let files = shards(&folder, "check rover.rl -p rover.props", 3);
    folder.run(&format!("merge {files} -o all.json")).says("violated shut").says("warning vacuous_property odd");
    folder.run("replay rover.rl -p rover.props --trace all.json").says("shut");
    let last = folder.run("mission drive.pars --shard 3/4 --format json");
    assert!(last.out.contains("\"runs\": 25000") && !last.out.contains("\"filter\""));
}

#[test]
fn shards_that_do_not_make_a_whole_are_refused() {
    let (folder, job) = (folder(), "mission drive.pars --method sampler --runs 2000");
    shards(&folder, job, 3);
    folder.run("merge 0.json 2.json").refuses("shard 1/3 is missing");
    folder.run("merge 0.json 1.json 1.json 2.json").refuses("shard 1/3 is repeated");
    folder.run("merge 0.json 1.json 2.json -o 1.json").refuses("is an input");
    folder.run("merge drive.pars").refuses("is not the JSON result of a shard");
    let refuses = |other: &str, reason| {
        folder.run(&format!("{other} --format json -o other.json"));
        folder.run("merge 0.json other.json 2.json").refuses(reason);
    };
    refuses(job, "is not a shard");
    refuses(&format!("{job} --shard 1/4"), "the number of shards: 3 and 4");
    refuses(&format!("{job} --shard 1/3 --seed 1"), "--seed: 0 and 1");
    refuses(&format!("{job} --shard 1/3 --set sd=1"), "--set");
    refuses(&format!("{job} --shard 1/3 --timeout 0s"), "cut short");
    refuses("check rover.rl --shard 1/3", "what they split");
    folder.write("drive.pars", DRIVE.replace("0.5", "0.4"));
    refuses(&format!("{job} --shard 1/3"), "the content of drive.pars");
    folder.run(&format!("{job} --shard 3/3")).refuses("shards count from 0");
}

#[test]
#[ignore = "needs root, iproute2, and hyperqueue from PyPI"]
fn a_cluster_of_two_workers_gives_the_result_of_one_run() {
    let folder = folder();
    for job in ["mission drive.pars --runs 200000 --members 64", "check rover.rl -p rover.props"] {
        let mut recipe = isolated_python();
        recipe.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/cluster/submit.py"));
        recipe.args(["--local", "2", "--shards", "5", "--skillcheck", env!("CARGO_BIN_EXE_skillcheck")]);
        let merged = Run::from(recipe.args(job.split(' ')).current_dir(&folder.0).output().unwrap());
        let whole = folder.run(&format!("{job} --format json"));
        assert!(whole.out.contains("\"verdict\""), "{}", whole.err);
        assert_eq!(merged.exits(whole.status).out, whole.out);
    }
}

#[test]
fn a_sweep_has_each_point_as_its_own_run_would() {
    let (folder, job) = (folder(), "mission drive.pars --runs 2000 --members 16");
    let sweep = folder.json(&format!("{job} --sweep sd=0.1..0.3:0.1,2 --sweep start=[0,0],[-1,0]"), 1);
    assert_eq!(sweep["sweep"][0]["values"], serde_json::json!(["0.1", "0.2", "0.3", "2"]));
    let alone = folder.json(&format!("{job} --set sd=2 --set start=[-1,0]"), 1);
    assert_eq!(sweep["points"][7]["guarantees"], alone["guarantees"]);
    folder.run(&format!("{job} --sweep sd=0.1,2")).exits(1).says("0.1 holds").says("At 1 of 2 points");
    folder.run(&format!("{job} --sweep sd=1,-1")).refuses("the sweep ends at sd=-1");
    folder.run(&format!("{job} --sweep sd=1,2 --set sd=1")).refuses("is swept");
    folder.run(&format!("{job} --sweep sd=0..1:1e-12")).refuses("limit of 10000 points");
    folder.run(&format!("{job} --sweep sd=1,,2")).refuses("expected a constant and its values");
}
