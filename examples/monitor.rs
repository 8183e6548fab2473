//! An executive that asks a monitor before each request, and holds back those that it should avoid.

use std::path::Path;

use skillcheck::check::Checker;
use skillcheck::live::{Monitor, Setup};
use skillcheck::model::Model;
use skillcheck::source::Source;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Model::load(["skillsets/spot.rl", "skillsets/jaco.rl"])?;
    let checker = Checker::new(model, &[Source::read(Path::new("properties/spot_jaco.props"))?], &[])?;
    let mut monitor = Monitor::new(checker, &Setup::default())?;

    for action in [
        "spot.power_on.start",
        "spot.power_on.success.powered",
        "spot.stand.start",
        "manipulator.arm_to_ready.start",
        "spot.stand.success.standing",
        "manipulator.arm_to_ready.start",
    ] {
        match monitor.reading().properties.iter().find(|it| it.avoid.iter().any(|avoided| **avoided == *action)) {
            Some(threatened) => println!("held back {action}, for {}", threatened.name),
            None => {
                monitor.act(action)?;
                println!("did {action}");
            }
        }
    }
    Ok(())
}
