//! Checks a skillset from a program: `cargo run --example check -- robot.rl 'AG EF running(go_to)'`.

use skillcheck::check::{Checker, Scope};
use skillcheck::engine::Options;
use skillcheck::model::Model;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let model = Model::load([arguments.next().ok_or("give a model, then any formulas")?])?;
    let checker = Checker::new(model, &[], &arguments.collect::<Vec<_>>())?;

    let options = Options::default();
    println!("{} states", checker.count(&options)?.states);

    let report = checker.check(Scope::default(), &options);
    for property in &report.properties {
        println!("{}: {:?}", property.name, property.verdict);
    }
    for cause in &report.causes {
        println!("{:?}: {}", cause.severity, cause.summary);
        for case in &cause.cases {
            let actions: Vec<&str> = case.trace.steps.iter().map(|step| step.action.as_str()).collect();
            println!("    {}", actions.join(", "));
        }
    }
    Ok(())
}
