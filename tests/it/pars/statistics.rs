//! Intervals, and tests of predictions against trials.

use skillcheck::pars::{Validation, interval, read_trials};
use skillcheck::source::Source;

use super::{assess, sampler};

/// The probability of each number of successes.
fn binomial(trials: usize, p: f64) -> Vec<f64> {
    (0..trials).fold(vec![1.0], |odds, _| {
        (0..=odds.len())
            .map(|k| odds.get(k).unwrap_or(&0.0) * (1.0 - p) + odds.get(k.wrapping_sub(1)).unwrap_or(&0.0) * p)
            .collect()
    })
}

#[test]
fn an_interval_leaves_half_a_percent_on_each_side() {
    for (successes, trials) in [(1, 2), (7, 20), (88, 106), (499, 500)] {
        let (low, high) = interval(successes as u64, trials as u64);
        assert!((binomial(trials, low)[successes..].iter().sum::<f64>() - 0.005).abs() < 1e-8);
        assert!((binomial(trials, high)[..=successes].iter().sum::<f64>() - 0.005).abs() < 1e-8);
    }
    assert_eq!((interval(0, 9).0, interval(9, 9).1), (0.0, 1.0));
    let (low, high) = interval(500_000_000, 1_000_000_000);
    assert!(((high - low) / (2.5758 / 1e9_f64.sqrt()) - 1.0).abs() < 1e-3);
}

#[test]
fn the_samplers_intervals_cover_at_their_rate() {
    // The sum of two draws is below its own standard deviation with this probability.
    let text =
        "system Ran<normal(0, 3)><x> ; Ran<normal(0, 4)><y> ; Lss<x + y, 5> guarantee g: P(stops within 0) >= 0.5";
    let misses = |seed: &u64| {
        let estimate = assess(text, &sampler(1000, *seed)).sampler.unwrap();
        !(estimate.low..=estimate.high).contains(&0.841_344_746)
    };
    // About 13 are expected: a little under 1%, since the counts are discrete.
    let missed = (0..1500).filter(misses).count();
    assert!((4..=25).contains(&missed), "{missed} of 1500");
}

#[test]
fn the_search_missions_trials() {
    let Validation { z, p_z, .. } = Validation::new(0.85, 88, 106);
    assert_eq!(format!("{:.2} {:.2}", z.unwrap(), p_z.unwrap()), "-0.57 0.28");
}

#[test]
fn exact_tests_sum_the_binomial() {
    for (p, trials) in [(0.85, 106), (0.5, 10), (0.02, 40), (0.0, 3), (1.0, 3)] {
        let odds = binomial(trials, p);
        for successes in 0..=trials {
            let found = Validation::new(p, successes as u64, trials as u64);
            let rarer: f64 = odds.iter().filter(|odd| **odd <= odds[successes] * (1.0 + 1e-7)).sum();
            assert!((found.p_exact - odds[..=successes].iter().sum::<f64>()).abs() < 1e-9, "{found:?}");
            assert!((found.p_two_sided - rarer).abs() < 1e-9, "{found:?}");
        }
    }
}

#[test]
fn trials_are_read_as_spreadsheets_save_them() {
    let read = |text: &str| read_trials(&Source::new("trials.csv", text)).map_err(|error| error.span().unwrap().line());
    assert_eq!(read("note,Success\r\n\"a, b\",yes\r\n,0\r\n,\r\nc, TRUE \r\n"), Ok((2, 3)));
    assert_eq!(read("day;successes;trials\n1;40;50\n2;48;56"), Ok((88, 106)));
    assert_eq!(read("success\n1\n\nmaybe\n"), Err(4));
    assert_eq!(read("successes,trials\n5,4"), Err(2));
    assert_eq!([read("result\n1"), read("")], [Err(1), Err(1)]);
    for table in [
        "sep=;\nday;successes;trials\n1,5;40,0;50,00\n2,5;48;5,6E+01\n",
        "Trials, March; lab\n\n\"day\"\t\"Successes \"\t\"Trials\"\t\n1\t40\t50\t\n2\t48\t56\t\n\t\t\t\n",
        "day,successes,trials\n1,40,50\nday,successes,trials\n\"2\nwet\",48,56\nTotal,88,106\n",
        "sensor,successes,trials\nTotal station,40,50\nGPS,48,56\nTotal of both,88,106\n",
        "day,successes,trials\nTotal,88,106\n",
        "day,successes,trials\nTotal (both days),88,106\n1,40,50\n2,48,56\n",
        "day,successes,trials\n1,40,50\n2,48,56\n,88,106\n",
        "successes,trials\n40,50\n48,56\n88,106,Totale\n",
        "day,successes,trials\n1,40,50\nSubtotal,40,50\nSummer,48,56\nSub-total,48,56\nOverall,88,106\n",
    ] {
        assert_eq!(read(table), Ok((88, 106)), "{table}");
    }
    assert_eq!(read("success;gap, in m, or cm\nVRAI;1,5\nFALSCH;2,5\n1,0;3"), Ok((2, 3)));
    assert_eq!(read("successes;trials\n900;1\u{a0}000"), Ok((900, 1000)));
    assert_eq!(read("note,success\nslipped,0\nok,1\nOverall fine,1"), Ok((2, 3)));
    // Each of these could be misread.
    assert_eq!(read("successes;trials\n1;1.000"), Err(2));
    assert_eq!(read("gap,success\n1,1\n2,1,0"), Err(3));
    assert_eq!(read("success,note\n1,\"close\n0,far\n"), Err(2));
    assert_eq!(read("damage,success\nnone,1\ntotal,0"), Err(3));
    assert_eq!(read("successes,trials\n1,4000000000\n1,4000000000"), Err(3));
    assert_eq!(read("successes,trials\n5,10\n5,10\n10,20"), Err(4));
    assert_eq!(read("damage,success\ntotal,1\nnone,1"), Err(2));
    assert_eq!(read("sensor,successes,trials\nGPS,8,10\nTotal station,8,10"), Err(3));
    assert_eq!(read("successes,trials,notes\n4,5,wet\n4,5,\n8,10,"), Err(4));
    assert_eq!(read("day,success,trials\n1,1,10"), Err(1));
    assert_eq!(read("success,success\n1,0"), Err(1));
}
