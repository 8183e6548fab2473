//! The few statements that all others are reduced to, with every name resolved and every module put in its place.

use std::ops::Range;

use crate::net::{Condition, GroupId};
use crate::source::Span;

/// A position in [`Symbols::signals`].
pub type Signal = usize;
/// A boolean variable, or one bit of a counter.
pub type Variable = usize;
pub type Trap = usize;

/// A group and a number: a place where a thread can rest between instants, or a variable that is true.
pub type Point = (GroupId, u32);

/// The main module, with those that it runs.
pub struct Program {
    pub body: Statement,
    pub symbols: Symbols,
    pub inputs: Vec<Signal>,
    pub outputs: Vec<Signal>,
    pub relations: Vec<Relation>,
}

/// What the environment promises about the inputs, which are given by their positions in [`Program::inputs`].
pub enum Relation {
    Exclusion(Vec<usize>),
    Implication(usize, usize),
}

/// All that has been declared.
#[derive(Default)]
pub struct Symbols {
    /// The name of each, where it is declared.
    pub signals: Vec<Span>,
    pub variables: usize,
    pub traps: usize,
}

impl Symbols {
    pub fn signal(&mut self, name: Span) -> Signal {
        self.signals.push(name);
        self.signals.len() - 1
    }

    pub fn variable(&mut self) -> Variable {
        self.variables += 1;
        self.variables - 1
    }

    pub fn trap(&mut self) -> Trap {
        self.traps += 1;
        self.traps - 1
    }
}

/// The fields that say where a thread rests are filled in by [`Threads`](super::threads::Threads).
#[derive(Default)]
pub enum Statement {
    #[default]
    Nothing,
    Pause(Option<Point>),
    Emit(Signal, Span),
    Assign(Variable, Expr),
    /// The first statement whose test passes, or else the last.
    If(Vec<(Test, Statement)>, Box<Statement>),
    Sequence(Vec<Statement>),
    /// With the point where the parent rests, and the thread of each branch.
    Parallel(Vec<Statement>, Option<(Point, Vec<GroupId>)>),
    Loop(Box<Statement>, Span),
    /// A body, and what follows the exit of each trap. Of several exits, the first in this list wins.
    Traps(Box<Statement>, Vec<(Trap, Statement)>),
    Exit(Trap),
    /// Signals and variables that are fresh on each entry. Variables begin as false.
    Local(Vec<Signal>, Vec<Variable>, Box<Statement>),
    /// Each time that the body would resume, `before` runs first. It may exit a trap, or [`Suspend`](Self::Suspend).
    Watch {
        before: Box<Statement>,
        body: Box<Statement>,
        extent: Option<Extent>,
    },
    /// Leaves the watched body as it is for this instant.
    Suspend,
}

/// Where a statement can rest.
pub struct Extent {
    /// Whether its thread rests in it.
    pub active: Condition,
    /// Positions in [`Threads::points`](super::threads::Threads::points).
    pub points: Range<usize>,
}

#[derive(Clone)]
pub struct Test {
    pub expr: Expr,
    pub span: Span,
    /// Whether it is about data, whose value tells nothing about the instant until control has come to the test.
    pub data: bool,
}

#[derive(Clone)]
pub enum Expr {
    Constant(bool),
    Present(Signal),
    Variable(Variable),
    /// Data that is not interpreted: a free choice each time that it is evaluated.
    Guess(Span),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Same(Box<[Expr; 2]>),
}

impl Expr {
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        !Self::All(parts.into_iter().map(|part| !part).collect())
    }

    /// That it has this value.
    pub fn is(self, value: bool) -> Self {
        if value { self } else { !self }
    }
}

impl std::ops::Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            _ => Self::Not(self.into()),
        }
    }
}
