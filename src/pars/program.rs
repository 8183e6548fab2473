//! A mission with its names resolved: what the reader makes and the unfolding runs.

mod monitor;
mod skills;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;

pub use monitor::{Monitor, linear};
pub use skills::{Act, Caller, Duration, Outcome, Skills};

use super::black_box::BlackBox;
use super::value::{Callee, Expr, Form, Reading, Relation, Value};
use crate::map::Field;
use crate::source::{Diagnostic, Span};

/// A position in [`Program::nodes`].
pub type NodeId = usize;
/// A position in [`Program::locals`].
pub type Local = usize;
/// A position in [`Program::ports`].
pub type Port = usize;

/// Time is counted in whole microseconds, which an `f64` holds exactly.
pub const TICKS_PER_SECOND: f64 = 1e6;

#[derive(Debug, Default)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub processes: Vec<Process>,
    pub functions: Vec<Function>,
    /// The name of each variable, as `Process.variable`.
    pub locals: Vec<String>,
    pub ports: IndexSet<String>,
    pub system: NodeId,
    pub guarantees: Vec<Guarantee>,
    /// The parameters that guarantees and `watch` lines name.
    pub watched: IndexSet<Watch>,
    /// The skillsets that it imports.
    pub skills: Option<Skills>,
    pub map: Option<Arc<Field>>,
    pub black_boxes: Vec<BlackBox>,
    pub warnings: Vec<Diagnostic>,
}

/// A process expression.
#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    /// The variables that it reads. No other needs to be kept while it waits for its turn.
    pub free: BTreeSet<Local>,
}

#[derive(Debug)]
pub enum Kind {
    Stop,
    Abort,
    Delay(Expr),
    Ran(Law),
    In(Port),
    Out(Port, Expr),
    Compare(Expr, Relation, Expr),
    /// Stops with these results, without taking a move.
    Let(Vec<Expr>),
    /// `ports` pairs each port that the definition lists with the caller's.
    Call {
        process: usize,
        arguments: Vec<Expr>,
        ports: Vec<(Port, Port)>,
    },
    /// `first ; rest`, or `first -> rest` if it `wins` the race around it.
    Then {
        first: NodeId,
        results: Vec<Local>,
        rest: NodeId,
        wins: bool,
    },
    /// `first else rest`.
    Else {
        first: NodeId,
        rest: NodeId,
    },
    Parallel(Vec<NodeId>),
    Race(Vec<NodeId>),
    Skill(Act),
}

/// A distribution.
#[derive(Debug)]
pub enum Law {
    Normal(Expr, Expr),
    Uniform(Expr, Expr),
    Exponential(Expr),
    Mixture(Vec<(Expr, Law)>),
    /// What one of [`Program::black_boxes`] says to an input. `site` tells this use of it from others.
    Answer {
        program: usize,
        site: usize,
        input: Expr,
        guess: Expr,
    },
}

#[derive(Debug)]
pub struct Process {
    pub name: String,
    pub parameters: Vec<Local>,
    pub body: NodeId,
}

/// A `function`, or a `const` if it has no parameters.
#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<Local>,
    pub body: Expr,
    /// A constant's value, once it is known.
    pub value: Option<Value<f64>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Watch {
    pub name: String,
    pub process: usize,
    pub parameter: usize,
}

#[derive(Debug)]
pub struct Guarantee {
    pub name: String,
    pub span: Span,
    /// The parts that `and` joins.
    pub criteria: Vec<Criterion>,
    /// The latest time that it names, in ticks.
    pub limit: Option<f64>,
    pub relation: Relation,
    pub threshold: f64,
}

#[derive(Debug)]
pub struct Criterion {
    pub span: Span,
    pub claim: Claim,
}

#[derive(Debug)]
pub enum Claim {
    /// The system stops, or aborts, by this many ticks.
    Ends {
        stops: bool,
        by: f64,
    },
    /// `bound` is the value of `right`, if that is a constant.
    Compare {
        left: Expr,
        relation: Relation,
        right: Expr,
        bound: Option<f64>,
        span: Span,
    },
    /// None of these [`Skills::monitors`] has seen a violation.
    Keeps(std::ops::Range<usize>),
    Not(Box<Claim>),
    All(Vec<Claim>),
    Any(Vec<Claim>),
}

impl Law {
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Normal(first, second) | Self::Uniform(first, second) => vec![first, second],
            Self::Exponential(mean) => vec![mean],
            Self::Answer { input, guess, .. } => vec![input, guess],
            Self::Mixture(parts) => {
                parts.iter().flat_map(|(weight, law)| std::iter::once(weight).chain(law.expressions())).collect()
            }
        }
    }
}

impl Program {
    /// What happens at a node where an abort begins, unless it is a plain `Abort`.
    pub fn cause(&self, node: NodeId) -> Option<String> {
        match &self.nodes[node] {
            Node { kind: Kind::Abort, .. } => None,
            Node { kind: Kind::Skill(Act::Cause(cause)), .. } => Some(cause.clone()),
            Node { span, .. } => Some(format!("`{}` fails", span.one_line())),
        }
    }

    /// Whether a node tests that there is room on the map, so that its failure is a collision.
    pub fn is_collision(&self, node: NodeId) -> bool {
        let Kind::Compare(left, Relation::GREATER | Relation::AT_LEAST, _) = &self.nodes[node].kind else {
            return false;
        };
        matches!(left.form, Form::Apply(Callee::Map(Reading::Clearance), _))
    }

    /// For each process, whether calls lead to it from the system.
    pub fn called(&self) -> Vec<bool> {
        let (mut called, mut open) = (vec![false; self.processes.len()], vec![self.system]);
        let mut seen = vec![false; self.nodes.len()];
        while let Some(node) = open.pop() {
            match &self.nodes[node].kind {
                _ if std::mem::replace(&mut seen[node], true) => {}
                &Kind::Call { process, .. } => {
                    called[process] = true;
                    open.push(self.processes[process].body);
                }
                Kind::Then { first, rest, .. } | Kind::Else { first, rest } => open.extend([first, rest]),
                Kind::Parallel(branches) | Kind::Race(branches) => open.extend(branches),
                Kind::Skill(act) => open.extend(act.parts()),
                _ => {}
            }
        }
        called
    }

    pub fn add(&mut self, kind: Kind, span: &Span) -> NodeId {
        let reads = |expressions: Vec<&Expr>| {
            let mut free = BTreeSet::new();
            expressions.iter().for_each(|expression| expression.collect_locals(&mut free));
            free
        };
        let free = match &kind {
            Kind::Stop | Kind::Abort | Kind::In(_) => BTreeSet::new(),
            Kind::Delay(value) | Kind::Out(_, value) => reads(vec![value]),
            Kind::Ran(law) => reads(law.expressions()),
            Kind::Compare(left, _, right) => reads(vec![left, right]),
            Kind::Let(values) | Kind::Call { arguments: values, .. } => reads(values.iter().collect()),
            Kind::Then { first, results, rest, .. } => {
                let later = self.nodes[*rest].free.iter().filter(|local| !results.contains(local));
                later.chain(&self.nodes[*first].free).copied().collect()
            }
            Kind::Else { first, rest } => &self.nodes[*first].free | &self.nodes[*rest].free,
            Kind::Parallel(branches) | Kind::Race(branches) => {
                branches.iter().flat_map(|&branch| &self.nodes[branch].free).copied().collect()
            }
            Kind::Skill(Act::Plan(outcomes)) => reads(outcomes.iter().flat_map(Outcome::expressions).collect()),
            Kind::Skill(act) => act.parts().into_iter().flat_map(|part| &self.nodes[part].free).copied().collect(),
        };
        self.nodes.push(Node { kind, span: span.clone(), free });
        self.nodes.len() - 1
    }
}
