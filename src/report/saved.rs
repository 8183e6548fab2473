//! Traces read back from JSON, and what became of them on a model.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Trace, read_json};
use crate::source::{Diagnostic, Source};

const KIND: &str = "a JSON report or trace";
const ORIGIN: &str = "`check --format json` writes such a report";

/// A trace from a file. It knows the model by names only, so it can be tried on a changed one.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SavedTrace {
    /// The property that it is about, or the check and the subject.
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    pub(crate) initial: SavedState,
    pub(crate) steps: Vec<SavedStep>,
    pub(crate) loop_from: Option<usize>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct SavedStep {
    pub action: String,
    #[serde(default)]
    pub state: SavedState,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SavedState {
    pub resources: IndexMap<String, Value>,
    pub skills: IndexMap<String, Value>,
    pub places: IndexMap<String, Value>,
}

/// The parts of a report that hold traces. A bare trace has `steps` instead.
#[derive(Deserialize)]
#[serde(expecting = "a report or a trace")]
struct Document {
    steps: Option<serde::de::IgnoredAny>,
    properties: Option<Vec<Entry>>,
    findings: Option<Vec<Entry>>,
    #[serde(default)]
    causes: Vec<Cause>,
    /// A diff's steps.
    gained: Option<Vec<Entry>>,
    lost: Option<Vec<Entry>>,
    changed: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(alias = "action")]
    name: Option<String>,
    check: Option<String>,
    subject: Option<String>,
    trace: Option<SavedTrace>,
}

#[derive(Deserialize)]
struct Cause {
    #[serde(default)]
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    finding: usize,
    trace: SavedTrace,
}

impl SavedTrace {
    /// Reads every trace of a JSON report, or one bare trace.
    pub fn read(source: &Arc<Source>) -> Result<Vec<Self>, Diagnostic> {
        let Document { steps, properties, findings, causes, gained, lost, changed } = parse(source)?;
        if steps.is_some() {
            return Ok(vec![Self { name: "trace".to_owned(), ..parse(source)? }]);
        }
        if properties.is_none() && findings.is_none() {
            return Err(Diagnostic::error(format!("{} is not {KIND}", source.name())).help(ORIGIN.to_owned()));
        }
        let findings = findings.unwrap_or_default();
        let names: Vec<String> = findings.iter().map(Entry::name).collect();
        let entries = properties
            .into_iter()
            .flatten()
            .chain(findings)
            .chain([gained, lost, changed].into_iter().flatten().flatten());
        let mut traces: Vec<Self> =
            entries.filter_map(|entry| Some(Self { name: entry.name(), ..entry.trace? })).collect();

        // A cause repeats its first finding's trace, and adds those of the other ways to set it off.
        let mut known: HashSet<Vec<String>> = traces.iter().map(Self::actions).collect();
        for Case { finding, trace } in causes.into_iter().flat_map(|cause| cause.cases) {
            if let (Some(name), Some(last)) = (names.get(finding), trace.steps.last())
                && known.insert(trace.actions())
            {
                traces.push(Self { name: format!("{name} by {}", last.action), ..trace });
            }
        }
        Ok(traces)
    }

    /// Whether this is its name, or the property, the check or the subject in its name.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.name.split(' ').take(2).any(|word| word == name)
    }

    fn actions(&self) -> Vec<String> {
        self.steps.iter().map(|step| step.action.clone()).collect()
    }
}

impl Entry {
    fn name(&self) -> String {
        let words = [&self.name, &self.check, &self.subject];
        words.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}

fn parse<T: serde::de::DeserializeOwned>(source: &Arc<Source>) -> Result<T, Diagnostic> {
    read_json(source, KIND, ORIGIN)
}

/// What became of some saved traces on a model.
#[derive(Clone, Debug, Serialize)]
pub struct Replays {
    /// One for each trace.
    pub replays: Vec<Replay>,
}

/// What became of one saved trace.
#[derive(Clone, Debug, Serialize)]
pub struct Replay {
    /// The name of the trace.
    pub name: String,
    /// Whether every step was taken and led to the recorded state.
    pub reproduced: bool,
    /// The first step that leads to another state, if any; then the step that cannot be taken, if any.
    pub departures: Vec<Departure>,
    /// The resources, skills and places that the trace records and the model no longer has.
    pub missing: Vec<String>,
    /// The run on this model, as far as it goes.
    pub trace: Trace,
}

/// A step that no longer works as recorded.
#[derive(Clone, Debug, Serialize)]
pub struct Departure {
    /// Its number, from 1. The initial state is step 0.
    pub step: usize,
    /// Its action.
    pub action: Option<String>,
    /// What happens now.
    pub reason: String,
}
