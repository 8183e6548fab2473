//! Nets that other tools wrote, read with one counter for each place.

mod labels;
mod pnml;
mod priority;
mod tina;

pub use pnml::read_pnml;
pub use tina::read_tina;

use super::ordinary::{ArcKind, MAX_TOKENS, Ordinary};
use super::{GroupId, Net, TransitionId};
use crate::source::{Diagnostic, Source, Span};

/// A net from a file.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    /// Its places and transitions, in the order in which the file first names them.
    pub net: Net,
    /// The PNML id of each place that goes by its name, and the name of each that has to go by its id.
    pub place_aliases: Vec<(String, GroupId)>,
    /// The same for transitions.
    pub transition_aliases: Vec<(String, TransitionId)>,
    /// What is legal, but unlikely to be meant.
    pub warnings: Vec<Diagnostic>,
}

/// Checks a marking or a weight against the limit. `None` stands for a number too large to compute.
fn tokens(number: Option<u64>, span: &Span) -> Result<u32, Diagnostic> {
    number.filter(|&number| number <= MAX_TOKENS.into()).map(|number| number as u32).ok_or_else(|| {
        Diagnostic::error(format!("this is more than the limit of {MAX_TOKENS} tokens")).at(span, "too large")
    })
}

/// Adds the arc written at `span`.
fn connect(
    net: &mut Ordinary,
    (place, transition): (usize, usize),
    kind: ArcKind,
    weight: u32,
    span: &Span,
) -> Result<(), Diagnostic> {
    let link = net.transitions[transition].1.entry(place).or_default();
    link.add(kind, weight);
    tokens(Some(link.takes.max(link.gives).into()), span).map(drop)
}

/// The error for something that would change the net's behaviour, so that it cannot be passed over.
fn unsupported(what: impl std::fmt::Display, span: &Span) -> Diagnostic {
    Diagnostic::error(format!("{what} not supported")).at(span, "here").help(
        "only untimed place/transition nets are read, with weights, test arcs, inhibitor arcs and priorities"
            .to_owned(),
    )
}

/// Compiles the net, unless the file turned out to hold none.
fn finish(ordinary: Ordinary, source: &Source) -> Result<Net, Diagnostic> {
    if ordinary.places.is_empty() && ordinary.transitions.is_empty() {
        return Err(Diagnostic::error(format!("{} has no place and no transition", source.name())));
    }
    Ok(ordinary.into())
}

/// The error for a test or inhibitor arc that points at its place.
fn backwards(span: &Span) -> Diagnostic {
    Diagnostic::error("a test or inhibitor arc must lead from a place to a transition")
        .at(span, "this leads to a place")
}
