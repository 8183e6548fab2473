//! The arguments that name a model and its property files.

use std::path::PathBuf;

use itertools::Itertools;
use skillcheck::check::Checker;
use skillcheck::engine::Options;
use skillcheck::model::{Model, ModelFile};
use skillcheck::source::{Diagnostic, Error, Source};

use super::{console, mission, project};

#[derive(clap::Args)]
pub struct Inputs {
    #[arg(value_name = "MODEL", help = help("Skillsets (.rl), one net (.pnml, .xml, .net), a controller (.strl) or a mission (.pars)"))]
    models: Vec<PathBuf>,
    /// Properties and assumptions: a .props file, or a Model Checking Contest .xml file
    #[arg(short, long, value_name = "FILE")]
    properties: Vec<PathBuf>,
    /// The project file [default: skillcheck.toml, here or in a folder above]
    #[arg(long, value_name = "FILE", conflicts_with = "models")]
    project: Option<PathBuf>,
    /// Give a constant of a mission another value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = mission::parse_setting)]
    pub settings: Vec<(String, String)>,
}

fn help(models: &str) -> String {
    format!("{models}; NAME=FILE.rl loads a skillset under another name [default: those in skillcheck.toml]")
}

/// Fits the help on the inputs to a command that takes only some kinds of model.
pub fn only(models: &'static str) -> impl FnMut(clap::Arg) -> clap::Arg {
    move |argument| match argument.get_id().as_str() {
        "models" => argument.help(help(models)),
        "settings" => argument.hide(!models.contains(".pars")),
        _ => argument,
    }
}

impl Inputs {
    /// Reads the files, which must not be a controller's or a mission's, and shows their warnings.
    pub fn load(&self, formulas: &[String]) -> Result<Checker, Error> {
        let checker = self.load_within(formulas, &Options::default())?;
        checker.model().refuse_controller()?;
        checker.model().refuse_mission()?;
        Ok(checker)
    }

    /// Like [`load`](Self::load), for the commands that take a controller or a mission, whose reading is a search.
    pub fn load_within(&self, formulas: &[String], options: &Options) -> Result<Checker, Error> {
        let checker = self.load_any(formulas, options)?;
        // A file that is cut short after its comments or its types has no faults to find.
        if checker.model().skillsets().is_some_and(|compiled| compiled.system.skillsets.is_empty()) {
            let files = checker.model().sources().iter().map(|source| source.name()).join(", ");
            return Err(Diagnostic::error(format!("there is nothing to check in {files}")).into());
        }
        Ok(checker)
    }

    /// Like [`load_within`](Self::load_within), but files that declare no skillset will do.
    pub fn load_any(&self, formulas: &[String], options: &Options) -> Result<Checker, Error> {
        let (models, standing) = match &self.project {
            Some(path) => project::read(path)?,
            None if self.models.is_empty() => project::read(&project::find()?)?,
            None => (self.models.iter().map(ModelFile::from).collect(), Vec::new()),
        };
        let model = match &self.settings[..] {
            [] => Model::load_within(models, options)?,
            settings => Model::load_mission(&models, settings, options)?,
        };
        // Naming a file that the project already has must not define its properties twice.
        let mut seen = std::collections::HashSet::new();
        let paths = standing.iter().chain(&self.properties);
        let paths = paths.filter(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_path_buf())));
        let files = paths.map(|path| Source::read(path)).collect::<Result<Vec<_>, _>>()?;
        let checker = Checker::new(model, &files, formulas)?;
        console::diagnose(checker.warnings());
        Ok(checker)
    }
}
