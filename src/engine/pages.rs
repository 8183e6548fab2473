//! Zeroed arrays for hash tables.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::Limit;
use super::budget::{Account, Budget};

const HUGE_PAGE: usize = 2 << 20;

/// An array that is charged to a budget.
pub struct Pages<'a, T> {
    memory: Memory<T>,
    _account: Account<'a>,
}

enum Memory<T> {
    /// Mapping memory would take longer than a small model's whole run.
    Small(Vec<T>),
    /// On huge pages where there are any: they save a walk of the page table on nearly every probe.
    Large(MmapMut),
}

impl<'a, T: Pod> Pages<'a, T> {
    pub fn zeroed(len: usize, budget: &'a Budget) -> Result<Self, Limit> {
        let bytes = len * size_of::<T>();
        let _account = budget.claim(bytes)?;
        if bytes < HUGE_PAGE {
            return Ok(Self { memory: Memory::Small(vec![T::zeroed(); len]), _account });
        }
        let memory = MmapMut::map_anon(bytes).map_err(|_| Limit::Memory)?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory: Memory::Large(memory), _account })
    }
}

impl<T: Pod> Deref for Pages<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.memory {
            Memory::Small(items) => items,
            Memory::Large(bytes) => bytemuck::cast_slice(bytes),
        }
    }
}

impl<T: Pod> DerefMut for Pages<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.memory {
            Memory::Small(items) => items,
            Memory::Large(bytes) => bytemuck::cast_slice_mut(bytes),
        }
    }
}
