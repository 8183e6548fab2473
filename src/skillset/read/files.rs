//! Finding and parsing the inputs and what they include.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Node, Rule, is_name};
use super::{Input, Origin};
use crate::source::syntax::{MAX_NESTING, too_deep};
use crate::source::{Diagnostic, Error, Source, Span, resolve};

/// Every file involved, each parsed once.
#[derive(Default)]
pub struct Files {
    /// Their syntax trees, each after those that it includes.
    pub trees: Vec<Node>,
    /// The trees whose skillsets run, each with the name that replaces its skillset's own.
    pub instances: Vec<(usize, Option<String>)>,
    /// The tree of each finished file, if it could be read.
    known: FxHashMap<PathBuf, Option<usize>>,
    /// The files whose includes are being read.
    open: Vec<PathBuf>,
    /// The trees that run under their own names.
    running: FxHashSet<usize>,
    errors: Vec<Diagnostic>,
}

impl Files {
    pub fn read(inputs: &[Input]) -> Result<Self, Error> {
        let (mut files, mut given) = (Self::default(), FxHashSet::default());
        for Input { origin, instance } in inputs {
            let tree = match origin {
                Origin::File(path) => files.file(path, None),
                Origin::Text(source) => files.text(source, Path::new("")),
            };
            match (tree, instance) {
                (None, _) => {}
                (Some(tree), Some(name)) => files.rename(tree, name),
                (Some(tree), None) if given.insert(tree) => files.run(tree),
                // Given twice, it was perhaps meant as two robots: let its names clash.
                (Some(tree), None) => files.instances.push((tree, None)),
            }
        }
        if files.errors.is_empty() { Ok(files) } else { Err(Error(files.errors)) }
    }

    fn run(&mut self, tree: usize) {
        if self.running.insert(tree) {
            self.instances.push((tree, None));
        }
    }

    fn rename(&mut self, tree: usize, name: &str) {
        let file = self.trees[tree].span.source.name();
        let count = self.trees[tree].all(Rule::skillset).count();
        if !is_name(name) {
            let help = "a name has letters, digits and `_`, and does not start with a digit".to_owned();
            self.errors.push(Diagnostic::error(format!("`{name}` cannot name the skillset of {file}")).help(help));
        } else if count != 1 {
            let message = format!("{file} declares {count} skillsets, and `{name}=` renames a file that declares one");
            self.errors.push(Diagnostic::error(message));
        }
        self.instances.push((tree, Some(name.to_owned())));
    }

    fn file(&mut self, path: &Path, include: Option<&Span>) -> Option<usize> {
        // A pipe has no canonical path.
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(&tree) = self.known.get(&identity) {
            return tree;
        }
        let source = match include {
            Some(span) if self.open.contains(&identity) => {
                Err(Diagnostic::error(format!("{} includes itself", path.display())).at(span, "the cycle closes here"))
            }
            Some(span) if self.open.len() > MAX_NESTING => Err(too_deep(span)),
            Some(span) => Source::read(path).map_err(|error| error.at(span, "included here")),
            None => Source::read(path),
        };
        let source = source.map_err(|error| self.errors.push(error)).ok()?;
        self.open.push(identity);
        let tree = self.text(&source, source.folder());
        self.known.extend(self.open.pop().map(|identity| (identity, tree)));
        tree
    }

    fn text(&mut self, source: &Arc<Source>, folder: &Path) -> Option<usize> {
        let tree = Node::of_skillsets(source).map_err(|error| self.errors.push(error)).ok()?;
        for Node { span, .. } in tree.all(Rule::path) {
            let name = span.text().trim_matches('"');
            let Some(path) = [resolve(folder, name), name.into()].into_iter().find(|path| path.is_file()) else {
                let label = "neither beside this file nor in the working folder";
                self.errors.push(Diagnostic::error(format!("cannot find the included file `{name}`")).at(span, label));
                continue;
            };
            if let Some(included) = self.file(&path, Some(span)) {
                self.run(included);
            }
        }
        self.trees.push(tree);
        Some(self.trees.len() - 1)
    }
}
