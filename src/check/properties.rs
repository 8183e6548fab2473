//! The user's properties: the question that each one asks, and what its answer means.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::agenda::{Agenda, Answers, Ticket};
use super::{Checker, Scope, mission};
use crate::engine::{Answer, Limit, Path, Question};
use crate::logic::{Formula, Logic, Property, SkillTerms};
use crate::report::{self, Trace, Verdict};
use crate::source::one_line;

impl Checker {
    pub(super) fn pose(&self, property: &Property, scope: Scope, agenda: &mut Agenda) -> Result<Ticket, Limit> {
        self.model.client().map_or(Ok(()), |_| mission::admit(property))?;
        let traced = scope.traces;
        let question = match (property.logic, &property.formula) {
            (Logic::Invariant, Formula::State(condition)) => Question::Reachable { target: !condition.clone(), traced },
            (Logic::Invariant, _) => unreachable!("an invariant has no temporal operator"),
            (Logic::Ctl, formula) => {
                Question::Ctl { formula: formula.clone(), fair: !self.requirements.fairness.is_empty(), traced }
            }
            (Logic::Ltl, _) => {
                let violations = self.requirements.violations(property);
                let violations = violations.map_err(|too_large| Limit::Beyond(too_large.to_string()))?;
                Question::Ltl { violations: Arc::new(violations), traced }
            }
        };
        let play = match &question {
            Question::Ctl { formula, fair, traced: true } if formula.has_game() => {
                Some(Question::Play { formula: formula.clone(), fair: *fair })
            }
            _ => None,
        };
        Ok(agenda.ask(property.view, [question].into_iter().chain(play)))
    }

    pub(super) fn judge(
        &self,
        property: &Property,
        asked: Result<Ticket, Limit>,
        answers: &Answers,
    ) -> report::Property {
        let play = asked.as_ref().ok().and_then(|ticket| answers[ticket].get(1)?.paths.as_ref().ok()?.first());
        let Answer { verdict, paths } = match asked {
            Ok(ticket) => answers[&ticket][0].clone(),
            Err(limit) => Answer { verdict: Err(limit), paths: Ok(Vec::new()) },
        };
        // An invariant asks whether its opposite is reachable.
        let holds = verdict.map(|yes| yes != (property.logic == Logic::Invariant));
        let path = paths.iter().flatten().next().filter(|_| holds.is_ok());
        let trace = path.and_then(|path| self.trace(path));
        let written = property.span.text();
        report::Property {
            name: property.name.clone(),
            verdict: match holds {
                Ok(true) => Verdict::Holds,
                Ok(false) => Verdict::Violated,
                Err(_) => Verdict::Unknown,
            },
            reason: holds.as_ref().err().or(paths.as_ref().err()).map(Limit::to_string),
            expected: property.expected.clone().map(|(location, because)| report::Expectation { because, location }),
            rests_on: None,
            game: play.and_then(|play| self.game(play)),
            description: property.description.clone(),
            formula: (written != property.name).then(|| one_line(written)),
            location: self.in_file(&property.span),
            hint: path.filter(|_| holds == Ok(false)).and_then(|path| self.fairness_hint(path)),
            trace: trace.map(|trace| Trace {
                no_return: Some(trace.steps.len()).filter(|&last| last > 0 && is_always_possible(&property.formula)),
                decided_after: trace.no_return,
                watched: self.watched(property),
                ..trace
            }),
        }
    }

    /// The variables that a property speaks of.
    fn watched(&self, property: &Property) -> Vec<usize> {
        let mut groups = BTreeSet::new();
        property.formula.conditions(&mut |condition| condition.reads(&mut |group| groups.extend([group.index()])));
        // A controller's last instant already shows all its signals.
        groups.into_iter().filter(|&group| group < self.variables.len() && self.model.controller().is_none()).collect()
    }

    /// Suggests `fair skills` for a loop that it would rule out.
    fn fairness_hint(&self, path: &Path) -> Option<String> {
        let (net, from) = (&self.requirements.net, path.loop_from?);
        let mut endless: Vec<&SkillTerms> = self.model.vocabulary().skills.iter().collect();
        let mut marking = net.initial();
        for (position, &action) in path.steps.iter().enumerate() {
            if position >= from {
                endless.retain(|skill| {
                    marking[skill.phase.index()] != SkillTerms::READY
                        && skill.endings.iter().any(|&ending| net[ending].guard.holds(&marking))
                });
            }
            marking = net.fire(action, &marking)?;
        }
        let skill = &net[endless.first()?.phase].name;
        Some(format!(
            "in this loop {skill} never ends, although it could. If every skill that can end does so in time, \
             add `fair skills` to a property file"
        ))
    }
}

/// Whether it has the form `AG EF p`. Its shortest counterexample then ends with the step after which p is lost.
fn is_always_possible(formula: &Formula) -> bool {
    fn never(formula: &Formula) -> Option<&Formula> {
        let Formula::Not(possible) = formula else { return None };
        let Formula::Eu(way, goal) = &**possible else { return None };
        (**way == Formula::TRUE).then_some(goal)
    }
    never(formula).and_then(never).is_some()
}
