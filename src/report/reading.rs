//! What a monitor says of one update.

use std::sync::Arc;

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

/// A monitor's answer to one update. It serializes as a monitor line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// For each invariant, in the order written.
    pub properties: Vec<Prediction>,
    /// The actions that account for the update. Where several would, these are one way.
    pub steps: Vec<Arc<str>>,
    /// What was odd about it.
    pub notices: Vec<Notice>,
}

/// How one invariant stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Prediction {
    /// The name of the invariant.
    #[serde(skip)]
    pub name: Arc<str>,
    /// The first status that fits.
    pub status: Status,
    /// The fewest steps to a violation, if some are known to lead there.
    pub distance: Option<u32>,
    /// The enabled actions after which it is violated, or inevitably will be.
    #[serde(serialize_with = "names")]
    pub dangerous: Vec<Arc<str>>,
    /// The enabled controllable actions after which it is violated, or uncontrollable actions alone can violate it.
    #[serde(serialize_with = "names")]
    pub avoid: Vec<Arc<str>>,
    /// Whether the rest is exact. If not, the lists may lack actions, and `exposed` may in truth be `inevitable`.
    #[serde(skip_serializing_if = "Clone::clone")]
    pub complete: bool,
}

/// How near an invariant is to being violated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It is false now.
    Violated,
    /// It becomes false on every path.
    Inevitable,
    /// Uncontrollable actions alone can make it false.
    Exposed,
    /// None of those.
    Safe,
    /// The search ended before it could tell.
    Unknown,
    /// A manager has not been heard from, so the state is not known.
    Stale,
}

/// Something odd about an update.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Notice {
    /// What it is.
    pub kind: NoticeKind,
    /// The same in words.
    pub message: String,
}

/// What can be odd about an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    /// It takes more than one step to get to the state.
    MissedSteps,
    /// A step was taken that an assumption rules out.
    BrokenAssumption,
    /// No steps of the model lead to the state from the one before.
    ImpossibleChange,
    /// A short search found none that do.
    UnexplainedChange,
    /// A manager has not been heard from.
    Stale,
}

impl Reading {
    /// Whether every prediction is exact.
    pub fn is_complete(&self) -> bool {
        self.properties.iter().all(|prediction| prediction.complete)
    }
}

fn names<S: Serializer>(names: &[Arc<str>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(names.iter().map(|name| &**name))
}

impl Serialize for Reading {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct ByName<'a>(&'a [Prediction]);
        impl Serialize for ByName<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().map(|prediction| (&*prediction.name, prediction)))
            }
        }
        let mut line = serializer.serialize_map(None)?;
        line.serialize_entry("properties", &ByName(&self.properties))?;
        if !self.is_complete() {
            line.serialize_entry("complete", &false)?;
        }
        if !self.notices.is_empty() {
            line.serialize_entry("notices", &self.notices)?;
        }
        line.end()
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}
