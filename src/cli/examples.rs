//! The examples that are built into the program, for `skillcheck init --example`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

/// A file of the project, by its folder and by its path from there.
macro_rules! files {
    ($($folder:literal: [$($name:literal),+]),+) => {
        vec![$($(($name, &include_bytes!(concat!("../../", $folder, "/", $name))[..])),+),+]
    };
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Example {
    /// A walking skill with a bug to find
    GoTo,
    /// A drone and its requirements
    Drone,
    /// Two robots' skillsets, with a run to monitor
    SpotJaco,
    /// A first mission: a cart that docks
    Docking,
    /// A search mission from the library of behaviours
    Search,
    /// Missions on a map, with and without localisation
    Lab,
    /// A mission that calls the skills of two robots
    Traps,
    /// An Esterel controller
    Controller,
    /// A plan for a team of robots, with an operator
    Team,
}

impl Example {
    fn parts(self) -> (Vec<(&'static str, &'static [u8])>, &'static [&'static str]) {
        match self {
            Self::GoTo => (files!("skillsets": ["go_to.rl"]), &["check go_to.rl --html report.html"]),
            Self::Drone => (
                files!("skillsets": ["drone.rl"], "properties": ["drone.props"]),
                &["check drone.rl -p drone.props", "simulate drone.rl --random 10"],
            ),
            Self::SpotJaco => (
                files!("skillsets": ["spot.rl", "jaco.rl"], "properties": ["spot_jaco.props"], "examples/spot_jaco": ["run.jsonl"]),
                &[
                    "check spot.rl jaco.rl -p spot_jaco.props",
                    "shield spot.rl jaco.rl -p spot_jaco.props",
                    "monitor spot.rl jaco.rl -p spot_jaco.props < run.jsonl",
                ],
            ),
            Self::Docking => (
                files!("examples/missions": ["docking.pars"]),
                &["mission docking.pars --html report.html", "mission docking.pars --sweep speed=0.2..0.35:0.05"],
            ),
            Self::Search => (
                files!("examples/missions": ["biohazard_search.pars"]),
                &["mission biohazard_search.pars --html report.html"],
            ),
            Self::Lab => (
                files!("examples/missions": [
                    "mission_a.pars", "mission_b.pars", "lab.pars", "particles.py", "maps/lab.yaml", "maps/lab.png"
                ]),
                &["mission mission_a.pars --html report.html"],
            ),
            Self::Traps => (
                files!(
                    "examples/missions": ["traps.pars", "spot_jaco.pars"],
                    "skillsets": ["spot.rl", "jaco.rl"],
                    "properties": ["spot_jaco.props"]
                ),
                &["mission traps.pars", "check traps.pars"],
            ),
            Self::Controller => {
                (files!("examples/controllers": ["shr100.strl", "p2.props"]), &["check shared=shr100.strl -p p2.props"])
            }
            Self::Team => (files!("examples/plans": ["team.toml"]), &["plan team.toml --html report.html"]),
        }
    }

    /// Its files side by side, so the paths in them lose the project's folders.
    pub fn files(self) -> Vec<(&'static Path, Cow<'static, [u8]>)> {
        let unfiled = |text: &str| {
            let folders = ["../../", "skillsets/", "properties/", "examples/missions/"];
            folders.iter().fold(text.to_owned(), |text, folder| text.replace(folder, "")).into_bytes().into()
        };
        let file = |(name, bytes)| (Path::new(name), str::from_utf8(bytes).map_or(Cow::Borrowed(bytes), unfiled));
        self.parts().0.into_iter().map(file).collect()
    }

    /// Its files with this extension.
    pub fn of_kind(self, extension: &str) -> Vec<PathBuf> {
        let names = self.parts().0.into_iter().map(|(name, _)| PathBuf::from(name));
        names.filter(|name| name.extension().is_some_and(|own| own == extension)).collect()
    }

    /// What to try on it.
    pub fn commands(self) -> &'static [&'static str] {
        self.parts().1
    }
}
