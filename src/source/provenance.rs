//! What made a report, and from what.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Source, Span};

/// What ties a report to one build of the tool and one content of each input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    /// The tool.
    pub tool: Tool,
    /// Every file that was read, included ones too.
    pub inputs: Vec<Input>,
}

/// This program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tool {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
}

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    /// Its path, as given.
    pub file: String,
    /// The SHA-256 hash of its bytes, in hexadecimal.
    pub sha256: String,
}

/// A line of a file. It displays as `file:line`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    /// The file's path, as given.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
}

impl From<&Span> for Place {
    fn from(span: &Span) -> Self {
        Self { file: span.source.name().to_owned(), line: span.line() }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Default for Tool {
    fn default() -> Self {
        Self { name: env!("CARGO_PKG_NAME").to_owned(), version: env!("CARGO_PKG_VERSION").to_owned() }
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
