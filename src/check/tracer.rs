//! Turns the engines' paths into traces in the model's own names.

use std::sync::Arc;

use super::{Checker, mission};
use crate::engine::Path;
use crate::esterel::Controller;
use crate::model::Model;
use crate::net::{GroupKind, Marking, TransitionId};
use crate::report::{Change, Guess, Instant, Mention, Role, Step, Stop, Trace, Variable};
use crate::skillset::Label;

/// One variable for each group, at the same position. Only scratch groups, which come last, are left out, and a
/// controller's groups after its inputs and outputs.
pub fn variables(model: &Model) -> Arc<[Variable]> {
    let variables = model.net().groups.iter().map_while(|group| {
        let (role, values) = match &group.kind {
            GroupKind::Exclusive(values) => (Role::Resource, values.clone()),
            GroupKind::Counter(_) => (Role::Place, Vec::new()),
            GroupKind::Scratch(_) => return None,
        };
        Some(Variable { name: group.name.clone(), role, values, initial: group.initial })
    });
    let mut variables: Vec<Variable> = variables.collect();
    if let Some(Controller { vocabulary, .. }) = model.controller() {
        variables.truncate(vocabulary.inputs.len() + vocabulary.outputs.len());
        vocabulary.inputs.iter().for_each(|input| variables[input.index()].role = Role::Input);
        vocabulary.outputs.iter().for_each(|output| variables[output.index()].role = Role::Output);
    }
    model.vocabulary().skills.iter().for_each(|skill| variables[skill.phase.index()].role = Role::Skill);
    variables.into()
}

pub fn mention(label: &Label) -> Mention {
    Mention { text: label.name.clone(), location: label.span.clone() }
}

fn instant(controller: &Controller, before: &[u32], choice: &[bool], after: &[u32]) -> Instant {
    let reaction = controller.reaction(after);
    let [inputs, outputs] =
        [reaction.inputs, reaction.outputs].map(|names| names.into_iter().map(From::from).collect());
    let guesses = controller.guesses(before, choice).into_iter();
    let data = guesses.map(|(span, value)| Guess { text: span.one_line(), location: span.clone(), value });
    Instant { inputs, outputs, data: data.collect() }
}

impl Checker {
    /// Takes a path on the plain firing rule, if it can be taken.
    pub(super) fn trace(&self, path: &Path) -> Option<Trace> {
        let net = &self.requirements.net;
        let mut marking = net.initial();
        let steps =
            path.moves().map(|(action, choice)| self.step(action, choice, &mut marking)).collect::<Option<_>>()?;
        let trace = Trace {
            variables: self.variables.clone(),
            steps,
            loop_from: path.loop_from,
            no_return: path.settled_after,
            deadlock: !net.transitions.iter().any(|transition| transition.guard.holds(&marking)),
            ..Trace::default()
        };
        match self.model.client() {
            Some(client) => mission::annotate(client, net, path, trace).ok(),
            None => Some(trace),
        }
    }

    /// Takes one step from a marking, if the action is enabled there.
    pub(super) fn step(&self, action: TransitionId, choice: &[bool], marking: &mut Marking) -> Option<Step> {
        let (net, mut notes) = (&self.requirements.net, Vec::new());
        let next = net.fire_choosing(action, choice, marking, &mut |note| notes.push(note))?;
        let instant = self.model.controller().map(|controller| instant(controller, marking, choice, &next));
        let changes = (0..self.variables.len()).map(|at| Change { variable: at, from: marking[at], to: next[at] });
        let changes = changes.filter(|change| change.from != change.to).collect();
        *marking = next;

        let step = Step { action: net[action].name.clone(), changes, instant, ..Step::default() };
        let declaring = self.model.any_skillsets().filter(|all| action.index() < all.net.transitions.len());
        let Some(skillsets) = declaring else { return Some(step) };
        let explanation = skillsets.explain(action, &notes);
        let stopped = explanation.stopped.into_iter().map(|stop| Stop {
            skill: stop.skill.name.clone(),
            invariants: stop.invariants.into_iter().map(mention).collect(),
        });
        Some(Step {
            location: Some(explanation.span.clone()),
            undeclared: explanation.undeclared,
            stopped: stopped.collect(),
            skipped: explanation.skipped.into_iter().map(mention).collect(),
            ..step
        })
    }
}
