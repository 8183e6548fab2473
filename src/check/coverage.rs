//! Removes each clause of the skillsets in turn, to find those that no check would miss.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use indexmap::IndexMap;

use super::{Checker, Scope, rules};
use crate::engine::{Engine, Limit, Options, STACK};
use crate::report::{Coverage, Removal, Report, Severity, Verdict, titled};
use crate::skillset::{Clause, System};

/// What comes of removing a clause.
enum Outcome {
    Redundant,
    /// The behaviour changes, and these properties and findings newly fail.
    Changed(Vec<String>),
}

impl Checker {
    /// Judges each removal against `base`, the report on the whole model.
    pub(super) fn coverage(&self, base: &Report, options: &Options) -> Option<Coverage> {
        let system = &self.model.skillsets()?.system;
        let (clauses, failing) = (system.clauses(), failures(base));
        // The cores are all busy, so a race would only slow down the engine that skillsets suit best.
        let engine = if options.engine == Engine::Auto { Engine::Symbolic } else { options.engine };
        let (threads, next) = (options.threads(), AtomicUsize::new(0));
        let each = Options { verdicts_only: true, ..options.share(engine, threads) };
        let outcomes: Vec<_> = clauses.iter().map(|_| OnceLock::new()).collect();
        let work = || {
            for at in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&at| at < clauses.len()) {
                outcomes[at].get_or_init(|| self.remove(system, &clauses[at], base.builtin, &failing, &each));
            }
        };
        // Not rayon's workers: one that waits for an engine's pool takes on more work, so all would run at once.
        thread::scope(|scope| {
            (1..threads).for_each(|_| _ = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work));
            work();
        });

        let mut coverage = Coverage::default();
        for (Clause { kind, subject, span, .. }, outcome) in clauses.into_iter().zip(outcomes) {
            let text = span.one_line();
            let removal = Removal { kind, subject, text, location: span, caught_by: Vec::new(), reason: None };
            match outcome.into_inner().unwrap_or(Err(Limit::Stopped)) {
                Ok(Outcome::Redundant) => coverage.redundant.push(removal),
                Ok(Outcome::Changed(caught_by)) if caught_by.is_empty() => coverage.uncovered.push(removal),
                Ok(Outcome::Changed(caught_by)) => coverage.covered.push(Removal { caught_by, ..removal }),
                Err(limit) => coverage.unknown.push(Removal { reason: Some(limit.to_string()), ..removal }),
            }
        }
        Some(coverage)
    }

    fn remove(
        &self,
        system: &System,
        clause: &Clause,
        builtin: bool,
        failing: &Failures,
        options: &Options,
    ) -> Result<Outcome, Limit> {
        options.check()?;
        let mutant = self.model.with_system(system.without(clause)).and_then(|model| self.variant(model, &[]));
        let mutant = mutant.map_err(|fault| Limit::Beyond(fault.to_string()))?;
        if !self.differs_from(&mutant, options)? {
            return Ok(Outcome::Redundant);
        }
        let found = failures(&mutant.check(Scope { builtin, ..Scope::BARE }, options));
        let (mut caught_by, mut doubt) = (Vec::new(), None);
        for (key, now) in found {
            match (failing.get(&key), now) {
                (Some(Ok(())), _) => {}
                (None, Ok(())) => caught_by.push(key.1),
                (Some(Err(limit)), _) => doubt = Some(limit.clone()),
                (None, Err(limit)) => doubt = Some(limit),
            }
        }
        doubt.filter(|_| caught_by.is_empty()).map_or(Ok(Outcome::Changed(caught_by)), Err)
    }
}

/// The properties (marked `true`) and findings that count against a model, or that would but for a limit.
type Failures = IndexMap<(bool, String), Result<(), Limit>>;

fn failures(report: &Report) -> Failures {
    let unknown = |reason: &str| Err(Limit::Beyond(reason.to_owned()));
    let properties = report.properties.iter().filter(|property| property.outcome() != Verdict::Holds).map(|property| {
        let open = property.reason.as_deref().filter(|_| property.verdict == Verdict::Unknown);
        ((true, property.name.clone()), open.map_or(Ok(()), unknown))
    });
    // A warning about the property files says nothing against the model.
    let counts =
        |check| !rules::OF_REQUIREMENTS.iter().any(|rule| rule.name == check && rule.severity == Severity::Warning);
    let found = report.findings.iter().map(|it| (it.check, &it.subject, Ok(())));
    let open = report.unknown.iter().map(|it| (it.check, &it.subject, unknown(&it.reason)));
    let findings = found.chain(open).filter(|&(check, ..)| counts(check));
    properties.chain(findings.map(|(check, subject, known)| ((false, titled(check, subject)), known))).collect()
}
