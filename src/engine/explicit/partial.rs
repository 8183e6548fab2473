//! A state graph that is expanded on demand, and keeps its edges for the searches that follow.

use super::batch::LANES;
use super::code::Test;
use super::layout::specialised;
use super::stepper::{Program, Stepper, append_rows};
use super::table::{LOOKAHEAD, hash, prefetch};
use crate::engine::Game;

/// One bit for each of a block of hazards.
pub type Hazards = u16;

/// A state's number, and in the lowest bit whether an uncontrollable step leads there.
#[derive(Clone, Copy)]
pub struct Edge(u32);

impl Edge {
    pub fn target(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_uncontrollable(self) -> bool {
        self.0 & 1 == 1
    }
}

pub struct Partial {
    program: Program,
    hazards: Vec<Test>,
    /// By move.
    uncontrollable: Vec<bool>,
    states: States,
    /// By state: the range of its edges, or [`Self::UNEXPANDED`].
    spans: Vec<[u32; 2]>,
    edges: Vec<Edge>,
    /// For each block of hazards, those that each state meets.
    pub met: Vec<Vec<Hazards>>,
}

impl Partial {
    const UNEXPANDED: [u32; 2] = [u32::MAX; 2];

    pub fn new(game: &Game) -> Self {
        let program = Program::of(&game.net);
        let uncontrollable =
            program.moves.iter().map(|it| it.transitions.iter().any(|it| !game.controllable[it.index()]));
        Self {
            hazards: game.hazards.iter().map(|hazard| Test::compile(hazard, &program.layout)).collect(),
            uncontrollable: uncontrollable.collect(),
            states: States::new(program.layout.width),
            spans: Vec::new(),
            edges: Vec::new(),
            met: vec![Vec::new(); game.hazards.len().div_ceil(Hazards::BITS as usize)],
            program,
        }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// About the memory that it and a search of it hold, or `None` if its numbers are running out.
    pub fn bytes(&self) -> Option<u64> {
        let words = self.states.words.len() + self.states.slots.len() + self.edges.len() / 2 + 4 * self.len();
        (self.edges.len() < 1 << 30).then_some(8 * words as u64)
    }

    /// Forgets every state, and keeps the memory.
    pub fn clear(&mut self) {
        self.states.words.clear();
        self.states.slots.fill(0);
        self.spans.clear();
        self.edges.clear();
        self.met.iter_mut().for_each(Vec::clear);
    }

    pub fn is(&self, state: usize, marking: &[u32]) -> bool {
        self.states.get(state) == self.program.layout.pack(marking)
    }

    /// The edges of a state that has been expanded.
    pub fn edges(&self, state: usize) -> &[Edge] {
        let [first, end] = self.spans[state];
        &self.edges[first as usize..end as usize]
    }

    /// The number of each marking.
    pub fn enter<'m>(&mut self, markings: impl Iterator<Item = &'m [u32]>) -> Vec<usize> {
        let rows: Vec<_> = markings.flat_map(|marking| self.program.first_row(marking)).collect();
        let mut numbers = Vec::new();
        self.insert(&rows, |_, state| numbers.push(state as usize));
        numbers
    }

    /// Gives at most [`LANES`] states their edges, unless they have them.
    pub fn expand(&mut self, states: impl Iterator<Item = usize>) {
        let states: Vec<_> = states.filter(|&state| self.spans[state] == Self::UNEXPANDED).collect();
        if states.is_empty() {
            return;
        }
        let (width, mut rows, mut ends) = (self.states.width, Vec::new(), vec![0; states.len()]);
        let mut stepper = Stepper::new(&self.program);
        stepper.load(&states.iter().flat_map(|&state| self.states.get(state)).copied().collect::<Vec<_>>(), width);
        // No move is skipped: the edges must serve searches from any state.
        let expanded = stepper.expand(stepper.batch.lanes(), std::iter::empty(), |index, lanes, next| {
            append_rows(&mut rows, lanes, next, width, |lane| {
                (lane as u64) << 1 | u64::from(self.uncontrollable[index])
            });
            lanes.for_each(|lane| ends[lane] += 1);
            Ok(())
        });
        debug_assert!(expanded.is_ok());
        let mut end = self.edges.len() as u32;
        for (&state, count) in states.iter().zip(&mut ends) {
            self.spans[state] = [end, end + *count];
            end += *count;
            *count = end;
        }
        let mut edges = std::mem::take(&mut self.edges);
        edges.resize(end as usize, Edge(0));
        self.insert(&rows, |tag, state| {
            let end = &mut ends[(tag >> 1) as usize];
            *end -= 1;
            edges[*end as usize] = Edge(state << 1 | tag as u32 & 1);
        });
        self.edges = edges;
    }

    /// Visits the tag and the number of each row, and tests the states that are new.
    fn insert(&mut self, rows: &[u64], visit: impl FnMut(u64, u32)) {
        let (known, width) = (self.len(), self.states.width);
        self.states.insert(rows, visit);
        self.spans.resize(self.states.words.len() / width, Self::UNEXPANDED);
        self.met.iter_mut().for_each(|met| met.resize(self.spans.len(), 0));
        let mut stepper = Stepper::new(&self.program);
        for (rows, first) in self.states.words[known * width..].chunks(LANES * width).zip((known..).step_by(LANES)) {
            stepper.load(rows, width);
            for (tests, met) in self.hazards.chunks(Hazards::BITS as usize).zip(&mut self.met) {
                for (bit, test) in tests.iter().enumerate() {
                    test.passing(&stepper.batch, stepper.batch.lanes()).for_each(|lane| met[first + lane] |= 1 << bit);
                }
            }
        }
    }
}

/// Packed states, numbered in the order found. Unlike in a [`Table`](super::table::Table), growing moves none.
pub struct States {
    width: usize,
    words: Vec<u64>,
    /// By open addressing: the high half of a state's hash, then its number plus one.
    slots: Vec<u64>,
}

impl States {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), slots: vec![0; LANES] }
    }

    pub fn get(&self, state: usize) -> &[u64] {
        &self.words[state * self.width..][..self.width]
    }

    /// The slot of the entry that has this hash and is `wanted`, or else the first free one.
    #[inline(always)]
    fn probe(slots: &[u64], hash: u64, wanted: impl Fn(usize) -> bool) -> usize {
        let mut slot = (hash >> (u64::BITS - slots.len().trailing_zeros())) as usize;
        while slots[slot] != 0 && !((slots[slot] ^ hash) >> 32 == 0 && wanted(slots[slot] as u32 as usize - 1)) {
            slot = (slot + 1) & (slots.len() - 1);
        }
        slot
    }

    /// Visits the tag and the number of each row.
    pub fn insert(&mut self, rows: &[u64], mut visit: impl FnMut(u64, u32)) {
        let (width, mut count) = (self.width, self.words.len() / self.width);
        let needed = ((count + rows.len() / (width + 1)) * 3 / 2).next_power_of_two();
        if needed > self.slots.len() {
            for entry in std::mem::replace(&mut self.slots, vec![0; needed]).into_iter().filter(|&entry| entry != 0) {
                let slot = Self::probe(&self.slots, entry, |_| false);
                self.slots[slot] = entry;
            }
        }
        specialised!(width, {
            let hashes: Vec<_> = rows.chunks_exact(width + 1).map(|row| hash(row[..width].iter().copied())).collect();
            for (at, row) in rows.chunks_exact(width + 1).enumerate() {
                if let Some(&ahead) = hashes.get(at + LOOKAHEAD) {
                    prefetch(&self.slots, self.slots.len(), 1, ahead);
                }
                let same = |state: usize| self.words[state * width..][..width].iter().zip(row).all(|(a, b)| a == b);
                let slot = Self::probe(&self.slots, hashes[at], same);
                if self.slots[slot] == 0 {
                    count += 1;
                    self.slots[slot] = hashes[at] >> 32 << 32 | count as u64;
                    self.words.extend_from_slice(&row[..width]);
                }
                visit(row[width], self.slots[slot] as u32 - 1);
            }
        });
    }
}
