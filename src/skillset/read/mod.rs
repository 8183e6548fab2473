//! From `.rl` files to a [`System`].

mod condition;
mod files;
mod names;
mod resolve;
mod syntax;

use std::path::PathBuf;
use std::sync::Arc;

use super::System;
use crate::source::syntax::{LIKE_C, runaway_comment};
use crate::source::{Diagnostic, Error, Source};

/// One `.rl` text to load.
#[derive(Clone, Debug)]
pub struct Input {
    origin: Origin,
    instance: Option<String>,
}

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    Text(Arc<Source>),
}

impl Input {
    /// A file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { origin: Origin::File(path.into()), instance: None }
    }

    /// Text in memory. Its includes are looked for in the working folder.
    pub fn text(source: Arc<Source>) -> Self {
        Self { origin: Origin::Text(source), instance: None }
    }

    /// Loads its one skillset under another name.
    pub fn named(self, instance: impl Into<String>) -> Self {
        Self { instance: Some(instance.into()), ..self }
    }
}

/// What [`load`] read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The skillsets.
    pub system: System,
    /// What is legal but unlikely to be meant.
    pub warnings: Vec<Diagnostic>,
    /// Every text read, included files too.
    pub sources: Vec<Arc<Source>>,
}

/// Reads skillsets and resolves their names. The error has each file's first syntax error or, if there is none,
/// every fault in the names.
pub fn load(inputs: &[Input]) -> Result<Loaded, Error> {
    let files = files::Files::read(inputs)?;
    let (system, mut warnings) = resolve::resolve(&files)?;
    warnings.extend(files.trees.iter().filter_map(|tree| runaway_comment(&tree.span.source, &LIKE_C)));
    if system.skillsets.is_empty() {
        warnings.push(Diagnostic::warning("no skillset is declared"));
    }
    Ok(Loaded { system, warnings, sources: files.trees.iter().map(|tree| tree.span.source.clone()).collect() })
}
