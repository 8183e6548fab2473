//! Parallel breadth-first search, one layer at a time.
//!
//! States are spread over several tables by their hash. A thread gathers successors for each table, then locks it and
//! inserts them in one go, so there is no atomic operation per state and each table grows on its own.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::batch::{Batch, LANES};
use super::code::Test;
use super::layout::specialised;
use super::stepper::{Program, Stepper, arrivals};
use super::table::{Table, hash};
use crate::engine::Limit;
use crate::engine::budget::{Account, Budget};

/// How many words of successors a thread gathers before it inserts them. They fit its cache.
const GATHERED: usize = 1 << 15;

/// Some states of a layer, each tagged with the move that led to it.
struct Chunk<'a> {
    rows: Vec<u64>,
    _account: Account<'a>,
}

pub struct Search<'a> {
    program: &'a Program,
    budget: &'a Budget,
    tables: Vec<Mutex<Table<'a>>>,
    workers: Vec<Worker<'a>>,
    layer: Vec<Chunk<'a>>,
    /// The states of the layers that are done, and their edges.
    pub states: u64,
    pub edges: u64,
}

struct Worker<'a> {
    stepper: Stepper<'a>,
    outbox: Outbox<'a>,
}

/// One thread's successors on their way into the tables and the next layer.
#[derive(Default)]
struct Outbox<'a> {
    /// By table: the rows to insert.
    bins: Vec<Vec<u64>>,
    /// The words added since the last flush.
    gathered: usize,
    fresh: Vec<u64>,
    found: Vec<Chunk<'a>>,
}

impl<'a> Search<'a> {
    pub fn new(program: &'a Program, initial: &[u32], budget: &'a Budget) -> Result<Self, Limit> {
        let (width, threads) = (program.layout.width, rayon::current_num_threads());
        let count = (4 * threads).next_power_of_two().clamp(8, 256);
        let mut tables = (0..count).map(|_| Table::new(width, budget)).collect::<Result<Vec<_>, _>>()?;
        let (first, mut rows) = (program.first_row(initial), Vec::new());
        tables[hash(first[..width].iter().copied()) as usize % count].insert(&first, &mut rows)?;
        budget.progress().states.fetch_add(1, Relaxed);
        let outbox = || Outbox { bins: vec![Vec::new(); count], ..Outbox::default() };
        let worker = |_| Worker { stepper: Stepper::new(program), outbox: outbox() };
        let (tables, workers) = (tables.into_iter().map(Mutex::new).collect(), (0..threads).map(worker).collect());
        let layer = vec![Chunk { rows, _account: budget.account() }];
        Ok(Self { program, budget, tables, workers, layer, states: 0, edges: 0 })
    }

    pub fn is_done(&self) -> bool {
        self.layer.is_empty()
    }

    /// For each test, whether a state of the present layer passes it.
    pub fn sees(&self, tests: &[&Test]) -> Result<Vec<bool>, Limit> {
        let (width, unseen) = (self.program.layout.width, || vec![false; tests.len()]);
        let look = |mut seen: Vec<bool>, chunk: &Chunk| {
            let mut batch = Batch::default();
            for rows in chunk.rows.chunks(LANES * (width + 1)) {
                self.budget.check()?;
                batch.load(rows, width + 1, width);
                for (seen, test) in seen.iter_mut().zip(tests) {
                    *seen = *seen || !test.passing(&batch, batch.lanes()).is_empty();
                }
            }
            Ok(seen)
        };
        let either = |a: Vec<bool>, b: Vec<bool>| Ok(a.into_iter().zip(b).map(|(a, b)| a || b).collect());
        self.layer.par_iter().try_fold(unseen, look).try_reduce(unseen, either)
    }

    /// Replaces the layer by the next.
    pub fn advance(&mut self) -> Result<(), Limit> {
        let row_width = self.program.layout.width + 1;
        self.states += self.layer.iter().map(|chunk| (chunk.rows.len() / row_width) as u64).sum::<u64>();
        let busy = self.workers.len().min(self.layer.len());
        let queue = Mutex::new(std::mem::take(&mut self.layer));
        let work = |worker: &mut Worker<'a>| worker.work(&queue, &self.tables, self.budget);
        self.edges += self.workers[..busy].par_iter_mut().map(work).sum::<Result<u64, _>>()?;
        self.workers.iter_mut().for_each(|worker| self.layer.append(&mut worker.outbox.found));
        Ok(())
    }

    pub fn into_tables(self) -> Vec<Table<'a>> {
        self.tables.into_iter().map(|table| table.into_inner().expect("no thread panicked")).collect()
    }
}

impl<'a> Worker<'a> {
    /// Expands chunks until none is left, and returns their number of edges.
    fn work(&mut self, queue: &Mutex<Vec<Chunk>>, tables: &[Mutex<Table>], budget: &'a Budget) -> Result<u64, Limit> {
        let (width, mut edges) = (self.stepper.program.layout.width, 0);
        let next_chunk = || queue.lock().expect("no thread panicked").pop();
        while let Some(chunk) = next_chunk() {
            for rows in chunk.rows.chunks(LANES * (width + 1)) {
                budget.check()?;
                self.stepper.load(rows, width + 1);
                edges += self.stepper.expand(self.stepper.batch.lanes(), arrivals(rows, width), |index, _, next| {
                    specialised!(width, self.outbox.add(next, width, index as u64));
                    if self.outbox.gathered < GATHERED {
                        Ok(())
                    } else {
                        self.outbox.flush(tables, false, width, budget)
                    }
                })?;
            }
        }
        self.outbox.flush(tables, true, width, budget).map(|()| edges)
    }
}

impl<'a> Outbox<'a> {
    #[inline(always)]
    fn add(&mut self, next: &Batch, width: usize, tag: u64) {
        let last = self.bins.len() - 1;
        for lane in 0..next.len() {
            let bin = &mut self.bins[hash((0..width).map(|word| next.word(lane, word))) as usize & last];
            bin.extend((0..width + 1).map(|word| if word < width { next.word(lane, word) } else { tag }));
        }
        self.gathered += next.len() * (width + 1);
    }

    /// Inserts what is gathered. A table that another thread holds is passed over, and waited for only if this is the
    /// `last` flush or its bin has grown large.
    fn flush(&mut self, tables: &[Mutex<Table>], last: bool, width: usize, budget: &'a Budget) -> Result<(), Limit> {
        budget.check()?;
        for second_round in [false, true] {
            for (bin, table) in self.bins.iter_mut().zip(tables).filter(|(bin, _)| !bin.is_empty()) {
                let wait = second_round && (last || bin.len() > 16 * GATHERED);
                if let Some(mut table) = if wait { table.lock().ok() } else { table.try_lock().ok() } {
                    table.insert(bin, &mut self.fresh)?;
                    bin.clear();
                }
            }
        }
        budget.progress().states.fetch_add((self.fresh.len() / (width + 1)) as u64, Relaxed);
        for rows in self.fresh.chunks(2 * LANES * (width + 1)) {
            self.found.push(Chunk { _account: budget.claim(size_of_val(rows))?, rows: rows.to_vec() });
        }
        self.fresh.clear();
        self.gathered = 0;
        Ok(())
    }
}
