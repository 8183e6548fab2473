//! Counts the work on diagrams, and ends it at a limit.

use crate::engine::Limit;
use crate::engine::budget::Budget;

/// Why an operation ended early. Unlike a [`Limit`], it is returned in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It has had its allowance of work. Started again, it finds what it had done in the caches.
    Spent,
    Memory,
    Time,
    Stopped,
}

impl From<Stop> for Limit {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Spent | Stop::Memory => Self::Memory,
            Stop::Time => Self::Time,
            Stop::Stopped => Self::Stopped,
        }
    }
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Memory | Limit::Beyond(_) => Self::Memory,
            Limit::Time => Self::Time,
            Limit::Stopped => Self::Stopped,
        }
    }
}

pub struct Meter<'a> {
    pub budget: &'a Budget,
    /// Results computed, and not found in a cache.
    pub work: u64,
    /// The work done when the present operation began.
    begun: u64,
    allowed: u64,
    /// No allowance goes past this much work.
    pub ceiling: u64,
}

impl<'a> Meter<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, work: 0, begun: 0, allowed: u64::MAX, ceiling: u64::MAX }
    }

    /// The work of the present operation.
    pub fn spent(&self) -> u64 {
        self.work - self.begun
    }

    /// Begins an operation, which may do this much work, or any amount.
    pub fn allow(&mut self, work: Option<u64>) {
        self.begun = self.work;
        self.allowed = work.map_or(u64::MAX, |work| self.work.saturating_add(work)).min(self.ceiling);
    }

    #[inline]
    pub fn tick(&mut self) -> Result<(), Stop> {
        self.work += 1;
        if self.work > self.allowed {
            return Err(Stop::Spent);
        }
        if self.work.is_multiple_of(1024) {
            self.budget.check()?;
        }
        Ok(())
    }
}
