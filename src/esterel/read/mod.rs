//! Reads modules, and puts each one where it is run.

mod data;
mod scope;
mod statements;
mod syntax;

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub use syntax::SKIPPED;

use super::kernel::{Program, Relation, Signal, Statement, Symbols, Trap, Variable};
use crate::source::{Diagnostic, Source, Span, suggest};
use scope::{Kind, Meaning, Scope};
use syntax::{Node, Rule};

/// How long the text may be, in bytes, once each `run` is replaced by its module.
const MAX_EXPANSION: usize = 4 << 20;

struct Reader<'a> {
    modules: IndexMap<&'a str, Node<'a>>,
    symbols: Symbols,
    scope: Scope<'a>,
    /// The signals that only the environment can emit.
    pure_inputs: FxHashSet<Signal>,
    /// Each use of a variable, and whether it sets it.
    accesses: Vec<(Variable, bool, Span)>,
    /// Each with whether it has handlers.
    open_traps: Vec<(Trap, bool)>,
    /// The modules that the text at hand is in.
    running: Vec<&'a str>,
    depth: usize,
    expansion: usize,
}

pub fn read(sources: &[Arc<Source>], main: Option<&str>) -> Result<Program, Diagnostic> {
    let mut modules = IndexMap::new();
    for source in sources {
        if source.text().len() > MAX_EXPANSION {
            return Err(too_long());
        }
        for module in Node::parse(source)?.all(Rule::module) {
            let name = module.name();
            if let Some(first) = modules.insert(name.text(), module) {
                let error = name.error(format!("two modules are called `{}`", name.text()), "the second");
                return Err(error.help(format!("the first is at {}", first.span())));
            }
        }
    }
    let (symbols, pure_inputs, accesses, open_traps, running) = Default::default();
    let scope = Scope::new();
    let reader = Reader { modules, symbols, scope, pure_inputs, accesses, open_traps, running, depth: 0, expansion: 0 };
    let main = main.map_or_else(|| reader.outermost(), |name| reader.module(name))?;
    reader.program(&main)
}

fn too_long() -> Diagnostic {
    let limit = MAX_EXPANSION >> 20;
    Diagnostic::error(format!("with each `run` written out, the program is longer than the limit of {limit} MiB"))
}

impl<'a> Reader<'a> {
    fn module(&self, name: &str) -> Result<Node<'a>, Diagnostic> {
        self.modules.get(name).cloned().ok_or_else(|| {
            let help = suggest(name, self.modules.keys().copied());
            let help = help.unwrap_or_else(|| "if it is in another file, name that file too".to_owned());
            Diagnostic::error(format!("no module is called `{name}`")).help(help)
        })
    }

    /// The module that no other runs. If all are run, reading the first shows the cycle.
    fn outermost(&self) -> Result<Node<'a>, Diagnostic> {
        let (mut run, mut unread) = (FxHashSet::default(), self.modules.values().cloned().collect_vec());
        while let Some(node) = unread.pop() {
            run.extend(node.all(Rule::name).next_back().filter(|_| node.rule() == Rule::run).map(|name| name.text()));
            unread.extend(node.children());
        }
        match self.modules.keys().filter(|name| !run.contains(*name)).collect_vec()[..] {
            [] => self.module(self.modules.keys().next().unwrap_or(&"")),
            [only] => self.module(only),
            ref several => {
                let (first, names) =
                    (&self.modules[several[0]], several.iter().take(8).map(|it| format!("`{it}`")).join(", "));
                let help = format!("choose one as in `{}={}`", several[0], first.span().source.name());
                Err(Diagnostic::error(format!("several modules could be the main one: {names}")).help(help))
            }
        }
    }

    fn program(mut self, main: &Node<'a>) -> Result<Program, Diagnostic> {
        self.declare_data(main, &mut FxHashMap::default())?;
        let (mut inputs, mut outputs) = (IndexMap::new(), Vec::new());
        for (direction, declared) in interface(main) {
            let signal = self.declare_signal(&declared)?;
            inputs.extend((direction != Rule::outputs).then(|| (declared.name().text(), signal)));
            outputs.extend((direction != Rule::inputs).then_some(signal));
            self.pure_inputs.extend((direction == Rule::inputs).then_some(signal));
        }
        let position = |name: Node| {
            let fault = || name.error(format!("no input is called `{}`", name.text()), "a relation is about inputs");
            inputs.get_index_of(name.text()).ok_or_else(fault)
        };
        let mut relations = Vec::new();
        for relation in main.all(Rule::relations).flat_map(|relations| relations.children()) {
            let signals: Vec<_> = relation.all(Rule::name).map(position).try_collect()?;
            match relation.rule() {
                Rule::implication => relations.push(Relation::Implication(signals[0], signals[1])),
                Rule::exclusion => relations.push(Relation::Exclusion(signals)),
                _ => {}
            }
        }
        self.running.push(main.name().text());
        let body = self.body(main)?;
        Ok(Program { body, symbols: self.symbols, inputs: inputs.into_values().collect(), outputs, relations })
    }

    fn declare_signal(&mut self, declared: &Node<'a>) -> Result<Signal, Diagnostic> {
        self.ignore_values(declared)?;
        let signal = self.symbols.signal(declared.name().span());
        self.scope.declare(Kind::Signal, &declared.name(), Meaning::Signal(signal)).map(|()| signal)
    }

    /// Declares a module's sensors, functions, procedures and constants, and takes their renamings from `renamed`.
    fn declare_data(&mut self, module: &Node<'a>, renamed: &mut Renamed<'a>) -> Result<(), Diagnostic> {
        let listed = |list, rule| module.all(list).flat_map(move |list| list.all(rule));
        for (kind, list, rule) in
            [(Kind::Signal, Rule::sensors, Rule::declared), (Kind::Routine, Rule::routines, Rule::routine)]
        {
            for name in listed(list, rule).map(|one| one.name()) {
                renamed.remove(&(kind, name.text()));
                self.scope.declare(kind, &name, Meaning::Uninterpreted)?;
            }
        }
        let constants = listed(Rule::constants, Rule::typed);
        for (kind, constant) in
            constants.flat_map(|typed| typed.all(Rule::initialized).map(move |it| (typed.last(), it)))
        {
            let meaning = match renamed.remove(&(Kind::Data, constant.name().text())) {
                Some((_, meaning)) => meaning,
                None => self.constant(constant.find(Rule::expression))?,
            };
            // A float may be written as `1`, but does not divide as an integer does.
            let meaning = if matches!(kind.text(), "float" | "double") { self.constant(None)? } else { meaning };
            self.scope.declare(Kind::Data, &constant.name(), meaning)?;
        }
        Ok(())
    }

    /// The module's own text, with its interface bound to the signals at the place of the `run`.
    fn run(&mut self, run: &Node<'a>) -> Result<Statement, Diagnostic> {
        let name = run.all(Rule::name).next_back().expect("the grammar requires a name");
        let module = self.module(name.text()).map_err(|fault| fault.at(&name.span(), "unknown module"))?;
        if self.running.contains(&name.text()) {
            return Err(name.error(format!("module `{}` runs itself", name.text()), "here"));
        }
        self.expansion += module.text().len();
        if self.expansion > MAX_EXPANSION {
            return Err(too_long().at(&run.span(), "the limit is passed here"));
        }
        let mut renamed = self.renamings(run)?;
        let outer = std::mem::replace(&mut self.scope, Scope::new());
        self.declare_data(&module, &mut renamed)?;
        for formal in interface(&module).map(|(_, declared)| declared.name()) {
            let actual = renamed.remove(&(Kind::Signal, formal.text())).map(|(_, actual)| actual);
            let actual = actual.or_else(|| outer.find(Kind::Signal, &formal).ok()).ok_or_else(|| {
                let (module, signal) = (name.text(), formal.text());
                run.error(format!("module `{module}` needs a signal `{signal}`"), "none is declared here")
                    .help(format!("declare it, or give another in its place: `run {module} [signal OTHER / {signal}]`"))
            })?;
            self.scope.declare(Kind::Signal, &formal, actual)?;
        }
        if let Some((formal, _)) = renamed.into_values().min_by_key(|(formal, _)| formal.span().range.start) {
            let message = format!("module `{}` declares no `{}`", name.text(), formal.text());
            return Err(formal.error(message, "the module's own name goes after the `/`"));
        }
        self.running.push(name.text());
        let body = self.body(&module);
        self.running.pop();
        self.scope = outer;
        body
    }

    /// Types are not interpreted, so their renamings change nothing.
    fn renamings(&mut self, run: &Node<'a>) -> Result<Renamed<'a>, Diagnostic> {
        let mut renamed = Renamed::default();
        for list in run.all(Rule::renamings).filter(|list| !list.has(Rule::kw_type)) {
            let [of_signals, of_constants] = [Rule::kw_signal, Rule::kw_constant].map(|keyword| list.has(keyword));
            for renaming in list.all(Rule::renaming) {
                let (actual, formal) = (renaming.find(Rule::factor), renaming.name());
                let (kind, meaning) = if of_signals {
                    let name = actual.and_then(|actual| actual.children().exactly_one().ok());
                    let name = name.ok_or_else(|| renaming.error("a signal is needed before the `/`", "here"))?;
                    (Kind::Signal, self.scope.find(Kind::Signal, &name)?)
                } else if of_constants {
                    (Kind::Data, self.constant(actual)?)
                } else {
                    (Kind::Routine, Meaning::Uninterpreted)
                };
                if renamed.insert((kind, formal.text()), (formal.clone(), meaning)).is_some() {
                    return Err(formal.error(format!("`{}` is renamed twice", formal.text()), "again here"));
                }
            }
        }
        Ok(renamed)
    }
}

/// What a `run` puts in the place of some of its module's names, with where it names each.
type Renamed<'a> = FxHashMap<(Kind, &'a str), (Node<'a>, Meaning)>;

/// The signals of a module's interface, each with the rule of its list.
fn interface<'a>(module: &Node<'a>) -> impl Iterator<Item = (Rule, Node<'a>)> + use<'a> {
    let lists = module.children().filter(|it| [Rule::inputs, Rule::outputs, Rule::inputoutputs].contains(&it.rule()));
    lists.flat_map(|list| std::iter::repeat(list.rule()).zip(list.all(Rule::declared)))
}
