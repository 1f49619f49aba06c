//! Stacks for work-items, cut from one mapping.

use corosensei::stack::StackPointer;
use corosensei::stack::valgrind::ValgrindStackRegistration;
use memmap2::{Advice, MmapMut, MmapOptions};
use rustix::mm::{MprotectFlags, mprotect};
use std::io;
use std::marker::PhantomData;

/// What a work-item can use, apart from the frames of functions that check their depth. Only the pages that it touches take memory.
const STACK_SIZE: usize = 256 << 10;
/// Each guard page counts twice against the process's limit on mappings, which a guard for every work-item on every
/// core would exhaust. All work-items run the same code, so a frame that is too large shows in the first ones.
const GUARDED_STACKS: usize = 64;
/// Stacks start at different offsets in their pages, so that their frames do not compete for one cache set.
const STAGGER: usize = 320;

pub struct Stacks {
    _registrations: Vec<ValgrindStackRegistration>,
    memory: MmapMut,
    stride: usize,
    /// What each has more than the usual size.
    pub extra: u32,
}

/// Maps memory of which only what is touched becomes real.
pub fn map_sparsely(size: usize) -> io::Result<MmapMut> {
    let memory = MmapOptions::new().len(size).stack().no_reserve_swap().map_anon()?;
    // Huge pages would make the untouched parts real. A kernel without them refuses the advice.
    let _ = memory.advise(Advice::NoHugePage);
    Ok(memory)
}

impl Stacks {
    pub fn new(count: usize, extra: u32) -> io::Result<Stacks> {
        let page = rustix::param::page_size();
        let stride = page + STACK_SIZE + (extra as usize).next_multiple_of(page) + page;
        let mut memory = map_sparsely(count * stride)?;
        for stack in memory.chunks_exact_mut(stride).take(GUARDED_STACKS) {
            // SAFETY: the page is part of our mapping, and nothing is kept in it.
            unsafe { mprotect(stack.as_mut_ptr().cast(), page, MprotectFlags::empty()) }?;
        }
        let start = memory.as_mut_ptr();
        let register = |index| ValgrindStackRegistration::new(start.wrapping_add(index * stride), stride);
        Ok(Stacks { _registrations: (0..count).map(register).collect(), memory, stride, extra })
    }

    pub fn count(&self) -> usize {
        self.memory.len() / self.stride
    }

    pub fn iter(&mut self) -> impl Iterator<Item = Stack<'_>> {
        let start = self.memory.as_mut_ptr() as usize;
        let stride = self.stride;
        (0..self.count()).filter_map(move |index| {
            let limit = start + index * stride;
            let base = limit + stride - index * STAGGER % 4096;
            Some(Stack { base: StackPointer::new(base)?, limit: StackPointer::new(limit)?, memory: PhantomData })
        })
    }
}

pub struct Stack<'a> {
    base: StackPointer,
    limit: StackPointer,
    memory: PhantomData<&'a mut [u8]>,
}

// SAFETY: the range is aligned, large enough and borrowed exclusively. Not every stack has a guard page: our own
// frames on it are small, and generated code must keep within the size.
unsafe impl corosensei::stack::Stack for Stack<'_> {
    fn base(&self) -> StackPointer {
        self.base
    }

    fn limit(&self) -> StackPointer {
        self.limit
    }
}
