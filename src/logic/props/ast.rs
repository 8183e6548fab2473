//! Property files as written, before names are resolved.

use crate::logic::atoms::Relation;
use crate::logic::names::{Kind, Name};
use crate::source::Span;

pub struct Statement {
    pub description: Option<String>,
    pub span: Span,
    pub says: Says,
}

pub enum Says {
    Property(Name, Expr),
    Let(Name, Expr),
    AssumePostconditions,
    AssumeInputs { present: bool, inputs: Vec<Name> },
    Assume { never: bool, actions: Vec<Name>, when: Option<Expr> },
    FairSkills,
    Fair(Expr),
    Allow { check: Name, subject: Option<Name>, when: Option<Expr>, reason: Option<String> },
    Expect { property: Name, reason: String },
}

pub struct Expr {
    pub span: Span,
    pub node: Node,
}

pub enum Node {
    Atom(Atom),
    /// A `let` name, or a state in SkiNet's spelling without its skillset.
    Reference(Name),
    /// An operator, where it is written, and its operands in order.
    Apply(Operator, Span, Vec<Expr>),
    /// `forall`, or `exists` if not `all`.
    Each {
        all: bool,
        variable: Name,
        pattern: Name,
        body: Box<Expr>,
    },
}

pub enum Atom {
    Constant(bool),
    Deadlock,
    Test(Test),
    Skinet {
        skillset: Name,
        state: Name,
    },
    Enabled(Vec<Name>),
    Did(Vec<Name>),
    Stopped(Vec<Name>),
    /// One of these inputs was present, or one of these outputs emitted.
    Signal(Kind, Vec<Name>),
    /// The terms, each with its sign once moved to the left, compared with zero.
    Compare(Vec<(i64, Term)>, Relation),
}

/// Whether skills or resources are in one phase or state or, if not `equal`, out of it.
pub enum Test {
    Phase { skills: Vec<Name>, phase: u32, equal: bool },
    State { resource: Name, state: Name, equal: bool },
}

pub enum Term {
    Number(i64),
    Count(Vec<Test>),
    Tokens(Vec<Name>),
}

/// Which paths a temporal operator speaks of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paths {
    /// CTL's `A`.
    All,
    /// CTL's `E`.
    Some,
    /// LTL: the one at hand.
    This,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Not,
    And,
    Or,
    Implies,
    Iff,
    Next(Paths),
    Finally(Paths),
    Globally(Paths),
    Until(Paths),
    Release(Paths),
    Force,
    Always,
    Never,
    LeadsTo,
    /// `after p, never q`, and `until r` if there is a third operand.
    After,
}

/// A name, and what it must name, where that is known.
pub type Use<'a> = (Option<Kind>, &'a Name);

impl Expr {
    /// The first name in it that begins with a variable.
    pub fn first_use(&self, sought: &str) -> Option<Use<'_>> {
        let begins = |name: &Name| name.after(sought).is_some();
        match &self.node {
            Node::Atom(atom) => atom.names().into_iter().find(|(_, name)| begins(name)),
            Node::Reference(_) => None,
            Node::Apply(_, _, operands) => operands.iter().find_map(|operand| operand.first_use(sought)),
            Node::Each { pattern, .. } if begins(pattern) => Some((None, pattern)),
            Node::Each { variable, body, .. } => body.first_use(sought).filter(|_| variable.text != sought),
        }
    }
}

fn naming(kind: Kind, names: &[Name]) -> Vec<Use<'_>> {
    names.iter().map(|name| (Some(kind), name)).collect()
}

impl Atom {
    fn names(&self) -> Vec<Use<'_>> {
        match self {
            Self::Constant(_) | Self::Deadlock => Vec::new(),
            Self::Test(test) => test.names(),
            Self::Skinet { skillset, .. } => vec![(Some(Kind::Skillset), skillset)],
            Self::Enabled(actions) | Self::Did(actions) => naming(Kind::Action, actions),
            Self::Signal(kind, signals) => naming(*kind, signals),
            Self::Stopped(skills) => naming(Kind::Skill, skills),
            Self::Compare(terms, _) => terms.iter().flat_map(|(_, term)| term.names()).collect(),
        }
    }
}

impl Test {
    fn names(&self) -> Vec<Use<'_>> {
        match self {
            Self::Phase { skills, .. } => naming(Kind::Skill, skills),
            Self::State { resource, .. } => vec![(Some(Kind::Resource), resource)],
        }
    }
}

impl Term {
    fn names(&self) -> Vec<Use<'_>> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Count(tests) => tests.iter().flat_map(Test::names).collect(),
            Self::Tokens(places) => naming(Kind::Place, places),
        }
    }
}
