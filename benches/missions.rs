//! Times the sampler beside Numba, and the filter beside the sampler, and a step against the area of the map.
//!
//! `cargo bench --bench missions -- [sampler] [filter] [depot] [area] [skills]`. The `python3` on the path must have
//! Numba.

mod skill_missions;
mod support;

use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use skillcheck::map::{Cell, Map};
use skillcheck::pars::{Analysis, Assessment, Mission};
use skillcheck::source::Source;
use support::{Run, header, shared, wanted};

const RUNS: u64 = 1_000_000;
/// From one end of the depot to the other, between the pallets.
const ROUTE: [[f64; 2]; 6] = [[13.0, 4.35], [16.9, 4.35], [16.9, 6.9], [22.5, 6.9], [22.5, 9.0], [28.0, 9.0]];

fn main() {
    if wanted("sampler") {
        sampler();
    }
    if wanted("filter") {
        filter();
    }
    if wanted("depot") {
        depot();
    }
    if wanted("area") {
        area();
    }
    if wanted("skills") {
        skill_missions::table();
    }
}

const COMPARED: [&str; 6] = ["mission", "sampler", "probability", "Numba", "probability", "ratio"];

/// The whole command, against the best of three of Numba's loop alone.
fn compare(name: &str, runs: u64, mission: &[&str], script: &[&str]) {
    let (root, runs) = (Path::new(env!("CARGO_MANIFEST_DIR")), &runs.to_string());
    let ours = Run::ours(&[&["mission"], mission, &["--method", "sampler", "--runs", runs, "--threads", "2"]].concat());
    let share = ours.output.split_whitespace().find(|word| word.ends_with('%')).expect("a probability");
    let once = |_| {
        let peer = Run::of(&[&["env", "NUMBA_NUM_THREADS=2", "python3"], script, &[runs]].concat(), root, 600);
        let figures = peer.output.split_whitespace().filter_map(|word| word.parse::<f64>().ok());
        figures.collect_tuple::<(_, _)>().expect("python3 can run Numba")
    };
    let (theirs, seconds) = (0..3).map(once).min_by(|a, b| a.1.total_cmp(&b.1)).expect("it ran");
    let (theirs, ratio) = (100.0 * theirs, seconds / ours.seconds);
    println!("| {name} | {ours} | {share} | {seconds:.2} s | {theirs:.2}% | {ratio:.1}x |");
}

fn sampler() {
    header(&COMPARED);
    let localize = shared("cases/pars/localize.pars").display().to_string();
    for (name, file) in [("localize", &*localize), ("search", "examples/missions/biohazard_search.pars")] {
        compare(name, RUNS, &[file], &["benches/missions_numba.py", name]);
    }
}

fn depot() {
    header(&COMPARED);
    let [yaml, image] = ["yaml", "pgm"].map(|it| shared(&format!("data/maps/depot/depot.{it}")).display().to_string());
    let (map, route) = (&format!("map={yaml}"), &format!("route={ROUTE:?}"));
    let mission = ["examples/missions/mission_a.pars", "--set", map, "--set", route, "--set", "limit=70"];
    compare("depot", RUNS / 5, &mission, &["benches/depot_numba.py", &image]);
}

/// The depot mission on floors tiled with depots. Each run drives in the first, or in one of its own choosing.
fn area() {
    header(&["depots", "cells", "reading the map", "sampler", "filter", "sampler, runs in every depot"]);
    let depot = Map::read(&shared("data/maps/depot/depot.yaml")).expect("the depot");
    let ([width, height], folder) = (depot.size(), tempfile::tempdir().expect("a scratch folder"));
    let yaml = folder.path().join("floor.yaml");
    let keys =
        "image: floor.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.6\nfree_thresh: 0.2";
    std::fs::write(&yaml, keys).expect("room to write");
    for side in [1, 4, 16] {
        let cells = itertools::iproduct!((0..side * height).rev(), 0..side * width);
        let greys = cells.map(|(y, x)| if depot.cell([x % width, y % height]) == Cell::Free { 255 } else { 0 });
        let image = format!("P5 {} {} 255\n", side * width, side * height).bytes().chain(greys).collect_vec();
        std::fs::write(yaml.with_extension("pgm"), image).expect("room to write");
        let read = |choice: &str| {
            let [across, up] = depot.to_world([width as f64, height as f64]);
            let text = format!(
                "import \"examples/missions/lab.pars\"
                 const route = {ROUTE:?}
                 Tour<o, n> = (AtGoal<route[n] + o, waypoint_radius> # GoToGuarded<route[n] + o, slowing_radius>) ;
                              (Gte<n + 1, length(route)> | Lss<n + 1, length(route)> ; Tour<o, n + 1>)
                 system {choice} ; Let<[floor(u[0]) * {across}, floor(u[1]) * {up}]><o> ;
                        (Tour<o, 0> # MapWorld<start + o, heading>)
                 guarantee arrives: P(stops within 70) >= 0.9"
            );
            let settings = [("map".to_owned(), yaml.display().to_string())];
            Mission::read(&Source::new("area.pars", text), &settings).expect("a mission")
        };
        let start = Instant::now();
        let (first, reading) = (read("Let<[0, 0]><u>"), start.elapsed().as_secs_f64());
        let sampler = Analysis { runs: Some(50_000), members: None, ..Analysis::default() };
        let times = [
            timed(&first, &sampler),
            timed(&first, &Analysis { runs: None, members: Some(128), ..Analysis::default() }),
            timed(&read(&format!("Ran<uniform([0, 0], {side})><u>")), &sampler),
        ];
        let times = times.map(|(seconds, _)| format!("{seconds:.2} s")).join(" | ");
        println!("| {} | {} | {reading:.2} s | {times} |", side * side, side * side * width * height);
    }
}

/// The best of three analyses.
fn timed(mission: &Mission, analysis: &Analysis) -> (f64, Assessment) {
    let once = |_| {
        let start = Instant::now();
        let result = mission.predict(analysis).expect("the mission runs").guarantees.remove(0);
        (start.elapsed().as_secs_f64(), result)
    };
    (0..3).map(once).min_by(|a, b| a.0.total_cmp(&b.0)).expect("it ran")
}

/// The sampler is timed on as many runs as make its standard error the filter's error, and at most ten million.
fn filter() {
    header(&["mission", "exact", "filter's error", "filter", "runs to match", "sampler"]);
    let answers = std::fs::read_to_string(shared("cases/pars/expected.tsv")).expect("the exact answers");
    for (file, exact) in answers.lines().skip(1).filter_map(|line| line.split_once('\t')) {
        let source = Source::read(&shared("cases/pars").join(file)).expect("the mission's file");
        let (mission, exact) =
            (Mission::read(&source, &[]).expect("a mission"), exact.parse::<f64>().expect("a number"));
        let (seconds, result) = timed(&mission, &Analysis { runs: None, ..Analysis::default() });
        let error = (result.filter.expect("the filter's answer").probability - exact).abs();
        let runs = ((exact * (1.0 - exact) / (error * error)) as u64).clamp(1, 10 * RUNS);
        let (sampling, _) = timed(&mission, &Analysis { runs: Some(runs), members: None, ..Analysis::default() });
        println!("| {file} | {exact} | {error:.5} | {:.1} ms | {runs} | {:.1} ms |", 1e3 * seconds, 1e3 * sampling);
    }
}
