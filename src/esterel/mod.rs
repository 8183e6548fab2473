//! Esterel v5 controllers, compiled to a net in which one step is one instant.
//!
//! `read` reduces the modules to one `kernel` statement, `compile` turns that into logic that may have cycles,
//! `logic` unrolls those, and `faults` refuses a program that can come to an instant with no meaning.

mod compile;
mod derived;
mod faults;
mod kernel;
mod logic;
mod read;
mod threads;

use std::sync::Arc;

use crate::engine::{Limit, Options};
use crate::logic::Vocabulary;
use crate::net::{GroupId, Net, Wire};
use crate::source::syntax::runaway_comment;
use crate::source::{Diagnostic, Source, Span};

/// A controller in which every reachable instant has exactly one reaction.
#[derive(Clone, Debug)]
pub struct Controller {
    /// Its net. The first groups are the inputs and then the outputs, and the one transition is an instant.
    pub net: Net,
    /// Its inputs and outputs, for formulas.
    pub vocabulary: Vocabulary,
    /// The limit that cut short the search for faulty instants, if one did. No verdict can then be trusted.
    pub doubt: Option<Limit>,
    /// What is legal, but unlikely to be meant.
    pub warnings: Vec<Diagnostic>,
    guesses: Vec<Guess>,
}

/// A place where the program asks about data that is not interpreted.
#[derive(Clone, Debug)]
struct Guess {
    /// The free group that holds the answer.
    group: GroupId,
    asked: Wire,
    span: Span,
}

/// What happened in one instant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reaction<'a> {
    /// The inputs that were present, in the order of their declaration.
    pub inputs: Vec<&'a str>,
    /// The outputs that were emitted.
    pub outputs: Vec<&'a str>,
}

impl Controller {
    /// Reads the modules of some files. The main one is `main`, or else the one that no other runs. `options` limit
    /// the search for faulty instants, which only a program with a cycle or a doubtful loop needs.
    pub fn load(sources: &[Arc<Source>], main: Option<&str>, options: &Options) -> Result<Self, Diagnostic> {
        let (mut controller, faults) = compile::compile(read::read(sources, main)?)?;
        controller.warnings.extend(sources.iter().filter_map(|source| runaway_comment(source, &read::SKIPPED)));
        Ok(Self { doubt: faults.rule_out(&controller, options)?, ..controller })
    }

    /// The instant that led to a marking.
    pub fn reaction(&self, marking: &[u32]) -> Reaction<'_> {
        let [inputs, outputs] = [&self.vocabulary.inputs, &self.vocabulary.outputs].map(|signals| {
            let present = signals.iter().filter(|signal| marking[signal.index()] == 1);
            present.map(|&signal| self.net[signal].name.as_str()).collect()
        });
        Reaction { inputs, outputs }
    }

    /// The expressions on uninterpreted data that an instant evaluates, and the value that its choice gives each.
    pub fn guesses(&self, before: &[u32], choice: &[bool]) -> Vec<(&Span, bool)> {
        let Some(circuit) = self.net.circuit.as_ref().filter(|_| !self.guesses.is_empty()) else { return Vec::new() };
        let mut marking = before.to_vec();
        circuit.choose(choice, &mut marking);
        let outputs = circuit.outputs(&marking);
        let asked = self.guesses.iter().filter(|guess| guess.asked.is_high(&outputs));
        asked.map(|guess| (&guess.span, marking[guess.group.index()] == 1)).collect()
    }
}
