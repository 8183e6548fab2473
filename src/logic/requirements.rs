//! Everything that the user asks and assumes of a model, read in one call.

use std::sync::Arc;

use super::{Allow, Assumption, Automaton, Fairness, Property, Restriction, TooLarge, Vocabulary};
use crate::net::{Condition, Net};
use crate::source::{Diagnostic, Error, Source};

/// The texts that state requirements.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inputs<'a> {
    /// Property files and the Model Checking Contest's XML files, told apart by their content.
    pub files: &'a [Arc<Source>],
    /// Bare formulas, which are named `f1`, `f2` and so on, and may use the files' `let` names.
    pub formulas: &'a [String],
    /// The checks that `allow` may name.
    pub checks: &'a [&'a str],
}

/// What is asked and assumed of a model. Each list is in the order written.
#[derive(Clone, Debug)]
pub struct Requirements {
    /// The model's net under the assumptions: the same groups and transitions, with narrower guards.
    pub net: Arc<Net>,
    /// The nets on which properties are judged. The first is always [`net`](Self::net) itself.
    pub views: Vec<View>,
    /// The view on which to ask whether every state has a fair path.
    pub fair_view: usize,
    /// The properties.
    pub properties: Vec<Property>,
    /// The `assume` statements.
    pub assumptions: Vec<Assumption>,
    /// The starts and endings of skills that the assumptions may have removed.
    pub restrictions: Vec<Restriction>,
    /// The `fair` statements.
    pub fairness: Vec<Fairness>,
    /// The `allow` statements.
    pub allows: Vec<Allow>,
    /// What is legal but unlikely to be meant.
    pub warnings: Vec<Diagnostic>,
}

/// The net under the assumptions, with just the observers that some properties need for `did` and `stopped`.
///
/// Observers are groups after the model's own. They change no guard, so a path here is a path of the model.
#[derive(Clone, Debug)]
pub struct View {
    /// The net.
    pub net: Arc<Net>,
    /// What fair infinite paths satisfy infinitely often. It may be left empty if only invariants use this view.
    pub fairness: Vec<Condition>,
}

impl Requirements {
    /// Reads the inputs and resolves their names against a model.
    pub fn read(inputs: Inputs, net: &Net, _vocabulary: &Vocabulary) -> Result<Self, Error> {
        if !inputs.files.is_empty() || !inputs.formulas.is_empty() {
            return Err(Diagnostic::error("properties cannot be read yet").into());
        }
        let net = Arc::new(net.clone());
        Ok(Self {
            views: vec![View { net: net.clone(), fairness: Vec::new() }],
            net,
            fair_view: 0,
            properties: Vec::new(),
            assumptions: Vec::new(),
            restrictions: Vec::new(),
            fairness: Vec::new(),
            allows: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// The automaton that accepts the runs of its view which violate an LTL property.
    pub fn violations(&self, _property: &Property) -> Result<Automaton, TooLarge> {
        Err(TooLarge)
    }
}
