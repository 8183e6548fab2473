//! Probabilities against answers that are derived by hand.

use skillcheck::pars::{Analysis, Assessment};

use super::{Project, ROBOT};

const RUNS: u64 = 100_000;

#[track_caller]
fn assert_near(found: f64, exact: f64) {
    let error = (exact * (1.0 - exact) / RUNS as f64).sqrt();
    assert!((found - exact).abs() <= 4.0 * error, "{found}, but exactly {exact}");
}

fn assess(mission: &str, event: &str, properties: &str) -> Assessment {
    Project::new(&format!("{mission} guarantee g: P({event}) >= 0.5"), properties).assess(RUNS)
}

fn probability(mission: &str, event: &str, properties: &str) -> f64 {
    assess(mission, event, properties).sampler.unwrap().probability
}

fn cause(assessment: &Assessment, words: &str) -> f64 {
    assessment.failures.iter().filter(|it| it.what.contains(words)).map(|it| it.probability.sampler.unwrap()).sum()
}

#[test]
fn a_skill_races_an_event() {
    let mission =
        "skill r.walk { success.arrived after exponential(2)  failure.blocked after exponential(2) chance 0.25 }
                   event r.drop rate 0.3
                   system r.walk";
    let (found, ended) = (assess(mission, "stops within 3", ""), 1.0 - (-0.8 * 3.0_f64).exp());
    assert_near(found.sampler.as_ref().unwrap().probability, 0.75 * 0.5 / 0.8 * ended);
    assert_near(cause(&found, "r.walk ends in failure blocked"), 0.25 * 0.5 / 0.8 * ended);
    assert_near(cause(&found, "r.walk is stopped by invariant linked"), 0.3 / 0.8 * ended);
    assert_near(cause(&found, "still running"), 1.0 - ended);
}

#[test]
fn skills_race_each_other() {
    let mission = "skill r.walk { success.arrived after exponential(1) }
                   skill r.scan { success.seen after exponential(1 / 3) }
                   system r.walk # r.scan # Delay<0.5>";
    let found = probability(mission, "keeps p", "p = never did(r.scan.interrupt)");
    assert_near(found, 0.75 * (1.0 - (-4.0 * 0.5_f64).exp()));
}

#[test]
fn an_event_that_is_undone_again() {
    // A chain of two states, which starts in the first.
    let mission = "event r.drop rate 0.4  event r.back rate 1.1  system Delay<1> ; test r.link == Up";
    assert_near(probability(mission, "stops within 1", ""), (1.1 + 0.4 * (-1.5_f64).exp()) / 1.5);
    assert_near(probability(mission, "keeps p", "p = r.link == Up"), (-0.4_f64).exp());
    // Two stages in turn.
    let both = 1.0 - (1.1 * (-0.4_f64).exp() - 0.4 * (-1.1_f64).exp()) / 0.7;
    assert_near(probability(mission, "not keeps p", "p = after r.link == Down, never r.link == Up"), both);
    let waiting = "event r.drop rate 0.4  event r.back rate 1.1  system await r.link == Down ; await r.link == Up";
    assert_near(probability(waiting, "stops within 1", ""), both);
}

#[test]
fn retries_in_a_loop() {
    let mission = "skill r.walk { success.arrived after 2 chance 0.6  failure.blocked after 1 chance 0.4 }
                   Try<n> = r.walk else Gtr<n, 1> ; Try<n - 1>
                   Round<n> = Lte<n, 0> else Try<3> ; Round<n - 1>
                   system Round<4>";
    for (event, exact) in [
        ("stops within 100", (1.0 - 0.4_f64.powi(3)).powi(4)),
        // At most one failure among the four.
        ("stops within 9", 0.6_f64.powi(4) * (1.0 + 4.0 * 0.4)),
    ] {
        let project = Project::new(&format!("{mission} guarantee g: P({event}) >= 0.5"), "");
        let found = project.predict(&Analysis::default()).unwrap().guarantees.remove(0);
        assert_near(found.sampler.unwrap().probability, exact);
        assert!((found.filter.unwrap().probability - exact).abs() < 1e-9);
    }
}

#[test]
fn a_geometric_sum_of_exponentials_is_exponential() {
    let mission = "skill r.scan { success.seen after exponential(2) chance 0.3  failure.blind after exponential(2) }
                   Look = r.scan else Look
                   system Look";
    assert_near(probability(mission, "stops within 5", ""), 1.0 - (-0.15 * 5.0_f64).exp());
}

#[test]
fn a_process_gives_the_outcome() {
    let mission = "skill r.scan<limit> {
                       runs Ran<uniform(0, 4)><t> ; Delay<t> ; Lss<t, limit> ; (Lss<t, 1> ; success.guessed else Stop)
                   }
                   system r.scan<3>";
    let found = assess(mission, "stops within 10 and keeps p", "p = r.fuse == Whole");
    assert_near(found.sampler.as_ref().unwrap().probability, 0.5);
    assert_near(cause(&found, "ends in failure blind"), 0.25);
    assert_near(cause(&found, "violates p"), 0.25);
}

#[test]
fn a_start_races_an_interrupting_phase() {
    let mission = "skill r.walk { interrupted after exponential(2) }  skill r.sit { success.down after 1 }
                   system (r.walk # Delay<1>) ; Delay<3> ; r.sit";
    let found = assess(mission, "stops within 5", "");
    assert_near(cause(&found, "r.sit is refused by precondition idle"), (-1.5_f64).exp());
}

#[test]
fn a_fleet_is_independent_robots() {
    let mission = "import a = \"r.rl\"  import b = \"r.rl\"  import c = \"r.rl\"
                   skill *.walk { success.arrived after uniform(0, 2) }
                   skill c.walk { success.arrived after 1 }
                   event *.drop rate 0.2  event *.back rate 5
                   Go(robot) = robot.walk
                   system Go(a) | Go(b) | Go(c)
                   guarantee g: P(keeps p) >= 0.5";
    let found = Project::with(ROBOT, mission, "p = never stopped(*.walk)").assess(RUNS);
    let uniform = (1.0 - (-0.4_f64).exp()) / 0.4;
    assert_near(found.sampler.unwrap().probability, uniform * uniform * (-0.2_f64).exp());
}

#[test]
fn the_filter_answers_only_where_it_is_right() {
    let predict = |mission: &str| {
        let project =
            Project::new(&format!("{mission} system r.walk ; r.walk guarantee g: P(stops within 21) >= 0.5"), "");
        project.predict(&Analysis { runs: None, ..Analysis::default() }).unwrap().guarantees.remove(0)
    };
    // The sum is normal(20, √2), and Φ(1 / √2) = 0.76025.
    let normal = predict("skill r.walk { success.arrived after normal(10, 1) }");
    assert!((normal.filter.unwrap().probability - 0.76025).abs() < 2e-3);
    for mission in [
        "skill r.walk { success.arrived after exponential(10) }",
        "skill r.walk { success.arrived after normal(10, 8) }",
        "skill r.walk { runs Ran<exponential(10)><t> ; Delay<t> }",
        "skill r.walk { success.arrived after 10 } event r.drop rate 0.1",
    ] {
        let declined = predict(mission);
        assert!(declined.filter.is_none() && declined.warning.unwrap().contains("the filter has no answer"));
    }
}
