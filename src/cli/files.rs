//! Writing files: whole or not at all, and never over an input.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use skillcheck::source::{Diagnostic, Source};

use super::project;

/// The file that is being filled, or was last.
static DRAFT: Mutex<Option<PathBuf>> = Mutex::new(None);

/// The extensions of what people write by hand.
const HANDWRITTEN: [&str; 9] = ["rl", "props", "strl", "pars", "net", "pnml", "toml", "yaml", "yml"];
/// Those of inputs that can be reports too, though never pages.
const DATA: [&str; 3] = ["xml", "json", "csv"];

/// Refuses a path that is one of the inputs, or that could not be written for want of its folder. It refuses any other
/// model too, unless that is the `own` kind of the output: `--html *.rl` must not cost the first of those files.
pub fn vet<'a>(path: &Path, own: &str, mut inputs: impl Iterator<Item = &'a Arc<Source>>) -> Result<(), Diagnostic> {
    let is_target =
        |input: &str| fs::canonicalize(input).is_ok_and(|input| fs::canonicalize(path).is_ok_and(|path| path == input));
    if inputs.any(|source| is_target(source.name())) || path.ends_with(project::FILE_NAME) {
        return Err(Diagnostic::error(format!("{} is an input, so it is not written over", path.display())));
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_among = |kinds: &[&str]| kinds.iter().any(|kind| extension == *kind);
    if extension != own && (is_among(&HANDWRITTEN) || own == "html" && is_among(&DATA)) && path.is_file() {
        let fault = Diagnostic::error(format!("{} looks like an input, so it is not written over", path.display()));
        return Err(
            fault.help("the option takes the name of the file to write; if it is this one, remove it first".to_owned())
        );
    }
    fs::metadata(folder(path)).map(drop).map_err(|cause| unwritable(path, cause))
}

/// Puts the content in a new file beside the path, then renames it.
pub fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        content(&mut out).and_then(|()| out.flush())
    };
    let replace = || {
        // A device or a pipe must stay what it is, and a link must keep pointing at the file.
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return fill(&File::create(path)?);
        }
        let target = target(path);
        let draft = tempfile::Builder::new().make_in(folder(&target), |draft| {
            let mut noted = noted_draft();
            File::create_new(draft).inspect(|_| *noted = Some(draft.to_owned()))
        })?;
        fill(draft.as_file())?;
        let _undisturbed = noted_draft();
        draft.persist(&target)?;
        Ok(())
    };
    replace().map_err(|cause| unwritable(path, cause))
}

/// Removes the file that is being filled, for an exit in haste. While the result is held, no file is begun or finished.
pub fn abandon() -> impl Sized {
    let draft = noted_draft();
    let _ = draft.as_ref().map(fs::remove_file);
    draft
}

fn noted_draft() -> MutexGuard<'static, Option<PathBuf>> {
    DRAFT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The file that a path leads to, whether or not it exists yet.
pub fn target(path: &Path) -> PathBuf {
    let in_folder = |_| fs::canonicalize(folder(path)).map(|folder| folder.join(path.file_name().unwrap_or_default()));
    fs::canonicalize(path).or_else(in_folder).unwrap_or_else(|_| path.to_owned())
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

fn unwritable(path: &Path, cause: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_abandoned_leaves_the_old_one_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let (path, files) = (folder.path().join("report"), || fs::read_dir(&folder).unwrap().count());
        fs::write(&path, "old").unwrap();
        let written = write(&path, |out| {
            assert_eq!(files(), 2);
            drop(abandon());
            assert_eq!(files(), 1);
            out.write_all(b"new")
        });
        assert!(written.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }
}
