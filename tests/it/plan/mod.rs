//! The planner against a plain validator and a plain search.

mod cases;
mod human;
mod plain;
mod random;
mod reading;

use serde_json::Value;
use skillcheck::plan::{Scenario, Settings};
use skillcheck::source::Source;

use plain::{Cell, Floor};

/// The grid's rows are parted by any white space.
fn scenario(grid: &str, more: &str) -> Scenario {
    let text = format!("grid = '''\n{}\n'''\n{more}", grid.split_whitespace().collect::<Vec<_>>().join("\n"));
    Scenario::read(&Source::new("test.toml", &text)).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

/// The JSON of a run whose paths are legal, and the team's cells at each tick.
fn run_with(grid: &str, more: &str, settings: &Settings) -> (Value, Vec<Vec<Cell>>) {
    println!("grid = '''\n{grid}\n'''\n{more}");
    let plan = serde_json::to_value(scenario(grid, more).plan(settings, &mut |_| None)).unwrap();
    let ticks = Floor::new(grid).validate(&plan);
    (plan, ticks)
}

fn run(grid: &str, more: &str) -> (Value, Vec<Vec<Cell>>) {
    run_with(grid, more, &Settings::default())
}

/// The text of one field in each element of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap_or("")).collect()
}
