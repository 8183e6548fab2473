//! Times every command and format, and the library, on a small input, a large one and one ten times larger. It prints
//! the table of `docs/performance.md`.
//!
//! `cargo bench --bench commands -- [skillsets] [nets] [missions] [plans] [library]`

mod inputs;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use skillcheck::check::{Checker, Scope};
use skillcheck::engine::Options;
use skillcheck::live::{Monitor, Setup};
use skillcheck::model::Model;
use skillcheck::pars::{Analysis, Mission};
use skillcheck::source::Source;
use support::{Run, SKILLCHECK, header, wanted};
use tempfile::TempDir;

const FLEETS: [usize; 3] = [3, 100, 1000];

/// A folder of inputs for each size.
struct Ladder([(usize, TempDir); 3]);

impl Ladder {
    fn new(what: &str, sizes: [usize; 3], files: impl Fn(usize) -> Vec<(&'static str, String)>) -> Self {
        println!("| **{what}** | {} | |", sizes.map(|size| format!("**{size}**")).join(" | "));
        Self(sizes.map(|size| {
            let folder = TempDir::new().expect("a temporary folder");
            files(size).iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text)).expect("room");
            (size, folder)
        }))
    }

    /// Runs a shell line that makes further inputs. In it, `$N` is the size and `$SKILLCHECK` the program.
    fn prepare(&self, line: &str) -> &Self {
        for (size, folder) in &self.0 {
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", line]).env("N", size.to_string()).env("SKILLCHECK", SKILLCHECK);
            shell.current_dir(folder).output().expect("there is a shell");
        }
        self
    }

    fn time(&self, commands: &[&str]) {
        for command in commands {
            let runs = self.0.each_ref().map(|(size, folder)| {
                // `init` does not run twice in one folder.
                let reset = if command.starts_with("init") { "rm -f skillcheck.*;" } else { "" };
                let line = format!("N={size}; {reset} exec '{SKILLCHECK}' {command} > /dev/null");
                let run = Run::of(&["sh", "-c", &line], folder.path(), 120);
                assert!(matches!(run.status, None | Some(0 | 1 | 3)), "{line} ended with {:?}", run.status);
                run
            });
            println!("| `{command}` | {} | {:.0}x |", runs.iter().join(" | "), runs[2].seconds / runs[1].seconds);
        }
    }

    /// Times a call in this process, as the best of three.
    fn call<T>(&self, name: &str, prepare: impl Fn(usize, &Path) -> T, call: impl Fn(&mut T)) {
        let times = self.0.each_ref().map(|(size, folder)| {
            let mut input = prepare(*size, folder.path());
            let mut once = || {
                let start = Instant::now();
                call(&mut input);
                start.elapsed()
            };
            once().min(once()).min(once())
        });
        let shown = times.map(|time| format!("{:.4} s", time.as_secs_f64())).join(" | ");
        println!("| {name} | {shown} | {:.0}x |", times[2].div_duration_f64(times[1]));
    }
}

fn orchard(pickers: usize) -> Vec<(&'static str, String)> {
    vec![
        ("orchard.rl", inputs::orchard(pickers, false)),
        ("faulty.rl", inputs::orchard(pickers, true)),
        ("invariants.props", inputs::INVARIANTS.to_owned()),
        ("fair_ltl.props", inputs::TEMPORAL.to_owned()),
        ("1000_steps", inputs::actions().map(|action| format!("{{\"action\": \"{action}\"}}\n")).collect()),
    ]
}

fn skillsets() {
    let fleets = Ladder::new("robots", FLEETS, orchard);
    fleets.prepare("\"$SKILLCHECK\" check faulty.rl --format json > saved.json").time(&[
        "check orchard.rl",
        "check faulty.rl",
        "check faulty.rl --format json",
        "check faulty.rl --format junit",
        "check faulty.rl --format sarif",
        "check faulty.rl --html page.html",
        "check faulty.rl -p fair_ltl.props",
        "states orchard.rl",
        "lint faulty.rl",
        "diff faulty.rl orchard.rl",
        "diff faulty.rl orchard.rl --format json",
        "diff faulty.rl orchard.rl --format markdown",
        "replay faulty.rl --trace saved.json",
        "simulate orchard.rl --random 1000",
        "monitor orchard.rl -p invariants.props < 1000_steps",
        "monitor orchard.rl -p invariants.props --format text < 1000_steps",
        "shield orchard.rl -p invariants.props",
        "export orchard.rl --to pnml",
        "export orchard.rl --to net",
        "export orchard.rl --to promela",
        "export orchard.rl --to smv",
        "export orchard.rl --to dot",
        "init orchard.rl",
    ]);
    Ladder::new("robots", [2, 4, 40], orchard).time(&["check orchard.rl -p invariants.props --coverage"]);
}

fn nets() {
    let net = |count| vec![("line.net", inputs::presses(count))];
    Ladder::new("machines in a net", [3, 1000, 10_000], net)
        .prepare("\"$SKILLCHECK\" export line.net --to pnml -o line.pnml")
        .time(&["states line.net", "check line.pnml"]);
    Ladder::new("machines in a net", [1, 3, 30], net).time(&["export line.net --to svg"]);
    Ladder::new("signals", [3, 100, 1000], |signals| vec![("wait.strl", inputs::controller(signals))])
        .time(&["check wait.strl"]);
}

fn missions() {
    let ferry = |_| vec![("ferry.pars", inputs::FERRY.to_owned())];
    Ladder::new("runs", [1000, 1_000_000, 10_000_000], ferry).time(&[
        "mission ferry.pars --runs $N",
        "mission ferry.pars --runs $N --format json",
        "mission ferry.pars --runs $N --format csv",
        "mission ferry.pars --runs $N --html page.html",
    ]);
    Ladder::new("steps", [10, 1000, 10_000], ferry).time(&["mission ferry.pars --method filter --set steps=$N"]);
    let shard = "\"$SKILLCHECK\" mission ferry.pars --shard $i/$N --format json > $i.json";
    Ladder::new("points or shards", [2, 100, 1000], ferry)
        .prepare(&format!("for i in $(seq 0 $((N - 1))); do {shard}; done"))
        .time(&["mission ferry.pars --runs 10000 --sweep start=1..$N", "merge *.json"]);
    let harvest = |_| [orchard(3), vec![("harvest.pars", inputs::HARVEST.to_owned())]].concat();
    Ladder::new("rounds of skills", [3, 100, 1000], harvest)
        .time(&["mission harvest.pars --set rounds=$N --method sampler", "check harvest.pars --set rounds=$N"]);
    Ladder::new("trials", [100, 100_000, 1_000_000], |count| vec![("trials.csv", inputs::trials(count))])
        .time(&["validate 0.85 trials.csv"]);
}

fn plans() {
    let team = |robots| vec![("floor.toml", inputs::scenario(100, robots))];
    Ladder::new("robots on 10,000 cells", [1, 10, 100], team).time(&[
        "plan floor.toml",
        "plan floor.toml --format json",
        "plan floor.toml --html page.html",
    ]);
    let floor = |cells: usize| vec![("floor.toml", inputs::scenario(cells.isqrt(), 3))];
    Ladder::new("cells", [100, 10_000, 100_000], floor).time(&["plan floor.toml"]);
}

fn library() {
    let checker = |folder: &Path, model: &str| {
        let model = Model::load([folder.join(model)]).expect("the model is valid");
        Checker::new(model, &[Source::new("invariants.props", inputs::INVARIANTS)], &[]).expect("they are valid")
    };
    let fleets = Ladder::new("robots", FLEETS, orchard);
    fleets.call("`Model::load` and `Checker::new`", |_, folder| folder.to_owned(), |it| drop(checker(it, "faulty.rl")));
    fleets.call(
        "`Checker::check`",
        |_, folder| checker(folder, "faulty.rl"),
        |checker| drop(checker.check(Scope::default(), &Options::default())),
    );
    fleets.call(
        "`Monitor::act`, 1,000 times",
        |_, folder| Monitor::new(checker(folder, "orchard.rl"), &Setup::default()).expect("there are invariants"),
        |monitor| inputs::actions().for_each(|action| _ = monitor.act(action).expect("it is enabled")),
    );
    let mission = Mission::read(&Source::new("ferry.pars", inputs::FERRY), &[]).expect("the mission is valid");
    Ladder::new("runs", [1000, 1_000_000, 10_000_000], |_| Vec::new()).call(
        "`Mission::predict`",
        |runs, _| Analysis { runs: Some(runs as u64), ..Analysis::default() },
        |analysis| drop(mission.predict(analysis).expect("no run meets an error")),
    );
}

fn main() {
    header(&["command", "small", "large", "ten times larger", "growth"]);
    let parts: [(&str, fn()); 5] =
        [("skillsets", skillsets), ("nets", nets), ("missions", missions), ("plans", plans), ("library", library)];
    parts.into_iter().filter(|(name, _)| wanted(name)).for_each(|(_, part)| part());
}
