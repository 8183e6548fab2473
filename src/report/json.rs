//! The JSON format, where it is more than the fields of a type.

use std::io::{self, Write};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::{Guess, Instant, Mention, Place, Role, Trace, Variable};
use crate::engine::Counts;
use crate::source::{Diagnostic, Source, Span};

/// Raised when a field is removed or changes its meaning.
const VERSION: u32 = 1;

/// Writes a report, a trace, counts or the result of a replay, with the version of the format.
pub fn write_json(content: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        content: T,
    }
    serde_json::to_writer_pretty(&mut *out, &Versioned { version: VERSION, content })?;
    writeln!(out)
}

/// Reads what [`write_json`] wrote. `kind` says what the file should be, and `origin` how to get one.
pub fn read_json<T: DeserializeOwned>(source: &Arc<Source>, kind: &str, origin: &str) -> Result<T, Diagnostic> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let (name, text) = (source.name(), source.text());
    if let Some(Versioned { version }) = serde_json::from_str(text).ok().filter(|it: &Versioned| it.version != VERSION)
    {
        return Err(Diagnostic::error(format!("{name} has format version {version}, and only {VERSION} is read")));
    }
    serde_json::from_str(text).map_err(|cause| {
        let start: usize = text.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
        let error = Diagnostic::error(format!("{name} is not {kind}")).at(&source.span(start..start), "on this line");
        error.help(format!("{cause}; {origin}"))
    })
}

pub(super) fn pairs<S: Serializer>(pairs: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

/// Counts are strings, because they outgrow the numbers of most JSON readers.
impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("states", self.states.to_string()), ("edges", self.edges.to_string())])
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Place::from(self).serialize(serializer)
    }
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("initial", &State(&self.variables, self.values_after(0)))?;
        map.serialize_entry("steps", &Steps(self))?;
        map.serialize_entry("loop_from", &self.loop_from)?;
        map.serialize_entry("no_return", &self.no_return)?;
        map.serialize_entry("decided_after", &self.decided_after)?;
        map.serialize_entry("deadlock", &self.deadlock)?;
        if self.relies_on_data() {
            map.serialize_entry("relies_on_data", &true)?;
        }
        if !self.unmet.is_empty() {
            map.serialize_entry("unmet", &self.unmet)?;
        }
        map.end()
    }
}

/// Writes one complete state at a time, so that a long trace of a large model is never in memory in full.
struct Steps<'a>(&'a Trace);

impl Serialize for Steps<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Step<'a> {
            action: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            location: Option<&'a Span>,
            #[serde(flatten)]
            instant: Option<&'a Instant>,
            stopped: Vec<&'a str>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            broken: Vec<&'a Mention>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            skipped: &'a [Mention],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            data: &'a [Guess],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            remarks: &'a [Mention],
            state: State<'a>,
        }
        let mut values = self.0.values_after(0);
        serializer.collect_seq(self.0.steps.iter().map(|step| {
            step.apply(&mut values);
            Step {
                action: &step.action,
                location: step.location.as_ref(),
                instant: step.instant.as_ref(),
                stopped: step.stopped.iter().map(|stop| stop.skill.as_str()).collect(),
                broken: step.stopped.iter().flat_map(|stop| &stop.invariants).collect(),
                skipped: &step.skipped,
                data: &step.data,
                remarks: &step.remarks,
                state: State(&self.0.variables, values.clone()),
            }
        }))
    }
}

struct State<'a>(&'a [Variable], Vec<u32>);

impl Serialize for State<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.iter().any(|variable| variable.role == Role::Place) {
            serializer.collect_map([("places", Values(self, Role::Place))])
        } else if self.0.iter().any(|variable| matches!(variable.role, Role::Input | Role::Output)) {
            serializer.collect_map([("inputs", Values(self, Role::Input)), ("outputs", Values(self, Role::Output))])
        } else {
            serializer.collect_map([("resources", Values(self, Role::Resource)), ("skills", Values(self, Role::Skill))])
        }
    }
}

struct Values<'a>(&'a State<'a>, Role);

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(State(variables, values), role) = self;
        let entries = variables.iter().zip(values).filter(|(variable, _)| variable.role == role);
        match role {
            Role::Place => serializer.collect_map(entries.map(|(place, tokens)| (&place.name, tokens))),
            _ => serializer.collect_map(entries.map(|(variable, &value)| (&variable.name, variable.show(value)))),
        }
    }
}
