//! Warnings about formulas that are legal, but ask less than they seem to.

use itertools::Itertools;

use super::ast::{Atom, Expr, Node, Operator, Test};
use super::meaning::Meaning;
use super::resolve::Resolver;
use crate::logic::{Formula, Logic};
use crate::net::Condition;
use crate::source::Diagnostic;

impl Resolver<'_> {
    /// Warns of `battery != Low or Critical`, which reads as if `!=` covered both.
    pub(super) fn heed_bare_state(&mut self, (before, first): (&Expr, &Meaning), (after, second): (&Expr, &Meaning)) {
        if let (Node::Atom(Atom::Test(Test::State { resource, equal: false, .. })), Node::Reference(state)) =
            (&before.node, &after.node)
            && !self.lets.contains_key(&state.text)
            && let (Formula::State(Condition::Not(excluded)), Formula::State(Condition::Between(group, value, _))) =
                (&first.formula, &second.formula)
            && matches!(**excluded, Condition::Between(own, other, _) if own == *group && other != *value)
            && self.draft.warnings.iter().all(|known| known.span() != Some(&state.span))
        {
            let (resource, name) = (&resource.text, &state.text);
            let warning = Diagnostic::warning(format!("`!=` does not cover `{name}`"))
                .at(&state.span, "this is a test of its own, which is true in that state");
            self.draft.warnings.push(
                warning.help(format!("to rule out both, write `{} and {resource} != {name}`", before.span.text())),
            );
        }
    }

    /// Warns of a property such as `AG p => q`, in which `AG` covers only `p`.
    pub(super) fn heed_reach(&mut self, property: &Expr) {
        let (joint, operands) = match &property.node {
            Node::Each { body, .. } => return self.heed_reach(body),
            Node::Apply(joint @ (Operator::And | Operator::Or | Operator::Implies), _, operands) => (joint, operands),
            _ => return,
        };
        for (left, right) in operands.iter().tuple_windows() {
            let Node::Apply(Operator::Globally(_) | Operator::Finally(_), at, inner) = &left.node else { continue };
            let is_bare = !left.span.text().starts_with('(') && !inner[0].span.text().starts_with('(');
            // `G p => G q` and `AG p and EF q` are meant as they stand.
            let is_response = matches!(
                (&left.node, &right.node),
                (Node::Apply(Operator::Globally(_), ..), Node::Apply(Operator::Finally(_) | Operator::Next(_), ..))
            );
            if is_bare
                && self.is_plain(&inner[0])
                && (self.is_plain(right) || is_response && *joint == Operator::Implies)
            {
                let (operator, covered) = (at.text(), inner[0].span.one_line());
                let warning = Diagnostic::warning(format!("`{operator}` covers only `{covered}`"))
                    .at(&right.span, "this is read only in the initial state");
                let help = format!(
                    "write `{operator} (...)` around the whole or, if this is meant, `({})`",
                    left.span.one_line()
                );
                self.draft.warnings.push(warning.help(help));
            }
        }
    }

    /// Warns of `let safe = never ...`, which nothing checks.
    pub(super) fn heed_unused(&mut self) {
        for (name, span) in self.unused.drain(..) {
            let warning = Diagnostic::warning(format!("`{name}` is never checked")).at(&span, "no property uses it");
            self.draft.warnings.push(warning.help("remove `let` to make it a property".to_owned()));
        }
    }

    /// Whether a formula speaks of one state.
    fn is_plain(&self, expr: &Expr) -> bool {
        use Operator::*;
        match &expr.node {
            Node::Atom(_) => true,
            Node::Reference(name) => self.lets.get(&name.text).is_none_or(|(_, it)| it.logic() == Logic::Invariant),
            Node::Apply(Not | And | Or | Implies | Iff, _, operands) => operands.iter().all(|it| self.is_plain(it)),
            Node::Apply(..) => false,
            Node::Each { body, .. } => self.is_plain(body),
        }
    }
}
