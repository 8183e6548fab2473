//! The stored states as a [`Space`], whose sets have one bit for each slot.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use bitvec::prelude::*;
use itertools::Itertools;
use rayon::prelude::*;

use super::batch::{Batch, LANES, Lanes};
use super::code::Test;
use super::edges::Predecessors;
use super::stepper::{Move, Program, Stepper};
use super::store::Store;
use super::tree::Tree;
use crate::engine::Limit;
use crate::engine::budget::{Account, Budget};
use crate::engine::temporal::{Space, astray};
use crate::net::{Condition, Net, TransitionId};

/// The least work, in states, that is worth handing to another thread.
const GRAIN: usize = 4096;

#[derive(Clone)]
pub struct Set<'a>(Arc<(Vec<Lanes>, Account<'a>)>);

impl Set<'_> {
    fn batches(&self) -> &[Lanes] {
        &self.0.0
    }

    fn has(&self, slot: usize) -> bool {
        self.batches()[slot / LANES].0.view_bits::<Lsb0>()[slot % LANES]
    }

    fn members(&self) -> Vec<u32> {
        let mut members = Vec::new();
        for (batch, lanes) in self.batches().iter().enumerate() {
            lanes.for_each(|lane| members.push((batch * LANES + lane) as u32));
        }
        members
    }
}

impl PartialEq for Set<'_> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.batches() == other.batches()
    }
}

/// Slots that threads take out of a set, each only once.
struct Unclaimed(Vec<AtomicU64>);

impl Unclaimed {
    fn of(set: &Set) -> Self {
        Self(set.batches().iter().flat_map(|lanes| lanes.0).map(AtomicU64::new).collect())
    }

    fn claim(&self, slot: usize) -> bool {
        let (word, bit) = (&self.0[slot / 64], 1 << (slot % 64));
        word.load(Relaxed) & bit != 0 && word.fetch_and(!bit, Relaxed) & bit != 0
    }

    fn left(&self, batch: usize) -> Lanes {
        Lanes(std::array::from_fn(|block| self.0[batch * LANES / 64 + block].load(Relaxed)))
    }
}

pub struct Graph<'a> {
    net: &'a Net,
    program: &'a Program,
    budget: &'a Budget,
    store: Store<'a>,
    all: Set<'a>,
    none: Set<'a>,
    /// Built on first use.
    predecessors: OnceLock<Result<Predecessors<'a>, Limit>>,
    /// Serves all unconstrained paths from the initial state.
    tree: Option<Tree<'a>>,
}

fn set_of<'a>(slots: usize, budget: &'a Budget, lanes: impl Fn(usize) -> Lanes + Sync) -> Result<Set<'a>, Limit> {
    let account = budget.claim(slots / 8)?;
    let batches = (0..slots / LANES).into_par_iter().with_min_len(64).map(&lanes).collect();
    budget.check()?;
    Ok(Set(Arc::new((batches, account))))
}

impl<'a> Graph<'a> {
    pub fn new(
        net: &'a Net,
        program: &'a Program,
        store: Store<'a>,
        tree: Tree<'a>,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let filled = |batch| {
            let rows = store.rows(batch * LANES);
            Lanes::first(LANES).filter(|lane| rows[lane * store.width] != 0)
        };
        let (all, none) =
            (set_of(store.slots(), budget, filled)?, set_of(store.slots(), budget, |_| Lanes::default())?);
        Ok(Self { net, program, budget, store, all, none, predecessors: OnceLock::new(), tree: Some(tree) })
    }

    fn set(&self, lanes: impl Fn(usize) -> Lanes + Sync) -> Result<Set<'a>, Limit> {
        set_of(self.store.slots(), self.budget, lanes)
    }

    /// Loads each batch that has members of `set`, and gathers what `look` makes of them.
    fn scan<T: Default + Send>(
        &self,
        set: &Set,
        look: impl Fn(&mut Stepper, Lanes) -> T + Sync,
    ) -> Result<Vec<T>, Limit> {
        let visit = |stepper: &mut Stepper, (batch, lanes): (usize, &Lanes)| {
            if lanes.is_empty() {
                return Ok(T::default());
            }
            self.budget.check()?;
            stepper.load(self.store.rows(batch * LANES), self.store.width);
            Ok(look(stepper, *lanes))
        };
        let batches = set.batches().par_iter().enumerate().with_min_len(16);
        batches.map_init(|| Stepper::new(self.program), visit).collect()
    }

    fn predecessors(&self) -> Result<&Predecessors<'a>, Limit> {
        if self.predecessors.get().is_none() {
            let _ = self.predecessors.set(Predecessors::of(self.program, &self.store, self.all.batches(), self.budget));
        }
        self.predecessors.get().expect("set above").as_ref().map_err(Limit::clone)
    }

    /// Claims the predecessors of some states. They come back sorted, so that the next round reads memory in order.
    fn claim_before(&self, targets: &[u32], unclaimed: &Unclaimed) -> Result<Vec<u32>, Limit> {
        let predecessors = self.predecessors()?;
        let claim = |targets: &[u32]| {
            let sources = targets.iter().flat_map(|&target| predecessors.before(target as usize));
            let mut claimed = Vec::new();
            sources.filter(|&source| unclaimed.claim(source)).for_each(|source| claimed.push(source as u32));
            self.budget.check().map(|()| claimed)
        };
        let mut claimed = targets.par_chunks(GRAIN).map(claim).collect::<Result<Vec<_>, _>>()?.concat();
        claimed.par_sort_unstable();
        Ok(claimed)
    }

    /// Tries some sorted transitions on each state of `from`, and keeps those that one takes into `into`.
    fn entering(&self, among: &[TransitionId], from: &Set, into: &Set) -> Result<Set<'a>, Limit> {
        let chosen = |step: &Move| step.transitions.iter().any(|transition| among.binary_search(transition).is_ok());
        let moves: Vec<_> = self.program.moves.iter().positions(chosen).collect();
        let entering = self.scan(from, |stepper, lanes| {
            moves.iter().fold(Lanes::default(), |found, &index| {
                let (lanes, next) = stepper.take(index, lanes - found);
                found | self.store.choose(&lanes, next, |slot| into.has(slot))
            })
        })?;
        self.set(|batch| entering[batch])
    }

    fn members_in(&self, set: &Set, batch: &Batch) -> Lanes {
        self.store.choose(&batch.lanes(), batch, |slot| set.has(slot))
    }
}

impl<'a> Space for Graph<'a> {
    type Set = Set<'a>;

    fn net(&self) -> &Net {
        self.net
    }

    fn all(&self) -> Set<'a> {
        self.all.clone()
    }

    fn none(&self) -> Set<'a> {
        self.none.clone()
    }

    fn is_empty(&self, set: &Set<'a>) -> bool {
        *set == self.none
    }

    fn contains(&self, set: &Set, marking: &[u32]) -> bool {
        self.store.find(&self.program.layout.pack(marking)).is_some_and(|slot| set.has(slot))
    }

    fn only(&mut self, marking: &[u32]) -> Result<Set<'a>, Limit> {
        let slot = self.store.find(&self.program.layout.pack(marking)).ok_or_else(astray)?;
        let lane = Lanes::first(slot % LANES + 1) - Lanes::first(slot % LANES);
        self.set(|batch| if batch == slot / LANES { lane } else { Lanes::default() })
    }

    fn and(&mut self, left: &Set, right: &Set) -> Result<Set<'a>, Limit> {
        self.set(|batch| left.batches()[batch] & right.batches()[batch])
    }

    fn or(&mut self, left: &Set, right: &Set) -> Result<Set<'a>, Limit> {
        self.set(|batch| left.batches()[batch] | right.batches()[batch])
    }

    fn minus(&mut self, left: &Set, right: &Set) -> Result<Set<'a>, Limit> {
        self.set(|batch| left.batches()[batch] - right.batches()[batch])
    }

    fn filter(&mut self, set: &Set<'a>, condition: &Condition) -> Result<Set<'a>, Limit> {
        if let Condition::Constant(value) = condition {
            return Ok(if *value { set.clone() } else { self.none() });
        }
        let test = Test::compile(condition, &self.program.layout);
        let passing = self.scan(set, |stepper, lanes| test.passing(&stepper.batch, lanes))?;
        self.set(|batch| passing[batch])
    }

    fn reaches(&mut self, condition: &Condition) -> Result<bool, Limit> {
        let set = self.satisfying(condition)?;
        Ok(!self.is_empty(&set))
    }

    fn before(&mut self, from: &Set<'a>, into: &Set<'a>) -> Result<Set<'a>, Limit> {
        if self.is_empty(from) || self.is_empty(into) {
            return Ok(self.none());
        }
        let unclaimed = Unclaimed::of(from);
        self.claim_before(&into.members(), &unclaimed)?;
        self.set(|batch| from.batches()[batch] - unclaimed.left(batch))
    }

    fn before_by(&mut self, transition: TransitionId, from: &Set, into: &Set) -> Result<Set<'a>, Limit> {
        self.entering(&[transition], from, into)
    }

    fn before_among(&mut self, among: &[TransitionId], from: &Set<'a>, into: &Set<'a>) -> Result<Set<'a>, Limit> {
        let brinks = self.before(from, into)?;
        self.entering(among, &brinks, into)
    }

    fn crossings(&mut self, from: &Set<'a>, into: &Set<'a>) -> Result<Vec<TransitionId>, Limit> {
        let brinks = self.before(from, into)?;
        let crosses: Vec<_> = self.program.moves.iter().map(|_| OnceLock::new()).collect();
        self.scan(&brinks, |stepper, lanes| {
            for (index, crosses) in crosses.iter().enumerate().filter(|(_, crosses)| crosses.get().is_none()) {
                let (lanes, next) = stepper.take(index, lanes);
                if !lanes.is_empty() && !self.store.choose(&lanes, next, |slot| into.has(slot)).is_empty() {
                    crosses.get_or_init(|| &self.program.moves[index].transitions);
                }
            }
        })?;
        let mut transitions: Vec<_> = crosses.iter().filter_map(OnceLock::get).copied().flatten().copied().collect();
        transitions.sort_unstable();
        Ok(transitions)
    }

    fn until(&mut self, kept: &Set<'a>, goal: &Set<'a>) -> Result<Set<'a>, Limit> {
        let open = self.minus(kept, goal)?;
        if self.is_empty(&open) {
            return Ok(goal.clone());
        }
        let (unclaimed, mut layer) = (Unclaimed::of(&open), goal.members());
        let mut left: usize = open.batches().iter().map(Lanes::count).sum();
        while !layer.is_empty() && left > 0 {
            layer = self.claim_before(&layer, &unclaimed)?;
            left -= layer.len();
        }
        self.set(|batch| goal.batches()[batch] | (open.batches()[batch] - unclaimed.left(batch)))
    }

    fn stay(&mut self, kept: &Set<'a>, exits: &Set<'a>) -> Result<Set<'a>, Limit> {
        let (both, open) = (self.or(kept, exits)?, self.minus(kept, exits)?);
        if self.is_empty(&open) {
            return Ok(both);
        }
        // A state is dropped when the last of its successors in the set is.
        let (predecessors, _account) = (self.predecessors()?, self.budget.claim(8 * self.store.slots())?);
        let mut successors = vec![0_u32; self.store.slots()];
        for targets in both.members().chunks(GRAIN) {
            self.budget.check()?;
            targets.iter().flat_map(|&it| predecessors.before(it as usize)).for_each(|source| successors[source] += 1);
        }
        let mut dropped = open.members();
        dropped.retain(|&slot| successors[slot as usize] == 0);
        while let Some(target) = dropped.pop() {
            for source in predecessors.before(target as usize) {
                successors[source] -= 1;
                if successors[source] == 0 && open.has(source) {
                    dropped.push(source as u32);
                }
            }
        }
        let staying = |batch: usize| open.batches()[batch].filter(|lane| successors[batch * LANES + lane] > 0);
        self.set(|batch| exits.batches()[batch] | staying(batch))
    }

    fn path(&mut self, from: &[u32], kept: &Set<'a>, goal: &Set) -> Result<Option<Vec<TransitionId>>, Limit> {
        let free = *kept == self.all;
        let shared = free && from == self.net.initial();
        let mut tree = self.tree.take_if(|_| shared).map_or_else(|| Tree::new(self.program, from, self.budget), Ok)?;
        let within = |batch: &Batch| self.members_in(kept, batch);
        let path = tree.path(if free { None } else { Some(&within) }, &|batch| self.members_in(goal, batch))?;
        if shared {
            self.tree = Some(tree);
        }
        Ok(path)
    }
}
