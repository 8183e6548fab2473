//! Checks of a mission: questions go to the net that takes only its steps, and traces tell what it did between them.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Checker;
use super::agenda::vetted;
use super::inspection::{Inspection, simple};
use super::rules::MISSION_ERROR;
use crate::engine::{self, Answer, Limit, Options, Path, Question};
use crate::logic::{Formula, Property, View};
use crate::net::{Condition, Net};
use crate::pars::{Client, Remark, linear};
use crate::report::{Departure, Guess, Mention, Replay, Rule, Statement, Trace};
use crate::skillset::{Finding, Label};
use crate::source::Diagnostic;

/// Free choices add runs to a mission, so only what is claimed of each run can be proved of it.
pub fn admit(property: &Property) -> Result<(), Limit> {
    let reason = "a mission is checked run by run, and this compares runs; check it on the skillsets alone";
    linear(property).map(drop).ok_or_else(|| Limit::Beyond(reason.to_owned()))
}

/// Whether it can take an infinite run to violate a CTL formula.
fn is_liveness(formula: &Formula) -> bool {
    matches!(formula, Formula::Eg(_) | Formula::Au(..)) || formula.operands().into_iter().any(is_liveness)
}

/// Answers questions about a view's runs under the mission. Their paths are in the view's own transitions.
pub fn answer(client: &Client, view: &View, questions: &[Question], options: &Options) -> Vec<Answer> {
    let mut asked = questions.to_vec();
    for question in &mut asked {
        if let Question::Ctl { formula, fair, .. } = question {
            *fair |= is_liveness(formula);
        }
    }
    let is_fair =
        |it: &Question| matches!(it, Question::Ctl { fair: true, .. } | Question::Ltl { .. } | Question::Unfair);
    let (net, progress) = client.join(&view.net, asked.iter().any(is_fair));
    let (reasons, gaps): (Vec<_>, Vec<_>) = client.gaps(&view.net).unzip();
    asked.extend(gaps.into_iter().map(|target| Question::Reachable { target, traced: false }));
    let mut answers =
        engine::answer(&net, &view.fairness.iter().cloned().chain(progress).collect_vec(), &asked, options);
    let doubt =
        answers.split_off(questions.len()).into_iter().zip(reasons).find_map(|(gap, reason)| match gap.verdict {
            Ok(is_reached) => is_reached.then(|| limit(reason)),
            Err(limit) => Some(limit),
        });
    let conclude = |(question, answer): (&Question, Answer)| {
        let Answer { verdict, mut paths } = vetted(&net, question, answer);
        paths.iter_mut().flatten().flat_map(|path| &mut path.steps).for_each(|step| *step = client.action(*step));
        // What was found stands, unless it takes a gap for the end of a run.
        let is_whole =
            |path: &Path| path.loop_from.is_some() || path.steps.last().is_some_and(|&it| client.skills().is_own(it));
        let stands = match question {
            Question::Reachable { .. } => verdict == Ok(true),
            Question::Ctl { fair: false, .. } => verdict == Ok(false),
            _ => verdict == Ok(false) && paths.iter().flatten().any(is_whole),
        };
        match doubt.clone().filter(|_| !stands && verdict.is_ok()) {
            Some(limit) => Answer { verdict: Err(limit), paths: Ok(Vec::new()) },
            None => Answer { verdict, paths },
        }
    };
    asked.iter().zip(answers).map(conclude).collect()
}

fn limit(reason: Result<&Limit, &Diagnostic>) -> Limit {
    reason.cloned().unwrap_or_else(|error| Limit::Beyond(format!("some run of the mission meets an error: {error}")))
}

/// Counts the states of the mission and its skillsets together.
pub fn count(client: &Client, net: &Net, options: &Options) -> Result<engine::Counts, Limit> {
    let joint = client.join(net, false).0;
    for (reason, target) in client.gaps(net) {
        if engine::answer(&joint, &[], &[Question::Reachable { target, traced: false }], options).remove(0).verdict? {
            return Err(limit(reason));
        }
    }
    engine::count(&joint, options)
}

/// Adds to a trace of the skillsets what the mission did, unless it cannot take the path.
pub fn annotate(client: &Client, net: &Net, path: &Path, mut trace: Trace) -> Result<Trace, usize> {
    let mention = |node, text| Mention { text, location: client.span(node).clone() };
    for (step, taken) in trace.steps.iter_mut().zip(client.follow(net, &path.steps, path.loop_from)?) {
        let cause = taken.asker.filter(|_| client.skills().is_own(taken.action));
        for &remark in &taken.remarks {
            match remark {
                Remark::Guess(node, value) => {
                    let location = client.span(node).clone();
                    step.data.push(Guess { text: location.one_line(), location, value });
                }
                Remark::Refusal(node) if Some(node) == cause => {}
                Remark::Refusal(node) => {
                    step.remarks.extend(client.cause(node).map(|it| mention(node, format!("before this, {it}"))))
                }
            }
        }
        step.remarks.extend(cause.and_then(|node| Some(mention(node, format!("because {}", client.cause(node)?)))));
        step.location = taken.asker.map(|node| client.span(node).clone()).or(step.location.take());
    }
    Ok(trace)
}

/// Makes a replay depart at the first step that the skillsets allow and the mission does not take.
pub fn confine(client: &Client, net: &Net, path: &Path, replay: &mut Replay) {
    match annotate(client, net, path, replay.trace.clone()) {
        Ok(trace) => replay.trace = trace,
        Err(position) => {
            let (action, reason) = (replay.trace.steps[position].action.clone(), "the mission does not do this here");
            replay.departures.retain(|departure| departure.step <= position);
            replay.departures.push(Departure { step: position + 1, action: Some(action), reason: reason.to_owned() });
            replay.trace.steps.truncate(position);
            (replay.reproduced, replay.trace.loop_from) = (false, None);
        }
    }
}

/// How the mission is read, with the events and the endings of its skills that it leaves out.
pub fn premise(client: &Client) -> Statement {
    let skills = client.skills();
    let taken: FxHashSet<_> = client.moves().map(|step| step.action).collect();
    let started =
        skills.skills.iter().zip(&skills.compiled.vocabulary.skills).filter(|(it, _)| taken.contains(&it.start));
    let endings = started.flat_map(|(_, skill)| skill.endings.iter().copied());
    let events = skills.net.transition_ids().take(skills.compiled.system.events.len());
    let left_out = events.chain(endings).filter(|it| !taken.contains(it) && !skills.compiled.is_controllable(*it));
    let actions = left_out.map(|it| skills.net[it].name.clone()).filter(|name| !name.ends_with(".interrupted"));
    let settings = client.settings().iter().map(|setting| format!(", {setting}")).join("");
    Statement {
        text: format!("the mission, with chance and timing as free choices{settings}"),
        description: None,
        location: client.system().clone(),
        actions: Some(actions.collect_vec()).filter(|actions| !actions.is_empty()),
    }
}

/// An error of the mission's own, such as a deadlock on its ports, and the states in which it comes next.
struct Fault<'a> {
    error: &'a Diagnostic,
    place: Label,
    states: Condition,
}

impl Checker {
    pub(super) fn mission_errors(&self) -> impl Iterator<Item = Box<dyn Inspection + '_>> {
        self.model.client().into_iter().flat_map(|client| {
            client.gaps(&self.requirements.net).filter_map(|(reason, states)| {
                let span = reason.err()?.span().unwrap_or(client.system());
                let place = Label { name: span.one_line(), span: span.clone() };
                Some(Box::new(Fault { error: reason.err()?, place, states }) as Box<dyn Inspection>)
            })
        })
    }
}

impl Inspection for Fault<'_> {
    fn rule(&self) -> Rule {
        MISSION_ERROR
    }

    fn subject(&self) -> Option<Label> {
        Some(self.place.clone())
    }

    fn questions(&self, _: &Condition) -> Vec<Question> {
        vec![Question::Reachable { target: self.states.clone(), traced: true }]
    }

    fn finding(&self, answers: &[Answer]) -> Result<Option<Finding>, Limit> {
        let hint = "it can come after these steps if chance and timing are free; `skillcheck mission` tells whether a \
                    timed run meets it";
        let path = answers[0].paths.iter().flatten().next().cloned();
        Ok(answers[0].verdict.clone()?.then(|| simple(self.place.clone(), self.error.to_string(), hint, path)))
    }
}
