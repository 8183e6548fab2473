//! The Model Checking Contest's reachability, CTL and LTL property files.

use std::collections::BTreeSet;
use std::sync::Arc;

use roxmltree::Node;

use super::atoms::{Linear, Probe, Relation, number};
use super::draft::{Draft, Model};
use super::names::{Kind, Name};
use super::{Formula, Logic, Property};
use crate::net::{Condition, Place, TransitionId};
use crate::source::syntax::{MAX_NESTING, parse_xml, tag, too_deep};
use crate::source::{Diagnostic, Source, Span};

/// Reads a file into a draft. An `Err` is a limit that ended the reading.
pub fn read(source: &Arc<Source>, model: &Model, draft: &mut Draft) -> Result<(), Diagnostic> {
    let document = match parse_xml(source) {
        Ok(document) => document,
        Err(fault) => return draft.fault(fault),
    };
    let root = document.root_element();
    if tag(root) != "property-set" {
        let fault = Diagnostic::error("this is not a property file of the Model Checking Contest");
        return draft.fault(fault.at(&span(source, root), "expected <property-set>"));
    }
    if elements(root).next().is_none() {
        return draft
            .fault(Diagnostic::error("this property set is empty").at(&span(source, root), "expected <property>"));
    }
    let file_has_ltl = root.descendants().any(is_unquantified);
    let mut reported = BTreeSet::new();
    for element in elements(root) {
        let mut reader = Reader { source, model, draft, logic: Logic::Ctl };
        match reader.property(element, file_has_ltl) {
            Ok(property) => {
                let named_at = property.span.clone();
                draft.add_property(property, &named_at, Vec::new())?;
            }
            // A file for another examination or another net has the same fault in every property.
            Err(fault) if reported.insert(fault.to_string()) => draft.fault(fault)?,
            Err(_) => {}
        }
    }
    Ok(())
}

fn elements<'a, 'text>(parent: Node<'a, 'text>) -> impl Iterator<Item = Node<'a, 'text>> {
    parent.children().filter(Node::is_element)
}

fn text(element: Node) -> String {
    element.children().filter(Node::is_text).filter_map(|text| text.text()).collect::<String>().trim().to_owned()
}

/// An element's opening tag.
fn span(source: &Arc<Source>, element: Node) -> Span {
    let start = element.range().start;
    source.span(start..start + source.text()[element.range()].find('>').map_or(0, |end| end + 1))
}

fn is_quantifier(element: Node) -> bool {
    matches!(tag(element), "all-paths" | "exists-path")
}

fn is_temporal(element: Node) -> bool {
    matches!(tag(element), "next" | "finally" | "globally" | "until")
}

/// Whether an element is a temporal operator that CTL has no place for.
fn is_unquantified(element: Node) -> bool {
    is_temporal(element) && !element.parent().is_some_and(is_quantifier)
}

/// Reads one property.
struct Reader<'a> {
    source: &'a Arc<Source>,
    model: &'a Model<'a>,
    draft: &'a mut Draft,
    logic: Logic,
}

impl Reader<'_> {
    fn property(&mut self, element: Node, file_has_ltl: bool) -> Result<Property, Diagnostic> {
        let (id, top) = (self.child(element, "id")?, self.only(self.child(element, "formula")?)?);
        let name = text(id);
        // `A X p` is both CTL and LTL, and the two differ at a deadlock. The id or the rest of the file then decides.
        let examination = name.rsplit('-').find(|part| part.starts_with("LTL") || part.starts_with("CTL"));
        let meant_as_ltl = examination.map_or(file_has_ltl, |examination| examination.starts_with("LTL"));
        let linear = tag(top) == "all-paths" && !top.descendants().skip(1).any(is_quantifier);
        let formula = if linear && (meant_as_ltl || top.descendants().any(is_unquantified)) {
            self.logic = Logic::Ltl;
            self.formula(self.only(top)?, 0)?
        } else {
            self.formula(top, 0)?
        };
        let description = self.child(element, "description").ok().map(text);
        let description = description.filter(|text| !matches!(text.as_str(), "" | "Automatically generated"));
        let span = self.source.span(id.first_child().unwrap_or(id).range());
        Ok(Property {
            name,
            description,
            span,
            logic: self.logic,
            formula,
            view: 0,
            triggers: Vec::new(),
            expected: None,
            next_step: false,
        })
    }

    fn fault(&self, element: Node, problem: &str) -> Diagnostic {
        Diagnostic::error(format!("<{}> {problem}", tag(element))).at(&span(self.source, element), "here")
    }

    fn unsupported(&self, element: Node) -> Diagnostic {
        let problem = match tag(element) {
            "place-bound" => "belongs to the UpperBounds examination, which is not supported",
            _ => "is not supported here",
        };
        self.fault(element, problem).help("the contest's reachability, CTL and LTL formulas are read".to_owned())
    }

    fn child<'a, 'text>(&self, parent: Node<'a, 'text>, name: &str) -> Result<Node<'a, 'text>, Diagnostic> {
        let mut found = elements(parent).filter(|&child| tag(child) == name);
        found
            .next()
            .filter(|_| found.next().is_none())
            .ok_or_else(|| self.fault(parent, &format!("needs one <{name}>")))
    }

    fn only<'a, 'text>(&self, parent: Node<'a, 'text>) -> Result<Node<'a, 'text>, Diagnostic> {
        let mut found = elements(parent);
        found.next().filter(|_| found.next().is_none()).ok_or_else(|| self.fault(parent, "needs exactly one operand"))
    }

    fn formula(&mut self, element: Node, depth: usize) -> Result<Formula, Diagnostic> {
        if depth > MAX_NESTING {
            return Err(too_deep(&span(self.source, element)));
        }
        Ok(match tag(element) {
            "negation" => !self.formula(self.only(element)?, depth + 1)?,
            name @ ("conjunction" | "disjunction") => {
                let parts: Vec<_> =
                    elements(element).map(|part| self.formula(part, depth + 1)).collect::<Result<_, _>>()?;
                if name == "conjunction" { Formula::all(parts) } else { Formula::any(parts) }
            }
            _ if is_quantifier(element) => self.temporal(tag(element), self.only(element)?, depth + 1)?,
            _ if is_temporal(element) && self.logic == Logic::Ltl => self.temporal("", element, depth + 1)?,
            _ if is_temporal(element) => return Err(self.fault(element, "makes this formula neither CTL nor LTL")),
            _ => self.atom(element)?.into(),
        })
    }

    fn temporal(&mut self, quantifier: &str, element: Node, depth: usize) -> Result<Formula, Diagnostic> {
        let form = ["all-paths", "exists-path"].iter().position(|&known| known == quantifier).unwrap_or(2);
        let unary = match tag(element) {
            "next" => [Formula::ax, Formula::ex, Formula::next],
            "finally" => [Formula::af, Formula::ef, Formula::finally],
            "globally" => [Formula::ag, Formula::eg, Formula::globally],
            "until" => {
                let mut side = |name| self.formula(self.only(self.child(element, name)?)?, depth);
                return Ok([Formula::au, Formula::eu, Formula::until][form](side("before")?, side("reach")?));
            }
            // A path satisfies a state formula if its first state does.
            _ => return self.formula(element, depth),
        };
        Ok(unary[form](self.formula(self.only(element)?, depth)?))
    }

    fn atom(&mut self, element: Node) -> Result<Condition, Diagnostic> {
        Ok(match tag(element) {
            "true" => Condition::TRUE,
            "false" => Condition::FALSE,
            "deadlock" => {
                self.draft.budget.spend(self.model.net.transitions.len(), &span(self.source, element))?;
                !self.draft.probes.condition(Probe::Enabled(self.model.net.transition_ids().collect()))
            }
            "is-fireable" => {
                let actions = self.named(element, "transition", Kind::Action)?;
                self.draft
                    .probes
                    .condition(Probe::Enabled(actions.into_iter().map(|at| TransitionId(at as u32)).collect()))
            }
            "integer-le" => match elements(element).count() {
                2 => self.difference(element)?.compare(Relation::AtMost),
                _ => return Err(self.fault(element, "needs exactly two operands")),
            },
            _ => return Err(self.unsupported(element)),
        })
    }

    /// An element's first operand less the others.
    fn difference(&self, element: Node) -> Result<Linear, Diagnostic> {
        let signed =
            |parent, sign: i64, rest: i64| elements(parent).zip(std::iter::once(sign).chain(std::iter::repeat(rest)));
        let (mut sum, mut pending) = (Linear::default(), Vec::from_iter(signed(element, 1, -1)));
        while let Some((term, sign)) = pending.pop() {
            match tag(term) {
                "integer-constant" => sum.constant += sign * number(&text(term), &span(self.source, term))?,
                "integer-sum" => pending.extend(signed(term, sign, sign)),
                "integer-difference" => pending.extend(signed(term, sign, -sign)),
                "tokens-count" => {
                    let places = self.named(term, "place", Kind::Place)?.into_iter();
                    sum.terms.extend(places.map(|at| (Place::Counter(self.model.vocabulary.places[at]), sign)));
                }
                _ => return Err(self.unsupported(term)),
            }
        }
        Ok(sum)
    }

    /// The positions of the places or transitions that an element lists.
    fn named(&self, list: Node, item_tag: &str, kind: Kind) -> Result<Vec<usize>, Diagnostic> {
        let position = |item| match tag(item) == item_tag {
            true => self.model.names.one(kind, &Name { text: text(item), span: self.source.span(item.range()) }, false),
            false => Err(self.unsupported(item)),
        };
        if !text(list).is_empty() {
            return Err(self.fault(list, &format!("needs a <{item_tag}> around each name")));
        }
        elements(list).map(position).collect()
    }
}
