//! What the pictures of a net and of its states show.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::Export;
use super::names::place_names;
use super::picture::{Edge, Node, Picture, Stroke};
use crate::net::ranges::{assuming, ranges};
use crate::net::{Condition, Footprint, GroupId, GroupKind, Net, Transition, Update};
use crate::source::Diagnostic;

/// The most states that are drawn.
const MAX_STATES: usize = 2000;

pub fn net(export: &Export) -> Picture {
    let net = export.net;
    let (mut nodes, mut first_places) = (Vec::new(), Vec::new());
    for (group, names) in net.group_ids().zip(place_names(export)) {
        first_places.push(nodes.len());
        for (name, value) in names.into_iter().zip(0..) {
            let tokens = net.initial_tokens(group, value);
            let lines = [name].into_iter().chain((tokens > 1).then(|| format!("({tokens})"))).collect();
            nodes.push(Node { lines, round: true, initial: tokens > 0 });
        }
    }
    let mut edges = Vec::new();
    for transition in &net.transitions {
        let mut arcs = Arcs { net, first_places: &first_places, action: nodes.len(), edges: BTreeSet::new() };
        arcs.draw(transition);
        edges.extend(arcs.edges);
        nodes.push(Node { lines: vec![transition.name.clone()], round: false, initial: false });
    }
    Picture { title: export.title.to_owned(), nodes, edges }
}

/// The arcs of one action.
struct Arcs<'a> {
    net: &'a Net,
    first_places: &'a [usize],
    action: usize,
    edges: BTreeSet<Edge>,
}

impl Arcs<'_> {
    fn draw(&mut self, Transition { guard, updates, .. }: &Transition) {
        let written = Footprint::of(&Condition::TRUE, updates).written;
        let mut added = BTreeMap::new();
        for update in updates {
            match *update {
                Update::Set(group, value) => self.arc(group, value, true, Stroke::Flow, None),
                Update::Add(group, tokens) => {
                    added.insert(group, tokens);
                    let weight = (tokens.abs() > 1).then(|| tokens.abs().to_string());
                    self.arc(group, 0, tokens > 0, Stroke::Flow, weight);
                }
                _ => Update::walk(std::slice::from_ref(update), &mut |inner| {
                    if let &Update::Set(group, value) = inner {
                        self.arc(group, value, true, Stroke::Maybe, None);
                    }
                }),
            }
        }
        let mut needed = ranges(guard).unwrap_or_default();
        needed.retain(|&group, (low, high)| low == high || self.net.is_counter(group));
        for (&group, &(low, high)) in &needed {
            if !self.net.is_counter(group) {
                let stroke = if written.binary_search(&group).is_ok() { Stroke::Flow } else { Stroke::Read };
                self.arc(group, low, false, stroke, None);
                continue;
            }
            if i64::from(low) > added.get(&group).map_or(0, |&tokens| -i64::from(tokens)).max(0) {
                self.arc(group, 0, false, Stroke::Read, Some(format!("≥ {low}")));
            }
            if high < u32::MAX {
                self.arc(group, 0, false, Stroke::Read, Some(format!("≤ {high}")));
            }
        }
        for conjunct in assuming(guard, &needed).conjuncts() {
            let is_refusal = matches!(conjunct, Condition::Not(inner) if matches!(**inner, Condition::Between(..)));
            conjunct.map_atoms(&mut |atom| {
                if let &Condition::Between(group, low, _) = atom {
                    self.arc(group, low, false, Stroke::Read, Some(if is_refusal { "not" } else { "?" }.to_owned()));
                }
                atom.clone()
            });
        }
    }

    /// An arc to the place that stands for a group's `value`, or from it.
    fn arc(&mut self, group: GroupId, value: u32, output: bool, stroke: Stroke, label: Option<String>) {
        let place = match self.net[group].kind {
            GroupKind::Exclusive(_) => self.first_places[group.index()] + value as usize,
            GroupKind::Counter(_) => self.first_places[group.index()],
            GroupKind::Scratch(_) => return,
        };
        let (from, to) = if output { (self.action, place) } else { (place, self.action) };
        self.edges.insert(Edge { from, to, stroke, lines: label.into_iter().collect() });
    }
}

pub fn states(export: &Export) -> Result<Picture, Diagnostic> {
    let net = export.net;
    let mut states = IndexSet::from([net.initial()]);
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    while let Some(state) = states.get_index(nodes.len()).cloned() {
        let (from, mut steps) = (nodes.len(), BTreeMap::<_, Vec<_>>::new());
        for (step, next) in net.successors(&state) {
            steps.entry(states.insert_full(next).0).or_default().push(net[step].name.clone());
            if states.len() > MAX_STATES {
                let message = format!("the model has more than {MAX_STATES} states, which is too many to draw");
                return Err(Diagnostic::error(message).help("draw its net instead".to_owned()));
            }
        }
        edges.extend(steps.into_iter().map(|(to, lines)| Edge { from, to, stroke: Stroke::Flow, lines }));
        nodes.push(Node { lines: describe(export, &state), round: false, initial: from == 0 });
    }
    Ok(Picture { title: export.title.to_owned(), nodes, edges })
}

/// A line for each group, except for ready phases and empty counters.
fn describe(Export { net, phases, .. }: &Export, state: &[u32]) -> Vec<String> {
    let line = |(group, &value): (GroupId, &u32)| match &net[group].kind {
        GroupKind::Exclusive(places) if value > 0 || !phases.contains(&group) => {
            Some(format!("{} = {}", net[group].name, places[value as usize]))
        }
        _ => (value > 0).then(|| format!("{} = {value}", net[group].name)),
    };
    net.group_ids().zip(state).filter_map(line).collect()
}
