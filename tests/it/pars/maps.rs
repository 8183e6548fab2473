//! Missions on maps: what they read from one, and their collisions.

use std::fs;

use itertools::{Itertools, iproduct};
use skillcheck::map::{Cell, Map};
use skillcheck::pars::{Analysis, Mission};
use skillcheck::report::Verdict;
use skillcheck::source::Source;
use tempfile::TempDir;

use super::{assess, both, predict, sampler};
use crate::support::shared;

/// A map of 0.1 m cells in a scratch folder, and the line that names it.
fn floor(size: [usize; 2], origin: [f64; 3], mut is_blocked: impl FnMut(usize, usize) -> bool) -> (TempDir, String) {
    let ([width, height], folder) = (size, TempDir::new().unwrap());
    let greys =
        iproduct!((0..height).rev(), 0..width).map(|(row, column)| if is_blocked(column, row) { 0 } else { 255 });
    let image = format!("P5 {width} {height} 255\n").bytes().chain(greys).collect_vec();
    fs::write(folder.path().join("floor.pgm"), image).unwrap();
    let keys = "image: floor.pgm\nresolution: 0.1\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25";
    fs::write(folder.path().join("floor.yaml"), format!("{keys}\norigin: {origin:?}")).unwrap();
    let line = format!("const map = \"{}\"\n", folder.path().join("floor.yaml").display());
    (folder, line)
}

/// What each expression comes to. It is worked out once for the first track and once for the next state.
fn values(map: &str, expressions: &[String]) -> Vec<f64> {
    let text = format!("{map} Show<v> = Delay<1> ; Delay<40>  system Show<[{}]>  watch Show.v", expressions.join(", "));
    let tracks = predict(&text, &Analysis { tracks: true, ..sampler(1, 0) }).unwrap().tracks;
    let value = |index| tracks.iter().find(|track| track.name == format!("Show.v[{index}]")).unwrap();
    let mean = |index| value(index).steps.iter().map(|step| step.spread.sampler.unwrap().mean).collect_tuple().unwrap();
    (0..expressions.len()).map(mean).inspect(|(first, next)| assert_eq!(first, next)).map(|(first, _)| first).collect()
}

#[test]
fn readings_equal_a_search_of_every_cell() {
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..12 {
        let (size, rarity) = ([random.usize(5..40), random.usize(5..40)], random.u8(4..200));
        let origin = [random.f64() - 3.0, random.f64(), if round % 2 == 0 { 0.0 } else { 7.0 * random.f64() }];
        let (folder, line) = floor(size, origin, |_, _| random.u8(..rarity) == 0);
        let map = Map::read(&folder.path().join("floor.yaml")).unwrap();
        let around = iproduct!(-3..size[0] as isize + 3, -3..size[1] as isize + 3);
        let blocked = around.filter(|&(x, y)| map.cell([x as usize, y as usize]) != Cell::Free);
        let blocked = blocked.map(|(x, y)| [x as f64, y as f64]).collect_vec();
        let (mut expressions, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..40 {
            let (at, angle, limit) =
                (size.map(|side| random.f64() * side as f64), 7.0 * random.f64(), 4.0 * random.f64());
            let way = [angle.cos(), angle.sin()];
            let gap = |cell: &[f64; 2], axis: usize| (cell[axis] - at[axis]).max(at[axis] - cell[axis] - 1.0).max(0.0);
            let nearest = blocked.iter().map(|cell| gap(cell, 0).hypot(gap(cell, 1))).fold(f64::MAX, f64::min);
            let hit = |cell: &[f64; 2]| {
                let [x, y] = [0, 1].map(|axis| [0.0, 1.0].map(|side| (cell[axis] + side - at[axis]) / way[axis]));
                let enters = x[0].min(x[1]).max(y[0].min(y[1])).max(0.0);
                (enters < x[0].max(x[1]).min(y[0].max(y[1]))).then_some(0.1 * enters)
            };
            let (range, p) = (blocked.iter().filter_map(hit).fold(limit, f64::min), map.to_world(at));
            let (sin, cos) = (angle + origin[2]).sin_cos();
            expressions.push(format!("max(map_clearance({p:?}), 0)"));
            expressions.push(format!("map_range({p:?}, 3 * {:?}, {limit})", [cos, sin]));
            expressions.push(format!("map_scan({p:?}, [0, 1], [0, {} - pi / 2], {limit})[1]", angle + origin[2]));
            // Interpolation is worst in a gap of one cell, which it takes for closed.
            expected.extend([(0.1 * nearest, 0.051), (range, 1e-4), (range, 1e-4)]);
        }
        for (expression, found, (exact, slack)) in itertools::izip!(&expressions, values(&line, &expressions), expected)
        {
            assert!((found - exact).abs() <= slack, "{expression} is {found}, not {exact}");
        }
    }
}

#[test]
fn readings_at_walls_edges_and_outside() {
    let (_folder, line) = floor([600, 600], [0.0; 3], |column, _| column == 100);
    let cases = [
        ("map_clearance([9.27, 30])", 0.73),
        ("map_away([9.27, 30])[0]", -1.0),
        ("map_away([30, 1.5])[1]", 1.0),
        ("map_range([2, 2], [cos(3 * pi / 2), 1], 100)", 58.0),
        ("map_range([2, 2], [1, 0], 100)", 8.0),
        ("map_range([2, 2], [0, 0], 5)", 5.0),
        ("map_range([-1e300, 2], [1, 0], 5)", 0.0),
        ("map_clearance([1e300, 2])", 0.0),
    ];
    let found = values(&line, &cases.map(|(expression, _)| expression.to_owned()));
    cases.iter().zip(found).for_each(|((text, exact), found)| assert!((found - exact).abs() < 1e-5, "{text}: {found}"));
}

fn dropped(map: &str, mean: [f64; 2], sd: f64) -> String {
    format!(
        "{map} system Ran<normal({mean:?}, {sd})><p> ; Gtr<map_clearance(p), 0.3>
         guarantee lands: P(stops within 0) >= 0.5"
    )
}

#[test]
fn a_collision_has_a_name_a_place_and_its_exact_probability() {
    let (_folder, line) = floor([100, 100], [0.0; 3], |column, _| column >= 60);
    let prediction = predict(&dropped(&line, [5.5, 5.0], 0.2), &both(20_000)).unwrap();
    let [failure] = &prediction.guarantees[0].failures[..] else { panic!("{prediction:?}") };
    assert_eq!(failure.what, "collides with an obstacle");
    assert!((failure.probability.filter.unwrap() - 0.158_655).abs() < 1e-3, "{failure:?}");
    assert!((failure.probability.sampler.unwrap() - 0.158_655).abs() < 0.01, "{failure:?}");
    let map = prediction.map.unwrap();
    let total: f64 = map.collisions.iter().map(|spot| spot.probability).sum();
    assert!((total - failure.probability.sampler.unwrap()).abs() < 1e-9);
    assert!(map.collisions.iter().all(|spot| spot.at[0] >= 5.6));
    assert_eq!((map.cells.free, map.cells.occupied), (6000, 4000));
}

#[test]
fn the_filter_finds_posts_between_its_sigma_points() {
    let (_folder, line) = floor([200, 200], [0.0; 3], |column, row| matches!((column, row), (92, 107) | (109, 94)));
    for sd in [0.5, 1.0, 2.0] {
        let result = assess(&dropped(&line, [10.0, 10.0], sd), &both(100_000));
        let (filter, sampler) = (result.filter.unwrap().probability, result.sampler.unwrap().probability);
        assert!(sampler < 0.98 && (filter - sampler).abs() < 0.008, "{sd}: {filter} and {sampler}");
    }
}

#[test]
fn each_robot_has_its_own_path() {
    let (_folder, line) = floor([100, 100], [0.0; 3], |_, _| false);
    let text = format!(
        "{line} Go<p> = Gtr<map_clearance(p), 0.2> ; Delay<1> ; Go<p + [0.5, 0]>
         system Go<[1, 2]> # Go<[5, 7]>"
    );
    let paths = predict(&text, &Analysis { tracks: true, ..sampler(1, 0) }).unwrap().map.unwrap().paths;
    let ends = paths.iter().map(|path| (path.points[0], path.points[path.points.len() - 1], path.collides));
    assert_eq!(ends.collect_vec(), [([1.0, 2.0], [6.0, 2.0], false), ([5.0, 7.0], [10.0, 7.0], true)]);
}

#[test]
fn the_camera_does_not_see_through_walls() {
    let (_folder, line) = floor([100, 100], [0.0; 3], |column, row| column == 50 && row < 50);
    for (y, claim) in [(2, "not stops within 10"), (7, "stops within 10")] {
        let text = format!(
            "import navigation {line} system (Detected # StandStill) # SearchWorld<[6, {y}], [4, {y}], [1, 0]>
             guarantee g: P({claim}) >= 0.9"
        );
        assert_eq!(assess(&text, &sampler(200, 0)).verdict, Verdict::Holds, "{claim}");
    }
}

#[test]
fn mistakes_with_maps_are_explained() {
    let (_folder, line) = floor([9, 9], [0.0; 3], |_, _| false);
    for (text, expected) in [
        ("import navigation system Wander # MapWorld<[1, 1], [1, 0]>".to_owned(), "the mission has no map"),
        ("\nconst map = \"gone.yaml\" system Stop".to_owned(), "test.pars:2: cannot read gone.yaml"),
        (format!("{line} system Gtr<map_clearance(1), 0>"), "expected a vector of two numbers"),
        (format!("{line} system Gtr<map_clearance([0 / 0, 1]), 0>"), "not a number"),
        (format!("{line} system Gtr<map, 0>"), "`map` is text"),
        (format!("{line} const c = map_clearance([1, 1]) system Stop"), "a constant cannot read the map"),
    ] {
        let fault = predict(&text, &sampler(1, 0)).unwrap_err().to_string();
        assert!(fault.contains(expected), "{text}: {fault}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_mission_runs_on_each_public_map() {
    let source = Source::read("examples/missions/mission_a.pars".as_ref()).unwrap();
    for (map, radius, start, route, cells) in [
        ("depot/depot.yaml", "0.25", "[2, 2]", "[[6, 7], [12, 7]]", (5_947, 179_481, 0)),
        ("turtlebot3_world/map.yaml", "0.11", "[-2, -0.55]", "[[0.55, -0.55], [0.55, 1.7]]", (795, 7_939, 138_722)),
        ("small_house/map.yaml", "0.25", "[0, 0]", "[[3, 0], [6, -1]]", (3_442, 63_021, 183_537)),
    ] {
        let map = shared("data/maps").join(map).display().to_string();
        let settings = [("map", &*map), ("robot_radius", radius), ("start", start), ("route", route)];
        let settings = settings.map(|(a, b)| (a.to_owned(), b.to_owned()));
        let analysis = Analysis { members: Some(256), ..both(2000) };
        let prediction = Mission::read(&source, &settings).unwrap().predict(&analysis).unwrap();
        let (result, counts) = (&prediction.guarantees[0], prediction.map.as_ref().unwrap().cells);
        assert_eq!((counts.occupied, counts.free, counts.unknown), cells);
        assert!(result.verdict == Verdict::Holds && !result.disagree, "{map}: {:?}", result.failures);
    }
}
