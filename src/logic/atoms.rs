//! Atoms that property files and the contest's files share.

use indexmap::IndexSet;

use crate::net::{Condition, GroupId, Net, Place, TransitionId};
use crate::source::{Diagnostic, Span};

/// The largest constant. No sum of constants that fits in a file can overflow.
const MAX_NUMBER: i64 = 10_000_000_000;

/// Reads a constant.
pub fn number(digits: &str, span: &Span) -> Result<i64, Diagnostic> {
    digits.parse().ok().filter(|number| (-MAX_NUMBER..=MAX_NUMBER).contains(number)).ok_or_else(|| {
        Diagnostic::error(format!("this is not a whole number within the limit of {MAX_NUMBER}")).at(span, "here")
    })
}

/// How a sum compares with zero.
#[derive(Clone, Copy)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// A constant plus a weighted sum of tokens.
#[derive(Default)]
pub struct Linear {
    pub constant: i64,
    pub terms: Vec<(Place, i64)>,
}

impl Linear {
    /// Where the sum stands in this relation to zero.
    pub fn compare(&self, relation: Relation) -> Condition {
        let at_most = |bound: i64| Condition::at_most(self.terms.iter().copied(), bound - self.constant);
        match relation {
            Relation::Less => at_most(-1),
            Relation::AtMost => at_most(0),
            Relation::Equal => at_most(0) & !at_most(-1),
            Relation::Unequal => !self.compare(Relation::Equal),
            Relation::AtLeast => !at_most(-1),
            Relation::Greater => !at_most(0),
        }
    }
}

/// An atom about steps. Its condition hangs on the assumptions or the observers, which are known only once every
/// file is read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Probe {
    /// One of these is enabled.
    Enabled(Vec<TransitionId>),
    /// The last step was one of these.
    Did(Vec<TransitionId>),
    /// The last step stopped one of the skills at these positions.
    Stopped(Vec<usize>),
}

/// The probes met so far. Until it is filled in, each reads as a group past the end of the net.
pub struct Probes {
    groups: usize,
    all: IndexSet<Probe>,
}

impl Probes {
    pub fn new(net: &Net) -> Self {
        Self { groups: net.groups.len(), all: IndexSet::new() }
    }

    /// The stand-in for a probe.
    pub fn condition(&mut self, probe: Probe) -> Condition {
        Condition::is(GroupId((self.groups + self.all.insert_full(probe).0) as u32), 1)
    }

    /// The number of the probe that a group stands in for.
    pub fn number(&self, group: GroupId) -> Option<usize> {
        group.index().checked_sub(self.groups)
    }

    /// Every probe, by number.
    pub fn all(&self) -> &IndexSet<Probe> {
        &self.all
    }
}
