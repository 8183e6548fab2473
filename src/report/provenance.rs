//! What made a report, and from what.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use crate::source::Source;

/// What ties a report to one build of the tool and one content of each input.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Provenance {
    /// The tool.
    pub tool: Tool,
    /// Every file that was read, included ones too.
    pub inputs: Vec<Input>,
}

/// This program.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tool {
    /// Its name.
    pub name: &'static str,
    /// Its version.
    pub version: &'static str,
}

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Input {
    /// Its path, as given.
    pub file: String,
    /// The SHA-256 hash of its bytes, in hexadecimal.
    pub sha256: String,
}

impl Default for Tool {
    fn default() -> Self {
        Self { name: env!("CARGO_PKG_NAME"), version: env!("CARGO_PKG_VERSION") }
    }
}

impl std::fmt::Display for Tool {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

/// As `sha256sum` prints it, and checks it.
impl std::fmt::Display for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}  {}", self.sha256, self.file)
    }
}

impl Provenance {
    pub(crate) fn of<'a>(sources: impl Iterator<Item = &'a Arc<Source>>) -> Self {
        let inputs = sources.map(|source| Input { file: source.name().to_owned(), sha256: source.sha256().to_owned() });
        Self { tool: Tool::default(), inputs: inputs.unique().collect() }
    }
}
