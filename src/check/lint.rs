//! Runs the lints, and finds out which of their findings a reachable state shows.

use super::agenda::Agenda;
use super::findings::Findings;
use super::{Checker, rules};
use crate::engine::{Options, Question};
use crate::net::Condition;
use crate::report::{Command, Report, Rule};
use crate::skillset::{Case, Finding, Kind};
use crate::source::{Diagnostic, Error};

impl Checker {
    /// Asks the lints' questions over all values of the resources. The engines only sort the findings: one that no
    /// reachable state shows is marked as latent, and a limit leaves it unmarked. If a limit ends the questions
    /// themselves, every lint is unknown besides what it has found.
    pub fn lint(&self, options: &Options) -> Result<Report, Error> {
        let Some(skillsets) = self.model.skillsets() else {
            let fault = Diagnostic::error("only skillsets can be linted, and this is a net");
            return Err(fault.help("`skillcheck check` looks for its deadlocks".to_owned()).into());
        };
        let mut agenda = Agenda::new(self);
        let mut posed = Vec::new();
        let (lints, limit) = skillsets.lint_within(&|| options.check())?;
        for lint in lints {
            let allows = self.allows(lint.kind.name(), &lint.subject.name, lint.shown_by.is_some());
            let mut shown = |among: Condition, traced| {
                let target = lint.shown_by.clone().filter(|_| among != Condition::FALSE)? & among;
                Some(agenda.ask(0, [Question::Reachable { target, traced }]))
            };
            let remaining = shown(!Condition::any(allows.iter().map(|(_, condition)| (*condition).clone())), true);
            let allows = allows.into_iter().map(|(position, condition)| {
                (position, if *condition == Condition::TRUE { None } else { shown(condition.clone(), false) })
            });
            let allows: Vec<_> = allows.collect();
            posed.push((lint, remaining, allows));
        }
        let answers = agenda.answer(options);

        let checks = Kind::LINTS.map(Rule::from).into_iter().chain([rules::UNUSED_ALLOW]);
        let mut findings = Findings::new(self, checks.collect());
        if let Some(limit) = limit {
            Kind::LINTS.into_iter().for_each(|kind| findings.undecided(kind.into(), None, &limit));
            (0..self.requirements.allows.len()).for_each(|allow| findings.doubt(allow));
        }
        for (lint, remaining, allows) in posed {
            let remaining = remaining.map(|ticket| &answers[&ticket][0]);
            let latent = remaining.is_some_and(|answer| answer.verdict == Ok(false));
            let mut accepted = false;
            for (allow, ticket) in allows {
                match ticket.as_ref().map_or(&Ok(true), |ticket| &answers[ticket][0].verdict) {
                    Ok(true) => {
                        findings.accept(allow, lint.kind.into(), Some(&lint.subject));
                        accepted |= ticket.is_none() || latent || remaining.is_none();
                    }
                    Ok(false) => {}
                    Err(_) => findings.doubt(allow),
                }
            }
            if !accepted {
                let path = remaining.and_then(|answer| answer.paths.iter().flatten().next().cloned());
                let cases = vec![Case { cause: lint.cause, path, unmet: Vec::new() }];
                let added =
                    findings.add(lint.kind.into(), Some(lint.subject), Finding { message: lint.message, cases });
                (added.example, added.latent) = (lint.example, latent);
            }
        }
        Ok(Report { builtin: true, ..findings.report(Command::Lint) })
    }
}
