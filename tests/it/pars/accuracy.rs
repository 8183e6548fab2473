//! Both methods against answers that are known in closed form or by quadrature.

use skillcheck::pars::{Analysis, Outlook};

use super::{assess, both, predict, sampler};

fn normal_below(z: f64) -> f64 {
    0.5 * libm::erfc(-z / 2_f64.sqrt())
}

#[track_caller]
fn check(text: &str, exact: f64) {
    let result = assess(text, &both(40_000));
    let (filter, sampler) = (result.filter.unwrap().probability, result.sampler.unwrap().probability);
    assert!((filter - exact).abs() < 0.006, "the filter gives {filter}, not {exact}, for\n{text}");
    assert!((sampler - exact).abs() < 0.01, "the sampler gives {sampler}, not {exact}, for\n{text}");
    let total = filter + result.failures.iter().filter_map(|failure| failure.probability.filter).sum::<f64>();
    assert!((total - 1.0).abs() < 1e-4, "the filter's probabilities sum to {total} for\n{text}");
}

/// The chance that a Gaussian walk from 0 stays between two walls, on a fine grid.
fn survival(steps: usize, drift: f64, sd: f64, [low, high]: [f64; 2]) -> f64 {
    let cells = ((high - low) / sd * 12.0) as usize;
    let width = (high - low) / cells as f64;
    let into = |offset: f64| {
        normal_below((offset + width / 2.0 - drift) / sd) - normal_below((offset - width / 2.0 - drift) / sd)
    };
    let kernel: Vec<_> = (0..2 * cells).map(|at| into((at as f64 - cells as f64) * width)).collect();
    let mut mass: Vec<_> = (0..cells).map(|cell| into(low + (cell as f64 + 0.5) * width)).collect();
    for _ in 1..steps {
        mass = (0..cells).map(|to| (0..cells).map(|from| mass[from] * kernel[cells + to - from]).sum()).collect();
    }
    mass.iter().sum()
}

#[test]
fn a_walk_between_walls() {
    for (steps, drift, sd, wall) in
        [(60, 0.0, 0.1, 1.0), (30, 0.03, 0.1, 1.0), (5, 0.0, 1.0, 1.5), (100, 0.0, 0.05, 0.5)]
    {
        let text = format!(
            "Walk<y> = Lss<abs(y), {wall}> ; Ran<normal({drift}, {sd})><z> ; Delay<1> ; Walk<y + z>
             system Walk<0> guarantee g: P(not aborts within {steps}) >= 0.5"
        );
        check(&text, survival(steps, drift, sd, [-wall, wall]));
    }
}

#[test]
fn a_first_passage() {
    for (steps, drift, sd) in [(20, 0.1, 0.15), (40, 0.02, 0.3), (10, 0.2, 0.05)] {
        let text = format!(
            "Go<x> = Gte<x, 2> | Lss<x, 2> ; Ran<normal({drift}, {sd})><z> ; Delay<0.5> ; Go<x + z>
             system Go<0> guarantee g: P(stops within {steps} / 2) >= 0.5"
        );
        check(&text, 1.0 - survival(steps, drift, sd, [-5.0 * sd * (steps as f64).sqrt(), 2.0]));
    }
}

#[test]
fn a_miss_distance_in_the_plane() {
    for radius in [0.2_f64, 1.0, 2.0, 3.5] {
        let text = format!(
            "Move<p> = Ran<normal([1, 0], 0.25)><z> ; Delay<1> ; Move<p + z>
             system Move<[0, 0]> # Delay<16>
             guarantee g: P(stops within 16 and norm(Move.p - [16, 0]) <= {radius}) >= 0.5"
        );
        check(&text, 1.0 - (-radius * radius / 2.0).exp());
    }
}

#[test]
fn variables_stay_correlated() {
    let text = "Pair<a, b> = Ran<normal(0, 1)><z> ; Ran<normal(0, 0.01)><e> ; Delay<1> ; Pair<a + z, b + z + e>
                system Pair<0, 0> guarantee g: P(not stops within 25 and Pair.a - Pair.b < 0.05) >= 0.5";
    check(text, normal_below(1.0));
}

#[test]
fn single_draws_through_functions() {
    let phi = normal_below;
    for (draws, test, exact) in [
        ("Ran<uniform(0, 1)><x> ; Ran<uniform(0, 1)><y>", "Lss<x + y, 0.5>", 0.125),
        ("Ran<uniform(-1, 1)><x> ; Ran<uniform(-1, 1)><y>", "Lss<norm([x, y]), 1>", std::f64::consts::FRAC_PI_4),
        ("Ran<normal(0, 1)><x> ; Ran<normal(0, 1)><y>", "Gtr<x * y, 0>", 0.5),
        ("Ran<normal(0, 1)><x> ; Ran<normal(0, 1)><y>", "Lss<max(x, y), 1>", phi(1.0).powi(2)),
        ("Ran<normal(0, 1)><x>", "Lss<x^2, 1>", 2.0 * phi(1.0) - 1.0),
        ("Ran<normal(2, 1)><x>", "Lss<abs(x), 0.1>", phi(-1.9) - phi(-2.1)),
        ("Ran<normal(0, 1)><x>", "Lss<exp(x), 2>", phi(2_f64.ln())),
        ("Ran<uniform(0, 2 * pi)><x>", "Gtr<cos(x), 0.5>", 1.0 / 3.0),
        ("Ran<uniform(0, 6)><x>", "Eq<floor(x), 2>", 1.0 / 6.0),
        ("Ran<exponential(2)><x>", "Gtr<x, 3>", (-1.5_f64).exp()),
        ("Ran<mixture(1, normal(0, 1), 3, uniform(0, 4))><x>", "Lss<x, 1>", 0.25 * phi(1.0) + 0.75 / 4.0),
    ] {
        for pause in ["", "Delay<1> ;", "Delay<1> ; Delay<1> ;"] {
            check(&format!("system {draws} ; {pause} {test} guarantee g: P(stops within 2) >= 0.5"), exact);
        }
    }
}

#[test]
fn a_chance_that_is_fixed_for_the_whole_run() {
    let text = "Look<chance> = Delay<1> ; Ran<uniform(0, 1)><u> ; (Lss<u, chance> | Gte<u, chance> ; Look<chance>)
                system Ran<uniform(0, 1)><chance> ; Look<chance> guarantee g: P(stops within 4) >= 0.5";
    check(text, 1.0 - 1.0 / 5.0);
}

#[test]
fn delays_of_random_length() {
    let jobs = "Job<mean> = Ran<exponential(mean)><t> ; Delay<t>";
    let erlang = 1.0 - (-2_f64).exp() * (1.0 + 2.0 + 2.0);
    check(&format!("{jobs} system Job<1> ; Job<1> ; Job<1> guarantee g: P(stops within 2) >= 0.5"), erlang);
    check(&format!("{jobs} system Job<1> # Job<3> ; Abort guarantee g: P(stops within 100) >= 0.5"), 0.75);
}

#[test]
fn a_counter_of_coin_tosses() {
    let text = "Count<n> = Delay<1> ; Ran<uniform(0, 1)><u> ; (Lss<u, 0.5> ; Count<n + 1> | Gte<u, 0.5> ; Count<n>)
                system Count<0> guarantee g: P(not stops within 10 and Count.n == 5) >= 0.5";
    check(text, 252.0 / 1024.0);
}

const DRIFT: &str = "Move<x> = Ran<normal(1, 0.5)><z> ; Delay<1> ; Move<x + z>
                     system Move<0> # Delay<4>
                     guarantee g: P(stops within 5 and Move.x <= 4) >= 0.4";

#[test]
fn curves_and_tracks_follow_the_distribution() {
    let prediction = predict(DRIFT, &Analysis { tracks: true, until: Some(12.0), ..both(40_000) }).unwrap();
    let [time, reach] = &prediction.guarantees[0].curves[..] else { panic!() };
    for (curve, exact) in
        [(time, (|at| if at >= 4.0 { 0.5 } else { 0.0 }) as fn(f64) -> f64), (reach, |at| normal_below(at - 4.0))]
    {
        for point in &curve.points {
            assert!((point.probability.filter.unwrap() - exact(point.at)).abs() < 0.005, "{point:?}");
            assert!((point.probability.sampler.unwrap() - exact(point.at)).abs() < 0.01, "{point:?}");
        }
    }
    assert_eq!(time.points.last().unwrap().at, 12.0);
    let outlooks: Vec<_> = reach.regions.iter().map(|region| region.outlook).collect();
    assert_eq!(outlooks, [Outlook::SurelyFails, Outlook::Uncertain, Outlook::SurelySucceeds]);
    assert_eq!(prediction.tracks[0].steps.len(), 40);
    for step in &prediction.tracks[0].steps {
        let (steps, filter, sampler) = (step.time.floor(), step.spread.filter.unwrap(), step.spread.sampler.unwrap());
        assert!((filter.mean - steps).abs() + (filter.sd - 0.5 * steps.sqrt()).abs() < 1e-6, "{step:?}");
        assert!((sampler.mean - steps).abs() + (sampler.sd - filter.sd).abs() < 0.05, "{step:?}");
    }
}

#[test]
fn the_filter_does_not_depend_on_the_sampler() {
    let filter = |analysis| assess(DRIFT, &analysis).filter.unwrap().probability;
    assert_eq!(filter(Analysis { runs: None, ..both(1) }), filter(Analysis { seed: 9, ..both(100) }));
    assert!(assess(DRIFT, &sampler(10, 0)).filter.is_none());
}

#[test]
fn a_filter_that_disagrees_is_flagged() {
    let text = "Walk<y> = Lss<abs(y), 1> ; Ran<normal(0, 0.1)><z> ; Delay<1> ; Walk<y + z>
                system Walk<0> guarantee g: P(aborts within 80) >= 0.2";
    assert!(!assess(text, &both(20_000)).disagree);
    let starved = assess(text, &Analysis { members: Some(1), ..both(20_000) });
    assert!(starved.disagree && starved.filter.unwrap().thinned);
}
