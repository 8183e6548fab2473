//! PNML place/transition nets, as the standard has them and as editors save them.

use std::collections::BTreeMap;
use std::sync::Arc;

use roxmltree::{Document, Node};
use rustc_hash::FxHashMap;

use super::labels::{Labels, text};
use super::priority::{self, Priority};
use super::{Imported, backwards, connect, finish, unsupported};
use crate::net::ordinary::{ArcKind, Ordinary};
use crate::net::{GroupId, TransitionId};
use crate::source::syntax::{parse_xml, tag};
use crate::source::{Diagnostic, Source, suggest};

/// Reads a PNML file that holds one place/transition net.
pub fn read_pnml(source: &Arc<Source>) -> Result<Imported, Diagnostic> {
    let document = parse_xml(source)?;
    let labels = Labels::new(source);
    let parts = Parts::of(the_net(&document, &labels)?, &labels)?;
    let ids = parts.ids(&labels)?;

    let (place_names, place_aliases) = names(&parts.places, GroupId);
    let (transition_names, transition_aliases) = names(&parts.transitions, TransitionId);
    let mut net = Ordinary::default();
    for (name, &place) in place_names.into_iter().zip(&parts.places) {
        net.places.push((name, labels.number(place, "initialMarking")?.unwrap_or(0)));
    }
    net.transitions.extend(transition_names.into_iter().map(|name| (name, Default::default())));
    for &arc in &parts.arcs {
        read_arc(&mut net, arc, &ids, &labels)?;
    }
    enforce_capacities(&mut net, &parts.places, &labels)?;

    let mut net = finish(net, source)?;
    priority::apply(&mut net, &priorities(&parts.transitions, &labels)?)?;
    net.units = parts.units.iter().map(|&unit| read_unit(unit, &ids)).filter(|unit| !unit.is_empty()).collect();
    Ok(Imported { net, place_aliases, transition_aliases, warnings: Vec::new() })
}

fn the_net<'a, 'text>(document: &'a Document<'text>, labels: &Labels) -> Result<Node<'a, 'text>, Diagnostic> {
    let root = document.root_element();
    let mut nets = root.children().filter(|&child| tag(child) == "net");
    let Some(net) = nets.next().filter(|_| tag(root) == "pnml") else {
        return Err(Diagnostic::error("this is not a PNML net").at(&labels.span(root), "expected <pnml> with a <net>"));
    };
    if let Some(second) = nets.next() {
        return Err(unsupported("a second <net> in one file is", &labels.span(second)));
    }
    let kind = net.attribute("type").unwrap_or_default();
    if ["symmetricnet", "highlevelnet", "hlpng"].iter().any(|coloured| kind.contains(coloured)) {
        return Err(unsupported(format!("colours (the net type `{kind}`) are"), &labels.span(net)));
    }
    Ok(net)
}

/// A place or a transition, by its position.
#[derive(Clone, Copy)]
enum Target {
    Place(usize),
    Transition(usize),
}

type Ids<'a> = FxHashMap<&'a str, Target>;

/// The elements of a net, from all its pages, in the order of the file.
#[derive(Default)]
struct Parts<'a, 'text> {
    places: Vec<Node<'a, 'text>>,
    transitions: Vec<Node<'a, 'text>>,
    references: Vec<Node<'a, 'text>>,
    arcs: Vec<Node<'a, 'text>>,
    units: Vec<Node<'a, 'text>>,
}

impl<'a, 'text> Parts<'a, 'text> {
    fn of(net: Node<'a, 'text>, labels: &Labels) -> Result<Self, Diagnostic> {
        let mut parts = Self::default();
        let mut pending: Vec<_> = net.children().rev().collect();
        while let Some(element) = pending.pop() {
            match tag(element) {
                "page" => pending.extend(element.children().rev()),
                "place" => parts.places.push(element),
                "transition" => parts.transitions.push(element),
                "referencePlace" | "referenceTransition" => parts.references.push(element),
                "arc" => parts.arcs.push(element),
                "toolspecific" if element.attribute("tool") == Some("nupn") => {
                    parts.units.extend(element.descendants().filter(|&unit| tag(unit) == "places"));
                }
                name if name.ends_with("Arc") || matches!(name, "net" | "module" | "instance") => {
                    return Err(unsupported(format!("<{name}> inside a net is"), &labels.span(element)));
                }
                _ => {}
            }
        }
        let all = [&parts.places, &parts.transitions, &parts.references, &parts.arcs];
        all.into_iter().flatten().try_for_each(|&element| labels.vet(element))?;
        Ok(parts)
    }

    /// What each id stands for, at the end of any chain of references.
    fn ids(&self, labels: &Labels<'a>) -> Result<Ids<'a>, Diagnostic> {
        let mut elements = FxHashMap::default();
        for &element in self.places.iter().chain(&self.transitions).chain(&self.references) {
            let id = labels.attribute(element, "id")?;
            if let Some(other) = elements.insert(id, element) {
                let error = Diagnostic::error(format!("two nodes have the id `{id}`"));
                return Err(error.at(&labels.span(element), "this one").at(&labels.span(other), "and this one"));
            }
        }
        let places = self.places.iter().zip((0..).map(Target::Place));
        let nodes = places.chain(self.transitions.iter().zip((0..).map(Target::Transition)));
        let mut ids: Ids = nodes.map(|(&node, target)| (id_of(node), target)).collect();
        for &reference in &self.references {
            let (mut last, mut chain) = (reference, Vec::new());
            while !ids.contains_key(id_of(last)) {
                chain.push(id_of(last));
                last = look_up(&elements, last, "ref", labels)?;
                if chain.len() > self.references.len() {
                    return Err(Diagnostic::error("the references form a cycle").at(&labels.span(last), "part of it"));
                }
            }
            let target = ids[id_of(last)];
            ids.extend(chain.into_iter().map(|id| (id, target)));
        }
        Ok(ids)
    }
}

fn id_of<'a>(node: Node<'a, '_>) -> &'a str {
    node.attribute("id").unwrap_or_default()
}

/// Follows an attribute that holds an id.
fn look_up<'a, T: Copy>(
    ids: &FxHashMap<&str, T>,
    element: Node<'a, '_>,
    attribute: &str,
    labels: &Labels<'a>,
) -> Result<T, Diagnostic> {
    let id = labels.attribute(element, attribute)?;
    ids.get(id).copied().ok_or_else(|| {
        Diagnostic::error(format!("no place or transition has the id `{id}`"))
            .at(&labels.span(element), format!("the `{attribute}` of this"))
            .help(suggest(id, ids.keys().copied()))
    })
}

/// What to call each node, and the second names. A node goes by its name unless that could mean another node too.
fn names<Id>(nodes: &[Node], position: fn(u32) -> Id) -> (Vec<String>, Vec<(String, Id)>) {
    let spellings: Vec<_> =
        nodes.iter().map(|&node| (id_of(node), text(node, "name").unwrap_or(id_of(node)))).collect();
    let mut uses = FxHashMap::<&str, usize>::default();
    for &(id, name) in &spellings {
        *uses.entry(id).or_default() += 1;
        *uses.entry(name).or_default() += usize::from(name != id);
    }
    let chosen = spellings.iter().map(|&(id, name)| if uses[name] == 1 { (name, id) } else { (id, name) });
    let aliases = chosen.clone().zip(0..).filter(|((first, second), _)| first != second);
    let aliases = aliases.map(|((_, second), at)| (second.to_owned(), position(at))).collect();
    (chosen.map(|(first, _)| first.to_owned()).collect(), aliases)
}

fn read_arc<'a>(net: &mut Ordinary, arc: Node<'a, '_>, ids: &Ids, labels: &Labels<'a>) -> Result<(), Diagnostic> {
    let span = labels.span(arc);
    let written = text(arc, "type").or_else(|| text(arc, "arctype")).unwrap_or("normal");
    let kind = match written.to_ascii_lowercase().as_str() {
        "normal" | "regular" => ArcKind::Input,
        "test" | "read" => ArcKind::Test,
        "inhibitor" => ArcKind::Inhibitor,
        _ => return Err(unsupported(format!("the arc kind `{written}` is"), &span)),
    };
    let (ends, kind) = match (look_up(ids, arc, "source", labels)?, look_up(ids, arc, "target", labels)?) {
        (Target::Place(place), Target::Transition(transition)) => ((place, transition), kind),
        (Target::Transition(_), Target::Place(_)) if kind != ArcKind::Input => return Err(backwards(&span)),
        (Target::Transition(transition), Target::Place(place)) => ((place, transition), ArcKind::Output),
        _ => return Err(Diagnostic::error("an arc must join a place and a transition").at(&span, "this does not")),
    };
    let weight = labels.number(arc, "weight")?.or(labels.number(arc, "inscription")?);
    connect(net, ends, kind, weight.unwrap_or(1), &span)
}

/// Disables each transition where it would fill a place past its capacity. PIPE writes 0 for none.
fn enforce_capacities<'a>(net: &mut Ordinary, places: &[Node<'a, '_>], labels: &Labels<'a>) -> Result<(), Diagnostic> {
    let capacities: Vec<_> = places.iter().map(|&place| labels.number(place, "capacity")).collect::<Result<_, _>>()?;
    for (&place, link) in net.transitions.iter_mut().flat_map(|(_, links)| links) {
        if let Some(capacity @ 1..) = capacities[place]
            && link.gives > link.takes
        {
            link.add(ArcKind::Inhibitor, (capacity + 1).saturating_sub(link.gives - link.takes));
        }
    }
    Ok(())
}

/// PIPE gives each transition a level, which is above all lower levels.
fn priorities<'a>(transitions: &[Node<'a, '_>], labels: &Labels<'a>) -> Result<Vec<Priority>, Diagnostic> {
    let mut levels = BTreeMap::<u32, Vec<usize>>::new();
    for (position, &transition) in transitions.iter().enumerate() {
        levels.entry(labels.number(transition, "priority")?.unwrap_or(1)).or_default().push(position);
    }
    let steps = levels.values().zip(levels.values().skip(1)).map(|(below, above)| Priority {
        above: above.clone(),
        below: below.clone(),
        span: labels.span(transitions[above[0]]),
    });
    Ok(steps.collect())
}

/// The places of a NUPN unit. Units are only hints, so an unknown id is passed over.
fn read_unit(places: Node, ids: &Ids) -> Vec<GroupId> {
    let place = |id| match ids.get(id)? {
        Target::Place(place) => Some(GroupId(*place as u32)),
        Target::Transition(_) => None,
    };
    places.text().unwrap_or_default().split_whitespace().filter_map(place).collect()
}
