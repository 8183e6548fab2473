//! Seeded random scenarios.

use fastrand::Rng;
use itertools::Itertools;
use skillcheck::engine::{Engine, Options};
use skillcheck::plan::{Method, Mode, Settings};

use super::plain::{Demand, Floor};
use super::{each, run_with};

/// `SKILLCHECK_SEEDS=50` runs fifty times as many.
fn seeds(usual: u64) -> impl Iterator<Item = (u64, Rng)> {
    let factor = std::env::var("SKILLCHECK_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    (0..usual * factor).map(|seed| (seed, Rng::with_seed(seed)))
}

/// An open floor, or a maze of corridors one cell wide. `hidden` is the most that hidden obstacles take, in percent.
fn grid(random: &mut Rng, [rows, columns]: [usize; 2], robots: usize, goals: usize, hidden: u8) -> String {
    let (maze, walls, hidden) = (random.u8(..3) == 0, random.u8(..30), random.u8(..=hidden));
    let mut cell = |(row, column): (usize, usize)| match (row % 2 + column % 2, random.u8(..100)) {
        (2, _) if maze => '#',
        (0, _) if maze => '.',
        (_, draw) if draw < walls => '#',
        (_, draw) if draw < walls + hidden => 'x',
        _ => '.',
    };
    let mut cells = (0..rows).cartesian_product(0..columns).map(&mut cell).collect_vec();
    let mut free = cells.iter().positions(|&cell| cell == '.').collect_vec();
    random.shuffle(&mut free);
    cells[free.pop().unwrap_or(0)] = 'R';
    let kinds = std::iter::repeat_n('R', robots - 1).chain(std::iter::repeat_n('G', goals));
    free.into_iter().zip(kinds).for_each(|(at, kind)| cells[at] = kind);
    cells.chunks(columns).map(String::from_iter).join("\n")
}

/// No operator, one who tires, or one whose moves are all random.
fn operator(random: &mut Rng, robots: usize) -> (String, Settings) {
    let settings = Settings { mode: random.bool().then_some(Mode::Manual), ..Settings::default() };
    let table = match random.u8(..5) {
        0 => format!("[operator]\nseed = {}\n", random.u32(..)),
        1 => "[operator]\nfatigue = 1\nrecovery = 0\n[trust]\nthreshold = 0\n".to_owned(),
        2 => {
            let mut path =
                |_| (0..random.usize(1..12)).map(|_| random.choice("NESW.".chars().collect_vec()).unwrap()).join("");
            let lines =
                (0..2 * robots).map(&mut path).enumerate().map(|(at, path)| format!("r{} {path}", at % robots + 1));
            format!("[operator]\nscript = '''\n{}\n'''\n", { lines }.join("\n"))
        }
        _ => String::new(),
    };
    (table, settings)
}

#[test]
fn every_reachable_goal_is_visited_whatever_the_operator_does() {
    let (mut walled, mut blocked) = (0, 0);
    for (seed, mut random) in seeds(250) {
        let size = [random.usize(1..14), random.usize(2..14)];
        let (robots, goals) = (random.usize(1..=[3, 8, 40][seed as usize % 3]), random.usize(0..12));
        let grid = grid(&mut random, size, robots, goals, 30);
        let floor = Floor::new(&grid);
        let (operator, settings) = operator(&mut random, floor.all(b'R').len());
        let (plan, _) = run_with(&grid, &format!("sensor_range = {}\n{operator}", random.u8(..4)), &settings);
        let reachable = floor.reachable_goals();
        let expected =
            floor.all(b'G').iter().map(|it| if reachable.contains(it) { "holds" } else { "violated" }).collect_vec();
        assert_eq!(each(&plan["goals"], "verdict"), expected, "seed {seed}");
        assert_eq!(plan["verdict"] == "holds", !expected.contains(&"violated"));
        walled += usize::from(plan["verdict"] == "violated");
        blocked += each(&plan["blocked"], "mode").iter().filter(|&&mode| mode == "manual").count();
    }
    assert!(walled > 20 && blocked > 200, "{walled} scenarios had walled goals, and {blocked} moves were blocked");
}

fn demands(random: &mut Rng, floor: &Floor, kinds: u8) -> Vec<Demand> {
    let cells = [floor.all(b'.'), floor.all(b'G'), floor.all(b'G'), floor.all(b'R')].concat();
    let demand = |_| {
        let [a, b] = [(); 2].map(|()| *random.choice(&cells).unwrap());
        let robot = (random.u8(..3) > 0).then(|| random.usize(..floor.all(b'R').len()));
        match random.u8(..kinds) {
            0 => Demand::Visit(robot, a),
            1 => Demand::Avoid(robot, a),
            2 => Demand::EndAt(robot, a),
            3 => Demand::Order(robot, a, b),
            4 => Demand::Answer(a, b),
            _ => Demand::Closes(a, b),
        }
    };
    (0..1 + cells.len() % 3).map(demand).collect()
}

#[test]
fn verdicts_on_requirements_are_those_of_a_plain_joint_search() {
    let mut verdicts = Vec::new();
    for (seed, mut random) in seeds(200) {
        let (size, robots, goals) = ([random.usize(1..4), random.usize(3..6)], random.usize(1..4), random.usize(0..3));
        let grid = grid(&mut random, size, robots, goals, 15);
        let floor = Floor::new(&grid);
        // A step that cannot be undone may make a task impossible before an obstacle is sensed, or at a human's hand.
        let informed = random.bool();
        let demands = demands(&mut random, &floor, if informed { 6 } else { 5 });
        let (operator, settings) =
            if informed { Default::default() } else { operator(&mut random, floor.all(b'R').len()) };
        let range = if informed { 9 } else { random.u8(..2) };
        let (plan, ticks) =
            run_with(&grid, &format!("sensor_range = {range}\n{}{operator}", Demand::written(&demands)), &settings);
        let possible = floor.fewest_ticks(&demands).is_some();
        assert_eq!(plan["verdict"], if possible { "holds" } else { "violated" }, "seed {seed}");
        for (demand, verdict) in demands.iter().zip_eq(each(&plan["requirements"], "verdict")) {
            assert_eq!(demand.judge(&ticks) == Some(true), verdict == "holds", "seed {seed}, {demand:?}");
            assert!(demand.judge(&ticks).is_some() || ticks.len() == 1, "seed {seed} breaks {demand:?}");
        }
        verdicts.push(possible);
    }
    assert!(verdicts.iter().counts().values().filter(|&&count| count > 40).count() == 2);
}

#[test]
fn larger_teams_never_break_requirements_and_seldom_end_unknown() {
    let mut verdicts = Vec::new();
    for (seed, mut random) in seeds(40) {
        let (robots, goals) = (random.usize(2..12), random.usize(2..8));
        let grid = grid(&mut random, [9, 11], robots, goals, 10);
        let floor = Floor::new(&grid);
        let demands = demands(&mut random, &floor, 5);
        let (operator, settings) = operator(&mut random, floor.all(b'R').len());
        let (plan, ticks) = run_with(&grid, &(Demand::written(&demands) + &operator), &settings);
        for (demand, verdict) in demands.iter().zip_eq(each(&plan["requirements"], "verdict")) {
            assert_eq!(demand.judge(&ticks) == Some(true), verdict == "holds", "seed {seed}, {demand:?}");
            assert!(demand.judge(&ticks).is_some() || ticks.len() == 1, "seed {seed} breaks {demand:?}");
        }
        verdicts.push(plan["verdict"].as_str().unwrap().to_owned());
    }
    let count = |verdict: &str| verdicts.iter().filter(|it| *it == verdict).count();
    assert!(count("holds") > verdicts.len() / 3 && count("unknown") <= verdicts.len() / 20, "{verdicts:?}");
}

#[test]
fn the_product_confirms_the_contracts_and_finds_the_fewest_ticks() {
    for (seed, mut random) in seeds(40) {
        let robots = random.usize(1..4);
        let grid = grid(&mut random, [3, 4], robots, 3, 0);
        let floor = Floor::new(&grid);
        let demands = demands(&mut random, &floor, 6);
        let (more, fewest) = (Demand::written(&demands), floor.fewest_ticks(&demands));
        let options = Options { engine: [Engine::Explicit, Engine::Symbolic][seed as usize % 2], ..Options::default() };
        let (plan, ticks) =
            run_with(&grid, &more, &Settings { confirm: true, options: options.clone(), ..Settings::default() });
        assert!(plan["confirmed"] == "holds" || ticks.len() == 1 && plan["verdict"] == "violated", "seed {seed}");
        let (plan, ticks) =
            run_with(&grid, &more, &Settings { method: Method::Product, options, ..Settings::default() });
        assert_eq!((plan["verdict"] == "holds").then_some(ticks.len() - 1), fewest, "seed {seed}");
    }
}
