//! Times a monitor's updates on the warehouses: `cargo bench --bench monitor [updates|search|memory]`.

mod support;

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use skillcheck::check::Checker;
use skillcheck::engine::{Engine, Horizon, Options};
use skillcheck::live::{Monitor, Setup};
use skillcheck::model::Model;
use skillcheck::report::Role;
use skillcheck::source::Source;
use support::{shared, wanted};

const DELIVERS: &str = "delivers = not (cargo0 == Loaded and battery0 == Critical)\n";
const APART: &str = "apart = not (running(fetch7) and running(fetch9))\n";

fn checker(model: &str, properties: &str) -> Checker {
    let model = Model::load([shared(&format!("bench/{model}.rl"))]).expect("the benchmark data is there");
    Checker::new(model, &[Source::new("bench.props", properties)], &[]).expect("the properties are valid")
}

fn monitor(checker: &Checker, steps: Option<u32>) -> Monitor {
    let horizon = steps.map(|steps| Horizon { steps: Some(steps), time: None });
    Monitor::new(checker.clone(), &Setup { horizon, ..Setup::default() }).expect("there are invariants")
}

/// An endless random run, as actions with the states after them. It seldom stops all robots at once.
fn run(checker: &Checker) -> impl Iterator<Item = (&str, Vec<u32>)> {
    let (net, mut rng) = (checker.model().net(), fastrand::Rng::with_seed(1));
    let mut marking = net.initial();
    std::iter::repeat_with(move || {
        loop {
            let action = net.transition_ids().nth(rng.usize(..net.transitions.len())).expect("it is in range");
            let rare = ["press", "drain", "deplete"].iter().any(|event| net[action].name.contains(event));
            if let Some(next) = net.fire(action, &marking).filter(|_| !rare || rng.u32(..20) == 0) {
                marking = next;
                return (&*net[action].name, marking.clone());
            }
        }
    })
}

fn line(checker: &Checker, marking: &[u32]) -> String {
    let mut line = json!({});
    for (variable, &value) in checker.variables().iter().zip(marking) {
        line[if variable.role == Role::Skill { "skills" } else { "resources" }][&variable.name] =
            variable.show(value).into();
    }
    line.to_string()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (black_box(work()), start.elapsed())
}

/// Prints the median and the 99th percentile of the time that each line takes, and gives the median.
fn percentiles<'a>(what: &str, lines: impl Iterator<Item = &'a String>, mut work: impl FnMut(&str)) -> Duration {
    let mut times: Vec<_> = lines.map(|line| timed(|| work(line)).1).collect();
    times.sort();
    println!("{what:<44} median {:>9.1?}  99% {:>9.1?}", times[times.len() / 2], times[times.len() * 99 / 100]);
    times[times.len() / 2]
}

fn updates(checker: &Checker) {
    let (mut looking, took) = timed(|| monitor(checker, None));
    println!("working out all answers: {took:.2?}");
    let (actions, states): (Vec<_>, Vec<_>) = run(checker)
        .take(20_000)
        .map(|(action, state)| (json!({ "action": action }).to_string(), line(checker, &state)))
        .unzip();
    let answer = |monitor: &mut Monitor, line: &str| {
        drop(black_box(serde_json::to_vec(monitor.read_line(line).expect("it is valid"))))
    };
    percentiles("parsing a state line to a JSON value", states.iter(), |line| {
        drop(black_box(serde_json::from_str::<Value>(line)))
    });
    percentiles("answering an action line", actions.iter(), |line| answer(&mut looking, line));
    let look_up = percentiles("answering a state line", states.iter(), |line| answer(&mut looking, line));
    percentiles("the same, with two of three lines missed", states.iter().step_by(3), |line| {
        answer(&mut looking, line)
    });
    let mut searching = monitor(checker, Some(5));
    let search =
        percentiles("the same by a depth-5 search", states.iter().take(3), |line| answer(&mut searching, line));
    println!("a look-up is {:.0} times faster", search.div_duration_f64(look_up));
}

/// Both visit every state of one model, on one thread.
fn search(checker: &Checker) {
    let options = Options { engine: Engine::Explicit, threads: Some(1), ..Options::default() };
    let (counts, counting) = timed(|| checker.count(&options).expect("it fits"));
    let (mut monitor, searching) = timed(|| monitor(checker, Some(1000)));
    let (complete, again) = timed(|| monitor.act("drain0").expect("it is enabled").is_complete());
    assert!(complete);
    println!(
        "{} states: explicit engine {counting:.0?}, horizon search {searching:.0?}, the next one {again:.0?}",
        counts.states
    );
}

fn memory(checker: &Checker) {
    let resident = || {
        std::fs::read_to_string("/proc/self/status").ok()?.lines().find(|it| it.starts_with("VmRSS")).map(str::to_owned)
    };
    for (steps, updates) in [(None, 10_000_000), (Some(2), 100_000)] {
        let mut monitor = monitor(checker, steps);
        for (done, (action, _)) in (1..=updates).zip(run(checker)) {
            monitor.act(action).expect("it is enabled");
            if done == updates / 10 || done == updates {
                println!("horizon {steps:?}, after {done} updates: {}", resident().unwrap_or_default());
            }
        }
    }
}

fn main() {
    if wanted("updates") {
        updates(&checker("warehouse_30", &[DELIVERS, APART].concat()));
    }
    if wanted("search") {
        search(&checker("warehouse_5", DELIVERS));
    }
    if wanted("memory") {
        memory(&checker("warehouse_5", DELIVERS));
    }
}
