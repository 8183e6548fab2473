//! Refuses a program that can come to an instant which is not constructive, or which never ends.

use itertools::Itertools;

use super::Controller;
use super::logic::{LOW, Logic, Unrolled};
use super::threads::flag;
use crate::engine::{self, Answer, Limit, Options, Path, Question};
use crate::net::{Circuit, Condition, GroupId, Latch, Marking, Net, Wire};
use crate::source::{Diagnostic, Span};

/// The most tests, and the most emissions, that an error points at.
const BLAMED: usize = 8;
/// The most instants that it lists. The first ones are left out.
const LISTED: usize = 40;

/// The statements that can be at fault, each with a wire that is high where control comes to it.
#[derive(Default)]
pub struct Sites {
    /// The end of a loop's body, in the instant of its start.
    pub loops: Vec<(Wire, Span)>,
    /// With the value tested.
    pub tests: Vec<(Wire, Wire, Span)>,
    /// With the signal, the statement, and the signal's declaration.
    pub emissions: Vec<(Wire, Wire, Span, Span)>,
}

pub struct Faults {
    logic: Logic,
    sites: Sites,
    /// The net with one more group, which is 1 after a faulty instant. There is none if the text shows that all is well.
    watched: Option<(Net, GroupId)>,
}

impl Faults {
    pub fn new(logic: Logic, sites: Sites, fault: Wire, (net, circuit, unrolled): (&Net, &Circuit, &Unrolled)) -> Self {
        let watched = (fault != LOW).then(|| {
            let (mut net, mut circuit) = (net.clone(), circuit.clone());
            let group = flag(&mut net, "fault", ["false", "true"]);
            circuit.latches.push(Latch { group, cases: vec![(fault, 1)] });
            unrolled.install(&mut circuit, []);
            (Net { circuit: Some(circuit), ..net }, group)
        });
        Self { logic, sites, watched }
    }

    /// Gives the limit that kept it from finding out, if one did.
    pub fn rule_out(&self, controller: &Controller, options: &Options) -> Result<Option<Limit>, Diagnostic> {
        let Some((net, fault)) = &self.watched else { return Ok(None) };
        let question = Question::Reachable { target: Condition::is(*fault, 1), traced: true };
        let Answer { verdict, paths } = engine::answer(net, &[], &[question], options).remove(0);
        match (verdict, paths) {
            (Ok(false), _) => Ok(None),
            (Ok(true), Ok(paths)) => {
                let (marking, story) = retrace(controller, &paths[0]);
                Err(self.blame(&marking).help(story))
            }
            (Err(limit), _) | (_, Err(limit)) => Ok(Some(limit)),
        }
    }

    /// The error for the instant that begins in a marking, which holds its inputs.
    fn blame(&self, marking: &[u32]) -> Diagnostic {
        let (value, Sites { loops, tests, emissions }) = (self.logic.settle(marking), &self.sites);
        if let Some((_, span)) = loops.iter().find(|(endless, _)| value(*endless) == Some(true)) {
            return Diagnostic::error("instantaneous loop: its body can end in the instant in which it starts")
                .at(span, "every way through this loop needs a `pause` or an `await`");
        }
        let open = emissions.iter().filter(|(go, signal, ..)| value(*go).is_none() && value(*signal).is_none());
        let names = open.clone().map(|(.., name)| format!("`{}`", name.text())).unique().take(BLAMED).join(", ");
        let waiting = tests.iter().filter(|(go, test, _)| value(*go) == Some(true) && value(*test).is_none());
        let waiting = waiting.map(|(.., span)| (span, "this test waits for a signal"));
        let open = open.map(|(_, _, span, _)| (span, "this depends on such a test"));
        let labels =
            waiting.take(BLAMED).chain(open.take(BLAMED)).unique_by(|(span, label)| (span.range.start, *label));
        let error = Diagnostic::error(format!("the program is not constructive: an instant cannot decide on {names}"));
        labels.fold(error, |error, (span, label)| error.at(span, label))
    }
}

/// The marking in which the last instant of a path begins, with its choice, and the inputs of all its instants.
fn retrace(controller: &Controller, path: &Path) -> (Marking, String) {
    let net = &controller.net;
    let (mut marking, mut chosen, mut lines) = (net.initial(), Marking::new(), Vec::new());
    for ((step, choice), instant) in path.moves().zip(1..) {
        chosen.clone_from(&marking);
        net.circuit.iter().for_each(|circuit| circuit.choose(choice, &mut chosen));
        let inputs = controller.reaction(&chosen).inputs.join(" ");
        let guesses = controller.guesses(&marking, choice);
        let guesses = guesses.iter().map(|(span, value)| format!(", if `{}` is {value}", span.text())).join("");
        lines.push(format!("instant {instant}: {}{guesses}", if inputs.is_empty() { "no input" } else { &inputs }));
        marking = net.fire_choosing(step, choice, &marking, &mut drop).expect("the engine took this step");
    }
    (chosen, format!("these inputs lead there:\n{}", lines[lines.len().saturating_sub(LISTED)..].join("\n")))
}
