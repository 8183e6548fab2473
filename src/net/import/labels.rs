//! The labels of PNML nodes and arcs, in the spellings of the various editors.

use std::cell::OnceCell;
use std::sync::Arc;

use roxmltree::Node;

use super::{tokens, unsupported};
use crate::source::syntax::tag;
use crate::source::{Diagnostic, Source, Span};

/// Labels that the reader takes in.
const READ: &[&str] = &["name", "initialMarking", "capacity", "priority", "inscription", "type", "arctype"];
/// Labels with no bearing on which markings are reachable.
const DECORATION: &[&str] = &[
    "graphics",
    "toolspecific",
    "label",
    "comment",
    "description",
    "orientation",
    "rate",
    "infiniteServer",
    "arcpath",
    "tagged",
];

/// Reads the labels of one file.
pub struct Labels<'a> {
    source: &'a Arc<Source>,
    /// PIPE names the colour of every token. A net that keeps to one colour is an ordinary net.
    colour: OnceCell<&'a str>,
}

impl<'a> Labels<'a> {
    pub fn new(source: &'a Arc<Source>) -> Self {
        Self { source, colour: OnceCell::new() }
    }

    /// An element's start tag.
    pub fn span(&self, element: Node) -> Span {
        let start = element.range().start;
        self.source
            .span(start..element.first_child().map_or(element.range().end, |child| child.range().start).max(start))
    }

    /// An attribute that the element must have.
    pub fn attribute(&self, element: Node<'a, '_>, name: &str) -> Result<&'a str, Diagnostic> {
        element.attribute(name).ok_or_else(|| {
            Diagnostic::error(format!("this <{}> has no `{name}`", tag(element))).at(&self.span(element), "here")
        })
    }

    /// The marking, weight, capacity or priority under `label`, if there is one.
    pub fn number(&self, element: Node<'a, '_>, label: &str) -> Result<Option<u32>, Diagnostic> {
        self.vet_number(element, label)?;
        let Some(written) = text(element, label) else { return Ok(None) };
        let span = self.span(child(element, label).unwrap_or(element));
        let whole = |digits: &str| {
            if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
                let message = format!("the {label} `{}` is not a whole number", written.escape_debug());
                return Err(Diagnostic::error(message).at(&span, "here"));
            }
            tokens(digits.parse().ok(), &span)
        };
        if !written.contains(',') || written.starts_with(|first: char| first.is_ascii_digit()) {
            return whole(written).map(Some);
        }
        let (mut parts, mut total) = (written.split(',').map(str::trim), 0);
        while let Some(colour) = parts.next() {
            let count = whole(parts.next().unwrap_or_default())?;
            if count > 0 && *self.colour.get_or_init(|| colour) != colour {
                return Err(unsupported(format!("a second token colour, `{colour}`, is"), &span));
            }
            total += u64::from(count);
        }
        tokens(Some(total), &span).map(Some)
    }

    /// Refuses a label of which [`text`] would miss a part, and so give another number.
    fn vet_number(&self, element: Node, name: &str) -> Result<(), Diagnostic> {
        let mut labels = element.children().filter(|&label| tag(label) == name);
        let Some(label) = labels.next() else { return Ok(()) };
        let holder = holder(label);
        let is_piece = |piece: &Node| piece.is_text() && piece.text().is_some_and(|text| !text.trim().is_empty());
        let beside = label.children().filter(|part| is_piece(part) || matches!(tag(*part), "text" | "value"));
        if let Some(again) = labels.chain(beside.skip(1)).chain(holder.children().filter(is_piece).skip(1)).next() {
            return Err(Diagnostic::error(format!("this {} has two values for <{name}>", tag(element)))
                .at(&self.span(again), "the second"));
        }
        let unread = holder.children().find(|&part| part.is_element() && !DECORATION.contains(&tag(part)));
        unread.map_or(Ok(()), |part| Err(unsupported(format!("<{}> in <{name}> is", tag(part)), &self.span(part))))
    }

    /// Refuses a place, transition or arc with a label that might change its behaviour.
    pub fn vet(&self, element: Node) -> Result<(), Diagnostic> {
        let always_young = |invariant: &str| invariant.split_whitespace().eq(["<", "inf"]);
        if element.attribute("invariant").is_some_and(|invariant| !always_young(invariant)) {
            return Err(unsupported("time (an age invariant) is", &self.span(element)));
        }
        for label in element.children().filter(Node::is_element) {
            let what = match tag(label) {
                "timed" if text(element, "timed") != Some("true") => continue,
                "delay" if is_any_time(label) => continue,
                "timed" => "time (a timed transition) is".to_owned(),
                "delay" => "time (a delay) is".to_owned(),
                "type" if tag(element) == "place" => "colours (a typed place) are".to_owned(),
                name @ ("hlinitialMarking" | "hlinscription" | "condition") => format!("colours (<{name}>) are"),
                name if READ.contains(&name) || DECORATION.contains(&name) => continue,
                name => format!("the label <{name}> is"),
            };
            return Err(unsupported(what, &self.span(label)));
        }
        Ok(())
    }
}

/// Whether a delay, which Tina writes in MathML, is from zero to infinity.
fn is_any_time(delay: Node) -> bool {
    child(delay, "interval").is_some_and(|interval| {
        let bounds = interval.children().filter(Node::is_element).map(|bound| bound.text().map(str::trim));
        interval.attribute("closure") == Some("closed-open") && bounds.eq([Some("0"), Some("infty")])
    })
}

fn child<'a, 'text>(element: Node<'a, 'text>, name: &str) -> Option<Node<'a, 'text>> {
    element.children().find(|&child| tag(child) == name)
}

fn holder<'a, 'text>(label: Node<'a, 'text>) -> Node<'a, 'text> {
    child(label, "text").or_else(|| child(label, "value")).unwrap_or(label)
}

/// What a label says, unless it is absent or blank. It may be an attribute, or an element that holds its text
/// directly, in a `value` attribute, or in a `<text>` or `<value>`.
pub fn text<'a>(element: Node<'a, '_>, label: &str) -> Option<&'a str> {
    let written = match child(element, label) {
        None => element.attribute(label),
        Some(label) => {
            let holder = holder(label);
            let mut pieces = holder.children().filter(Node::is_text).filter_map(|piece| piece.text());
            holder.attribute("value").or_else(|| pieces.find(|piece| !piece.trim().is_empty()))
        }
    };
    written.map(str::trim).filter(|written| !written.is_empty())
}
