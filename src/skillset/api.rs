//! The signatures of the checks, ahead of their bodies.

use super::{Cause, Compiled, Kind, Label};
use crate::net::Condition;
use crate::source::Error;

impl Compiled {
    /// Asks the lints' questions over all values of the resources, reachable or not.
    pub fn lint(&self) -> Result<Vec<Lint>, Error> {
        Ok(Vec::new())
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
