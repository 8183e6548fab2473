//! Conditions and effects, which speak of the resources of one skillset.

use rustc_hash::FxHashMap;

use super::names::{Faults, Scope};
use super::syntax::{Node, Rule};
use crate::net::{Condition, GroupId};
use crate::skillset::{Effect, Guard};
use crate::source::Diagnostic;
use crate::source::syntax::{MAX_NESTING, too_deep};

/// The resources of one skillset.
pub struct Resources<'a> {
    /// The number of resources in the skillsets before it.
    pub offset: usize,
    pub names: Scope<'a>,
    /// The states of each.
    pub states: Vec<Scope<'a>>,
}

impl Resources<'_> {
    /// Resolves `resource ... state`.
    fn pair(&self, node: &Node, faults: &mut Faults) -> Option<(GroupId, u32)> {
        let resource = self.names.find(node.head(), "this skillset", faults)?;
        let state = self.states[resource].find(node.tail(), node.head().text(), faults)?;
        Some((GroupId((self.offset + resource) as u32), state as u32))
    }

    /// The effects written directly in `owner`, as one list.
    pub fn effects(&self, owner: &Node, faults: &mut Faults) -> Vec<Effect> {
        let (mut effects, mut latest) = (Vec::new(), FxHashMap::default());
        for node @ Node { span, .. } in owner.all(Rule::effect) {
            let Some((resource, state)) = self.pair(node, faults) else { continue };
            if let Some(earlier) = latest.insert(resource, span) {
                let warning = Diagnostic::warning(format!("these effects set `{}` twice", node.head().text()));
                let help = "both are judged on the state before the step, and must be feasible".to_owned();
                faults.warn(span, warning.at(span, "this one wins").at(earlier, "this one is overridden").help(help));
            }
            effects.push(Effect { resource, state, span: span.clone() });
        }
        effects
    }

    /// The condition written directly in `owner`, if there is one.
    pub fn guard(&self, owner: &Node, faults: &mut Faults) -> Option<Guard> {
        let node = faults.single(owner, Rule::condition, "guard")?;
        Some(Guard { condition: self.condition(node, 0, faults), span: node.span.clone() })
    }

    fn condition(&self, node: &Node, depth: usize, faults: &mut Faults) -> Condition {
        // Each `=>` nests what comes before it.
        let depth = depth + node.all(Rule::implies).count();
        if depth > MAX_NESTING {
            faults.error(node.head(), || too_deep(node.head()));
            return Condition::TRUE;
        }
        let mut conjunction = |nodes: &[Node]| {
            let operands = nodes.iter().filter(|node| node.rule == Rule::operand);
            // Collected first, so that a constant does not hide the unknown names after it.
            Condition::all(operands.map(|operand| self.operand(operand, depth, faults)).collect::<Vec<_>>())
        };
        let disjunctions = node.parts.split(|node| node.rule == Rule::implies).map(|nodes| {
            Condition::any(nodes.split(|node| node.rule == Rule::kw_or).map(&mut conjunction).collect::<Vec<_>>())
        });
        disjunctions.reduce(|premise, conclusion| !premise | conclusion).expect("a condition has an operand")
    }

    fn operand(&self, node: &Node, depth: usize, faults: &mut Faults) -> Condition {
        let negated = |condition: Condition, negate: bool| if negate { !condition } else { condition };
        let atom = if let Some(inner) = node.first(Rule::condition) {
            self.condition(inner, depth + 1, faults)
        } else if let Some(comparison) = node.first(Rule::comparison) {
            let pair = self.pair(comparison, faults);
            let equal = pair.map_or(Condition::TRUE, |(resource, state)| Condition::is(resource, state));
            negated(equal, comparison.first(Rule::unequal).is_some())
        } else {
            Condition::Constant(node.first(Rule::kw_true).is_some())
        };
        negated(atom, node.all(Rule::kw_not).count() % 2 == 1)
    }
}
