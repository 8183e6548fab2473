//! Users' files as text, and the errors that point into them.

mod diagnostic;
pub(crate) mod syntax;

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};

pub use diagnostic::{Diagnostic, Error, suggest};

/// The largest file that is read, in bytes.
pub const MAX_FILE_SIZE: u64 = 256 << 20;

/// The text of one input, under the name that messages call it.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: Vec<usize>,
    sha256: String,
}

impl Source {
    /// Wraps text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl AsRef<str>) -> Arc<Self> {
        Self::decoded(name.into(), text.as_ref(), text.as_ref().as_bytes())
    }

    fn decoded(name: String, text: &str, bytes: &[u8]) -> Arc<Self> {
        let sha256 = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Arc::new(Self { name, text, line_starts, sha256 })
    }

    /// Reads a file in UTF-8, or in the encoding that its byte order mark names.
    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes))
            .map_err(|cause| Diagnostic::error(format!("cannot read {name}: {cause}")))?;
        if bytes.len() as u64 > MAX_FILE_SIZE {
            return Err(Diagnostic::error(format!("{name} is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20)));
        }
        Ok(Self::decoded(name, &encoding_rs::UTF_8.decode(&bytes).0, &bytes))
    }

    /// The path as the user gave it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text, with `\n` between lines.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The SHA-256 hash of the bytes that it was read from, in hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// The stretch of this text between two byte offsets.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { source: self.clone(), range }
    }
}

/// A stretch of a [`Source`]. It displays as `file:line`.
#[derive(Clone)]
pub struct Span {
    /// The text that it is in.
    pub source: Arc<Source>,
    /// Its byte offsets.
    pub range: Range<usize>,
}

impl Span {
    /// The text that it covers.
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.source.line_starts.partition_point(|&start| start <= self.range.start)
    }
}

/// Two spans are equal if they are the same stretch of the same input, even if that was read twice.
impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.source.name == other.source.name
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Source text on one line, without its `//` comments.
pub(crate) fn one_line(text: &str) -> String {
    fn code(line: &str) -> &str {
        let outside_quotes = |&(at, _): &(usize, &str)| line[..at].matches('"').count().is_multiple_of(2);
        line.match_indices("//").find(outside_quotes).map_or(line, |(at, _)| &line[..at])
    }
    text.lines().flat_map(|line| code(line).split_whitespace()).collect::<Vec<_>>().join(" ")
}
