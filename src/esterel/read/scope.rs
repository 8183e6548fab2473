//! What the names in one module stand for, at one point of its text.

use rustc_hash::FxHashMap;

use super::data::Value;
use super::syntax::Node;
use crate::esterel::kernel::{Signal, Trap, Variable};
use crate::source::{Diagnostic, suggest};

/// Things of different kinds may share a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Signal,
    Trap,
    Data,
    Routine,
}

#[derive(Clone)]
pub enum Meaning {
    Signal(Signal),
    /// The signal that is always present.
    Tick,
    /// With the signal that tells its handlers of an exit.
    Trap(Trap, Signal),
    Boolean(Variable),
    Constant(Value),
    /// A sensor, a function, a procedure, or a variable that is not boolean.
    Uninterpreted,
}

pub struct Scope<'a> {
    /// With the level at which each was declared.
    meanings: FxHashMap<(Kind, &'a str), Vec<(usize, Meaning)>>,
    /// What each open level declares.
    levels: Vec<Vec<(Kind, &'a str)>>,
}

impl<'a> Scope<'a> {
    pub fn new() -> Self {
        let tick = ((Kind::Signal, "tick"), vec![(1, Meaning::Tick)]);
        Self { meanings: [tick].into_iter().collect(), levels: vec![Vec::new()] }
    }

    pub fn open(&mut self) {
        self.levels.push(Vec::new());
    }

    pub fn close(&mut self) {
        for name in self.levels.pop().into_iter().flatten() {
            self.meanings.entry(name).or_default().pop();
        }
    }

    pub fn declare(&mut self, kind: Kind, name: &Node<'a>, meaning: Meaning) -> Result<(), Diagnostic> {
        let (level, meanings) = (self.levels.len(), self.meanings.entry((kind, name.text())).or_default());
        if meanings.last().is_some_and(|(declared, _)| *declared == level) {
            return Err(name.error(format!("`{}` is declared twice", name.text()), "again here"));
        }
        meanings.push((level, meaning));
        self.levels[level - 1].push((kind, name.text()));
        Ok(())
    }

    pub fn find(&self, kind: Kind, name: &Node) -> Result<Meaning, Diagnostic> {
        if let Some((_, meaning)) = self.meanings.get(&(kind, name.text())).and_then(|meanings| meanings.last()) {
            return Ok(meaning.clone());
        }
        let noun = match kind {
            Kind::Signal => "signal",
            Kind::Trap => "trap",
            Kind::Data => "variable or constant",
            Kind::Routine => "function or procedure",
        };
        let known = self.meanings.iter().filter(|((of, _), meanings)| *of == kind && !meanings.is_empty());
        let error = name.error(format!("no {noun} is called `{}`", name.text()), "not declared here");
        Err(error.help(suggest(name.text(), known.map(|((_, name), _)| *name))))
    }
}
