//! The least that a client must refrain from, for invariants to hold whatever the world does.

mod cost;
mod literals;
mod wording;

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::Invariants;
use crate::check::Checker;
use crate::engine::{self, Answer, Limit, Options, Question, Veto};
use crate::net::{Condition, Net};
use crate::source::{Diagnostic, Error};
pub use cost::Cost;
use literals::Literals;
use wording::Wording;

/// Conditions on starts and interrupt requests that keep invariants true. It displays as a `.props` file.
///
/// From each reachable state that is safe, it blocks exactly the steps to a state in which an invariant is false, or
/// from which uncontrollable actions alone can make one false.
#[derive(Clone, Debug, Serialize)]
pub struct Shield {
    /// The invariants that hold under it.
    pub protected: Vec<String>,
    /// Those that no shield can keep, and that this one ignores.
    pub unprotected: Vec<Unprotected>,
    /// One for each action that it restricts, in the model's order.
    pub lines: Vec<Line>,
    /// What the robot loses by it.
    pub costs: Vec<Cost>,
}

/// An invariant that is false in the initial state, or that uncontrollable actions alone make false from there.
#[derive(Clone, Debug, Serialize)]
pub struct Unprotected {
    /// Its name.
    pub property: String,
    /// The fewest such actions.
    pub path: Vec<String>,
}

/// When an action may be taken.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    /// A start or an interrupt request.
    pub action: String,
    /// The condition, as a property file spells it. With none, it may never be taken.
    pub when: Option<String>,
    /// The same as a skillset spells it, if it can be the started skill's precondition.
    pub precondition: Option<String>,
    /// The invariants that need it.
    pub keeps: Vec<String>,
}

impl Shield {
    /// The shield for the checker's invariants under its assumptions, unless a limit comes first.
    pub fn of(checker: &Checker, options: &Options) -> Result<Result<Self, Limit>, Error> {
        let invariants = Invariants::of(checker)?;
        let refused = invariants.all.iter().filter(|(property, _)| property.next_step).map(|(property, _)| {
            Diagnostic::error(format!("a shield cannot keep `{}`", property.name))
                .at(&property.span, "this uses `enabled` or `deadlock`")
                .help("blocking an action changes what is enabled; speak of resources and skills instead".to_owned())
        });
        match refused.collect_vec() {
            refused if refused.is_empty() => Ok(Self::keeping(&invariants, options)),
            refused => Err(Error(refused)),
        }
    }

    /// The first few costs in words, and how many more there are.
    pub fn listed_costs(&self) -> impl Iterator<Item = String> {
        const LISTED: usize = 20;
        let more = self.costs.len().checked_sub(LISTED).filter(|&more| more > 0);
        let more = more.map(|more| format!("the shield has further costs ({more}), which `--format json` lists"));
        self.costs.iter().take(LISTED).map(Cost::to_string).chain(more)
    }

    fn keeping(invariants: &Invariants, options: &Options) -> Result<Self, Limit> {
        let (net, name) = (&*invariants.checker.requirements().net, |at: usize| invariants.all[at].0.name.clone());
        let (mut protected, mut unprotected, mut needs) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (view, positions) in invariants.by_view() {
            let mut kept = Vec::new();
            for (&at, answer) in positions.iter().zip(unaided(invariants, view, &positions, options)) {
                match answer.verdict.clone()? {
                    true => unprotected.push(Unprotected { property: name(at), path: names(net, &answer) }),
                    false => kept.push(at),
                }
            }
            let game = invariants.game(view, &kept);
            let literals = Literals::new(invariants.skillsets, &game.hazards);
            for veto in game.vetoes(&|action| literals.orders(action), options)? {
                let keeps = veto.hazards.iter().map(|&hazard| name(kept[hazard])).collect_vec();
                needs.entry(veto.transition).or_default().push((condition(&veto), keeps));
            }
            protected.extend(kept.into_iter().map(name));
        }

        let (wording, mut shielded, mut lines) = (Wording(invariants.skillsets), net.clone(), Vec::new());
        for (action, needs) in needs {
            let (conditions, keeps): (Vec<_>, Vec<_>) = needs.into_iter().unzip();
            let condition = Condition::all(conditions);
            lines.push(Line {
                action: net[action].name.clone(),
                when: (condition != Condition::FALSE).then(|| wording.formula(&condition)),
                precondition: wording.precondition(&net[action].name, &condition),
                keeps: keeps.concat(),
            });
            shielded.transitions[action.index()].guard = net[action].guard.clone() & condition;
        }
        let costs = if lines.is_empty() { Vec::new() } else { cost::of(invariants.skillsets, net, &shielded, options) };
        Ok(Self { protected, unprotected, lines, costs })
    }
}

/// Whether uncontrollable actions alone violate each of some invariants.
fn unaided(invariants: &Invariants, view: usize, positions: &[usize], options: &Options) -> Vec<Answer> {
    let game = invariants.game(view, positions);
    let mut net = Net::clone(&game.net);
    let controllable = net.transitions.iter_mut().zip(&game.controllable).filter(|(_, controllable)| **controllable);
    controllable.for_each(|(transition, _)| transition.guard = Condition::FALSE);
    let questions = game.hazards.into_iter().map(|target| Question::Reachable { target, traced: true });
    engine::answer(&net, &[], &questions.collect_vec(), options)
}

/// Where a veto lets its action be taken.
fn condition(veto: &Veto) -> Condition {
    let covered = Condition::any(veto.cases.iter().map(|case| Condition::all(case.iter().cloned())));
    if veto.permits { covered } else { !covered }
}

/// The actions of an answer's path.
fn names(net: &Net, answer: &Answer) -> Vec<String> {
    let steps = answer.paths.iter().flatten().flat_map(|path| &path.steps);
    steps.map(|&action| net[action].name.clone()).collect()
}

impl fmt::Display for Unprotected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the initial state cannot be protected: {} is violated ", self.property)?;
        match self.path.is_empty() {
            true => write!(f, "with no start or interrupt request"),
            false => write!(f, "by uncontrollable actions alone ({})", self.path.join(", ")),
        }
    }
}

impl fmt::Display for Shield {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comment = |text: String| {
            let options = textwrap::Options::new(117).break_words(false);
            textwrap::wrap(&text.replace(char::is_control, " "), options)
                .iter()
                .map(|line| format!("// {line}\n"))
                .join("")
        };
        let protected = self.protected.join(", ");
        f.write_str(&comment(match (self.protected.is_empty(), self.lines.is_empty()) {
            (true, _) => "No shield can keep these properties.".to_owned(),
            (_, true) => format!("Nothing needs to be blocked to keep {protected}."),
            _ => format!("A shield that keeps {protected}. Give it after the property files that it was made from."),
        }))?;
        self.unprotected.iter().try_for_each(|it| f.write_str(&comment(format!("Error: {it}."))))?;
        self.listed_costs().try_for_each(|it| f.write_str(&comment(format!("Warning: {it}."))))?;
        for (keeps, lines) in
            self.lines.iter().into_group_map_by(|line| &line.keeps).into_iter().sorted_by_key(|it| it.0)
        {
            write!(f, "\n{}", comment(format!("For {}.", keeps.join(", "))))?;
            for Line { action, when, precondition, .. } in lines {
                match when {
                    Some(when) => writeln!(f, "assume {action} when {when}")?,
                    None => writeln!(f, "assume never {action}")?,
                }
                if let (Some(precondition), Some(skill)) = (precondition, action.strip_suffix(".start")) {
                    writeln!(
                        f,
                        "// To have the manager enforce it, add to {skill}: precondition shield: {precondition}"
                    )?;
                }
            }
        }
        Ok(())
    }
}
