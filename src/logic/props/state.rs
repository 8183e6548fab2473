//! Resolves the atoms of property files to conditions.

use std::collections::BTreeSet;

use super::ast::{Atom, Term, Test};
use super::resolve::Resolver;
use crate::logic::atoms::{Linear, Probe};
use crate::logic::names::{Kind, Name, list, states};
use crate::net::{Condition, GroupId, Place, TransitionId};
use crate::source::{Diagnostic, suggest};

/// A group that has a number or, if not `equal`, any other.
struct Literal {
    group: GroupId,
    value: u32,
    equal: bool,
}

impl Literal {
    fn condition(&self) -> Condition {
        let is = Condition::is(self.group, self.value);
        if self.equal { is } else { !is }
    }
}

impl Resolver<'_> {
    /// An atom's condition, and how many things it speaks of.
    pub(super) fn atom(&mut self, atom: &Atom) -> Result<(Condition, usize), Diagnostic> {
        let probe = match atom {
            Atom::Constant(value) => return Ok((Condition::Constant(*value), 1)),
            Atom::Test(test) => {
                if let Test::State { resource, .. } = test {
                    self.model.names.one(Kind::Resource, &self.expand(resource), true)?;
                }
                let literals = self.literals(test)?;
                return Ok((Condition::any(literals.iter().map(Literal::condition)), literals.len()));
            }
            Atom::Skinet { skillset, state } => {
                let at = self.model.names.one(Kind::Skillset, &self.expand(skillset), false)?;
                return Ok((self.skinet.find(Some(&self.model.names.all(Kind::Skillset)[at]), state)?, 1));
            }
            Atom::Compare(terms, relation) => {
                let mut sum = Linear::default();
                terms.iter().try_for_each(|(sign, term)| self.add(&mut sum, *sign, term))?;
                return Ok((sum.compare(*relation), sum.terms.len()));
            }
            Atom::Signal(kind, patterns) => {
                let signals = self.signals(*kind, patterns)?;
                return Ok((Condition::any(signals.iter().map(|&signal| Condition::is(signal, 1))), signals.len()));
            }
            Atom::Deadlock => Probe::Enabled(self.model.net.transition_ids().collect()),
            Atom::Enabled(patterns) => Probe::Enabled(self.actions(patterns)?),
            Atom::Did(patterns) => Probe::Did(self.actions(patterns)?),
            Atom::Stopped(patterns) => Probe::Stopped(self.positions(Kind::Skill, patterns)?.into_iter().collect()),
        };
        let size = match &probe {
            Probe::Enabled(actions) | Probe::Did(actions) => actions.len(),
            Probe::Stopped(skills) => skills.len(),
        };
        let condition = self.draft.probes.condition(probe);
        Ok((if matches!(atom, Atom::Deadlock) { !condition } else { condition }, size))
    }

    /// Everything that some pattern matches.
    fn positions(&self, kind: Kind, patterns: &[Name]) -> Result<BTreeSet<usize>, Diagnostic> {
        let mut found = BTreeSet::new();
        for pattern in patterns {
            found.extend(self.model.names.matching(kind, &self.expand(pattern))?);
        }
        Ok(found)
    }

    /// The inputs, or else the outputs, that some pattern matches.
    pub(super) fn signals(&self, kind: Kind, patterns: &[Name]) -> Result<Vec<GroupId>, Diagnostic> {
        let vocabulary = self.model.vocabulary;
        let groups = if kind == Kind::Input { &vocabulary.inputs } else { &vocabulary.outputs };
        Ok(self.positions(kind, patterns)?.into_iter().map(|at| groups[at]).collect())
    }

    pub(super) fn actions(&self, patterns: &[Name]) -> Result<Vec<TransitionId>, Diagnostic> {
        Ok(self.positions(Kind::Action, patterns)?.into_iter().map(|at| TransitionId(at as u32)).collect())
    }

    /// One literal for each skill or resource that a test speaks of and that can pass it.
    fn literals(&self, test: &Test) -> Result<Vec<Literal>, Diagnostic> {
        let (net, vocabulary) = (self.model.net, self.model.vocabulary);
        match *test {
            Test::Phase { ref skills, phase, equal } => {
                let groups = self.positions(Kind::Skill, skills)?.into_iter().map(|at| vocabulary.skills[at].phase);
                let able = groups.filter(|&group| phase <= net[group].max());
                Ok(able.map(|group| Literal { group, value: phase, equal }).collect())
            }
            Test::State { ref resource, ref state, equal } => {
                let literal = |at: usize| {
                    let (group, known) = (vocabulary.resources[at], states(net, vocabulary.resources[at]));
                    let value = known.iter().position(|known| *known == state.text);
                    let value = value.ok_or_else(|| unknown_state(&format!("`{}`", net[group].name), state, known))?;
                    Ok(Literal { group, value: value as u32, equal })
                };
                self.model.names.matching(Kind::Resource, &self.expand(resource))?.into_iter().map(literal).collect()
            }
        }
    }

    fn add(&self, sum: &mut Linear, sign: i64, term: &Term) -> Result<(), Diagnostic> {
        match term {
            Term::Number(number) => sum.constant += sign * number,
            Term::Tokens(patterns) => {
                for pattern in patterns {
                    let places = self.model.names.matching(Kind::Place, &self.expand(pattern))?;
                    sum.terms.extend(places.iter().map(|&at| (Place::Counter(self.model.vocabulary.places[at]), sign)));
                }
            }
            Term::Count(tests) => {
                for test in tests {
                    for Literal { group, value, equal } in self.literals(test)? {
                        sum.constant += if equal { 0 } else { sign };
                        sum.terms.push((Place::Member(group, value), if equal { sign } else { -sign }));
                    }
                }
            }
        }
        Ok(())
    }
}

/// The error for a state that is not among those `known` of its `owner`.
pub fn unknown_state(owner: &str, state: &Name, known: &[impl AsRef<str>]) -> Diagnostic {
    let help = suggest(&state.text, known.iter().map(AsRef::as_ref));
    Diagnostic::error(format!("{owner} has no state `{}`", state.text))
        .at(&state.span, "unknown state")
        .help(help.unwrap_or_else(|| format!("its states are {}", list(known))))
}
