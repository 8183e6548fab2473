//! Puts a model and its requirements to the engines, and gathers the answers in a [`Report`].
//!
//! ```
//! use skillcheck::check::{Checker, Scope};
//! use skillcheck::engine::Options;
//! use skillcheck::model::Model;
//! use skillcheck::report::Verdict;
//! use skillcheck::source::Source;
//!
//! let skillset = "skillset robot {
//!     resource arm { state { Free Used } initial Free transition all }
//!     skill grasp { precondition free: arm == Free  start arm -> Used  success done { effect arm -> Free } }
//! }";
//! let model = Model::parse(Source::new("robot.rl", skillset))?;
//! let checker = Checker::new(model, &[], &["AG EF arm == Free".to_owned()])?;
//! let report = checker.check(Scope::default(), &Options::default());
//!
//! // An interrupt ends the skill without freeing the arm.
//! let property = &report.properties[0];
//! assert_eq!(property.verdict, Verdict::Violated);
//! assert_eq!(property.trace.as_ref().unwrap().steps[1].action, "robot.grasp.interrupt");
//! # Ok::<(), skillcheck::source::Error>(())
//! ```

mod agenda;
mod allow;
mod basis;
mod coverage;
mod diff;
mod findings;
mod game;
mod inspection;
mod lint;
mod mission;
mod outputs;
mod properties;
mod refusal;
mod replay;
mod rules;
mod simulator;
mod tracer;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::engine::{self, Counts, Limit, Options};
use crate::logic::{Inputs, Requirements};
use crate::model::Model;
use crate::report::{Command, Provenance, Report, Statement, Variable, Verdict, Warning};
use crate::shard::Shard;
use crate::skillset::Kind;
use crate::source::{Diagnostic, Error, Source, Span};
use agenda::Agenda;
pub use diff::Comparison;
use findings::Findings;
pub use simulator::Simulator;

/// A model, and what is asked and assumed of it.
#[derive(Clone, Debug)]
pub struct Checker {
    model: Model,
    requirements: Requirements,
    property_files: Vec<Arc<Source>>,
    formulas: Vec<String>,
    /// The statements of those that were passed over.
    omitted: Vec<Span>,
    variables: Arc<[Variable]>,
}

/// What [`Checker::check`] does besides judging the properties.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// Whether to run the built-in checks. `unsettled_invariant` runs anyway, as a warning: where it finds
    /// something, the verdicts may not be true of the generated manager.
    pub builtin: bool,
    /// Whether to build a trace for each property that can have one.
    pub traces: bool,
    /// Whether to find the `assume` and `fair` statements that each property needs. If there are any, it takes
    /// further runs.
    pub basis: bool,
    /// Whether to remove each precondition, invariant, guard and effect in turn, and check what is left.
    pub coverage: bool,
}

impl Scope {
    /// The verdicts and the findings, and no more.
    pub const BARE: Self = Self { builtin: true, traces: false, basis: false, coverage: false };
}

impl Default for Scope {
    fn default() -> Self {
        Self { traces: true, basis: true, ..Self::BARE }
    }
}

impl Checker {
    /// Reads property files and bare formulas against a model. The formulas are named `f1`, `f2` and so on. A
    /// mission's own property files come first.
    pub fn new(model: Model, property_files: &[Arc<Source>], formulas: &[String]) -> Result<Self, Error> {
        let imported = model.client().map_or(&[][..], |client| &client.skills().property_files);
        let further = property_files.iter().filter(|file| imported.iter().all(|known| known.text() != file.text()));
        let property_files: Vec<_> = imported.iter().chain(further).cloned().collect();
        Self::without(model, &property_files, formulas, &[])
    }

    /// The same requirements, but for some statements, on another model.
    fn variant(&self, model: Model, omitted: &[Span]) -> Result<Self, Error> {
        Self::without(model, &self.property_files, &self.formulas, &[&self.omitted, omitted].concat())
    }

    fn without(
        model: Model,
        property_files: &[Arc<Source>],
        formulas: &[String],
        omitted: &[Span],
    ) -> Result<Self, Error> {
        let inputs = Inputs { files: property_files, formulas, checks: &Kind::allowable() };
        let requirements = match model.client() {
            Some(client) => client.skills().read(inputs, omitted)?,
            None => Requirements::read_without(inputs, model.net(), model.vocabulary(), omitted)?,
        };
        let variables = tracer::variables(&model);
        let (property_files, formulas, omitted) = (property_files.to_vec(), formulas.to_vec(), omitted.to_vec());
        Ok(Self { model, requirements, property_files, formulas, omitted, variables })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The properties and assumptions, and the net under those assumptions.
    #[doc(hidden)]
    pub fn requirements(&self) -> &Requirements {
        &self.requirements
    }

    /// What a state is made of, at the positions of a marking.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Every file that was read.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.model.sources().iter().chain(&self.property_files)
    }

    /// What is legal in those files, but unlikely to be meant.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.model.warnings().iter().chain(&self.requirements.warnings)
    }

    /// Counts the states and edges that are reachable under the assumptions.
    pub fn count(&self, options: &Options) -> Result<Counts, Limit> {
        if let Some(client) = self.model.client() {
            return mission::count(client, &self.requirements.net, options);
        }
        self.doubt().map_or_else(|| engine::count(&self.requirements.net, options), |limit| Err(limit.clone()))
    }

    /// The limit that left it open whether a controller has a meaning at all.
    fn doubt(&self) -> Option<&Limit> {
        self.model.controller()?.doubt.as_ref()
    }

    /// Judges the properties and runs the built-in checks. What a limit cuts short is reported as unknown.
    pub fn check(&self, scope: Scope, options: &Options) -> Report {
        self.check_shard(Shard::WHOLE, scope, options)
    }

    /// Like [`check`](Self::check), for a shard's share of the properties. The first shard does all that is not about
    /// one property. Coverage is about them all, so only a whole job has it.
    #[doc(hidden)]
    pub fn check_shard(&self, shard: Shard, scope: Scope, options: &Options) -> Report {
        let mut agenda = Agenda::new(self);
        let owned = self.requirements.properties.iter().enumerate().filter(|(at, _)| shard.owns(*at));
        let asked: Vec<_> = owned.map(|(at, it)| (at, it, self.pose(it, scope, &mut agenda))).collect();
        let inspections = if shard.is_first() { self.inspections(scope.builtin, options) } else { Vec::new() };
        let posed: Vec<_> = inspections.iter().map(|one| allow::Posed::new(&**one, self, &mut agenda)).collect();
        let rest =
            shard.is_first().then(|| (self.pose_obligations(&mut agenda), self.pose_outputs(scope, &mut agenda)));
        let answers = match self.doubt() {
            Some(limit) => agenda.give_up(limit),
            None => agenda.answer(options),
        };

        let mut properties: BTreeMap<_, _> =
            asked.into_iter().map(|(at, property, asked)| (at, self.judge(property, asked, &answers))).collect();
        let findings = rest.map(|(promised, outputs)| {
            let rules = [self.builtin_rules(scope.builtin), rules::OF_REQUIREMENTS.into()].concat();
            let mut findings = Findings::new(self, rules);
            let premises = posed.iter().filter_map(|it| it.inspection.premise().filter(|_| !it.is_clear(&answers)));
            let holding = self.holding(premises, &properties, options);
            for posed in posed.iter().filter(|it| it.inspection.premise().is_none_or(|at| holding.contains(&at))) {
                posed.conclude(&answers, &mut findings);
            }
            let outputs = self.judge_outputs(&outputs, &answers);
            let mut report = Report { outputs, builtin: scope.builtin, ..findings.report(Command::Check) };
            if !options.verdicts_only {
                report.obligations =
                    self.assumed_obligations(options).unwrap_or_else(|| basis::obligations(promised, &answers));
            }
            report
        });
        let mut report = findings.unwrap_or_else(|| self.premises());
        if scope.basis {
            self.find_bases(&mut properties, options);
        }
        report.properties = properties.into_values().collect();
        if scope.coverage && shard == Shard::WHOLE {
            report.coverage = self.coverage(&report, options);
        }
        report
    }

    /// Which of some properties hold. Those of other shards are judged here too, as findings depend on them.
    fn holding(
        &self,
        properties: impl Iterator<Item = usize>,
        judged: &BTreeMap<usize, crate::report::Property>,
        options: &Options,
    ) -> BTreeSet<usize> {
        let (own, others): (Vec<_>, Vec<_>) = properties.partition(|at| judged.contains_key(at));
        let verdicts = if self.doubt().is_none() { self.verdicts(&others, options) } else { Vec::new() };
        let verdicts = own.into_iter().map(|at| (at, judged[&at].verdict)).chain(others.into_iter().zip(verdicts));
        verdicts.filter(|(_, verdict)| *verdict == Verdict::Holds).map(|(at, _)| at).collect()
    }

    /// A report with no results yet, which says what they rest on.
    fn premises(&self) -> Report {
        let Requirements { net, assumptions, fairness, .. } = &self.requirements;
        let assumptions = assumptions.iter().map(|assumption| Statement {
            actions: Some(assumption.actions.iter().map(|&action| net[action].name.clone()).collect()),
            ..statement(&assumption.span, &assumption.description)
        });
        let warnings = self.warnings().map(|warning| Warning {
            message: warning.to_string(),
            location: warning.span().and_then(|span| self.in_file(span)),
            hint: warning.advice().map(str::to_owned),
        });
        Report {
            warnings: warnings.collect(),
            provenance: Provenance::of(self.sources()),
            models: self.model.sources().iter().map(|source| source.name().to_owned()).collect(),
            assumptions: assumptions.chain(self.model.client().map(mission::premise)).collect(),
            fairness: fairness.iter().map(|fair| statement(&fair.span, &fair.description)).collect(),
            ..Report::default()
        }
    }

    /// The span, unless it is in a bare formula, which has no place to point at.
    fn in_file(&self, span: &Span) -> Option<Span> {
        self.sources().any(|source| Arc::ptr_eq(source, &span.source)).then(|| span.clone())
    }
}

fn statement(span: &Span, description: &Option<String>) -> Statement {
    let text = span.one_line();
    Statement { text, description: description.clone(), location: span.clone(), actions: None }
}
