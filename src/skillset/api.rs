//! The signatures of the front end, ahead of their bodies.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Cause, Finding, Kind, Label, System};
use crate::engine::{Answer, Limit, Question};
use crate::logic::Vocabulary;
use crate::net::{Condition, Net, Note, TransitionId};
use crate::source::{Diagnostic, Error, Source, Span};

/// One `.rl` text to load.
#[derive(Clone, Debug)]
pub struct Input;

impl Input {
    /// A file.
    pub fn file(_path: impl Into<PathBuf>) -> Self {
        Self
    }

    /// Text in memory. Its includes are looked for in the working folder.
    pub fn text(_source: Arc<Source>) -> Self {
        Self
    }

    /// Loads its one skillset under another name.
    pub fn named(self, _instance: impl Into<String>) -> Self {
        self
    }
}

/// What [`load`] read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The skillsets.
    pub system: System,
    /// What is legal but unlikely to be meant.
    pub warnings: Vec<Diagnostic>,
    /// Every text read, included files too.
    pub sources: Vec<Arc<Source>>,
}

/// Reads skillsets and resolves their names.
pub fn load(_inputs: &[Input]) -> Result<Loaded, Error> {
    Err(Diagnostic::error("skillsets cannot be read yet").into())
}

/// Builds the net that takes the manager's steps.
pub fn compile(_system: System) -> Result<Compiled, Error> {
    Err(Diagnostic::error("skillsets cannot be compiled yet").into())
}

/// Skillsets and their net.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The skillsets.
    pub system: System,
    /// Its groups are the resources, then the skills' phases (`ready`, `running`, `interrupting`), then a scratch.
    pub net: Net,
    /// The names that formulas can use.
    pub vocabulary: Vocabulary,
}

/// What happened within one step.
#[derive(Clone, Debug)]
pub struct Explanation<'a> {
    /// Where the action is declared.
    pub span: &'a Span,
    /// Whether the action interrupts a skill that has no `interrupt` block.
    pub undeclared: bool,
    /// The skills that invariants stopped, in order.
    pub stopped: Vec<Stop<'a>>,
    /// The endings and invariants whose effects were skipped as infeasible.
    pub skipped: Vec<&'a Label>,
}

/// A skill that was stopped.
#[derive(Clone, Debug)]
pub struct Stop<'a> {
    /// The skill.
    pub skill: &'a Label,
    /// Its invariants that were false.
    pub invariants: Vec<&'a Label>,
}

impl Compiled {
    /// Explains a step from the notes that [`Net::fire_noting`] passed.
    pub fn explain(&self, _action: TransitionId, _notes: &[Note]) -> Explanation<'_> {
        unimplemented!()
    }

    /// The built-in checks, posed on `net`: this net, perhaps with narrower guards. A check that cannot find
    /// anything, whatever is reachable, is left out.
    pub fn checks<'a>(&'a self, net: &'a Net) -> Vec<Check<'a>> {
        vec![Check::deadlock(net)]
    }

    /// Asks the lints' questions over all values of the resources, reachable or not.
    pub fn lint(&self) -> Result<Vec<Lint>, Error> {
        Ok(Vec::new())
    }
}

/// One built-in check of one subject.
#[derive(Clone, Debug)]
pub struct Check<'a> {
    /// The check.
    pub kind: Kind,
    /// What it is about. Only a deadlock has no subject.
    pub subject: Option<Label>,
    _net: &'a Net,
}

impl<'a> Check<'a> {
    /// The check for deadlocks, which suits any net.
    pub fn deadlock(net: &'a Net) -> Self {
        Self { kind: Kind::Deadlock, subject: None, _net: net }
    }

    /// What to ask the engine. Offending states in which `accepted` holds do not count; for a step, that is the
    /// state before it. The number of questions does not depend on `accepted`.
    pub fn questions(&self, _accepted: &Condition) -> Vec<Question> {
        Vec::new()
    }

    /// What the answers to those questions show, if anything.
    pub fn finding(&self, _answers: &[Answer]) -> Result<Option<Finding>, Limit> {
        Ok(None)
    }
}

/// What one lint found about one subject.
#[derive(Clone, Debug)]
pub struct Lint {
    /// The lint.
    pub kind: Kind,
    /// What it is about.
    pub subject: Label,
    /// What is wrong, in one line.
    pub message: String,
    /// Resources and the states that show it. The other resources make no difference.
    pub example: Vec<(String, String)>,
    /// What to change.
    pub cause: Cause,
    /// The states that show it, if it needs one: when none of them is reachable, it does no harm today.
    pub shown_by: Option<Condition>,
}
