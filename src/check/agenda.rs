//! Gathers all the questions of a run, so that each net is explored once.

use std::ops::Range;

use super::{Checker, mission};
use crate::engine::{self, Answer, Limit, Options, Path, Question};
use crate::logic::View;
use crate::net::Net;
use crate::pars::Client;

/// The questions for each of the requirements' views.
pub struct Agenda<'a> {
    views: &'a [View],
    /// The mission, if only its runs count.
    client: Option<&'a Client>,
    questions: Vec<Vec<Question>>,
}

/// Stands for some questions, and later finds their answers.
pub struct Ticket {
    view: usize,
    range: Range<usize>,
}

pub struct Answers(Vec<Vec<Answer>>);

impl<'a> Agenda<'a> {
    pub fn new(checker: &'a Checker) -> Self {
        let views = &checker.requirements.views;
        Self { views, client: checker.model.client(), questions: vec![Vec::new(); views.len()] }
    }

    pub fn ask(&mut self, view: usize, questions: impl IntoIterator<Item = Question>) -> Ticket {
        let first = self.questions[view].len();
        self.questions[view].extend(questions);
        Ticket { view, range: first..self.questions[view].len() }
    }

    pub fn give_up(self, limit: &Limit) -> Answers {
        let unknown = Answer { verdict: Err(limit.clone()), paths: Ok(Vec::new()) };
        Answers(self.questions.iter().map(|questions| vec![unknown.clone(); questions.len()]).collect())
    }

    pub fn answer(self, options: &Options) -> Answers {
        let answer = |(view, questions): (&View, &Vec<Question>)| {
            if questions.is_empty() {
                return Vec::new();
            } else if let Some(client) = self.client {
                return mission::answer(client, view, questions, options);
            }
            let answers = engine::answer(&view.net, &view.fairness, questions, options);
            questions.iter().zip(answers).map(|(question, answer)| vetted(&view.net, question, answer)).collect()
        };
        Answers(self.views.iter().zip(&self.questions).map(answer).collect())
    }
}

impl std::ops::Index<&Ticket> for Answers {
    type Output = [Answer];

    fn index(&self, ticket: &Ticket) -> &[Answer] {
        &self.0[ticket.view][ticket.range.clone()]
    }
}

/// An engine whose path the plain firing rule refuses has gone wrong, so its verdict is not trusted either.
pub fn vetted(net: &Net, question: &Question, answer: Answer) -> Answer {
    if answer.paths.iter().flatten().all(|path| replays(net, question, path).is_some()) {
        return answer;
    }
    let fault = Limit::Beyond("the engine's trace does not replay, which is a bug in skillcheck".to_owned());
    Answer { verdict: Err(fault.clone()), paths: Err(fault) }
}

fn replays(net: &Net, question: &Question, path: &Path) -> Option<()> {
    let fire = |marking: Vec<u32>, &(step, choice)| net.fire_choosing(step, choice, &marking, &mut drop);
    let moves: Vec<_> = path.moves().collect();
    let (stem, cycle) = moves.split_at_checked(path.loop_from.unwrap_or(path.steps.len()))?;
    let last = stem.iter().try_fold(net.initial(), fire)?;
    let closes = cycle.iter().try_fold(last.clone(), fire)? == last;
    let arrives = match question {
        Question::Reachable { target, .. } => target.holds(&last),
        _ => true,
    };
    (closes && arrives).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::{Condition, GroupKind, TransitionId, Update};

    #[test]
    fn a_path_that_does_not_show_its_claim_voids_the_verdict() {
        let mut net = Net::default();
        let lamp = net.add_group("lamp", GroupKind::Counter(Some(1)), 0);
        let on = net.add_transition("on", Condition::is(lamp, 0), vec![Update::Set(lamp, 1)]);
        let question = Question::Reachable { target: Condition::is(lamp, 1), traced: true };
        let verdict = |steps: &[TransitionId], loop_from| {
            let path = Path { steps: steps.to_vec(), loop_from, ..Path::default() };
            vetted(&net, &question, Answer { verdict: Ok(true), paths: Ok(vec![path]) }).verdict
        };
        assert_eq!(verdict(&[on], None), Ok(true));
        assert!(verdict(&[on, on], None).is_err(), "a step that is not enabled");
        assert!(verdict(&[], None).is_err(), "a path that misses its target");
        assert!(verdict(&[on], Some(0)).is_err(), "a loop that does not close");
    }
}
