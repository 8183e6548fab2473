//! Everything that is checked without being asked for: the model's built-in checks, and those of the requirements.

use super::{Checker, rules};
use crate::engine::{self, Answer, Limit, Options, Path, Question};
use crate::logic::{Property, Restriction};
use crate::net::Condition;
use crate::report::{Rule, Severity};
use crate::skillset::{Case, Cause, Check, Finding, Kind, Label};

/// One check of one subject.
pub trait Inspection {
    fn rule(&self) -> Rule;

    fn subject(&self) -> Option<Label>;

    /// The view that its questions are about.
    fn view(&self) -> usize {
        0
    }

    /// Whether it can leave out some offending states, as `allow ... when` asks.
    fn takes_conditions(&self) -> bool {
        false
    }

    /// What to ask, if offending states in which `accepted` holds do not count.
    fn questions(&self, accepted: &Condition) -> Vec<Question>;

    /// The position of a property that must hold for it to matter.
    fn premise(&self) -> Option<usize> {
        None
    }

    fn finding(&self, answers: &[Answer]) -> Result<Option<Finding>, Limit>;
}

impl Checker {
    /// The model's own checks that a run includes.
    pub(super) fn builtin_rules(&self, builtin: bool) -> Vec<Rule> {
        let unsettled = Rule { severity: Severity::Warning, ..Kind::UnsettledInvariant.into() };
        match (self.model.skillsets(), builtin) {
            _ if self.model.client().is_some() => vec![rules::MISSION_ERROR, unsettled],
            (Some(_), true) => Kind::CHECKS.map(Rule::from).into(),
            (Some(_), false) => vec![unsettled],
            (None, true) => vec![Kind::Deadlock.into()],
            (None, false) => Vec::new(),
        }
    }

    pub(super) fn inspections(&self, builtin: bool, options: &Options) -> Vec<Box<dyn Inspection + '_>> {
        let requirements = &self.requirements;
        let may_reach = |targets: Vec<Condition>| {
            let questions =
                Vec::from_iter(targets.into_iter().map(|target| Question::Reachable { target, traced: false }));
            let answers = engine::answer(&requirements.net, &[], &questions, options);
            answers.iter().map(|answer| answer.verdict != Ok(false)).collect()
        };
        let checks = match self.model.skillsets() {
            Some(skillsets) => Some(skillsets.checks(&requirements.net))
                .filter(|checks| checks.iter().all(Check::is_posed))
                .unwrap_or_else(|| skillsets.sifted_checks(&requirements.net, may_reach)),
            None if self.model.client().is_some() => {
                self.model.any_skillsets().iter().flat_map(|all| all.checks(&all.net)).collect()
            }
            None => vec![Check::deadlock(&requirements.net)],
        };
        let rules = self.builtin_rules(builtin);
        let mut all: Vec<Box<dyn Inspection>> = self.mission_errors().collect();
        for check in checks {
            if let Some(&rule) = rules.iter().find(|rule| rule.name == check.kind.name()) {
                all.push(Box::new(BuiltIn { check, rule }));
            }
        }
        if let Some(first) = requirements.fairness.first() {
            let subject = Label { name: first.span.one_line(), span: first.span.clone() };
            all.push(Box::new(FairPaths { view: requirements.fair_view, first: subject }));
        }
        for (position, property) in requirements.properties.iter().enumerate() {
            if !property.triggers.is_empty() {
                all.push(Box::new(Triggers { position, property }));
            }
        }
        for restriction in &requirements.restrictions {
            all.push(Box::new(Removal { skill: &requirements.net[restriction.skill].name, restriction }));
        }
        all
    }
}

struct BuiltIn<'a> {
    check: Check<'a>,
    rule: Rule,
}

impl Inspection for BuiltIn<'_> {
    fn rule(&self) -> Rule {
        self.rule
    }

    fn subject(&self) -> Option<Label> {
        self.check.subject.clone()
    }

    fn takes_conditions(&self) -> bool {
        !matches!(self.check.kind, Kind::DeadSkill | Kind::DeadAction)
    }

    fn questions(&self, accepted: &Condition) -> Vec<Question> {
        self.check.questions(accepted)
    }

    fn finding(&self, answers: &[Answer]) -> Result<Option<Finding>, Limit> {
        self.check.finding(answers)
    }
}

/// Fairness that no path can meet makes every "always" true and every "possibly" false.
struct FairPaths {
    view: usize,
    first: Label,
}

impl Inspection for FairPaths {
    fn rule(&self) -> Rule {
        rules::NO_FAIR_PATH
    }

    fn subject(&self) -> Option<Label> {
        None
    }

    fn view(&self) -> usize {
        self.view
    }

    fn questions(&self, _: &Condition) -> Vec<Question> {
        vec![Question::Unfair]
    }

    fn finding(&self, answers: &[Answer]) -> Result<Option<Finding>, Limit> {
        let message = "a state is reachable from which no path meets the `fair` statements".to_owned();
        let hint = "CTL and LTL properties ignore such states, so they may hold for the wrong reason. Weaken the \
                    `fair` statements, or fix what keeps their conditions from coming true again";
        let path = answers[0].paths.iter().flatten().next().cloned();
        Ok(answers[0].verdict.clone()?.then(|| simple(self.first.clone(), message, hint, path)))
    }
}

/// A property whose trigger never happens holds whatever the robot does.
struct Triggers<'a> {
    position: usize,
    property: &'a Property,
}

impl Triggers<'_> {
    fn label(&self) -> Label {
        Label { name: self.property.name.clone(), span: self.property.span.clone() }
    }
}

impl Inspection for Triggers<'_> {
    fn rule(&self) -> Rule {
        rules::VACUOUS_PROPERTY
    }

    fn subject(&self) -> Option<Label> {
        Some(self.label())
    }

    fn view(&self) -> usize {
        self.property.view
    }

    fn questions(&self, _: &Condition) -> Vec<Question> {
        self.property.triggers.iter().map(|trigger| reachable(&trigger.condition)).collect()
    }

    fn premise(&self) -> Option<usize> {
        Some(self.position)
    }

    fn finding(&self, answers: &[Answer]) -> Result<Option<Finding>, Limit> {
        let Some(never) = answers.iter().position(|answer| answer.verdict == Ok(false)) else {
            return answers.iter().try_for_each(|answer| answer.verdict.clone().map(drop)).map(|()| None);
        };
        let trigger = self.property.triggers[never].span.one_line();
        let message = format!("{} holds, but its trigger `{trigger}` never happens", self.property.name);
        let hint = "check that the trigger says what you mean, and that no assumption rules it out";
        Ok(Some(simple(self.label(), message, hint, None)))
    }
}

/// Assumptions that take away a skill's start or all its endings make properties about it say little.
struct Removal<'a> {
    skill: &'a str,
    restriction: &'a Restriction,
}

impl Removal<'_> {
    fn label(&self) -> Label {
        Label { name: self.skill.to_owned(), span: self.restriction.span.clone() }
    }
}

impl Inspection for Removal<'_> {
    fn rule(&self) -> Rule {
        rules::VACUOUS_ASSUMPTION
    }

    fn subject(&self) -> Option<Label> {
        Some(self.label())
    }

    fn questions(&self, _: &Condition) -> Vec<Question> {
        vec![reachable(&self.restriction.wanted), reachable(&self.restriction.allowed)]
    }

    fn finding(&self, answers: &[Answer]) -> Result<Option<Finding>, Limit> {
        let removed = !answers[1].verdict.clone()? && answers[0].verdict.clone()?;
        let message = match self.restriction.start {
            true => format!("the assumptions never let {} start", self.skill),
            false => format!("the assumptions remove every way for {} to end", self.skill),
        };
        let hint = "properties about this skill may hold for that reason alone; narrow the pattern or the condition";
        Ok(removed.then(|| simple(self.label(), message, hint, None)))
    }
}

fn reachable(target: &Condition) -> Question {
    Question::Reachable { target: target.clone(), traced: false }
}

/// A finding that is its own cause.
pub fn simple(subject: Label, message: String, hint: &str, path: Option<Path>) -> Finding {
    let cause = Cause { subject: Some(subject), summary: message.clone(), hint: Some(hint.to_owned()) };
    Finding { message, cases: vec![Case { cause, path, unmet: Vec::new() }] }
}
