//! Applies `allow` statements to an inspection, and finds out which of them accept something.

use super::Checker;
use super::agenda::{Agenda, Answers, Ticket};
use super::findings::Findings;
use super::inspection::Inspection;
use crate::engine::Question;
use crate::net::Condition;

impl Checker {
    /// The position and the condition of each `allow` about a finding. One with `when` needs offending states to test.
    pub(super) fn allows(&self, check: &str, subject: &str, has_states: bool) -> Vec<(usize, &Condition)> {
        let allows = self.requirements.allows.iter().enumerate().filter(|(_, allow)| allow.covers(check, subject));
        let allows = allows.map(|(position, allow)| (position, &allow.condition));
        allows.filter(|&(_, condition)| has_states || *condition == Condition::TRUE).collect()
    }
}

/// An inspection whose questions are on the agenda.
pub struct Posed<'a> {
    pub inspection: &'a dyn Inspection,
    /// Looks among the states that no `allow` accepts, if any are left.
    remaining: Option<Ticket>,
    /// For each `allow` about it, by position: looks among the states which that one accepts.
    accepted: Vec<(usize, Ticket)>,
}

impl<'a> Posed<'a> {
    pub fn new(inspection: &'a dyn Inspection, checker: &Checker, agenda: &mut Agenda) -> Self {
        let (check, subject) = (inspection.rule().name, inspection.subject());
        let subject = subject.as_ref().map_or("", |subject| &subject.name);
        let allows = checker.allows(check, subject, inspection.takes_conditions());
        let any = Condition::any(allows.iter().map(|&(_, condition)| condition.clone()));
        let remaining = (any != Condition::TRUE).then(|| agenda.ask(inspection.view(), inspection.questions(&any)));
        let accepted = allows.into_iter().map(|(position, condition)| {
            let questions = inspection.questions(&!condition.clone());
            (position, agenda.ask(inspection.view(), questions.into_iter().map(untraced)))
        });
        Self { inspection, remaining, accepted: accepted.collect() }
    }

    /// Whether it has nothing to report or to accept.
    pub fn is_clear(&self, answers: &Answers) -> bool {
        let mut tickets = self.remaining.iter().chain(self.accepted.iter().map(|(_, ticket)| ticket));
        tickets.all(|ticket| matches!(self.inspection.finding(&answers[ticket]), Ok(None)))
    }

    pub fn conclude(&self, answers: &Answers, findings: &mut Findings) {
        let (rule, subject) = (self.inspection.rule(), self.inspection.subject());
        for (allow, ticket) in &self.accepted {
            match self.inspection.finding(&answers[ticket]) {
                Ok(None) => {}
                Ok(Some(_)) => findings.accept(*allow, rule, subject.as_ref()),
                Err(_) => findings.doubt(*allow),
            }
        }
        match self.remaining.as_ref().map(|ticket| self.inspection.finding(&answers[ticket])) {
            None | Some(Ok(None)) => {}
            Some(Ok(Some(finding))) => drop(findings.add(rule, subject, finding)),
            Some(Err(limit)) => findings.undecided(rule, subject, &limit),
        }
    }
}

fn untraced(mut question: Question) -> Question {
    if let Question::Reachable { traced, .. } | Question::Ctl { traced, .. } = &mut question {
        *traced = false;
    }
    question
}
