//! Zeroed arrays for hash tables.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::Limit;
use super::budget::{Account, Budget};

/// An array that is charged to a budget, on huge pages where there are any: they save a walk of the page table on
/// nearly every probe.
pub struct Pages<'a, T> {
    memory: MmapMut,
    _account: Account<'a>,
    item: PhantomData<T>,
}

impl<'a, T: Pod> Pages<'a, T> {
    pub fn zeroed(len: usize, budget: &'a Budget) -> Result<Self, Limit> {
        let _account = budget.claim(len * size_of::<T>())?;
        let memory = MmapMut::map_anon(len * size_of::<T>()).map_err(|_| Limit::Memory)?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, _account, item: PhantomData })
    }
}

impl<T: Pod> Deref for Pages<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory)
    }
}

impl<T: Pod> DerefMut for Pages<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }
}
