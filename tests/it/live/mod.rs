//! The monitor and the shield.

mod answers;
mod command;
mod plain;
mod ros;
mod shield;
mod streams;

use std::path::Path;

use skillcheck::check::Checker;
use skillcheck::live::{Monitor, Setup};
use skillcheck::model::Model;
use skillcheck::source::Source;

/// The arguments that name the Spot and Jaco mission.
const MISSION: [&str; 4] = ["skillsets/spot.rl", "skillsets/jaco.rl", "-p", "properties/spot_jaco.props"];

fn checker(skillsets: &str, properties: &str) -> Checker {
    let model = Model::parse(Source::new("test.rl", skillsets)).unwrap();
    Checker::new(model, &[Source::new("test.props", properties)], &[]).unwrap_or_else(|it| panic!("{it}\n{properties}"))
}

/// A monitor of the mission, with more properties or assumptions.
fn mission(more: &str) -> Monitor {
    let read = |path: &str| Source::read(Path::new(path)).unwrap().text().to_owned();
    Monitor::new(checker(&(read(MISSION[0]) + &read(MISSION[1])), &(read(MISSION[3]) + more)), &Setup::default())
        .unwrap()
}

/// The monitor's state as a line of JSON.
fn state_line(monitor: &Monitor) -> serde_json::Value {
    let mut line = serde_json::json!({});
    for (variable, &value) in monitor.checker().variables().iter().zip(monitor.state()) {
        let part = if variable.role == skillcheck::report::Role::Skill { "skills" } else { "resources" };
        line[part][&variable.name] = variable.show(value).into();
    }
    line
}
