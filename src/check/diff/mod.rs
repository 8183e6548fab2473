//! Compares the behaviour of two versions of a model, and their results.

mod joint;
mod steps;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use indexmap::{IndexMap, IndexSet};

use super::{Checker, Scope};
use crate::engine::{Engine, Limit, Options, STACK};
use crate::logic::{Inputs, Requirements};
use crate::model::Model;
use crate::report::{Diff, FindingChange, Misfit, Provenance, Report, Undecided, Verdict, VerdictChange, Version};
use crate::skillset::Kind;
use crate::source::{Diagnostic, Error, Source, Span};
use joint::{Both, Joint};
use steps::Pairing;

/// Two versions of some skillsets, and what is asked and assumed of both.
///
/// ```
/// use skillcheck::check::Comparison;
/// use skillcheck::model::Model;
/// use skillcheck::source::Source;
///
/// let version = |precondition| {
///     let door = "resource door { state { Shut Open } initial Open transition all }";
///     Model::parse(Source::new("lift.rl", format!("skillset lift {{ {door} skill go {{ {precondition} }} }}")))
/// };
/// let comparison = Comparison::new(version("precondition shut: door == Shut")?, version("")?, &[], &[])?;
/// assert_eq!(comparison.diff(&Default::default()).gained[0].action, "lift.go.start");
/// # Ok::<(), skillcheck::source::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    old: Checker,
    new: Checker,
    misfits: Vec<Misfit>,
}

impl Comparison {
    /// Reads property files and bare formulas against both versions. A statement that names what one version lacks is
    /// left out for that one.
    pub fn new(old: Model, new: Model, property_files: &[Arc<Source>], formulas: &[String]) -> Result<Self, Error> {
        if let Some(net) = [&old, &new].into_iter().find(|model| model.skillsets().is_none()) {
            let name = net.sources()[0].name();
            return Err(Diagnostic::error(format!("only skillsets can be compared, and {name} has none")).into());
        }
        let inputs = Inputs { files: property_files, formulas, checks: &Kind::allowable() };
        let misfits = |model: &Model| Requirements::misfits(inputs, model.net(), model.vocabulary());
        let (mut of_old, mut of_new) = (misfits(&old), misfits(&new));
        // What fits neither is kept, so that it is reported as the mistake that it is.
        let unfit: Vec<_> =
            of_old.iter().filter(|(span, _)| of_new.iter().any(|(it, _)| it == span)).cloned().collect();
        for list in [&mut of_old, &mut of_new] {
            list.retain(|(span, _)| unfit.iter().all(|(it, _)| it != span));
        }

        let mut misfits = Vec::new();
        let mut read = |version, model, left_out: Vec<(Span, Diagnostic)>| {
            let (spans, faults): (Vec<_>, Vec<_>) = left_out.into_iter().unzip();
            misfits.extend(spans.iter().zip(faults).map(|(span, fault)| Misfit {
                version,
                text: span.one_line(),
                location: span.clone(),
                reason: fault.to_string(),
            }));
            Checker::without(model, property_files, formulas, &spans)
        };
        let new = read(Version::New, new, of_new)?;
        Ok(Self { old: read(Version::Old, old, of_old)?, new, misfits })
    }

    /// The old version and the new.
    pub fn versions(&self) -> [&Checker; 2] {
        [&self.old, &self.new]
    }

    /// Finds the steps, verdicts and findings that differ. What a limit cuts short is reported as unknown.
    pub fn diff(&self, options: &Options) -> Diff {
        let Self { old, new, misfits } = self;
        let Report { assumptions, fairness, .. } = new.premises();
        let names = |version: &Checker| version.model.sources().iter().map(|source| source.name().to_owned()).collect();
        let mut diff = Diff {
            provenance: Provenance::of(old.model.sources().iter().chain(new.sources())),
            old: names(old),
            new: names(new),
            assumptions,
            fairness,
            left_out: misfits.clone(),
            ..Diff::default()
        };
        let symbolic_answers = || options.progress.by_symbolic.load(Relaxed);
        let so_far = symbolic_answers();
        let after = new.check(Scope { traces: true, ..Scope::BARE }, options);

        // If the symbolic engine suited the new version, it suits the other two jobs, and leaves a core for each.
        let side_by_side = symbolic_answers() > so_far && options.threads() > 1;
        let options = &if side_by_side { options.share(Engine::Symbolic, 2) } else { options.clone() };
        let check_old = || old.check(Scope::BARE, &Options { verdicts_only: true, ..options.clone() });
        let before = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK);
            let running = side_by_side.then(|| thread.spawn_scoped(scope, check_old).ok()).flatten();
            Pairing::new(Both { old, new }).compare(&mut diff, options);
            running.map_or_else(check_old, |it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        compare_verdicts(&before, &after, &mut diff);
        compare_findings(&before, &after, &mut diff);
        diff
    }
}

impl Checker {
    /// Whether a version with the same resources and skills has another state graph.
    pub(super) fn differs_from(&self, new: &Self, options: &Options) -> Result<bool, Limit> {
        let answers = Joint::new(Both { old: self, new }).ask(options);
        if answers.iter().any(|answer| answer.verdict == Ok(true)) {
            return Ok(true);
        }
        answers.into_iter().try_for_each(|answer| answer.verdict.map(drop)).map(|()| false)
    }
}

fn compare_verdicts(before: &Report, after: &Report, diff: &mut Diff) {
    let mut old: IndexMap<_, _> = before.properties.iter().map(|property| (&property.name, Some(property))).collect();
    let mut pairs: Vec<_> =
        after.properties.iter().map(|new| (old.get_mut(&new.name).and_then(Option::take), Some(new))).collect();
    pairs.extend(old.into_values().filter(Option::is_some).map(|old| (old, None)));
    for (old, new) in pairs {
        let Some(latest) = new.or(old) else { continue };
        let [was, is] = [old, new].map(|property| property.map(|property| property.verdict));
        if let Some(open) = [old, new].into_iter().flatten().find(|property| property.verdict == Verdict::Unknown) {
            let reason = open.reason.clone().unwrap_or_default();
            diff.unknown.push(Undecided { check: "property", subject: Some(open.name.clone()), reason });
        } else if was != is {
            diff.properties.push(VerdictChange { old: was, new: is, property: latest.clone() });
        }
    }
}

fn compare_findings(before: &Report, after: &Report, diff: &mut Diff) {
    let unknown: IndexMap<_, _> =
        before.unknown.iter().chain(&after.unknown).map(|open| ((open.check, &open.subject), open)).collect();
    diff.unknown.extend(unknown.values().copied().cloned());
    for (only_in, report, other) in [(Version::New, after, before), (Version::Old, before, after)] {
        let found = other.findings.iter().map(|finding| (finding.check, &finding.subject));
        let known: IndexSet<_> = found.chain(unknown.keys().copied()).collect();
        let own = report.findings.iter().filter(|finding| !known.contains(&(finding.check, &finding.subject)));
        diff.findings.extend(own.map(|finding| FindingChange { only_in, finding: finding.clone() }));
    }
}
