//! From text to a [`Program`]: parsing, imports and names.

mod calls;
mod expression;
mod files;
mod guarantee;
mod process;
mod skills;
mod syntax;
mod texts;

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use files::{File, Files};
pub use files::{LIBRARY, blame_caller};
use syntax::{Rule, Tree};

use super::flow::constant;
use super::program::{Function, Local, Program, Skills};
use crate::source::{Diagnostic, Error, Source, suggest};

type Result<T, E = Diagnostic> = std::result::Result<T, E>;
type Names<'a> = IndexMap<&'a str, &'a Tree>;

/// Reads a mission, with other values for some constants. Gives the files that it read too.
pub fn read(source: &Arc<Source>, settings: &[(String, String)]) -> Result<(Program, Vec<Arc<Source>>), Error> {
    let Files { files, skillsets, properties, .. } = Files::read(source)?;
    let mut reader = Reader {
        functions: declare(&files, [Rule::constant, Rule::function])?,
        processes: declare(&files, [Rule::definition, Rule::machine])?,
        ..Reader::default()
    };
    let settings = reader.texts(settings)?;
    let settings: IndexMap<_, _> = settings.iter().map(|(name, value)| reader.setting(name, value)).try_collect()?;
    let mission = &files.last().expect("the mission's own file is read").tree;

    every(reader.functions.clone(), |(name, tree)| reader.function(tree, settings.get(name)))?;
    reader.skillsets(&files, &skillsets, properties)?;
    reader.processes()?;
    reader.skills(&files)?;
    for index in 0..reader.program.functions.len() {
        if reader.functions[index].rule == Rule::constant {
            let value = constant(&reader.program, &reader.program.functions[index].body)?;
            reader.program.functions[index].value = Some(value);
        }
    }
    reader.system(mission)?;
    reader.guarantees(mission)?;
    reader.heed_unused(mission);
    let sources = files.iter().filter(|file| !file.built_in).map(|file| file.tree.span.source.clone());
    let sources = texts::sources(&reader.program).into_iter().chain(sources);
    let sources = reader.program.skills.iter().flat_map(Skills::sources).cloned().chain(sources).collect();
    Ok((reader.program, sources))
}

/// Does something for each item, and gathers all the faults.
fn every<T>(items: impl IntoIterator<Item = T>, action: impl FnMut(T) -> Result<()>) -> Result<(), Error> {
    let faults = items.into_iter().map(action).filter_map(Result::err).collect_vec();
    if faults.is_empty() { Ok(()) } else { Err(Error(faults)) }
}

/// The definitions of two kinds that share a name space. A user's definition replaces the library's.
fn declare(files: &[File], rules: [Rule; 2]) -> Result<Names<'_>> {
    let of = |built_in| {
        let items = files.iter().filter(|file| file.built_in == built_in).flat_map(|file| &file.tree.parts);
        distinct(items.filter(|item| rules.contains(&item.rule)))
    };
    Ok(of(true)?.into_iter().chain(of(false)?).collect())
}

/// The items by name, if no name is repeated.
fn distinct<'a>(items: impl IntoIterator<Item = &'a Tree>) -> Result<Names<'a>> {
    let mut names = Names::new();
    for item in items {
        let name = item.name();
        if let Some(first) = names.insert(name.text(), item).map(Tree::name) {
            let error = Diagnostic::error(format!("`{}` is defined twice", name.text())).at(&name.span, "again here");
            return Err(error.at(&first.span, "first here").help(format!("the first is at {}", first.span)));
        }
    }
    Ok(names)
}

fn unknown<'a>(kind: &str, name: &Tree, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let error = Diagnostic::error(format!("unknown {kind} `{}`", name.text()));
    error.at(&name.span, "not defined").help(suggest(name.text(), known))
}

/// Refuses a list of the wrong length.
fn count(user: &Tree, noun: &str, wanted: usize, given: usize) -> Result<()> {
    if wanted == given {
        return Ok(());
    }
    let message = format!("`{}` takes {wanted} {noun}{}", user.name().text(), if wanted == 1 { "" } else { "s" });
    Err(Diagnostic::error(message).at(&user.span, format!("{given} given")))
}

#[derive(Default)]
struct Reader<'a> {
    program: Program,
    functions: Names<'a>,
    texts: texts::Texts<'a>,
    processes: Names<'a>,
    /// The definition that is being read.
    owner: &'a str,
    /// The variables that are visible, innermost last.
    scope: Vec<(&'a str, Local)>,
    /// By position: the constants and functions that some expression names.
    used: FxHashSet<usize>,
    /// Once the guarantees are being read: whether the system calls each process.
    called: Option<Vec<bool>>,
    skills: skills::Descriptions<'a>,
}

impl<'a> Reader<'a> {
    /// Starts on a definition.
    fn enter(&mut self, owner: &'a str, parameters: &'a [Tree]) -> Result<Vec<Local>> {
        self.owner = owner;
        self.scope.clear();
        self.bind(parameters)
    }

    fn bind(&mut self, names: &'a [Tree]) -> Result<Vec<Local>> {
        let bind = |name: &'a str| {
            let local = self.local(format!("{}.{name}", self.owner));
            self.scope.push((name, local));
            local
        };
        Ok(distinct(names)?.into_keys().map(bind).collect())
    }

    fn local(&mut self, name: String) -> Local {
        self.program.locals.push(name);
        self.program.locals.len() - 1
    }

    fn setting<'s>(&self, name: &'s str, value: &str) -> Result<(&'s str, Tree)> {
        let constants = || self.functions.iter().filter(|(_, tree)| tree.rule == Rule::constant).map(|(name, _)| *name);
        if !constants().contains(&name) {
            let error = Diagnostic::error(format!("the mission has no constant `{name}` to set"));
            return Err(error.help(suggest(name, constants().chain(self.texts.keys().copied()))));
        }
        let value = Tree::of_pars(&Source::new(format!("--set {name}"), value), Rule::bare_value);
        let help = "a value is a number with no unit, a vector such as [1, 2], or an expression";
        Ok((name, value.map_err(|fault| fault.help(help.to_owned()))?))
    }

    fn function(&mut self, tree: &'a Tree, setting: Option<&Tree>) -> Result<()> {
        let name = tree.name().text();
        let parameters = self.enter(name, tree.list(Rule::ports, 0))?;
        let body = self.expression(setting.unwrap_or(tree).parts.last().expect("a definition ends with its value"))?;
        self.program.functions.push(Function { parameters, body, value: None });
        Ok(())
    }

    /// Warns of the mission's own constants that change nothing, as a misspelt one of the library's does.
    fn heed_unused(&mut self, mission: &Tree) {
        let names = mission.all(Rule::constant).map(Tree::name);
        let unused =
            names.filter(|name| self.functions.get_index_of(name.text()).is_some_and(|at| !self.used.contains(&at)));
        for name in unused.take(20) {
            let near = suggest(name.text(), self.used.iter().filter_map(|&at| Some(*self.functions.get_index(at)?.0)));
            let warning = Diagnostic::warning(format!("nothing uses the constant `{}`", name.text()));
            self.program.warnings.push(warning.at(&name.span, "defined here").help(near));
        }
    }

    fn system(&mut self, mission: &'a Tree) -> Result<()> {
        match mission.all(Rule::system).collect_vec()[..] {
            [system] => {
                self.enter("system", &[])?;
                self.program.system = self.process(&system.parts[0])?;
                Ok(())
            }
            [] => Err(Diagnostic::error(format!("{} has no `system` line", mission.span.source.name()))
                .help("name the processes that run, as in `system Mission # Robot<0>`".to_owned())),
            [first, second, ..] => Err(Diagnostic::error("a mission has one `system` line")
                .at(&second.span, "the second")
                .at(&first.span, "the first")),
        }
    }
}
