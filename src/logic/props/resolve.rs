//! Resolves the names in formulas, and expands `let` and `forall`.

use std::borrow::Cow;

use indexmap::IndexMap;
use itertools::Itertools;

use super::ast::{Atom, Expr, Node, Operator};
use super::meaning::Meaning;
use super::skinet::Skinet;
use crate::logic::draft::{Draft, Model};
use crate::logic::names::{Kind, Name};
use crate::logic::{Force, Formula};
use crate::net::Condition;
use crate::source::syntax::{MAX_NESTING, too_deep};
use crate::source::{Diagnostic, Span, suggest};

/// Reads statements into a draft. A fault in a formula is recorded there and reading goes on; an `Err` is a limit,
/// which ends it.
pub struct Resolver<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) draft: &'a mut Draft,
    pub(super) skinet: Skinet<'a>,
    pub(super) lets: IndexMap<String, (Span, Meaning)>,
    /// Where each `let` is, to explain a use that comes too early.
    pub(super) announced: IndexMap<String, Span>,
    /// Each `let` that reads as a requirement, until it is used.
    pub(super) unused: IndexMap<String, Span>,
    /// The position and the pattern of each `allow` that has one.
    pub(super) subjects: Vec<(usize, Name)>,
    /// The variables in scope, innermost last, each with the full name that it stands for.
    bound: Vec<(String, &'a str)>,
}

impl<'a> Resolver<'a> {
    pub fn new(model: &'a Model<'a>, draft: &'a mut Draft) -> Self {
        Self {
            model,
            draft,
            skinet: Skinet::new(model),
            lets: IndexMap::new(),
            announced: IndexMap::new(),
            unused: IndexMap::new(),
            subjects: Vec::new(),
            bound: Vec::new(),
        }
    }

    pub(super) fn meaning(&mut self, expr: &Expr) -> Result<Meaning, Diagnostic> {
        let meaning = match &expr.node {
            Node::Atom(atom) => self.atom(atom).map(|(condition, size)| {
                let mut meaning = Meaning::state(condition, size.max(1));
                match atom {
                    Atom::Deadlock | Atom::Enabled(_) => meaning.uses.next_step = Some(expr.span.clone()),
                    Atom::Did(_) | Atom::Stopped(_) | Atom::Signal(..) => {
                        meaning.uses.last_step = Some(expr.span.clone())
                    }
                    _ => {}
                }
                meaning
            }),
            Node::Reference(name) => self.reference(name),
            Node::Apply(operator, at, operands) => {
                let meanings = operands.iter().map(|operand| self.meaning(operand)).collect::<Result<Vec<_>, _>>()?;
                if matches!(operator, Operator::And | Operator::Or) {
                    operands
                        .iter()
                        .zip(&meanings)
                        .tuple_windows()
                        .for_each(|(one, next)| self.heed_bare_state(one, next));
                }
                return self.apply(*operator, at, &operands[0].span, meanings);
            }
            Node::Each { all, variable, pattern, body } => {
                let instances = self.instances(variable, pattern, body)?;
                return self.apply(if *all { Operator::And } else { Operator::Or }, &expr.span, &body.span, instances);
            }
        };
        let meaning = meaning.or_else(|fault| self.fault(fault))?;
        self.draft.budget.spend(meaning.size, &expr.span)?;
        Ok(meaning)
    }

    /// Records a fault, and gives something to go on with.
    fn fault(&mut self, fault: Diagnostic) -> Result<Meaning, Diagnostic> {
        self.draft.fault(fault)?;
        Ok(Meaning::state(Condition::TRUE, 1))
    }

    fn apply(
        &mut self,
        operator: Operator,
        at: &Span,
        first: &Span,
        operands: Vec<Meaning>,
    ) -> Result<Meaning, Diagnostic> {
        let copied =
            operands.iter().enumerate().map(|(position, operand)| operand.size * (operator.copies(position) - 1));
        self.draft.budget.spend(1 + copied.sum::<usize>(), at)?;
        let mut meaning = Meaning::apply(operator, at, first, operands);
        if operator == Operator::Force {
            let Some(sides) = self.model.vocabulary.sides.clone() else {
                return self.fault(Diagnostic::error("`can_force` needs skillsets").at(at, "a net has no controller"));
            };
            let bound = self.bound.iter().map(|(variable, value)| format!(", where {variable} is {value}"));
            let text = [first.text().to_owned()].into_iter().chain(bound).collect();
            meaning.formula = Formula::Force(Force { goal: meaning.formula, text, sides }.into());
        }
        match (&meaning.uses.ctl, &meaning.uses.ltl) {
            (Some(ctl), Some(ltl)) => self.fault(
                Diagnostic::error("this formula mixes CTL and LTL").at(ltl, "LTL").at(ctl, "CTL").help(
                    "put `A` or `E` before every temporal operator, or before none; plain words such as `always` are \
                     CTL unless they enclose LTL"
                        .to_owned(),
                ),
            ),
            _ if meaning.depth > MAX_NESTING => self.fault(too_deep(at)),
            _ => Ok(meaning),
        }
    }

    /// The name with any variable at its start replaced by what that stands for.
    pub(super) fn expand<'name>(&self, name: &'name Name) -> Cow<'name, Name> {
        let mut expanded =
            self.bound.iter().rev().filter_map(|(variable, value)| Some(format!("{value}{}", name.after(variable)?)));
        expanded.next().map_or(Cow::Borrowed(name), |text| Cow::Owned(Name { text, span: name.span.clone() }))
    }

    fn reference(&mut self, name: &Name) -> Result<Meaning, Diagnostic> {
        let text = name.text.as_str();
        let expanded = self.expand(name);
        if let Cow::Borrowed(_) = expanded {
            if let Some((_, meaning)) = self.lets.get(text) {
                self.unused.swap_remove(text);
                return Ok(meaning.clone());
            }
            if let Some(definition) = self.announced.get(text) {
                return Err(Diagnostic::error(format!("`{text}` is used before its `let` is complete"))
                    .at(&name.span, "used here")
                    .at(definition, "defined here"));
            }
            if self.skinet.has(name) {
                return Ok(Meaning::state(self.skinet.find(None, name)?, 1));
            }
        }
        let operator = ["not", "always", "never", "possible", "can_force", "after"].contains(&text)
            || text.chars().all(|letter| "AEXFG".contains(letter));
        let help = if self.draft.has_property(text) {
            Some(format!("that is a property; to use a formula again, name it with `let {text} = ...`"))
        } else if operator {
            Some("as an operator, it needs a formula after it".to_owned())
        } else {
            let known = self.lets.keys().map(String::as_str).chain(["true", "false", "deadlock"]);
            self.model.names.other_kind(&expanded.text).or_else(|| suggest(text, known))
        };
        Err(Diagnostic::error(format!("`{text}` is not a formula")).at(&name.span, "no `let` has this name").help(help))
    }

    /// The body of a `forall` for each thing that its pattern matches.
    fn instances(&mut self, variable: &Name, pattern: &Name, body: &Expr) -> Result<Vec<Meaning>, Diagnostic> {
        let (names, pattern) = (&self.model.names, self.expand(pattern));
        let kind = self.range(variable, &pattern, body);
        let positions = match names.matching(kind, &pattern) {
            Ok(positions) => positions,
            Err(fault) => return Ok(vec![self.fault(fault)?]),
        };
        let (mut instances, faults) = (Vec::new(), self.draft.faults.len());
        for at in positions {
            self.bound.push((variable.text.clone(), &names.all(kind)[at]));
            instances.push(self.meaning(body)?);
            self.bound.pop();
            if self.draft.faults.len() > faults {
                break;
            }
        }
        Ok(instances)
    }

    /// The kind of thing that a variable ranges over, judged by its first use.
    fn range(&self, variable: &Name, pattern: &Name, body: &Expr) -> Kind {
        let names = &self.model.names;
        let first = |kind, text: &str| names.fitting(kind, text, true).0.first().map(|&at| &names.all(kind)[at]);
        let used =
            body.first_use(&variable.text).map(|(kind, name)| (kind, name.after(&variable.text).unwrap_or_default()));
        match used {
            Some((Some(kind), "")) => kind,
            // `r.go.start` and `r.*` make `r` a skillset if they can, and `s.start` makes `s` a skill.
            Some((kind @ (None | Some(Kind::Action)), rest)) if !rest.is_empty() => {
                let has_member = |skillset: &String| {
                    let mut kinds =
                        Kind::IN_FORMULAS.into_iter().filter(|&member| kind.is_none_or(|kind| kind == member));
                    kinds.any(|member| first(member, &format!("{skillset}{rest}")).is_some())
                };
                let skillsets = first(Kind::Skillset, &pattern.text).is_some_and(has_member);
                if skillsets || first(Kind::Skill, &pattern.text).is_none() { Kind::Skillset } else { Kind::Skill }
            }
            Some((Some(_), _)) => Kind::Skillset,
            _ => {
                Kind::IN_FORMULAS.into_iter().find(|&kind| first(kind, &pattern.text).is_some()).unwrap_or(Kind::Skill)
            }
        }
    }
}
