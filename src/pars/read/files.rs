//! A mission's file, the files that it imports, and the built-in library.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::syntax::{Rule, Tree};
use crate::skillset::Input;
use crate::source::syntax::{MAX_NESTING, too_deep};
use crate::source::{Diagnostic, Source, Span, resolve, suggest};

/// The modules that `import NAME` loads, each with its text.
pub const LIBRARY: [(&str, &str); 5] = [
    ("pioneer", include_str!("../library/pioneer.pars")),
    ("rooms", include_str!("../library/rooms.pars")),
    ("sensors", include_str!("../library/sensors.pars")),
    ("behaviours", include_str!("../library/behaviours.pars")),
    ("navigation", include_str!("../library/navigation.pars")),
];

/// Adds to an error inside the library that its cause lies outside.
pub fn blame_caller(fault: Diagnostic) -> Diagnostic {
    let is_inside = fault.span().is_some_and(|span| LIBRARY.iter().any(|(_, text)| *text == span.source.text()));
    if !is_inside || fault.advice().is_some() {
        return fault;
    }
    fault.help(
        "this is the built-in library: check the sizes of the constants and arguments that you give it".to_owned(),
    )
}

pub struct File {
    pub tree: Tree,
    pub built_in: bool,
}

/// Every file involved, once, each after those that it imports.
#[derive(Default)]
pub struct Files {
    pub files: Vec<File>,
    /// The skillset files.
    pub skillsets: Vec<Input>,
    pub properties: Vec<Arc<Source>>,
    seen: FxHashSet<PathBuf>,
}

impl Files {
    pub fn read(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let mut files = Self::default();
        files.seen.extend(Path::new(source.name()).canonicalize());
        files.add(source, false, 0)?;
        Ok(files)
    }

    fn add(&mut self, source: &Arc<Source>, built_in: bool, depth: usize) -> Result<(), Diagnostic> {
        let tree = Tree::of_pars(source, Rule::file)?;
        for import in tree.all(Rule::import) {
            let (Tree { rule, span, .. }, instance) = import.parts.split_last().expect("an import names a file");
            let name = span.text().trim_matches('"');
            if depth > MAX_NESTING {
                return Err(too_deep(span));
            } else if *rule == Rule::path {
                self.import(&resolve(source.folder(), name), instance.first(), span, depth)?;
            } else if let Some((_, text)) = LIBRARY.iter().find(|(module, _)| *module == name) {
                if self.seen.insert(name.into()) {
                    self.add(&Source::new(format!("library/{name}.pars"), text), true, depth + 1)?;
                }
            } else {
                let modules = LIBRARY.map(|(module, _)| module);
                let help = suggest(name, modules)
                    .unwrap_or_else(|| format!("it has {}; a file's name goes in quotes", modules.join(", ")));
                return Err(Diagnostic::error(format!("the library has no module `{name}`"))
                    .at(span, "here")
                    .help(help));
            }
        }
        self.files.push(File { tree, built_in });
        Ok(())
    }

    /// A file's extension tells whether it holds skillsets, properties or PARS.
    fn import(&mut self, path: &Path, instance: Option<&Tree>, span: &Span, depth: usize) -> Result<(), Diagnostic> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if let Some(name) = instance.filter(|_| extension != "rl") {
            return Err(
                Diagnostic::error("only a skillset can be given a name").at(&name.span, "this needs a .rl file")
            );
        }
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if !self.seen.insert(instance.iter().fold(identity, |path, name| path.join(name.text()))) {
            return Ok(());
        }
        let imported = Source::read(path).map_err(|error| error.at(span, "imported here"))?;
        match extension.to_str() {
            Some("rl") => {
                self.skillsets.push(instance.iter().fold(Input::file(path), |it, name| it.named(name.text())))
            }
            Some("props") => self.properties.push(imported),
            _ => self.add(&imported, false, depth + 1)?,
        }
        Ok(())
    }
}
