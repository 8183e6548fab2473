//! `diff`, coverage, `can_force` and what verdicts rest on, against their plain definitions.

mod basis;
mod coverage;
mod diff;
mod game;
mod versions;

use skillcheck::check::Checker;
use skillcheck::engine::{Engine, Options};
use skillcheck::model::Model;
use skillcheck::source::Source;

use crate::support::manager::Manager;
use crate::support::random_skillset::random_skillset;

fn model(text: &str) -> Model {
    Model::parse(Source::new("test.rl", text)).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn checker(text: &str, properties: &str) -> Checker {
    Checker::new(model(text), &[Source::new("test.props", properties)], &[]).unwrap_or_else(|error| panic!("{error}"))
}

fn engines() -> [Options; 2] {
    [Engine::Explicit, Engine::Symbolic].map(|engine| Options { engine, threads: Some(1), ..Options::default() })
}

/// Random skillsets with at most this many states, each with its seed.
fn samples(most: usize) -> impl Iterator<Item = (u64, String, Manager)> {
    let all = (0..).map(|seed| (seed, random_skillset(seed))).map(|(seed, (text, manager))| (seed, text, manager));
    all.filter(move |(.., manager)| (4..=most).contains(&manager.explore(|_, _| true).0.len()))
}

/// A random comparison: its text, its resource and its state.
fn atom(manager: &Manager, random: &mut fastrand::Rng) -> (String, usize, u32) {
    let resource = random.usize(..manager.resources.len());
    let state = random.u32(..manager.resources[resource].size);
    (format!("{} == S{state}", manager.resources[resource].name), resource, state)
}
