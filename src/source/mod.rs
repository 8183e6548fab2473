//! Users' files as text, and the errors that point into them.

mod decode;
mod diagnostic;
mod lines;
pub(crate) mod provenance;
pub(crate) mod syntax;

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

pub use diagnostic::{Diagnostic, Error, suggest};
pub use lines::Lines;

/// The largest file that is read, in bytes.
pub const MAX_FILE_SIZE: u64 = 256 << 20;
/// Lines are counted once for each stretch of this many bytes.
const STRETCH: usize = 256;

/// The text of one input, under the name that messages call it.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    /// The number of the line on which each stretch begins.
    lines: Vec<usize>,
    sha256: String,
}

impl Source {
    /// Wraps text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl AsRef<str>) -> Arc<Self> {
        Self::decoded(name.into(), text.as_ref().into(), text.as_ref().as_bytes())
    }

    fn decoded(name: String, text: Cow<str>, bytes: &[u8]) -> Arc<Self> {
        let sha256 = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let text = decode::tidy(text).into_owned();
        let mut lines = vec![1];
        for stretch in text.as_bytes().chunks(STRETCH) {
            lines.push(lines[lines.len() - 1] + line_ends(stretch));
        }
        Arc::new(Self { name, text, lines, sha256 })
    }

    /// Reads a file in UTF-8, or in the encoding that its byte order mark or its XML declaration names. An empty file
    /// is refused, as what a failed copy or export leaves behind.
    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let (name, bytes) = (path.display().to_string(), contents(path)?);
        let text = decode::decode(&bytes);
        if text.trim().is_empty() {
            Err(Diagnostic::error(format!("{name} is empty")))
        } else if text.chars().take(16).any(|c| c == '\0') {
            let fault = Diagnostic::error(format!("{name} is not text, or is UTF-16 without a byte order mark"));
            Err(fault.help("save it as UTF-8 text, or a spreadsheet as CSV".to_owned()))
        } else {
            Ok(Self::decoded(name, text, &bytes))
        }
    }

    /// Reads a file that is not text. It counts as an input, with a name and a hash but no lines.
    pub fn read_binary(path: &Path) -> Result<(Arc<Self>, Vec<u8>), Diagnostic> {
        let bytes = contents(path)?;
        Ok((Self::decoded(path.display().to_string(), "".into(), &bytes), bytes))
    }

    /// The path as the user gave it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The folder of that path, from which the paths in the text start.
    #[doc(hidden)]
    pub fn folder(&self) -> &Path {
        Path::new(&self.name).parent().unwrap_or("".as_ref())
    }

    /// The whole text, with `\n` between lines and a plain space for each no-break space.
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

    /// The text that it covers, by [`one_line`].
    pub(crate) fn one_line(&self) -> String {
        one_line(self.text())
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        let (Source { text, lines, .. }, at) = (&*self.source, self.range.start);
        lines[at / STRETCH] + line_ends(&text.as_bytes()[at - at % STRETCH..at])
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

fn line_ends(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

/// A file's bytes, unless it has too many.
fn contents(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let size = File::open(path).and_then(|file| match file.metadata()?.len() {
        size if size > MAX_FILE_SIZE => Ok(size),
        size => {
            bytes.try_reserve(size as usize)?;
            // A pipe or a device tells no size.
            Ok(file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)? as u64)
        }
    });
    if size.map_err(|cause| Diagnostic::error(format!("cannot read {name}: {cause}")))? > MAX_FILE_SIZE {
        return Err(Diagnostic::error(format!("{name} is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20)));
    }
    Ok(bytes)
}

/// Source text on one line, without its `//` comments.
pub(crate) fn one_line(text: &str) -> String {
    fn code(line: &str) -> &str {
        let mut quoted = false;
        let comment = line.match_indices(['"', '/']).find(|&(at, mark)| {
            quoted ^= mark == "\"";
            !quoted && line[at..].starts_with("//")
        });
        comment.map_or(line, |(at, _)| &line[..at])
    }
    text.lines().flat_map(|line| code(line).split_whitespace()).collect::<Vec<_>>().join(" ")
}

/// The path that a file in `folder` means by `name`. A folder and the `..` after it cancel, unless that folder is a link.
#[doc(hidden)]
pub fn resolve(folder: &Path, name: impl AsRef<Path>) -> PathBuf {
    let mut path = PathBuf::new();
    for part in folder.join(name).components() {
        if part == Component::ParentDir && path.file_name().is_some() && path.is_dir() && !path.is_symlink() {
            path.pop();
        } else {
            path.push(part);
        }
    }
    path
}
