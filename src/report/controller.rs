//! What only the reports on controllers have: instants, and the outputs that can be emitted.

use std::fmt;

use serde::Serialize;

use super::Trace;
use crate::source::Span;

/// A step of a controller.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Instant {
    /// The inputs that are present.
    pub inputs: Vec<String>,
    /// The outputs that are emitted.
    pub outputs: Vec<String>,
    /// What it takes for granted about data that is not interpreted.
    pub data: Vec<Guess>,
}

/// A value that a trace picks freely, and that the real data may never have.
#[derive(Clone, Debug, Serialize)]
pub struct Guess {
    /// The expression as written, on one line.
    pub text: String,
    /// Where it is written.
    pub location: Span,
    /// The value picked. For a count, whether it has run out.
    pub value: bool,
}

/// Whether a controller can emit one output.
#[derive(Clone, Debug, Serialize)]
pub struct Output {
    /// Its name.
    pub name: String,
    /// Whether it can.
    pub emitted: Emitted,
    /// Why that is unknown, or else why the trace is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The shortest run that emits it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

/// What is known of an [`Output`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Emitted {
    /// Some run emits it.
    Possibly,
    /// No run does.
    Never,
    /// A limit ended the search.
    Unknown,
}

impl Instant {
    /// The inputs, and the outputs.
    pub(super) fn signals(&self) -> [String; 2] {
        let listed = |names: &[String], none: &str| if names.is_empty() { none.to_owned() } else { names.join(" ") };
        [listed(&self.inputs, "no input"), listed(&self.outputs, "no output")]
    }
}

impl fmt::Display for Guess {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` is taken as {}", self.text, self.value)
    }
}

impl Output {
    /// What there is to add to [`emitted`](Self::emitted).
    pub(super) fn remark(&self) -> String {
        let Some(trace) = &self.trace else { return self.reason.clone().unwrap_or_default() };
        let data = if trace.relies_on_data() { ", if the data allows it" } else { "" };
        format!("in instant {} at the earliest{data}", trace.steps.len())
    }
}

impl Emitted {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Possibly => "possibly emitted",
            Self::Never => "never emitted",
            Self::Unknown => "unknown",
        }
    }
}
