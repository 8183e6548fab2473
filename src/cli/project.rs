//! The project file, which names the inputs so that commands need no arguments.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillcheck::model::ModelFile;
use skillcheck::source::{Diagnostic, Source, resolve};

pub const FILE_NAME: &str = "skillcheck.toml";

/// What the file says.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub models: Vec<PathBuf>,
    #[serde(default)]
    pub properties: Vec<PathBuf>,
}

/// Finds the file in the working folder, or in the nearest one above it.
pub fn find() -> Result<PathBuf, Diagnostic> {
    let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
    let mut candidates = (0..depth).map(|up| PathBuf::from_iter(std::iter::repeat_n("..", up)).join(FILE_NAME));
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        Diagnostic::error(format!("no model was given, and there is no {FILE_NAME} here or in a folder above"))
            .help("name a model, as in `skillcheck check robot.rl`, or run `skillcheck init`".to_owned())
    })
}

/// The models and the property files that a project file names, as paths from the working folder.
pub fn read(path: &Path) -> Result<(Vec<ModelFile>, Vec<PathBuf>), Diagnostic> {
    let source = Source::read(path)?;
    let project: Project = toml::from_str(source.text()).map_err(|cause| {
        let place = source.span(cause.span().unwrap_or_default());
        Diagnostic::error(format!("{} is not a valid project file", source.name())).at(&place, cause.message())
    })?;
    if project.models.is_empty() {
        return Err(Diagnostic::error(format!("{} names no model", source.name())));
    }
    let folder = source.folder();
    let models = project
        .models
        .iter()
        .map(ModelFile::from)
        .map(|model| ModelFile { path: resolve(folder, model.path), ..model });
    Ok((models.collect(), project.properties.iter().map(|file| resolve(folder, file)).collect()))
}
