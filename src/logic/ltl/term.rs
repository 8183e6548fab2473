//! LTL formulas in negation normal form, shared and simplified as they are built.
//!
//! Each rule is written for one operator of a dual pair and serves both. The rules for eventual and universal terms
//! are Etessami and Holzmann's (CONCUR 2000), and those for implication Somenzi and Bloem's (CAV 2000).

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::drop_needless;
use crate::logic::Formula;
use crate::net::Condition;

/// The position of a term in [`Terms`].
pub type Id = u32;

/// Junctions with more parts are not searched for parts that imply each other, which takes quadratic time.
const MAX_COMPARED: usize = 12;

/// How many implications are looked into. Missing one costs only a simplification.
const MAX_IMPLICATIONS: usize = 1 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// A condition or its opposite. The two have neighbouring ids.
    Literal(usize, bool),
    /// All the sorted parts or, if not `all`, some. With no parts, this is `true` or `false`.
    Junction {
        all: bool,
        parts: Vec<Id>,
    },
    Next(Id),
    /// `left U right` or, if not `until`, `left R right`.
    Binary {
        until: bool,
        left: Id,
        right: Id,
    },
}

/// Whether `F` and `G` make no difference to a term, and whether it has no temporal operator.
#[derive(Clone, Copy)]
struct Class {
    eventual: bool,
    universal: bool,
    present: bool,
}

impl Class {
    fn and(self, other: Self) -> Self {
        Self {
            eventual: self.eventual && other.eventual,
            universal: self.universal && other.universal,
            present: self.present && other.present,
        }
    }

    /// Whether `x U term`, or else `x R term`, is the term itself.
    fn absorbs(self, until: bool) -> bool {
        if until { self.eventual } else { self.universal }
    }
}

pub struct Terms {
    terms: IndexMap<Term, Class, FxBuildHasher>,
    conditions: IndexSet<Condition, FxBuildHasher>,
    /// The literals of each condition: negative, then positive.
    literals: Vec<[Id; 2]>,
    implications: FxHashMap<(Id, Id), bool>,
}

/// The id of `true` or `false`.
pub fn constant(value: bool) -> Id {
    value.into()
}

impl std::ops::Index<Id> for Terms {
    type Output = Term;

    fn index(&self, id: Id) -> &Term {
        self.terms.get_index(id as usize).expect("ids come from this table").0
    }
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self {
            terms: IndexMap::default(),
            conditions: IndexSet::default(),
            literals: Vec::new(),
            implications: FxHashMap::default(),
        };
        for all in [false, true] {
            terms.intern(Term::Junction { all, parts: Vec::new() });
        }
        terms
    }

    /// The term for a formula or, if not `positive`, for its opposite.
    pub fn import(&mut self, formula: &Formula, positive: bool) -> Id {
        match formula {
            Formula::State(Condition::Constant(value)) => constant(*value == positive),
            Formula::State(Condition::Not(inner)) => self.literal(inner, !positive),
            Formula::State(condition) => self.literal(condition, positive),
            Formula::Not(inner) => self.import(inner, !positive),
            Formula::All(parts) | Formula::Any(parts) => {
                let parts = parts.iter().map(|part| self.import(part, positive)).collect();
                self.junction(matches!(formula, Formula::All(_)) == positive, parts)
            }
            Formula::Next(inner) => {
                let inner = self.import(inner, positive);
                self.next(inner)
            }
            Formula::Until(left, right) => {
                let (left, right) = (self.import(left, positive), self.import(right, positive));
                self.binary(positive, left, right)
            }
            Formula::Ex(_) | Formula::Eg(_) | Formula::Eu(..) | Formula::Au(..) | Formula::Force(_) => {
                panic!("an LTL formula has CTL operators")
            }
        }
    }

    /// Where a term holds of one marking repeated for ever.
    pub fn at_rest(&self, id: Id) -> Condition {
        match &self[id] {
            Term::Literal(condition, true) => self.conditions[*condition].clone(),
            Term::Literal(condition, false) => !self.conditions[*condition].clone(),
            Term::Junction { all: true, parts } => Condition::all(parts.iter().map(|&part| self.at_rest(part))),
            Term::Junction { all: false, parts } => Condition::any(parts.iter().map(|&part| self.at_rest(part))),
            Term::Next(inner) | Term::Binary { right: inner, .. } => self.at_rest(*inner),
        }
    }

    /// Whether a sorted list has a literal and its opposite.
    pub fn clash(&self, sorted: &[Id]) -> bool {
        sorted.windows(2).any(|pair| matches!(self[pair[0]], Term::Literal(at, _) if self.literals[at] == pair))
    }

    /// The parts of a conjunction, or else of a disjunction; a term that is none is its only part.
    pub fn parts(&self, id: Id, of_all: bool) -> Vec<Id> {
        match &self[id] {
            Term::Junction { all, parts } if *all == of_all => parts.clone(),
            _ => vec![id],
        }
    }

    /// `p`, if the term is `F p` or, if not `finally`, `G p`.
    pub fn under(&self, id: Id, finally: bool) -> Option<Id> {
        match self[id] {
            Term::Binary { until, left, right } if until == finally && left == constant(finally) => Some(right),
            _ => None,
        }
    }

    /// Whether a term has no temporal operator.
    pub fn is_present(&self, id: Id) -> bool {
        self.class(id).present
    }

    fn class(&self, id: Id) -> Class {
        self.terms[id as usize]
    }

    fn intern(&mut self, term: Term) -> Id {
        let class = match term {
            Term::Literal(..) => Class { eventual: false, universal: false, present: true },
            Term::Junction { ref parts, .. } => {
                let constant = Class { eventual: true, universal: true, present: true };
                parts.iter().fold(constant, |class, &part| class.and(self.class(part)))
            }
            Term::Next(inner) => Class { present: false, ..self.class(inner) },
            Term::Binary { until, left, right } => {
                let (gained, kept) = (left == constant(until), self.class(right).absorbs(!until));
                let (eventual, universal) = if until { (gained, kept) } else { (kept, gained) };
                Class { eventual, universal, present: false }
            }
        };
        self.terms.insert_full(term, class).0 as Id
    }

    fn literal(&mut self, condition: &Condition, positive: bool) -> Id {
        let (at, new) = self.conditions.insert_full(condition.clone());
        if new {
            let pair = [false, true].map(|positive| self.intern(Term::Literal(at, positive)));
            self.literals.push(pair);
        }
        self.literals[at][usize::from(positive)]
    }

    fn next(&mut self, inner: Id) -> Id {
        let Class { eventual, universal, .. } = self.class(inner);
        if eventual && universal { inner } else { self.intern(Term::Next(inner)) }
    }

    fn binary(&mut self, until: bool, left: Id, right: Id) -> Id {
        if self.class(right).absorbs(until) || self.entails(until, left, right) {
            return right;
        }
        let unbounded = left == constant(until);
        match (&self[left], &self[right]) {
            // F (a U b) = F b
            (_, &Term::Binary { until: inner, right, .. }) if unbounded && inner == until => {
                self.binary(until, left, right)
            }
            // F X a = X F a, and X a U X b = X (a U b)
            (_, &Term::Next(right)) if unbounded => self.next_binary(until, left, right),
            (&Term::Next(left), &Term::Next(right)) => self.next_binary(until, left, right),
            _ => self.intern(Term::Binary { until, left, right }),
        }
    }

    fn next_binary(&mut self, until: bool, left: Id, right: Id) -> Id {
        let inner = self.binary(until, left, right);
        self.next(inner)
    }

    fn junction(&mut self, all: bool, parts: Vec<Id>) -> Id {
        let flat: Vec<_> = parts.into_iter().flat_map(|part| self.parts(part, all)).collect();
        let mut parts: Vec<_> = self.factor(all, flat).into_iter().flat_map(|part| self.parts(part, all)).collect();
        parts.sort_unstable();
        parts.dedup();
        if parts.contains(&constant(!all)) || self.clash(&parts) {
            return constant(!all);
        }
        if parts.len() <= MAX_COMPARED {
            drop_needless(&mut parts, |&better, &part| self.entails(all, better, part));
        }
        if let [only] = parts[..] { only } else { self.intern(Term::Junction { all, parts }) }
    }

    /// Takes an operator that several parts begin with out of them.
    fn factor(&mut self, all: bool, parts: Vec<Id>) -> Vec<Id> {
        #[derive(PartialEq, Eq, Hash)]
        enum Shared {
            /// X a ∨ X b = X (a ∨ b)
            Next,
            /// (l U a) ∨ (l U b) = l U (a ∨ b)
            Left(Id),
            /// G F a ∨ G F b = G F (a ∨ b). With temporal operators in `a` and `b`, that would multiply the states.
            Limit,
        }
        let (mut groups, mut factored) = (IndexMap::<_, Vec<(Id, Id)>>::new(), Vec::new());
        for part in parts {
            let limit = self.under(part, all).and_then(|inner| self.under(inner, !all));
            let (shared, inner) = match (&self[part], limit) {
                (&Term::Next(inner), _) => (Shared::Next, inner),
                (&Term::Binary { until, left, right }, _) if until != all => (Shared::Left(left), right),
                (_, Some(inner)) if all || self.is_present(inner) => (Shared::Limit, inner),
                _ => {
                    factored.push(part);
                    continue;
                }
            };
            groups.entry(shared).or_default().push((part, inner));
        }
        for (shared, members) in groups {
            if let [(part, _)] = members[..] {
                factored.push(part);
                continue;
            }
            let inner = self.junction(all, members.into_iter().map(|(_, inner)| inner).collect());
            factored.push(match shared {
                Shared::Next => self.next(inner),
                Shared::Left(left) => self.binary(!all, left, inner),
                Shared::Limit => {
                    let inner = self.binary(!all, constant(!all), inner);
                    self.binary(all, constant(all), inner)
                }
            });
        }
        factored
    }

    /// Whether `first` implies `second` or, if not `forward`, the other way round.
    fn entails(&mut self, forward: bool, first: Id, second: Id) -> bool {
        if forward { self.implies(first, second) } else { self.implies(second, first) }
    }

    /// Whether the terms' shapes show that one implies the other.
    fn implies(&mut self, premise: Id, goal: Id) -> bool {
        if premise == goal || premise == constant(false) || goal == constant(true) {
            return true;
        }
        if let Some(&known) = self.implications.get(&(premise, goal)) {
            return known;
        }
        if self.implications.len() > MAX_IMPLICATIONS {
            return false;
        }
        let alike = match (&self[premise], &self[goal]) {
            (&Term::Next(premise), &Term::Next(goal)) => self.implies(premise, goal),
            (&Term::Binary { until, left, right }, &Term::Binary { until: other, left: wide, right: end }) => {
                until == other && self.implies(left, wide) && self.implies(right, end)
            }
            _ => false,
        };
        let holds = alike || self.by_parts(true, premise, goal) || self.by_parts(false, goal, premise);
        self.implications.insert((premise, goal), holds);
        holds
    }

    /// Whether the parts of `whole` show that it [`entails`](Self::entails) `other`.
    fn by_parts(&mut self, forward: bool, whole: Id, other: Id) -> bool {
        match self[whole] {
            Term::Junction { ref parts, .. } if parts.len() > MAX_COMPARED => false,
            Term::Junction { all, ref parts } => {
                let mut results = parts.clone().into_iter().map(|part| self.entails(forward, part, other));
                if all == forward { results.any(|holds| holds) } else { results.all(|holds| holds) }
            }
            Term::Binary { until, left, right } => {
                self.entails(forward, right, other) && (until != forward || self.entails(forward, left, other))
            }
            Term::Literal(..) | Term::Next(_) => false,
        }
    }
}
