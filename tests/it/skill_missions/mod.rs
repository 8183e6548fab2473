//! Missions that call skills.

mod checking;
mod closed_forms;
mod faults;
mod plain;
mod random;
mod rules;

use std::fs;

use skillcheck::check::{Checker, Scope};
use skillcheck::engine::Options;
use skillcheck::model::Model;
use skillcheck::pars::{Analysis, Assessment, Mission, Prediction};
use skillcheck::report::Report;
use skillcheck::source::{Error, Source};
use tempfile::TempDir;

const ROBOT: &str = "skillset r {
    resource link { state { Up Down } initial Up transition all }
    resource legs { state { Idle Busy } initial Idle transition all }
    resource fuse { state { Whole Blown } initial Whole transition { Whole -> Blown } }
    event drop { guard link == Up  effect link -> Down }
    event back { guard link == Down  effect link -> Up }
    skill walk {
        precondition idle: legs == Idle
        start legs -> Busy
        invariant linked { guard link == Up  effect legs -> Idle }
        interrupt { interrupting true  effect legs -> Idle }
        success arrived { effect legs -> Idle }
        failure blocked { effect legs -> Idle }
    }
    skill sit { precondition idle: legs == Idle  success down {} }
    skill scan { success seen {}  success guessed { effect fuse -> Blown }  failure blind {} }
    skill hold { start legs -> Busy  success done { effect legs -> Idle } }
    skill jam { start link -> Down  success done {} }
    skill mend { start fuse -> Whole  success done {} }
}";

/// A mission on disk, beside `r.rl` and `r.props`, which it imports.
struct Project(TempDir);

impl Project {
    fn new(mission: &str, properties: &str) -> Self {
        Self::with(ROBOT, &format!("import \"r.rl\"\n{mission}"), properties)
    }

    fn with(skillset: &str, mission: &str, properties: &str) -> Self {
        let (folder, mission) = (tempfile::tempdir().unwrap(), format!("import \"r.props\" {mission}"));
        let properties = &format!("{properties} // An empty file is refused.");
        for (name, text) in [("r.rl", skillset), ("r.props", properties), ("m.pars", &mission)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    fn predict(&self, analysis: &Analysis) -> Result<Prediction, Error> {
        Mission::read(&Source::read(&self.0.path().join("m.pars"))?, &[])?.predict(analysis)
    }

    /// The first guarantee's results.
    fn assess(&self, runs: u64) -> Assessment {
        let analysis = Analysis { runs: Some(runs), members: None, ..Analysis::default() };
        self.predict(&analysis).unwrap_or_else(|error| panic!("{error}")).guarantees.remove(0)
    }

    fn checker(&self) -> Checker {
        let model = Model::load([self.0.path().join("m.pars")]).unwrap_or_else(|error| panic!("{error}"));
        Checker::new(model, &[], &[]).unwrap()
    }

    fn check(&self) -> Report {
        self.checker().check(Scope::default(), &Options::default())
    }
}
