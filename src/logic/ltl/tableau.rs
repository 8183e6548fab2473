//! Unfolds a term into an automaton whose states are sets of terms, with promises for acceptance as in Couvreur's
//! construction (FM 1999).

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::term::{Id, Term, Terms};
use super::{drop_needless, is_subset};
use crate::logic::TooLarge;

/// The most states that an automaton may have before it is reduced.
const MAX_STATES: usize = 20_000;

/// How many terms may be written into moves or compared, in all. This bounds time and memory.
const MAX_WORK: usize = 40_000_000;

/// Longer lists of moves are not searched for needless ones, which takes quadratic time.
const MAX_COMPARED: usize = 256;

/// Up to this many `G F p` in a conjunction may be met in the same move, which keeps loops short.
const MAX_MET_AT_ONCE: usize = 3;

/// A state.
#[derive(Clone)]
pub struct Node {
    /// The terms that hold of exactly the sequences that it accepts.
    pub owed: Vec<Id>,
    pub links: Vec<Link>,
}

/// An edge whose label is a conjunction of literals. Both lists are sorted.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    pub target: usize,
    pub label: Vec<Id>,
    pub postponed: Vec<u32>,
}

/// One way to satisfy a term: literals now, terms from the next marking on, and the `U` terms put off. All sorted.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    label: Vec<Id>,
    next: Vec<Id>,
    postponed: Vec<Id>,
}

impl Move {
    fn size(&self) -> usize {
        1 + self.label.len() + self.next.len() + self.postponed.len()
    }

    fn and(&self, other: &Self) -> Self {
        let union = |first: &[Id], second: &[Id]| sorted([first, second].concat());
        Self {
            label: union(&self.label, &other.label),
            next: union(&self.next, &other.next),
            postponed: union(&self.postponed, &other.postponed),
        }
    }

    fn asks_no_more_than(&self, other: &Self) -> bool {
        is_subset(&self.label, &other.label)
            && is_subset(&self.next, &other.next)
            && is_subset(&self.postponed, &other.postponed)
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

pub struct Tableau<'a> {
    terms: &'a Terms,
    moves: FxHashMap<Id, Rc<[Move]>>,
    work: usize,
}

impl<'a> Tableau<'a> {
    pub fn new(terms: &'a Terms) -> Self {
        Self { terms, moves: FxHashMap::default(), work: 0 }
    }

    /// The states that are reachable from a term, whose own is the first.
    pub fn unfold(mut self, root: Id) -> Result<Vec<Node>, TooLarge> {
        let mut states = IndexSet::<_, FxBuildHasher>::from_iter([self.essential(self.terms.parts(root, true))?]);
        let mut nodes = Vec::new();
        while let Some(owed) = states.get_index(nodes.len()).cloned() {
            let mut links = Vec::new();
            for Move { label, next, postponed } in self.all(&owed)? {
                links.push(Link { target: states.insert_full(self.essential(next)?).0, label, postponed });
            }
            nodes.push(Node { owed, links });
            if states.len() > MAX_STATES {
                return Err(TooLarge);
            }
        }
        Ok(nodes)
    }

    fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.work += work;
        if self.work > MAX_WORK { Err(TooLarge) } else { Ok(()) }
    }

    /// Leaves out the terms that another unfolds anyway: `a R b` asks for `b` at once. Leaving out any term that is
    /// merely implied could lose its promise.
    fn essential(&mut self, mut owed: Vec<Id>) -> Result<Vec<Id>, TooLarge> {
        let (mut unfolded, mut pending) = (FxHashSet::default(), owed.clone());
        while let Some(term) = pending.pop() {
            if let Term::Binary { until: false, right, .. } = self.terms[term] {
                pending.extend(self.terms.parts(right, true).into_iter().filter(|&part| unfolded.insert(part)));
            }
        }
        self.spend(unfolded.len())?;
        owed.retain(|term| !unfolded.contains(term));
        Ok(owed)
    }

    fn moves(&mut self, id: Id) -> Result<Rc<[Move]>, TooLarge> {
        if let Some(moves) = self.moves.get(&id) {
            return Ok(moves.clone());
        }
        let again = |postponed| [Move { label: Vec::new(), next: vec![id], postponed }];
        let moves = match self.terms[id] {
            Term::Literal(..) => vec![Move { label: vec![id], ..Move::default() }],
            Term::Next(inner) => vec![Move { next: self.terms.parts(inner, true), ..Move::default() }],
            Term::Junction { all: true, ref parts } => self.all(parts)?,
            Term::Junction { all: false, ref parts } => {
                let moves = parts.iter().map(|&part| self.moves(part)).collect::<Result<Vec<_>, _>>()?;
                self.either(&moves)?
            }
            Term::Binary { until: true, left, right } => {
                let (left, right) = (self.moves(left)?, self.moves(right)?);
                let later = self.both(&left, &again(vec![id]))?;
                self.either(&[right, later.into()])?
            }
            Term::Binary { until: false, left, right } => {
                let now = if self.terms.under(id, false).is_some() {
                    self.for_ever(right)?
                } else {
                    self.moves(right)?.to_vec()
                };
                let choices = [self.moves(left)?, again(Vec::new()).into()];
                let ends_or_goes_on = self.either(&choices)?;
                self.both(&now, &ends_or_goes_on)?
            }
        };
        Ok(self.moves.entry(id).or_insert(moves.into()).clone())
    }

    /// The moves of a term under `G`. Goals that recur can be met one at a time, which takes `n + 1` moves, not `2^n`.
    fn for_ever(&mut self, body: Id) -> Result<Vec<Move>, TooLarge> {
        let terms = self.terms;
        let goal = |part| terms.under(part, true).filter(|&goal| terms.is_present(goal));
        let (recurring, rest): (Vec<_>, Vec<_>) =
            terms.parts(body, true).into_iter().partition(|&part| goal(part).is_some());
        if recurring.len() <= MAX_MET_AT_ONCE {
            return Ok(self.moves(body)?.to_vec());
        }
        let putting_off = |met| {
            [Move {
                postponed: recurring.iter().copied().filter(|&part| Some(part) != met).collect(),
                ..Move::default()
            }]
        };
        let mut turns = putting_off(None).to_vec();
        for (part, goal) in recurring.iter().filter_map(|&part| Some((part, goal(part)?))) {
            let meeting = self.moves(goal)?;
            turns.extend(self.both(&meeting, &putting_off(Some(part)))?);
        }
        let rest = self.all(&rest)?;
        self.both(&turns, &rest)
    }

    fn all(&mut self, parts: &[Id]) -> Result<Vec<Move>, TooLarge> {
        parts.iter().try_fold(vec![Move::default()], |so_far, &part| {
            let moves = self.moves(part)?;
            self.both(&so_far, &moves)
        })
    }

    fn both(&mut self, first: &[Move], second: &[Move]) -> Result<Vec<Move>, TooLarge> {
        // A move costs more than its terms: its three lists are allocated.
        let size = |moves: &[Move]| moves.iter().map(|way| way.size() + 8).sum::<usize>();
        self.spend(size(first).saturating_mul(second.len()).saturating_add(size(second).saturating_mul(first.len())))?;
        let pairs = first.iter().flat_map(|first| second.iter().map(|second| first.and(second)));
        let moves = pairs.filter(|both| !self.terms.clash(&both.label) && !self.terms.clash(&both.next)).collect();
        self.tidy(moves)
    }

    fn either(&mut self, choices: &[Rc<[Move]>]) -> Result<Vec<Move>, TooLarge> {
        self.spend(choices.iter().flat_map(|moves| moves.iter()).map(Move::size).sum())?;
        self.tidy(choices.concat())
    }

    fn tidy(&mut self, moves: Vec<Move>) -> Result<Vec<Move>, TooLarge> {
        let mut moves = sorted(moves);
        if moves.len() <= MAX_COMPARED {
            self.spend(moves.len().pow(2) / 8)?;
            drop_needless(&mut moves, Move::asks_no_more_than);
        }
        Ok(moves)
    }
}
