//! What a controller is asked when no property is given: which of its outputs it can emit.

use super::agenda::{Agenda, Answers, Ticket};
use super::{Checker, Scope};
use crate::engine::{Answer, Limit, Question};
use crate::net::{Condition, GroupId};
use crate::report::{Emitted, Output};

impl Checker {
    fn surveyed(&self) -> &[GroupId] {
        if self.requirements.properties.is_empty() { &self.model.vocabulary().outputs } else { &[] }
    }

    pub(super) fn pose_outputs(&self, scope: Scope, agenda: &mut Agenda) -> Ticket {
        let emitted = |&output| Question::Reachable { target: Condition::is(output, 1), traced: scope.traces };
        agenda.ask(0, self.surveyed().iter().map(emitted))
    }

    pub(super) fn judge_outputs(&self, asked: &Ticket, answers: &Answers) -> Vec<Output> {
        let judge = |(&output, Answer { verdict, paths }): (&GroupId, &Answer)| Output {
            name: self.requirements.net[output].name.clone(),
            emitted: match verdict {
                Ok(true) => Emitted::Possibly,
                Ok(false) => Emitted::Never,
                Err(_) => Emitted::Unknown,
            },
            reason: verdict.as_ref().err().or(paths.as_ref().err()).map(Limit::to_string),
            trace: paths.iter().flatten().next().and_then(|path| self.trace(path)),
        };
        self.surveyed().iter().zip(&answers[asked]).map(judge).collect()
    }
}
