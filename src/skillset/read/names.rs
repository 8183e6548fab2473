//! Scopes of names, and the faults found in them.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxHashSet;

use super::syntax::{Node, Rule};
use crate::source::{Diagnostic, Error, Span, suggest};

/// The most errors, and the most warnings, that are shown.
const MAX_SHOWN: usize = 100;
/// The longest name, in bytes. Each action's name repeats its skillset's and its skill's.
const MAX_NAME: usize = 1000;

/// The errors and warnings so far.
#[derive(Default)]
pub struct Faults {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// The places at fault. A file that runs under several names is resolved for each, but blamed once.
    blamed: FxHashSet<*const u8>,
    unshown: usize,
}

impl Faults {
    /// Records an error at a place, unless it has one already.
    pub fn error(&mut self, place: &Span, error: impl FnOnce() -> Diagnostic) {
        if !self.blamed.insert(place.text().as_ptr()) {
            return;
        }
        if self.errors.len() < MAX_SHOWN { self.errors.push(error()) } else { self.unshown += 1 }
    }

    /// Records a warning at a place, unless it has one already.
    pub fn warn(&mut self, place: &Span, warning: Diagnostic) {
        if self.warnings.len() < MAX_SHOWN && self.blamed.insert(place.text().as_ptr()) {
            self.warnings.push(warning);
        }
    }

    /// The child of `parent` that may be given at most once.
    pub fn single<'a>(&mut self, parent: &'a Node, rule: Rule, keyword: &str) -> Option<&'a Node> {
        let mut nodes = parent.all(rule);
        let first = nodes.next()?;
        for again in nodes.map(Node::head) {
            self.error(again, || {
                Diagnostic::error(format!("`{keyword}` is given twice"))
                    .at(again, "again here")
                    .at(first.head(), "first here")
            });
        }
        Some(first)
    }

    /// The warnings, if there is no error.
    pub fn finish(mut self) -> Result<Vec<Diagnostic>, Error> {
        if self.errors.is_empty() {
            return Ok(self.warnings);
        }
        self.errors.sort_by_cached_key(|error| error.span().map(|at| (at.source.name().to_owned(), at.range.start)));
        if self.unshown > 0 {
            self.errors.push(Diagnostic::error(format!("{} more errors are not shown", self.unshown)));
        }
        Err(Error(self.errors))
    }
}

/// The things of one kind that one scope declares, each with the number of its declaration.
pub struct Scope<'a> {
    kind: &'static str,
    names: IndexMap<&'a str, (usize, &'a Span)>,
}

impl<'a> Scope<'a> {
    /// Declares the name that each node starts with.
    pub fn new(kind: &'static str, nodes: impl Iterator<Item = &'a Node>, faults: &mut Faults) -> Self {
        let mut names = IndexMap::<_, (_, &Span)>::new();
        for (number, name) in nodes.map(Node::head).enumerate() {
            match names.entry(name.text()) {
                Entry::Vacant(entry) => drop(entry.insert((number, name))),
                Entry::Occupied(first) => faults.error(name, || twice(kind, name.text(), name, first.get().1)),
            }
        }
        Self { kind, names }
    }

    /// The number of a name's declaration. `owner` says whose scope this is: "this skillset".
    pub fn find(&self, name: &Span, owner: &str, faults: &mut Faults) -> Option<usize> {
        let found = self.names.get(name.text()).map(|&(number, _)| number);
        if found.is_none() {
            faults.error(name, || {
                let (kind, known) = (self.kind, self.names.keys().copied());
                let listed = || format!("the {kind}s are {}", known.clone().collect::<Vec<_>>().join(", "));
                let help = suggest(name.text(), known.clone()).or_else(|| (1..=8).contains(&known.len()).then(listed));
                let error = Diagnostic::error(format!("unknown {kind} `{}`", name.text()));
                error.at(name, format!("{owner} has no such {kind}")).help(help)
            });
        }
        found
    }
}

/// The error for a second declaration of one name.
pub fn twice(kind: &str, name: &str, again: &Span, first: &Span) -> Diagnostic {
    let error = Diagnostic::error(format!("{kind} `{name}` is declared twice"));
    error.at(again, format!("first declared at {first}"))
}

/// A name's text, cut short if it is over the limit.
pub fn bounded<'a>(name: &'a Span, faults: &mut Faults) -> &'a str {
    if name.range.len() <= MAX_NAME {
        return name.text();
    }
    let start = name.source.span(name.range.start..name.range.start);
    faults.error(name, || {
        Diagnostic::error(format!("this name is longer than the limit of {MAX_NAME} bytes")).at(&start, "here")
    });
    ""
}
