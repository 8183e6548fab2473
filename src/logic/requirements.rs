//! Everything that the user asks and assumes of a model, read in one call.

use std::sync::Arc;

use indexmap::IndexMap;

use super::draft::{Draft, Model, Pending};
use super::names::Names;
use super::observe::{Observer, Watched};
use super::{Allow, Assumption, Automaton, Fairness, Logic, Property, Restriction, TooLarge, Trigger, Vocabulary};
use super::{assume, ltl, props};
use crate::net::{Condition, GroupId, Net, Note};
use crate::source::{Diagnostic, Error, Source, Span};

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
    /// The observers for `stopped`, each with a note that raises it.
    pub flags: Vec<(Note, GroupId)>,
}

impl Requirements {
    /// Reads the inputs and resolves their names against a model.
    pub fn read(inputs: Inputs, net: &Net, vocabulary: &Vocabulary) -> Result<Self, Error> {
        Self::read_without(inputs, net, vocabulary, &[])
    }

    /// Like [`read`](Self::read), as if some statements were not there.
    pub fn read_without(inputs: Inputs, net: &Net, vocabulary: &Vocabulary, omitted: &[Span]) -> Result<Self, Error> {
        let draft = Self::draft(inputs, net, vocabulary, omitted);
        if !draft.faults.is_empty() {
            return Err(Error(draft.faults));
        }
        Ok(Self::finish(draft, net, vocabulary)?)
    }

    /// The statements that cannot be read against a model, and those that depend on them, each with its first fault.
    pub fn misfits(inputs: Inputs, net: &Net, vocabulary: &Vocabulary) -> Vec<(Span, Diagnostic)> {
        let (mut omitted, mut reasons) = (Vec::new(), Vec::new());
        loop {
            let (known, Draft { statements, faults, .. }) =
                (omitted.len(), Self::draft(inputs, net, vocabulary, &omitted));
            for statement in statements {
                let within = |at: &Span| {
                    at.source.name() == statement.source.name() && statement.range.contains(&at.range.start)
                };
                if let Some(fault) = faults.iter().find(|fault| fault.span().is_some_and(within)) {
                    reasons.push(fault.clone());
                    omitted.push(statement);
                }
            }
            if omitted.len() == known {
                return omitted.into_iter().zip(reasons).collect();
            }
        }
    }

    fn draft(inputs: Inputs, net: &Net, vocabulary: &Vocabulary, omitted: &[Span]) -> Draft {
        let mut draft = Draft::new(net, omitted);
        if !inputs.files.is_empty() || !inputs.formulas.is_empty() {
            let model = Model { net, vocabulary, names: Names::new(net, vocabulary), checks: inputs.checks };
            let limit = props::read(inputs.files, inputs.formulas, &model, &mut draft).err();
            draft.faults.extend(limit);
        }
        draft
    }

    /// The automaton that accepts the runs of its view which violate an LTL property.
    ///
    /// # Panics
    ///
    /// If the property has CTL operators.
    pub fn violations(&self, property: &Property) -> Result<Automaton, TooLarge> {
        let mut automaton = ltl::translate(&!property.formula.clone())?;
        if property.view != 0 {
            automaton.clear_at_rest(GroupId(self.net.groups.len() as u32));
        }
        Ok(automaton)
    }

    /// Applies the assumptions, and puts each property on the view that it needs.
    fn finish(draft: Draft, model: &Net, vocabulary: &Vocabulary) -> Result<Self, Diagnostic> {
        let Draft { probes, properties, assumptions, tied, fairness, mut allows, mut warnings, mut budget, .. } = draft;
        let net = Arc::new(assume::tie(assume::narrow(model, &assumptions), &tied)?);
        let assumptions: Vec<_> = assumptions.into_iter().map(|(assumption, _)| assumption).collect();
        let restrictions = assume::restrictions(model, &net, vocabulary, &assumptions);

        let (fairness, mut recurring): (Vec<Fairness>, Vec<_>) = fairness.into_iter().unzip();
        if fairness.iter().any(|statement| statement.skills) {
            recurring.extend(vocabulary.skills.iter().map(|skill| assume::not_dawdling(&net, skill)));
        }
        recurring.retain(|condition| *condition != Condition::TRUE);

        let observer = Observer::new(&net, vocabulary, &probes);
        let mut for_fairness = Watched::new();
        recurring.iter().for_each(|condition| observer.watch(condition, &mut for_fairness));
        let mut views = IndexMap::from([(Watched::new(), observer.observe(&Watched::new()))]);
        let mut view = |watched: Watched, span| -> Result<usize, Diagnostic> {
            if !views.contains_key(&watched) {
                budget.spend(observer.cost(&watched), span)?;
                views.insert(watched.clone(), observer.observe(&watched));
            }
            Ok(views.get_index_of(&watched).unwrap_or_default())
        };
        let fair_view = fairness.first().map_or(Ok(0), |first| view(for_fairness.clone(), &first.span))?;
        let view_of = properties.values().map(|Pending { property, initial_triggers, .. }| {
            let mut watched = if property.logic == Logic::Invariant { Watched::new() } else { for_fairness.clone() };
            let mut watch = |condition: &Condition| observer.watch(condition, &mut watched);
            property.formula.conditions(&mut watch);
            property.triggers.iter().chain(initial_triggers).for_each(|trigger| watch(&trigger.condition));
            view(watched, &property.span)
        });
        let view_of = view_of.collect::<Result<Vec<_>, _>>()?;

        let properties = properties.into_values().zip(view_of).map(|(pending, view)| {
            let Pending { mut property, initial_triggers, .. } = pending;
            property
                .formula
                .conditions(&mut |it| it.reads(&mut |group| property.next_step |= observer.is_enabling(group)));
            let mut fill = |condition: &Condition| observer.fill(condition, &views[view]);
            let unmet = |trigger: &&Trigger| !fill(&trigger.condition).holds(&views[view].net.initial());
            warnings.extend(initial_triggers.iter().filter(unmet).map(|trigger| initial_only(&property, trigger)));
            property.triggers.iter_mut().for_each(|trigger| trigger.condition = fill(&trigger.condition));
            Property { formula: property.formula.map_conditions(&mut fill), view, ..property }
        });
        let properties = properties.collect();
        allows.iter_mut().for_each(|allow| allow.condition = observer.fill(&allow.condition, &views[0]));
        let views = views.iter().map(|(watched, observed)| {
            let conditions = recurring.iter().filter(|_| watched.is_superset(&for_fairness));
            let fairness = conditions.map(|it| observer.fill(it, observed)).collect();
            View { net: observed.net.clone(), fairness, flags: observed.flags.clone() }
        });
        let views = views.collect();
        Ok(Self { net, views, fair_view, properties, assumptions, restrictions, fairness, allows, warnings })
    }
}

/// The warning for `p => AF q`, where `AG (p => AF q)` was meant.
fn initial_only(property: &Property, trigger: &Trigger) -> Diagnostic {
    let always = if property.logic == Logic::Ltl { "G" } else { "AG" };
    Diagnostic::warning(format!("an implication in `{}` asks nothing", property.name))
        .at(&trigger.span, "this is read only in the initial state, where it is false")
        .help(format!("to ask it of every state, write `{always} (... => ...)`"))
}
