//! `mission` and `validate`.

use super::{Folder, each};

const DRIVE: &str = "const sd = 0.5
Robot<x> = In<cmd><v> ; Ran<normal(v, sd)><z> ; Delay<1> ; Robot<x + z>
Drive<n> = Lte<n, 0> | Gtr<n, 0> ; Out<cmd, 1> ; Delay<1> ; Drive<n - 1>
system Robot<0> # Drive<4>
guarantee far: P(stops within 5 and Robot.x > 3) >= 0.8
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("drive.pars", DRIVE);
    folder
}

#[test]
fn the_exit_status_is_the_verdict() {
    let folder = folder();
    folder.run("mission drive.pars").exits(0).says("filter 84.13%").says("misses `Robot.x > 3`");
    folder.run("mission drive.pars --set sd=2").exits(1).says("violated far");
    folder.run("mission drive.pars --method filter").exits(3).says("the filter alone gives no verdict");
    folder.run("mission drive.pars --runs 1000000000000 --timeout 100ms").exits(3).says("the sampler was stopped");
    folder.run("mission drive.pars --set sdd=2").refuses("did you mean `sd`?");
    folder.run("mission drive.pars --sweep sd=0.5..0.9").refuses("needs its step");
    folder.run("mission drive.pars --html drive.pars").refuses("is an input");
}

#[test]
fn the_filter_gives_up_on_a_bent_function_of_a_whole_scan() {
    let scan = format!("system Ran<normal([{}], 1)><v> ; Lss<norm(v), 19>", ["0"; 360].join(", "));
    let folder = Folder::new();
    folder.write("a.pars", scan + " guarantee g: P(stops within 1) >= 0.3");
    folder.run("mission a.pars --runs 1000 --members 64").exits(0).says("depends on too many random numbers");
}

#[test]
fn every_format_has_the_results() {
    let folder = folder();
    let report = folder.json("mission drive.pars --runs 5000 --explain --html page.html", 0);
    assert_eq!(each(&report["guarantees"], "verdict"), ["holds"]);
    assert_eq!(report["guarantees"][0]["sampler"]["runs"], 5000);
    assert_eq!(each(&report["tracks"], "name"), ["Robot.x"]);
    let page = folder.read("page.html");
    assert_eq!((page.matches("class=\"plot\"").count(), page.contains("Robot.x > 3")), (3, false));
    assert!(page.contains("class=\"network\""));
    folder
        .run("mission drive.pars --format csv")
        .says("guarantee,kind,what,at,sampler,filter")
        .says("far,curve,stops within,5.0,0.84");
    folder.run("mission drive.pars --explain").says("port cmd").says("Robot.x' = Robot.x + (1 + 0.5 * z0)");
}

#[test]
fn predictions_are_set_against_trials() {
    let folder = folder();
    folder.run("validate 85% 88/106").exits(0).says("z = -0.57, one-sided p = 0.28");
    folder.run("validate 0.85 70/106").exits(1).says("rejected");
    folder.run("mission drive.pars --format json -o drive.json").exits(0);
    folder.write("trials.csv", "trial,success\n1,yes\n2,no\n3,yes\n");
    assert_eq!(folder.json("validate drive.json trials.csv", 0)["successes"], 2);
    folder.run("validate drive.json 1/2 --guarantee near").refuses("it has far");
    folder.write("a.pars", "system Ran<uniform(0, 2)><t> ; Delay<t> guarantee g: P(1 > 0) >= 0.5");
    folder.run("mission a.pars --runs 100 --until 1 --format json -o a.json");
    folder.run("validate a.json 1/2").refuses("only a lower bound");
    folder.run("validate 0,85 88/106").refuses("a number such as 0.85");
    folder.run("validate 85 88/106").refuses("not a probability");
    folder.run("validate 0.85 107/106").refuses("cannot be 107");
}
