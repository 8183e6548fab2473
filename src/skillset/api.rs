//! The signatures of the checks, ahead of their bodies.

use super::{Cause, Compiled, Finding, Kind, Label};
use crate::engine::{Answer, Limit, Question};
use crate::net::{Condition, Net};
use crate::source::Error;

impl Compiled {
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
