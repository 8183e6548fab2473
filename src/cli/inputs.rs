//! The arguments that name a model and its property files.

use std::path::PathBuf;

use skillcheck::check::Checker;
use skillcheck::model::Model;
use skillcheck::source::{Error, Source};

use super::console;

#[derive(clap::Args)]
pub struct Inputs {
    /// Skillsets (.rl) or one net (.pnml, .xml, .net). NAME=FILE.rl loads a skillset under another name
    #[arg(value_name = "MODEL", required = true, value_hint = clap::ValueHint::FilePath)]
    models: Vec<PathBuf>,
    /// Properties and assumptions: a .props file, or a Model Checking Contest .xml file
    #[arg(short, long, value_name = "FILE")]
    properties: Vec<PathBuf>,
}

impl Inputs {
    /// Reads the files, and shows their warnings.
    pub fn load(&self, formulas: &[String]) -> Result<Checker, Error> {
        let model = Model::load(&self.models)?;
        let files = self.properties.iter().map(|path| Source::read(path)).collect::<Result<Vec<_>, _>>()?;
        let checker = Checker::new(model, &files, formulas)?;
        console::diagnose(checker.warnings());
        Ok(checker)
    }
}
