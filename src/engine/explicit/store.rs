//! All reachable states, numbered by the slots that hold them.

use super::batch::{Batch, LANES, Lanes};
use super::layout::specialised;
use super::table::{LOOKAHEAD, Table, hash, prefetch, probe};
use crate::engine::Limit;

pub struct Store<'a> {
    tables: Vec<Table<'a>>,
    /// The number of each table's first slot, and then the number of slots.
    starts: Vec<usize>,
    pub width: usize,
}

impl<'a> Store<'a> {
    pub fn new(tables: Vec<Table<'a>>, width: usize) -> Result<Self, Limit> {
        let mut starts = vec![0];
        tables.iter().for_each(|table| starts.push(starts[starts.len() - 1] + table.slots()));
        u32::try_from(starts[tables.len()]).map_err(|_| Limit::Memory)?;
        Ok(Self { tables, starts, width })
    }

    /// A multiple of [`LANES`].
    pub fn slots(&self) -> usize {
        self.starts[self.tables.len()]
    }

    /// The words of the batch of slots that begins at `first`.
    pub fn rows(&self, first: usize) -> &[u64] {
        let table = self.starts.partition_point(|&start| start <= first) - 1;
        &self.tables[table].words()[(first - self.starts[table]) * self.width..][..LANES * self.width]
    }

    pub fn find(&self, state: &[u64]) -> Option<usize> {
        let hash = hash(state.iter().copied());
        let table = hash as usize & (self.tables.len() - 1);
        Some(self.starts[table] + probe(self.tables[table].words(), self.tables[table].slots(), state, hash).ok()?)
    }

    /// Visits the slot and the tag of each row. All their states must be reachable.
    pub fn find_rows(&self, rows: &[u64], mut visit: impl FnMut(usize, u64)) {
        let tables: Vec<_> = self.tables.iter().map(|table| (table.words(), table.slots())).collect();
        let (width, mut hashes) = (self.width, [0; 32]);
        let count = rows.len() / (width + 1);
        specialised!(
            width,
            for at in 0..count + LOOKAHEAD {
                if at < count {
                    hashes[at % 32] = hash(rows[at * (width + 1)..][..width].iter().copied());
                    let (words, slots) = tables[hashes[at % 32] as usize & (tables.len() - 1)];
                    prefetch(words, slots, width, hashes[at % 32]);
                }
                if let Some(at) = at.checked_sub(LOOKAHEAD) {
                    let (row, table) = (&rows[at * (width + 1)..], hashes[at % 32] as usize & (tables.len() - 1));
                    let slot = probe(tables[table].0, tables[table].1, &row[..width], hashes[at % 32]);
                    visit(self.starts[table] + slot.expect("every successor is stored"), row[width]);
                }
            }
        );
    }

    /// Of `lanes`, whose states or successors `batch` holds in order, those whose slot is `chosen`.
    pub fn choose(&self, lanes: &Lanes, batch: &Batch, chosen: impl Fn(usize) -> bool) -> Lanes {
        let (mut rows, mut kept) = (Vec::new(), Lanes::default());
        super::stepper::append_rows(&mut rows, lanes, batch, self.width, |lane| lane as u64);
        self.find_rows(&rows, |slot, lane| {
            if chosen(slot) {
                kept.insert(lane as usize);
            }
        });
        kept
    }
}
