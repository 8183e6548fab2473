//! The time and memory that an engine may spend.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, LazyLock, RwLock};
use std::time::{Duration, Instant};

use super::{Limit, Options, Progress};

/// Below this, the machine is not asked how much memory it has, so that small runs start at once.
const SMALL_RUN: u64 = 16 << 20;

/// Three quarters of what the machine and the container have free, which leaves room for what is not accounted.
/// Under a cap on virtual memory it is at most a third of that: stacks and the allocator's reserves count there too.
static FREE_MEMORY: LazyLock<u64> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let free = container.unwrap_or(u64::MAX).min(system.available_memory()) / 4 * 3;
    #[cfg(target_os = "linux")]
    let free = rustix::process::getrlimit(rustix::process::Resource::As).current.map_or(free, |cap| free.min(cap / 3));
    free
});

/// The memory budget of a run that is given none, in bytes.
pub fn free_memory() -> u64 {
    *FREE_MEMORY
}

/// One engine's share of a run's limits.
#[derive(Debug)]
pub struct Budget {
    options: Options,
    /// Bytes held by all engines together.
    total: Arc<AtomicU64>,
    /// Bytes held by this engine, and the most that it may hold.
    held: AtomicU64,
    ceiling: AtomicU64,
    cancelled: AtomicBool,
    /// The run's deadline, or an earlier one for the task in hand.
    deadline: RwLock<Option<Instant>>,
}

impl Budget {
    pub fn new(options: &Options) -> Self {
        Self::sharing(options, Arc::default())
    }

    /// A budget for a second engine, which draws on the same memory.
    pub fn rival(&self) -> Self {
        Self::sharing(&self.options, self.total.clone())
    }

    fn sharing(options: &Options, total: Arc<AtomicU64>) -> Self {
        let (options, deadline) = (options.clone(), options.deadline.into());
        Self { options, total, held: 0.into(), ceiling: u64::MAX.into(), cancelled: false.into(), deadline }
    }

    pub fn progress(&self) -> &Progress {
        &self.options.progress
    }

    pub fn threads(&self) -> usize {
        self.options.threads()
    }

    /// Whether the engine may go on.
    pub fn check(&self) -> Result<(), Limit> {
        if self.cancelled.load(Relaxed) || self.progress().stop.load(Relaxed) {
            Err(Limit::Stopped)
        } else if self.deadline.read().is_ok_and(|deadline| deadline.is_some_and(|it| Instant::now() >= it)) {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }

    pub fn time_left(&self) -> Option<Duration> {
        Some(self.options.deadline?.saturating_duration_since(Instant::now()))
    }

    /// Runs a task that is out of time after `time`, which the run must have left.
    pub fn hurried<T>(&self, time: Duration, task: impl FnOnce() -> T) -> T {
        let set = |deadline| *self.deadline.write().expect("no thread panicked") = deadline;
        set(Some(Instant::now() + time));
        let result = task();
        set(self.options.deadline);
        result
    }

    /// Ends this engine's work at its next check.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Lets this engine hold no more than `bytes`.
    pub fn confine(&self, bytes: u64) {
        self.ceiling.store(bytes, Relaxed);
    }

    pub fn is_confined(&self) -> bool {
        self.ceiling.load(Relaxed) < u64::MAX
    }

    /// Whether all engines together may hold `bytes`.
    pub fn allows(&self, bytes: u64) -> bool {
        self.options.memory.map_or_else(|| bytes <= SMALL_RUN || bytes <= *FREE_MEMORY, |memory| bytes <= memory)
    }

    /// An account for memory that is yet to be allocated.
    pub fn account(&self) -> Account<'_> {
        Account { budget: self, bytes: 0 }
    }

    /// Sets `bytes` aside until the account is dropped.
    pub fn claim(&self, bytes: usize) -> Result<Account<'_>, Limit> {
        let mut account = self.account();
        account.set(bytes)?;
        Ok(account)
    }
}

/// The memory that one structure holds.
#[derive(Debug)]
pub struct Account<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Account<'_> {
    /// Records the structure's new size, unless it grows past the budget.
    pub fn set(&mut self, bytes: usize) -> Result<(), Limit> {
        let before = self.bytes;
        let (total, held) = self.record(bytes as u64);
        if self.bytes > before && (held > self.budget.ceiling.load(Relaxed) || !self.budget.allows(total)) {
            self.record(before);
            return Err(Limit::Memory);
        }
        Ok(())
    }

    pub fn add(&mut self, bytes: usize) -> Result<(), Limit> {
        self.set(self.bytes as usize + bytes)
    }

    fn record(&mut self, bytes: u64) -> (u64, u64) {
        let change = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        let changed = |counter: &AtomicU64| counter.fetch_add(change, Relaxed).wrapping_add(change);
        (changed(&self.budget.total), changed(&self.budget.held))
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        self.record(0);
    }
}
