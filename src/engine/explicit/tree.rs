//! Shortest paths, by a breadth-first search that takes states and moves strictly in order.

use super::batch::{Batch, LANES, Lanes};
use super::stepper::{Program, Stepper, append_rows, arrivals};
use super::table::Table;
use crate::engine::Limit;
use crate::engine::budget::{Account, Budget};
use crate::net::TransitionId;

/// Picks states of a batch.
pub type Choice<'c> = &'c dyn Fn(&Batch) -> Lanes;

/// The states found so far from one marking. It grows only as far as the paths asked of it need.
pub struct Tree<'a> {
    stepper: Stepper<'a>,
    budget: &'a Budget,
    seen: Table<'a>,
    /// In the order found. A tag has the parent's position in its high half, and the move in its low half.
    rows: Vec<u64>,
    expanded: usize,
    account: Account<'a>,
}

impl<'a> Tree<'a> {
    pub fn new(program: &'a Program, root: &[u32], budget: &'a Budget) -> Result<Self, Limit> {
        let (mut seen, mut rows) = (Table::new(program.layout.width, budget)?, Vec::new());
        seen.insert(&program.first_row(root), &mut rows)?;
        Ok(Self { stepper: Stepper::new(program), budget, seen, rows, expanded: 0, account: budget.account() })
    }

    /// The path to the first state of `goal`. Every call on one tree must give the same `kept`.
    pub fn path(&mut self, kept: Option<Choice>, goal: Choice) -> Result<Option<Vec<TransitionId>>, Limit> {
        let mut looked = 0;
        loop {
            self.budget.check()?;
            if looked < self.len() {
                let count = self.load(looked);
                if let Some(lane) = goal(&self.stepper.batch).lowest() {
                    return Ok(Some(self.path_to(looked + lane)));
                }
                looked += count;
            } else if self.expanded < self.len() {
                self.grow(kept)?;
            } else {
                return Ok(None);
            }
        }
    }

    fn width(&self) -> usize {
        self.stepper.program.layout.width
    }

    fn len(&self) -> usize {
        self.rows.len() / (self.width() + 1)
    }

    fn load(&mut self, first: usize) -> usize {
        let (count, row_width) = (LANES.min(self.len() - first), self.width() + 1);
        self.stepper.load(&self.rows[first * row_width..][..count * row_width], row_width);
        count
    }

    fn grow(&mut self, kept: Option<Choice>) -> Result<(), Limit> {
        let (first, width) = (self.expanded, self.width());
        let count = self.load(first);
        u32::try_from(first + count).map_err(|_| Limit::Memory)?;
        let among = kept.map_or(self.stepper.batch.lanes(), |kept| kept(&self.stepper.batch));
        // Two moves can swap only if the state between them is allowed, so none is skipped within `kept`.
        let arrivals = arrivals(&self.rows[first * (width + 1)..], width).take(if kept.is_none() { count } else { 0 });
        let mut successors = Vec::new();
        self.stepper.expand(among, arrivals, |index, lanes, next| {
            append_rows(&mut successors, lanes, next, width, |lane| ((first + lane) as u64) << 32 | index as u64);
            // They are sorted into a copy.
            self.account.set(size_of_val(&self.rows[..]) + 3 * size_of_val(&successors[..]))
        })?;
        let mut ordered: Vec<_> = successors.chunks_exact(width + 1).collect();
        ordered.sort_unstable_by_key(|row| row[width]);
        self.seen.insert(&ordered.concat(), &mut self.rows)?;
        self.expanded += count;
        Ok(())
    }

    fn path_to(&self, mut at: usize) -> Vec<TransitionId> {
        let mut steps = Vec::new();
        while at > 0 {
            let tag = self.rows[at * (self.width() + 1) + self.width()];
            steps.push(self.stepper.program.moves[tag as u32 as usize].transitions[0]);
            at = (tag >> 32) as usize;
        }
        steps.reverse();
        steps
    }
}
