//! Resolves each kind of statement.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::ast::{Expr, Node, Operator, Says, Statement};
use super::meaning::{Cue, Meaning};
use super::resolve::Resolver;
use crate::logic::names::{Kind, Name, list, matches};
use crate::logic::{Allow, Assumption, Fairness, Formula, Logic, Property, Trigger};
use crate::net::Condition;
use crate::source::{Diagnostic, Span, suggest};

/// The statements that take a condition on one state, from the least that it may speak of to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Taker {
    Assume,
    Allow,
    Fair,
}

impl Resolver<'_> {
    /// Reads the statements of one file.
    pub fn file(&mut self, mut statements: Vec<Statement>) -> Result<(), Diagnostic> {
        statements.retain(|statement| self.draft.admits(&statement.span));
        for statement in statements.iter().rev() {
            if let Says::Let(name, _) = &statement.says {
                self.announced.insert(name.text.clone(), name.span.clone());
            }
        }
        statements.into_iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, Statement { description, span, says }: Statement) -> Result<(), Diagnostic> {
        match says {
            Says::Property(name, expr) => self.property(&name, description, &expr)?,
            Says::Let(name, expr) => self.define(name, &expr)?,
            Says::AssumePostconditions => {
                let mut needs = self.model.vocabulary.postconditions.clone();
                needs.sort_by_key(|&(action, _)| action);
                let (actions, needs) = needs.into_iter().unzip();
                self.draft
                    .assumptions
                    .push((Assumption { description, span, actions, never: false, postconditions: true }, needs));
            }
            Says::Assume { never, actions, when } => {
                let actions = self.actions(&actions).or_else(|fault| self.draft.fault(fault).map(|()| Vec::new()))?;
                let (condition, size) = self.condition(when.as_ref(), Taker::Assume)?;
                self.draft.budget.spend(size.saturating_mul(actions.len()), &span)?;
                let needs = vec![if never { !condition } else { condition }; actions.len()];
                let never = never && when.is_none();
                self.draft
                    .assumptions
                    .push((Assumption { description, span, actions, never, postconditions: false }, needs));
            }
            Says::AssumeInputs { present, inputs } => {
                let inputs =
                    self.signals(Kind::Input, &inputs).or_else(|fault| self.draft.fault(fault).map(|()| Vec::new()))?;
                self.draft.budget.spend(inputs.len(), &span)?;
                let tied = Condition::all(inputs.into_iter().map(|input| Condition::is(input, present.into())));
                self.draft.tied.push((span.clone(), tied));
                let actions = self.model.net.transition_ids().collect();
                self.draft
                    .assumptions
                    .push((Assumption { description, span, actions, never: false, postconditions: false }, Vec::new()));
            }
            Says::Expect { property, reason } => self.draft.expectations.push((property, span, reason)),
            Says::FairSkills => {
                self.draft.fairness.push((Fairness { description, span, skills: true }, Condition::TRUE))
            }
            Says::Fair(expr) => {
                let (condition, _) = self.condition(Some(&expr), Taker::Fair)?;
                self.draft.fairness.push((Fairness { description, span, skills: false }, condition));
            }
            Says::Allow { check, subject, when, reason } => {
                self.known_check(&check)?;
                let (condition, _) = self.condition(when.as_ref(), Taker::Allow)?;
                self.subjects.extend(subject.map(|subject| (self.draft.allows.len(), subject)));
                self.draft.allows.push(Allow {
                    description,
                    span,
                    check: check.text,
                    subjects: None,
                    condition,
                    reason,
                });
            }
        }
        Ok(())
    }

    /// Gives each `allow` its subjects. A property can be one, so this waits until all are read.
    pub fn match_subjects(&mut self) -> Result<(), Diagnostic> {
        let names = &self.model.names;
        for (allow, pattern) in std::mem::take(&mut self.subjects) {
            let properties = self.draft.properties.keys().filter(|name| matches(&pattern.text, name));
            let mut subjects: BTreeSet<_> = properties.cloned().collect();
            match names.matching(Kind::Subject, &pattern) {
                Ok(found) => subjects.extend(found.into_iter().map(|at| names.all(Kind::Subject)[at].clone())),
                Err(fault) if subjects.is_empty() => self.draft.fault(fault)?,
                Err(_) => {}
            }
            self.draft.budget.spend(subjects.len(), &pattern.span)?;
            self.draft.allows[allow].subjects = Some(subjects);
        }
        Ok(())
    }

    fn known_check(&mut self, check: &Name) -> Result<(), Diagnostic> {
        let (checks, name) = (self.model.checks, check.text.as_str());
        if checks.contains(&name) {
            return Ok(());
        }
        let help = suggest(name, checks.iter().copied()).unwrap_or_else(|| format!("the checks are {}", list(checks)));
        self.draft.fault(
            Diagnostic::error(format!("no check is called `{name}`")).at(&check.span, "unknown check").help(help),
        )
    }

    /// A later file may give a name a new meaning, so that files written apart can be used together.
    fn define(&mut self, Name { text, span }: Name, expr: &Expr) -> Result<(), Diagnostic> {
        let meaning = self.meaning(expr)?;
        if matches!(text.as_str(), "true" | "false" | "deadlock") {
            return self
                .draft
                .fault(Diagnostic::error(format!("`{text}` already has a meaning")).at(&span, "choose another name"));
        }
        if matches!(
            expr.node,
            Node::Apply(Operator::Always | Operator::Never | Operator::LeadsTo | Operator::After, ..)
        ) {
            self.unused.insert(text.clone(), span.clone());
        }
        match self.lets.insert(text.clone(), (span.clone(), meaning)) {
            Some((first, _)) if Arc::ptr_eq(&first.source, &span.source) => self.draft.fault(
                Diagnostic::error(format!("`{text}` is defined twice"))
                    .at(&span, "again here")
                    .at(&first, "first here"),
            ),
            _ => Ok(()),
        }
    }

    /// A condition on one state, which is true if there is none, and its size.
    fn condition(&mut self, expr: Option<&Expr>, taker: Taker) -> Result<(Condition, usize), Diagnostic> {
        let Some(expr) = expr else { return Ok((Condition::TRUE, 1)) };
        let Meaning { formula, uses, size, .. } = self.meaning(expr)?;
        let (keyword, help) = match taker {
            Taker::Assume => ("assume", "its condition speaks only of resources, skill phases and tokens"),
            Taker::Allow => ("allow", "its condition speaks of one state"),
            Taker::Fair => ("fair", "`fair p` already says that `p` holds again and again"),
        };
        let refused = (uses.ctl.or(uses.ltl))
            .or(uses.last_step.filter(|_| taker < Taker::Fair))
            .or(uses.next_step.filter(|_| taker < Taker::Allow));
        match (formula, refused) {
            (Formula::State(condition), None) => Ok((condition, size)),
            (_, refused) => {
                let refused = refused.as_ref().unwrap_or(&expr.span);
                let mut fault = Diagnostic::error(format!("`{keyword}` cannot use `{}`", refused.text()));
                if !Arc::ptr_eq(&refused.source, &expr.span.source) || !expr.span.range.contains(&refused.range.start) {
                    fault = fault.at(&expr.span, "this uses it");
                }
                self.draft.fault(fault.at(refused, "here").help(help.to_owned()))?;
                Ok((Condition::TRUE, 1))
            }
        }
    }

    /// Reads one property.
    pub fn property(&mut self, name: &Name, description: Option<String>, expr: &Expr) -> Result<(), Diagnostic> {
        let meaning = match &expr.node {
            // On its own, `always p` is the invariant `p`, which is cheaper to check and owes nothing to fairness.
            Node::Apply(word @ (Operator::Always | Operator::Never), at, operands) => {
                let operand = self.meaning(&operands[0])?;
                match (operand.logic(), word) {
                    (Logic::Invariant, Operator::Always) => operand,
                    (Logic::Invariant, _) => Meaning::apply(Operator::Not, at, at, vec![operand]),
                    _ => Meaning::apply(*word, at, at, vec![operand]),
                }
            }
            _ => self.meaning(expr)?,
        };
        self.heed_reach(expr);
        let logic = meaning.logic();
        let [triggers, initial_triggers] = triggers(meaning.cues, logic);
        let property = Property {
            name: name.text.clone(),
            description,
            span: expr.span.clone(),
            logic,
            formula: meaning.formula,
            view: 0,
            triggers,
            expected: None,
            next_step: false,
        };
        self.draft.add_property(property, &name.span, initial_triggers)
    }
}

/// Joins the instances of each trigger. The second list has those that are only read in the initial state.
fn triggers(cues: Vec<Cue>, logic: Logic) -> [Vec<Trigger>; 2] {
    let mut instances = IndexMap::<_, (Span, Vec<Condition>)>::new();
    for Cue { span, condition, timed, .. } in cues.into_iter().filter(|cue| cue.positive) {
        let key = (!timed && logic != Logic::Invariant, Arc::as_ptr(&span.source), span.range.clone());
        instances.entry(key).or_insert((span, Vec::new())).1.push(condition);
    }
    let mut triggers = [Vec::new(), Vec::new()];
    for ((initial, ..), (span, conditions)) in instances {
        triggers[usize::from(initial)].push(Trigger { span, condition: Condition::any(conditions) });
    }
    triggers
}
