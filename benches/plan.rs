//! Times `plan` by team size, and compares its modes. Prints the tables of `docs/performance.md` and `docs/planning.md`.
//!
//! `cargo bench --bench plan -- [product] [teams] [large] [modes]`

mod support;

use std::path::Path;
use std::time::Instant;

use fastrand::Rng;
use itertools::Itertools;
use skillcheck::plan::{Fatigue, Mode, Operator, Plan, Robot, Scenario, Settings};
use skillcheck::report::Verdict;
use skillcheck::source::Source;
use support::{Run, SKILLCHECK, header, wanted};

/// A square floor on which a cell is a known obstacle with a chance of 5%, and a hidden one with `hidden` percent.
fn floor(side: usize, robots: usize, goals: usize, hidden: u8, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let kind = |draw| {
        if draw < 5 {
            '#'
        } else if draw < 5 + hidden {
            'x'
        } else {
            '.'
        }
    };
    let mut cells = (0..side * side).map(|_| kind(random.u8(..100))).collect_vec();
    let mut free = cells.iter().positions(|&cell| cell == '.').collect_vec();
    random.shuffle(&mut free);
    free.into_iter()
        .take(robots + goals)
        .enumerate()
        .for_each(|(nth, at)| cells[at] = if nth < robots { 'R' } else { 'G' });
    format!("grid = '''\n{}\n'''\n", cells.chunks(side).map(String::from_iter).join("\n"))
}

fn command(scenario: &str, options: &[&str]) -> Run {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("floor.toml"), scenario).expect("the folder is writable");
    Run::of(&[&[SKILLCHECK, "plan", "floor.toml", "--format", "json"], options].concat(), folder.path(), 60)
}

fn read(scenario: &str) -> Scenario {
    Scenario::read(&Source::new("floor.toml", scenario)).expect("the floor is valid")
}

fn product() {
    header(&["robots", "contracts", "ticks", "joint product", "ticks"]);
    for robots in 1..=5 {
        let cells = ["contracts", "product"].map(|method| {
            let run = command(&floor(10, robots, 2 * robots, 0, 0), &["--method", method, "--memory", "8G"]);
            let plan: serde_json::Value = serde_json::from_str(&run.output).unwrap_or_default();
            match (run.status, plan["trust"].as_array()) {
                (Some(3), _) => format!("out of memory after {:.0} s |", run.seconds),
                (_, ticks) => format!("{run} | {}", ticks.map_or(String::new(), |ticks| (ticks.len() - 1).to_string())),
            }
        });
        println!("| {robots} | {} |", cells.join(" | "));
    }
}

fn teams() {
    const FLOORS: u64 = 10;
    header(&["robots", "planning", "against 2 robots", "whole command", "against 2 robots"]);
    let mut first = None;
    for robots in [2, 5, 10, 20, 50, 100] {
        let floors = (0..FLOORS).map(|seed| floor(100, robots, 2 * robots, 5, seed)).collect_vec();
        let planning = |floor: &String| {
            let scenario = read(floor);
            let once = |_| {
                let started = Instant::now();
                assert_ne!(scenario.plan(&Settings::default(), &mut |_| None).verdict, Verdict::Unknown);
                started.elapsed().as_secs_f64()
            };
            (0..5).map(once).fold(f64::INFINITY, f64::min)
        };
        let totals: [f64; 2] =
            [floors.iter().map(planning).sum(), floors.iter().map(|it| command(it, &[]).seconds).sum()];
        let first = *first.get_or_insert(totals);
        let cells =
            [0, 1].map(|at| format!("{:.1} ms | {:.1}x", 1e3 * totals[at] / FLOORS as f64, totals[at] / first[at]));
        println!("| {robots} | {} |", cells.join(" | "));
    }
}

fn large() {
    header(&["floor", "robots", "goals", "whole command"]);
    for (side, robots, goals) in [(100, 1000, 2000), (100, 1, 1000), (1000, 20, 40), (2000, 20, 40)] {
        println!("| {side} by {side} | {robots} | {goals} | {} |", command(&floor(side, robots, goals, 5, 0), &[]));
    }
}

fn modes() {
    const RUNS: u64 = 200;
    let team = Source::read(Path::new("examples/plans/team.toml")).expect("it runs in the checkout");
    let floors: [(&str, &dyn Fn(u64) -> String); 2] =
        [("`team.toml`", &|_| team.text().to_owned()), ("random, 40 by 40", &|seed| floor(40, 3, 6, 5, seed))];
    header(&["floor", "mode", "moves", "ticks", "blocked moves", "manual ticks"]);
    for (name, floor) in floors {
        let (tires, rested) = (Fatigue::default(), Fatigue { tiring: 0.0, ..Fatigue::default() });
        for (label, mode, operator) in [
            ("always manual, never tiring", Some(Mode::Manual), rested),
            ("always manual", Some(Mode::Manual), tires),
            ("by trust", None, tires),
            ("always autonomous", Some(Mode::Autonomous), tires),
        ] {
            let run = |seed| {
                let mut scenario = read(&floor(seed));
                scenario.operator = Operator::Fatigue(Fatigue { seed, ..operator });
                scenario.plan(&Settings { mode, ..Settings::default() }, &mut |_| None)
            };
            let plans = (0..RUNS).map(run).collect_vec();
            let mean = |figure: fn(&Plan) -> usize| plans.iter().map(figure).sum::<usize>() as f64 / RUNS as f64;
            let (moves, ticks) = (mean(|plan| plan.robots.iter().map(Robot::moves).sum()), mean(Plan::ticks));
            let manual = mean(|plan| plan.mode[..plan.ticks()].iter().filter(|&&mode| mode == Mode::Manual).count());
            let blocked = mean(|plan| plan.blocked.len());
            println!("| {name} | {label} | {moves:.1} | {ticks:.1} | {blocked:.2} | {:.0}% |", 100.0 * manual / ticks);
        }
    }
}

fn main() {
    let parts: [(&str, fn()); 4] = [("product", product), ("teams", teams), ("large", large), ("modes", modes)];
    parts.into_iter().filter(|(name, _)| wanted(name)).for_each(|(_, part)| part());
}
