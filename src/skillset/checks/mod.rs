//! The built-in checks: what to ask an engine, and what its answers mean.

mod blame;
mod pose;
mod wording;

use super::compile::EndingId;
use super::{Case, Compiled, Finding, Kind, Label};
use crate::engine::{Answer, Limit, Loss, Path, Question};
use crate::net::{Condition, Net, TransitionId};

/// One built-in check of one subject.
#[derive(Clone, Debug)]
pub struct Check<'a> {
    /// The check.
    pub kind: Kind,
    /// What it is about. Only a deadlock has no subject.
    pub subject: Option<Label>,
    net: &'a Net,
    /// The skillsets and the subject's place in them. A plain net has neither.
    about: Option<(&'a Compiled, Topic)>,
    /// What makes a finding, or why that could not be put as a question.
    offence: Result<Offence, Limit>,
    /// A goal whose loss makes a finding too.
    loss: Option<Loss>,
}

/// A check's subject, by position.
#[derive(Clone, Copy, Debug)]
enum Topic {
    Deadlock,
    DeadSkill(usize),
    LostSkill(usize),
    LostSkillset(usize),
    SkippedEffect(EndingId),
    StoppedAtStart(usize),
    UnsettledInvariant(usize),
    LeakedResource(EndingId),
    DeadAction(TransitionId),
    FalsePostcondition(EndingId),
}

/// A reachable state or step that offends, perhaps only because something else is never reached.
#[derive(Clone, Debug, Default)]
struct Offence {
    /// The offending states, each kind with the step that offends from there, if it is a step that does.
    occasions: Vec<(Condition, Option<TransitionId>)>,
    /// If there are any, they offend only when one of these is unreachable.
    expected: Vec<Condition>,
    /// Something whose reachability changes only the wording.
    clue: Option<Condition>,
    /// Whether a path helps to see it.
    traced: bool,
}

/// What the answers say of an [`Offence`].
struct Evidence {
    /// The run, with the offending step.
    path: Option<Path>,
    /// The position of the first expected condition that is unreachable.
    missing: usize,
    /// Whether the clue is known to be reachable.
    clue: bool,
}

impl Offence {
    fn states(states: Condition) -> Self {
        Self { occasions: vec![(states, None)], traced: true, ..Self::default() }
    }

    fn steps(steps: impl IntoIterator<Item = (TransitionId, Condition)>) -> Self {
        let possible = steps.into_iter().filter(|(_, condition)| *condition != Condition::FALSE);
        let occasions = possible.map(|(action, condition)| (condition, Some(action))).collect();
        Self { occasions, traced: true, ..Self::default() }
    }

    /// `expected` is never reached although `given` is.
    fn never(expected: Condition, given: Condition) -> Self {
        Self { expected: vec![expected], traced: false, ..Self::states(given) }
    }

    fn questions(&self, accepted: &Condition) -> Vec<Question> {
        if self.occasions.is_empty() {
            return Vec::new();
        }
        let offending = Condition::any(self.occasions.iter().map(|(states, _)| states.clone()));
        let first = Question::Reachable { target: offending & !accepted.clone(), traced: self.traced };
        let others = self.expected.iter().chain(&self.clue);
        [first]
            .into_iter()
            .chain(others.map(|target| Question::Reachable { target: target.clone(), traced: false }))
            .collect()
    }

    fn evidence(&self, net: &Net, answers: &[Answer]) -> Result<Option<Evidence>, Limit> {
        let Some((first, rest)) = answers.split_first() else { return Ok(None) };
        let (expected, clue) = rest.split_at(self.expected.len());
        let all_reached = !expected.is_empty() && expected.iter().all(|answer| answer.verdict == Ok(true));
        if all_reached || !first.verdict.clone()? {
            return Ok(None);
        }
        let missing = expected.iter().position(|answer| answer.verdict == Ok(false));
        if missing.is_none() {
            expected.iter().try_for_each(|answer| answer.verdict.clone().map(drop))?;
        }
        let path = first.paths.iter().flatten().next().filter(|_| self.traced).map(|path| self.finish(net, path));
        let clue = clue.iter().any(|answer| answer.verdict == Ok(true));
        Ok(Some(Evidence { path, missing: missing.unwrap_or(0), clue }))
    }

    /// Adds the offending step to a path that stops just before it.
    fn finish(&self, net: &Net, path: &Path) -> Path {
        let mut path = path.clone();
        if let Some(last) = path.steps.iter().try_fold(net.initial(), |marking, &step| net.fire(step, &marking)) {
            let offending = self.occasions.iter().filter(|(states, _)| states.holds(&last));
            path.steps.extend(offending.filter_map(|&(_, action)| action).min());
        }
        path
    }
}

impl<'a> Check<'a> {
    /// The check for deadlocks, which suits any net.
    pub fn deadlock(net: &'a Net) -> Self {
        let offence = Ok(Offence::states(net.deadlock()));
        Self { kind: Kind::Deadlock, subject: None, net, about: None, offence, loss: None }
    }

    /// Whether it could be put as questions. If not, its finding is unknown.
    pub fn is_posed(&self) -> bool {
        self.offence.is_ok()
    }

    /// What to ask the engine. Offending states in which `accepted` holds do not count; for a step, that is the
    /// state before it. The number of questions does not depend on `accepted`.
    pub fn questions(&self, accepted: &Condition) -> Vec<Question> {
        let loss = self.loss.iter().map(|loss| Question::Loss(Loss { accepted: accepted.clone(), ..loss.clone() }));
        self.offence.iter().flat_map(|offence| offence.questions(accepted)).chain(loss).collect()
    }

    /// What the answers to those questions, in their order, show.
    pub fn finding(&self, answers: &[Answer]) -> Result<Option<Finding>, Limit> {
        let (answers, loss) = answers.split_at(answers.len() - usize::from(self.loss.is_some()));
        if let [lost @ Answer { verdict: Ok(true), .. }] = loss {
            return Ok(Some(self.tell_loss(lost.paths.as_deref().unwrap_or_default())));
        }
        let Some(evidence) = self.offence.as_ref().map_err(Limit::clone)?.evidence(self.net, answers)? else {
            return loss.iter().try_for_each(|answer| answer.verdict.clone().map(drop)).map(|()| None);
        };
        let (message, cause) = self.tell(&evidence);
        Ok(Some(Finding { message, cases: vec![Case { cause, path: evidence.path, unmet: Vec::new() }] }))
    }
}
