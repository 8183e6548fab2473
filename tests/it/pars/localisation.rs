//! The three models of localisation, and programs as black boxes. The programs need `python3`.

use std::time::Duration;

use skillcheck::pars::{Analysis, Assessment, Mission};
use skillcheck::source::Source;
use tempfile::TempDir;

use super::{assess, both, predict};

fn allowed(analysis: Analysis) -> Analysis {
    Analysis { programs: Some(Duration::from_secs(60)), ..analysis }
}

/// The sampler's probability, once the filter is seen to agree with it along the whole time curve.
fn agreed(mission: &str, model: &str, analysis: &Analysis, within: f64) -> f64 {
    let source = Source::read(format!("examples/missions/mission_{mission}.pars").as_ref()).unwrap();
    let mission = Mission::read(&source, &[("localisation".into(), model.into())]).unwrap();
    let result = mission.predict(analysis).unwrap().guarantees.remove(0);
    let curve = result.curves.iter().find(|curve| curve.is_time).unwrap();
    assert!(curve.points.iter().any(|point| (0.2..0.8).contains(&point.probability.sampler.unwrap())));
    for point in &curve.points {
        let gap = point.probability.filter.unwrap() - point.probability.sampler.unwrap();
        assert!(gap.abs() < within, "{model}: {point:?}");
    }
    result.sampler.unwrap().probability
}

#[test]
#[ignore = "takes a minute"]
fn the_methods_agree_along_the_time_curves_of_missions_a_and_b() {
    let [a, b] = ["a", "b"]
        .map(|mission| ["odometry_only", "high_level"].map(|model| agreed(mission, model, &both(4000), 0.05)));
    assert!(a[0] > 0.9 && a[1] > 0.9, "A needs no localisation: {a:?}");
    assert!(b[0] < 0.9 && b[1] > 0.9, "B needs it: {b:?}");
}

#[test]
#[ignore = "takes several minutes"]
fn the_methods_agree_with_the_particle_filter_in_the_loop() {
    // B's curve rises by a half in 0.4 s, and the filter's is about 0.05 s late.
    for (mission, within) in [("a", 0.05), ("b", 0.075)] {
        assert!(agreed(mission, "black_box", &allowed(both(2000)), within) > 0.9);
    }
}

/// A program whose history is the list `past` of its inputs, and that answers with a Python expression. It fails on
/// any request about a history that should not exist, and leaves a file if one is never dropped.
fn program(answer: &str) -> (TempDir, String) {
    let script = format!(
        r#"
import json, random, sys
histories = {{}}
for line in sys.stdin:
    request = json.loads(line)
    op, history = request["op"], request.get("history")
    if op == "hello":
        print('{{"protocol": 1}}', flush=True)
    elif op == "drop":
        del histories[history]
    elif op == "ask":
        past = histories[history]
        past.append(request["input"])
        random.seed(request["seed"])
        print(json.dumps({{"history": history, "output": {answer}}}), flush=True)
    else:
        assert history not in histories
        histories[history] = list(histories[request["from"]]) if op == "clone" else []
if histories:
    open(__file__ + ".leak", "w")
"#
    );
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("my box.py"), script).unwrap();
    let line = format!("const box = \"python3 '{}'\"\n", folder.path().join("my box.py").display());
    (folder, line)
}

fn assert_near(result: &Assessment, exact: f64, slack: f64) {
    let (filter, sampler) = (result.filter.as_ref().unwrap().probability, result.sampler.as_ref().unwrap());
    assert!((sampler.low..=sampler.high).contains(&exact), "{sampler:?}");
    assert!((filter - exact).abs() < slack, "{filter} is not {exact}");
}

/// y - 2x is z plus the program's own noise. Without the covariance of x and y, its variance would be 8 more.
#[test]
fn the_filter_keeps_the_covariance_of_input_and_output() {
    for (noise, exact, slack) in [(0.0, 0.841_345, 1e-4), (1.0, 0.760_250, 0.03)] {
        let (_folder, line) = program(&format!("[2 * past[-1] + random.gauss(0, {noise}), 7]"));
        let text = format!(
            "{line} system Ran<normal([5, 0], 1)><v> ; Let<v[0]><x> ; Ran<answer(box, x, [0, 0])><y> ; Delay<1> ;
                           Lss<y[0] - 2 * x + v[1], y[1] - 6>
             guarantee g: P(stops within 1) >= 0.5"
        );
        assert_near(&assess(&text, &allowed(both(2000))), exact, slack);
    }
}

#[test]
fn the_filter_follows_a_bent_program() {
    let (_folder, line) = program("past[-1] ** 2");
    let text = format!(
        "{line} system Ran<normal(0, 1)><x> ; Ran<answer(box, x, 0)><y> ; Lss<y, 1>
         guarantee g: P(stops within 0) >= 0.5"
    );
    assert_near(&assess(&text, &allowed(both(2000))), 0.682_689, 0.03);
}

/// The program sums what it has been told. Half of the runs end on the way, so the filter's samples are cloned.
#[test]
fn each_sample_keeps_its_own_history() {
    let (folder, line) = program("sum(past)");
    let text = format!(
        "{line} Walk<n, sum> = Gte<n, 9> ; Lss<sum, 3>
                  | Lss<n, 9> ; Ran<normal(0, 1)><step> ; Ran<answer(box, step, sum)><next> ; Delay<1> ; Walk<n + 1, next>
         Quit = Delay<2.5> ; Ran<uniform(0, 1)><u> ; Lss<u, 0.4> ; Delay<100>
         system Walk<0, 0> # Quit
         guarantee g: P(stops within 9) >= 0.5"
    );
    assert_near(&assess(&text, &allowed(both(2000))), 0.4 * 0.841_345, 0.005);
    assert!(!folder.path().join("my box.py.leak").exists());
}

#[test]
fn threads_change_nothing_that_a_program_does() {
    let (_folder, line) = program("sum(past) + random.random()");
    let text = format!(
        "{line} Walk<x> = Lss<x, 4> ; Ran<answer(box, x / 9, x)><y> ; Delay<1> ; Walk<x + y>
         system Walk<0>  guarantee g: P(aborts within 5) >= 0.5  watch Walk.x"
    );
    let report = |threads| {
        let mut analysis = allowed(Analysis { members: Some(64), tracks: true, ..both(1500) });
        analysis.options.threads = Some(threads);
        serde_json::to_string(&predict(&text, &analysis).unwrap()).unwrap()
    };
    assert_eq!(report(1), report(3));
}
