//! What the verdicts rest on: the `assume` and `fair` statements that each property needs, and the postconditions that
//! only the implementation can make true.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::agenda::{Agenda, Answers, Ticket};
use super::{Checker, Scope, statement};
use crate::engine::{Options, Question};
use crate::logic::Logic;
use crate::report::{self, Basis, Obligation, Statement, Verdict};
use crate::source::Span;

/// An assumption can also break a property, so a set from which no one statement can go may still have a smaller part
/// that is enough. Every part is tried of a set up to this size.
const EXHAUSTIVE: usize = 6;

/// Positions among the `assume` and `fair` statements, in order.
type Lines = Vec<usize>;

/// The search for one property's basis.
struct Search {
    property: usize,
    /// The smallest set found so far under which it holds.
    enough: Lines,
    tried: FxHashSet<Lines>,
    minimal: bool,
}

struct Trials<'a> {
    checker: &'a Checker,
    lines: Vec<Statement>,
    searches: Vec<Search>,
    options: Options,
}

impl Checker {
    /// Gives each property that holds a minimal set of statements under which it still does.
    pub(super) fn find_bases(&self, properties: &mut BTreeMap<usize, report::Property>, options: &Options) {
        let (assumptions, fairness) = (&self.requirements.assumptions, &self.requirements.fairness);
        let assumed = assumptions.iter().map(|line| statement(&line.span, &line.description));
        let lines: Vec<_> =
            assumed.chain(fairness.iter().map(|line| statement(&line.span, &line.description))).collect();
        let holding = properties.iter().filter(|(_, it)| it.verdict == Verdict::Holds && !lines.is_empty());
        let searches = holding.map(|(&property, _)| {
            // Fairness does not apply to invariants.
            let invariant = self.requirements.properties[property].logic == Logic::Invariant;
            let enough = (0..if invariant { assumptions.len() } else { lines.len() }).collect();
            Search { property, enough, tried: FxHashSet::default(), minimal: true }
        });
        let options = Options { verdicts_only: true, ..options.clone() };
        let mut trials = Trials { checker: self, searches: searches.collect(), lines, options };
        trials.shrink();
        for Search { property, enough, minimal, .. } in trials.searches {
            let statements = enough.into_iter().map(|line| trials.lines[line].clone()).collect();
            properties.entry(property).and_modify(|it| it.rests_on = Some(Basis { statements, minimal }));
        }
    }

    /// Asks which postconditions can be false, unless they are assumed and so never are.
    pub(super) fn pose_obligations(&self, agenda: &mut Agenda) -> Vec<(Obligation, Ticket)> {
        let breaches = self.model.skillsets().into_iter().flat_map(|all| all.breaches(&self.requirements.net));
        let posed = breaches.map(|(ending, span, target)| {
            let (subject, text) = (ending.name.clone(), span.one_line());
            let obligation = Obligation { subject, text, location: span.clone() };
            (obligation, agenda.ask(0, [Question::Reachable { target, traced: false }]))
        });
        posed.collect()
    }

    /// The obligations of a model whose postconditions are assumed, or none if they are not.
    pub(super) fn assumed_obligations(&self, options: &Options) -> Option<Vec<Obligation>> {
        let assumed = self.requirements.assumptions.iter().filter(|line| line.postconditions);
        let assumed: Vec<_> = assumed.map(|line| line.span.clone()).collect();
        let unassumed = (!assumed.is_empty()).then(|| self.variant(self.model.clone(), &assumed).ok())??;
        let mut agenda = Agenda::new(&unassumed);
        let posed = unassumed.pose_obligations(&mut agenda);
        Some(obligations(posed, &agenda.answer(options)))
    }

    /// The verdicts on some properties when some statements are left out.
    fn verdicts_without(&self, omitted: &[Span], properties: &[usize], options: &Options) -> Option<Vec<Verdict>> {
        options.check().ok()?;
        let variant = self.variant(self.model.clone(), omitted).ok()?;
        Some(variant.verdicts(properties, options))
    }

    /// The verdicts on the properties at these positions.
    pub(super) fn verdicts(&self, properties: &[usize], options: &Options) -> Vec<Verdict> {
        let mut agenda = Agenda::new(self);
        let properties = properties.iter().map(|&at| &self.requirements.properties[at]);
        let asked: Vec<_> = properties.map(|it| (it, self.pose(it, Scope::BARE, &mut agenda))).collect();
        let answers = agenda.answer(options);
        asked.into_iter().map(|(property, asked)| self.judge(property, asked, &answers).verdict).collect()
    }
}

/// The postconditions that are not known to hold.
pub fn obligations(posed: Vec<(Obligation, Ticket)>, answers: &Answers) -> Vec<Obligation> {
    posed.into_iter().filter(|(_, ticket)| answers[ticket][0].verdict != Ok(false)).map(|(it, _)| it).collect()
}

impl Trials<'_> {
    /// Drops all the statements, then halves, quarters and so on: few are needed as a rule, and few runs find them.
    fn shrink(&mut self) {
        let all: Lines = (0..self.lines.len()).collect();
        let without = |dropped: &[usize], search: &Search| {
            Some(search.enough.iter().copied().filter(|line| dropped.binary_search(line).is_err()).collect())
        };
        for size in std::iter::successors(Some(all.len()), |size| Some(size.div_ceil(2))).take_while(|&size| size > 1) {
            all.chunks(size).for_each(|dropped| _ = self.attempt(|search| without(dropped, search)));
        }
        while all.chunks(1).filter(|dropped| self.attempt(|search| without(dropped, search))).count() > 0 {}
        let untried = |search: &Search| {
            let mut parts = search.enough.iter().copied().powerset();
            let small = search.enough.len() <= EXHAUSTIVE;
            small.then(|| parts.find(|part| *part != search.enough && !search.tried.contains(part)))?
        };
        while self.searches.iter().any(|search| untried(search).is_some()) {
            self.attempt(untried);
        }
    }

    /// Judges each property under the set proposed for it, in one run for each set. Says whether any still held.
    fn attempt(&mut self, propose: impl Fn(&Search) -> Option<Lines>) -> bool {
        let mut by_set = BTreeMap::<Lines, Vec<usize>>::new();
        for (at, search) in self.searches.iter_mut().enumerate() {
            if let Some(set) = propose(search).filter(|set| *set != search.enough && search.tried.insert(set.clone())) {
                by_set.entry(set).or_default().push(at);
            }
        }
        let mut shrunk = false;
        for (set, searches) in by_set {
            let omitted = self.lines.iter().enumerate().filter(|(line, _)| set.binary_search(line).is_err());
            let omitted: Vec<_> = omitted.map(|(_, line)| line.location.clone()).collect();
            let properties: Vec<_> = searches.iter().map(|&at| self.searches[at].property).collect();
            let verdicts = self.checker.verdicts_without(&omitted, &properties, &self.options);
            for (position, at) in searches.into_iter().enumerate() {
                match verdicts.as_ref().map_or(Verdict::Unknown, |verdicts| verdicts[position]) {
                    Verdict::Holds => (self.searches[at].enough, shrunk) = (set.clone(), true),
                    Verdict::Violated => {}
                    Verdict::Unknown => self.searches[at].minimal = false,
                }
            }
        }
        shrunk
    }
}
