//! Takes every step from a batch of states.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::batch::{Batch, Lanes};
use super::circuit::Wiring;
use super::code::{Op, Test};
use super::layout::Layout;
use crate::engine::Limit;
use crate::net::{Circuit, Footprint, GroupId, Net, TransitionId, Update};

/// Transitions that do the same, such as a skill's failure and its interruption.
pub struct Move {
    pub transitions: Vec<TransitionId>,
    guard: usize,
    ops: Vec<Op>,
    footprint: Footprint,
}

/// A net, compiled for packed states.
pub struct Program {
    pub layout: Layout,
    /// In the order of their first transitions.
    pub moves: Vec<Move>,
    guards: Vec<Test>,
    groups: usize,
}

impl Program {
    pub fn of(net: &Net) -> Self {
        let layout = Layout::of(net);
        let mut guards = IndexSet::<_, FxBuildHasher>::default();
        let mut alike = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        for id in net.transition_ids() {
            let guard = guards.insert_full(Test::compile(&net[id].guard, &layout)).0;
            alike.entry((guard, Op::compile(&net[id].updates, &layout))).or_default().push(id);
        }
        let moves = alike.into_iter().map(|((guard, ops), transitions)| {
            let first = &net[transitions[0]];
            Move { footprint: Footprint::of(&first.guard, &first.updates), transitions, guard, ops }
        });
        Self { moves: moves.collect(), guards: guards.into_iter().collect(), layout, groups: net.groups.len() }
    }

    /// The program with one move for each move and choice.
    pub fn choosing(self, circuit: &Circuit) -> Result<Self, Limit> {
        let choices = circuit.choices().ok_or_else(|| {
            let most = Circuit::MAX_CHOICES;
            Limit::Beyond(format!("the explicit engine takes at most {most} combinations of inputs"))
        })?;
        let react = Op::React(Arc::new(Wiring::compile(circuit, &self.layout)));
        // No two of them are independent, which one common group is enough to say.
        let footprint = Footprint { touched: vec![GroupId(0)], written: vec![GroupId(0)] };
        let moves = itertools::iproduct!(&self.moves, &choices).map(|(step, choice)| {
            let sets = circuit.free.iter().zip(choice).map(|(&group, &value)| Update::Set(group, value.into()));
            let choose = Op::compile(&sets.collect::<Vec<_>>(), &self.layout);
            let ops = choose.into_iter().chain([react.clone()]).chain(step.ops.clone()).collect();
            Move { transitions: step.transitions.clone(), guard: step.guard, ops, footprint: footprint.clone() }
        });
        Ok(Self { moves: moves.collect(), ..self })
    }

    /// The state's words, then a tag whose low half is zero: no move led to it, so none is skipped from it.
    pub fn first_row(&self, marking: &[u32]) -> Vec<u64> {
        let mut row = self.layout.pack(marking);
        row.push(0);
        row
    }
}

/// One thread's working memory for a [`Program`].
pub struct Stepper<'a> {
    pub program: &'a Program,
    pub batch: Batch,
    next: Batch,
    /// By guard.
    enabled: Vec<Lanes>,
    /// By move: the states that it led to.
    arrived: Vec<Lanes>,
    /// By group: the states whose move touched it, and wrote it.
    involved: Vec<(Lanes, Lanes)>,
}

impl<'a> Stepper<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (batch, next) = Default::default();
        Self { program, batch, next, enabled: Vec::new(), arrived: Vec::new(), involved: Vec::new() }
    }

    /// Fills the batch from rows of `row_width` words.
    pub fn load(&mut self, rows: &[u64], row_width: usize) {
        self.batch.load(rows, row_width, self.program.layout.width);
    }

    /// Takes one move from some lanes. Returns those in which it is enabled, and their successors in the same order.
    pub fn take(&mut self, index: usize, among: Lanes) -> (Lanes, &Batch) {
        let lanes = self.program.guards[self.program.moves[index].guard].passing(&self.batch, among);
        self.fire(index, &lanes);
        (lanes, &self.next)
    }

    fn fire(&mut self, index: usize, lanes: &Lanes) {
        self.next.gather(&self.batch, lanes, self.program.layout.working_width);
        let all = self.next.lanes();
        Op::run(&self.program.moves[index].ops, &mut self.next, all);
    }

    /// Takes the moves from some lanes, and hands each to `emit` with its lanes and their successors. Returns the
    /// number of edges.
    ///
    /// `arrivals` gives, for each state, the move by which a breadth-first search found it. An earlier move that is
    /// independent of that one is then left out: taking the two in the other order leads to the same state, just as
    /// soon. (Edge-lean search, after Bošnački, Elkind, Genest and Peled.)
    pub fn expand(
        &mut self,
        among: Lanes,
        arrivals: impl Iterator<Item = usize>,
        mut emit: impl FnMut(usize, &Lanes, &Batch) -> Result<(), Limit>,
    ) -> Result<u64, Limit> {
        let program = self.program;
        self.enabled.clear();
        self.enabled.extend(program.guards.iter().map(|guard| guard.passing(&self.batch, among)));
        self.arrived.resize(program.moves.len().max(1), Lanes::default());
        arrivals.enumerate().for_each(|(lane, index)| self.arrived[index].insert(lane));
        self.involved.clear();
        self.involved.resize(program.groups, Default::default());

        let (mut edges, mut by_later_move) = (0, Lanes::default());
        for (index, step) in program.moves.iter().enumerate().rev() {
            let (enabled, Footprint { touched, written }) = (self.enabled[step.guard], &step.footprint);
            if !enabled.is_empty() {
                edges += (enabled.count() * step.transitions.len()) as u64;
                let mut needed = enabled - by_later_move;
                if needed != enabled {
                    touched.iter().for_each(|group| needed |= self.involved[group.index()].1);
                    written.iter().for_each(|group| needed |= self.involved[group.index()].0);
                    needed = needed & enabled;
                }
                if !needed.is_empty() {
                    self.fire(index, &needed);
                    emit(index, &needed, &self.next)?;
                }
            }
            let arrived = std::mem::take(&mut self.arrived[index]);
            if !arrived.is_empty() {
                by_later_move |= arrived;
                touched.iter().for_each(|group| self.involved[group.index()].0 |= arrived);
                written.iter().for_each(|group| self.involved[group.index()].1 |= arrived);
            }
        }
        Ok(edges)
    }
}

/// The move that led to each of some tagged rows.
pub fn arrivals(rows: &[u64], width: usize) -> impl Iterator<Item = usize> {
    rows.chunks_exact(width + 1).map(move |row| row[width] as u32 as usize)
}

/// Appends the successors as rows, each tagged after the lane that it came from.
pub fn append_rows(rows: &mut Vec<u64>, lanes: &Lanes, next: &Batch, width: usize, tag: impl Fn(usize) -> u64) {
    let (start, mut at) = (rows.len(), 0);
    rows.resize(start + next.len() * (width + 1), 0);
    let rows = &mut rows[start..];
    super::layout::specialised!(
        width,
        lanes.for_each(|lane| {
            let row = &mut rows[at * (width + 1)..][..=width];
            (0..width).for_each(|word| row[word] = next.word(at, word));
            row[width] = tag(lane);
            at += 1;
        })
    );
}
