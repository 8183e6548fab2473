//! Times the sampler beside Numba, and the filter beside the sampler, and prints the tables of `docs/pars.md`.
//!
//! `cargo bench --bench missions -- [sampler] [filter]`. The `python3` on the path must have Numba.

mod support;

use std::path::Path;
use std::time::Instant;

use skillcheck::pars::{Analysis, Assessment, Mission};
use skillcheck::source::Source;
use support::{Run, header, shared, wanted};

const RUNS: u64 = 1_000_000;

fn main() {
    if wanted("sampler") {
        sampler();
    }
    if wanted("filter") {
        filter();
    }
}

/// The whole command, against Numba's loop alone.
fn sampler() {
    header(&["mission", "sampler", "probability", "Numba", "probability", "ratio"]);
    let (root, runs) = (Path::new(env!("CARGO_MANIFEST_DIR")), &RUNS.to_string());
    let search = root.join("examples/missions/biohazard_search.pars");
    for (name, file) in [("localize", shared("cases/pars/localize.pars")), ("search", search)] {
        let file = &file.display().to_string();
        let ours = Run::ours(&["mission", file, "--method", "sampler", "--runs", runs, "--threads", "2"]);
        let share = ours.output.split_whitespace().find(|word| word.ends_with('%')).expect("a probability");
        let peer =
            Run::of(&["env", "NUMBA_NUM_THREADS=2", "python3", "benches/missions_numba.py", name, runs], root, 600);
        let figures: Vec<f64> = peer.output.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let [theirs, seconds] = figures[..] else { panic!("python3 cannot run Numba") };
        println!(
            "| {name} | {ours} | {share} | {seconds:.2} s | {:.2}% | {:.1}x |",
            100.0 * theirs,
            seconds / ours.seconds
        );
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
