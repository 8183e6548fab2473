//! The skillsets in `skillsets/` do what their comments and the docs say.

use std::path::Path;

use skillcheck::check::{Checker, Scope};
use skillcheck::engine::Options;
use skillcheck::model::{Model, ModelFile};
use skillcheck::report::Verdict::{self, Holds, Violated};
use skillcheck::source::Source;

/// The verdicts, and the subjects that the built-in checks blame. A model is `FILE` or `NAME=FILE`, without `.rl`.
fn check(models: &[&str], properties: &[&str]) -> (Vec<Verdict>, Vec<String>) {
    let files = models.iter().map(|model| {
        let (instance, file) =
            model.split_once('=').map_or((None, *model), |(name, file)| (Some(name.to_owned()), file));
        ModelFile { path: format!("skillsets/{file}.rl").into(), instance }
    });
    let read = |name| Source::read(Path::new(&format!("properties/{name}.props"))).unwrap();
    let checker = Checker::new(Model::load(files).unwrap(), &Vec::from_iter(properties.iter().map(read)), &[]).unwrap();
    let report = checker.check(Scope::default(), &Options::default());
    let verdicts = report.properties.iter().map(|property| property.verdict).collect();
    (verdicts, report.causes.into_iter().map(|cause| cause.subject.unwrap_or(cause.summary)).collect())
}

#[test]
fn the_missions_guards_hold_only_under_its_protocol() {
    assert_eq!(check(&["spot", "jaco"], &["spot_jaco"]), (vec![Violated; 2], vec![]));
    assert_eq!(check(&["spot", "jaco"], &["spot_jaco", "spot_jaco_protocol"]), (vec![Holds; 2], vec![]));
}

#[test]
fn go_to_is_lost_until_its_invariant_frees_the_control_mode() {
    assert_eq!(check(&["go_to"], &[]).1, ["spot.go_to.invariant.is_ok"]);
    assert_eq!(check(&["go_to_fixed"], &[]).1, [""; 0]);
}

#[test]
fn the_drone_and_the_fleet_meet_their_requirements() {
    assert_eq!(check(&["drone"], &["drone"]), (vec![Holds; 5], vec![]));
    assert_eq!(check(&["a=cart", "b=cart", "c=cart"], &["fleet"]), (vec![Holds; 3], vec![]));
}

#[test]
fn the_skillset_in_the_docs_is_read_and_has_no_lint() {
    let page = include_str!("../../../docs/skillsets.md");
    let example = page.split_once("```rl").and_then(|(_, rest)| rest.split_once("```")).unwrap().0;
    assert!(crate::support::compiled(example).lint().unwrap().is_empty());
}
