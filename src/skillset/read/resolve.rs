//! From syntax trees to a [`System`], going on past each fault so as to find them all.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::condition::Resources;
use super::files::Files;
use super::names::{Faults, Scope, bounded, twice};
use super::syntax::{Node, Rule};
use crate::net::Condition;
use crate::skillset::{Ending, EndingKind, Event, Guard, Interrupt, Label, Precondition, Resource, Skill, System};
use crate::source::{Diagnostic, Error, Span, suggest};

/// The system and the warnings about it.
pub fn resolve(files: &Files) -> Result<(System, Vec<Diagnostic>), Error> {
    let mut resolver = Resolver::default();
    for tree in &files.trees {
        resolver.distinct("type", tree, Rule::type_name);
        resolver.types.extend(tree.all(Rule::type_name).map(|name| name.span.text()));
    }
    let mut taken = FxHashMap::default();
    for (tree, instance) in &files.instances {
        for node in files.trees[*tree].all(Rule::skillset) {
            let (span, own) = (node.head(), bounded(node.head(), &mut resolver.faults));
            let name = instance.as_deref().unwrap_or(own);
            if let Some(first) = taken.insert(name, span) {
                let help = "to run one file several times, name each copy: `left=robot.rl right=robot.rl`".to_owned();
                resolver.faults.error(span, || twice("skillset", name, span, first).help(help));
            }
            resolver.skillset(node, Label { name: name.to_owned(), span: span.clone() });
        }
    }
    Ok((resolver.system, resolver.faults.finish()?))
}

#[derive(Default)]
struct Resolver<'a> {
    system: System,
    faults: Faults,
    /// The types that any file declares.
    types: IndexSet<&'a str>,
    /// The type parameters of the skillset at hand.
    generics: IndexSet<&'a str>,
}

impl<'a> Resolver<'a> {
    /// The children of one kind, whose names must differ.
    fn distinct(&mut self, kind: &'static str, parent: &'a Node, rule: Rule) -> Vec<&'a Node> {
        Scope::new(kind, parent.all(rule), &mut self.faults);
        parent.all(rule).collect()
    }

    fn label(&mut self, prefix: impl std::fmt::Display, node: &Node) -> Label {
        Label { name: format!("{prefix}.{}", bounded(node.head(), &mut self.faults)), span: node.head().clone() }
    }

    fn skillset(&mut self, node: &'a Node, label: Label) {
        self.generics = self.distinct("type", node, Rule::type_name).iter().map(|name| name.span.text()).collect();
        self.fields(node);
        let names = Scope::new("resource", node.all(Rule::resource), &mut self.faults);
        let offset = self.system.resources.len();
        let states = node.all(Rule::resource).map(|resource| self.resource(resource, &label)).collect();
        let resources = Resources { offset, names, states };
        for event in self.distinct("event", node, Rule::event) {
            let (label, guard) = (self.label(&label, event), resources.guard(event, &mut self.faults));
            self.system.events.push(Event { label, guard, effects: resources.effects(event, &mut self.faults) });
        }
        for skill in self.distinct("skill", node, Rule::skill) {
            self.skill(skill, &label, &resources);
        }
        self.system.skillsets.push(label);
    }

    /// Checks the typed values, which have no effect on behaviour and so are not kept.
    fn fields(&mut self, owner: &'a Node) {
        let kinds =
            [("parameter", Rule::parameter), ("data", Rule::data), ("input", Rule::input), ("output", Rule::output)];
        for (kind, rule) in kinds {
            for field in self.distinct(kind, owner, rule) {
                field.all(Rule::type_name).for_each(|name| self.check_type(&name.span));
            }
        }
    }

    fn check_type(&mut self, span: &Span) {
        let name = span.text();
        if !self.types.contains(name) && !self.generics.contains(name) {
            self.faults.error(span, || {
                let near = suggest(name, self.types.iter().chain(&self.generics).copied());
                let help = near.unwrap_or_else(|| format!("declare it before the skillset: `type {name}`"));
                Diagnostic::error(format!("unknown type `{name}`")).at(span, "no file declares it").help(help)
            });
        }
    }

    /// Adds a resource, and gives the scope of its states.
    fn resource(&mut self, node: &'a Node, skillset: &Label) -> Scope<'a> {
        let label = self.label(skillset, node);
        let (name, faults) = (label.short(), &mut self.faults);
        let scope = Scope::new("state", node.all(Rule::state), faults);
        let bare = |state: &Node| Label { name: state.span.text().to_owned(), span: state.span.clone() };
        let states: Vec<_> = node.all(Rule::state).map(bare).collect();
        let initial = faults.single(node, Rule::initial, "initial");
        if initial.is_none() {
            faults.error(&label.span, || {
                let help = states.first().map(|first| format!("add `initial {first}`"));
                Diagnostic::error(format!("resource `{name}` has no initial state")).at(&label.span, "here").help(help)
            });
        }
        let initial = initial.and_then(|initial| scope.find(initial.head(), name, faults)).unwrap_or(0) as u32;
        let mut sources = vec![Vec::new(); states.len()];
        for transition in node.all(Rule::transition) {
            let ends = [transition.head(), transition.tail()].map(|state| scope.find(state, name, faults));
            if let [Some(from), Some(to)] = ends {
                sources[to].push(from as u32);
            }
        }
        let sources = node.first(Rule::kw_all).is_none().then_some(sources);
        self.system.resources.push(Resource { label, states, initial, sources });
        scope
    }

    fn skill(&mut self, node: &'a Node, skillset: &Label, resources: &Resources) {
        let label = self.label(skillset, node);
        self.fields(node);
        self.faults.single(node, Rule::progress, "progress").into_iter().for_each(|progress| self.fields(progress));
        let mut preconditions = Vec::new();
        for part in self.distinct("precondition", node, Rule::precondition) {
            let label = self.label(format_args!("{label}.precondition"), part);
            preconditions.extend(resources.guard(part, &mut self.faults).map(|guard| Precondition { label, guard }));
        }
        let start = resources.effects(node, &mut self.faults);
        let mut endings = Vec::new();
        for (keyword, rule) in [("invariant", Rule::invariant), ("success", Rule::success), ("failure", Rule::failure)]
        {
            for part in self.distinct(keyword, node, rule) {
                let label = self.label(format_args!("{label}.{keyword}"), part);
                if rule == Rule::invariant && part.first(Rule::condition).is_none() {
                    let warning = Diagnostic::warning(format!("invariant `{}` has no guard", part.head().text()));
                    let help = "add the `guard` that must hold while the skill runs".to_owned();
                    self.faults.warn(&label.span, warning.at(&label.span, "it never stops the skill").help(help));
                }
                let unguarded = || Guard { condition: Condition::TRUE, span: label.span.clone() };
                let kind = match rule {
                    Rule::success => EndingKind::Success,
                    Rule::failure => EndingKind::Failure,
                    _ => EndingKind::Invariant(resources.guard(part, &mut self.faults).unwrap_or_else(unguarded)),
                };
                endings.push(self.ending(part, label, kind, resources));
            }
        }
        endings.push(self.interrupt(node, &label, resources));
        let (skillset, has_input) = (self.system.skillsets.len(), node.first(Rule::input).is_some());
        self.system.skills.push(Skill { label, skillset, has_input, preconditions, start, endings });
    }

    fn interrupt(&mut self, skill: &'a Node, owner: &Label, resources: &Resources) -> Ending {
        let label = |action, span: &Span| Label { name: format!("{owner}.{action}"), span: span.clone() };
        let Some(node) = self.faults.single(skill, Rule::interrupt, "interrupt") else {
            let (label, kind) = (label("interrupt", &owner.span), EndingKind::Interrupt(Interrupt::Undeclared));
            return Ending { label, kind, effects: Vec::new(), postconditions: Vec::new() };
        };
        let flag = self.faults.single(node, Rule::interrupting, "interrupting");
        let (action, interrupt) = match flag.and_then(|flag| flag.first(Rule::kw_false)) {
            Some(_) => ("interrupt", Interrupt::OnePhase),
            None => ("interrupted", Interrupt::TwoPhase),
        };
        self.ending(node, label(action, node.head()), EndingKind::Interrupt(interrupt), resources)
    }

    fn ending(&mut self, node: &'a Node, label: Label, kind: EndingKind, resources: &Resources) -> Ending {
        let (parts, faults) = (node.all(Rule::postcondition), &mut self.faults);
        Scope::new("postcondition", parts.clone().filter(|part| part.first(Rule::name).is_some()), faults);
        let postconditions = parts.filter_map(|part| resources.guard(part, faults)).collect();
        Ending { label, kind, effects: resources.effects(node, faults), postconditions }
    }
}
