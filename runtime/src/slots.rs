//! Storage that is never freed, so that a fast path can check a handle with no lock.

use crate::{Error, Result};
use gangway_host::sync::lock_briefly;
use std::collections::VecDeque;
use std::sync::{Mutex, OnceLock};

/// The first segment's length. Each later one is twice as long as the one before.
const FIRST: u32 = 64;
const SEGMENTS: usize = 24;
/// How many released slots wait before one is used again, so that a stale pointer stays invalid for a while.
const QUARANTINE: usize = 32;

pub(crate) struct Slots<T> {
    segments: [OnceLock<Vec<T>>; SEGMENTS],
    unused: Mutex<Unused>,
}

struct Unused {
    released: VecDeque<u32>,
    fresh: u32,
}

impl<T: Default> Slots<T> {
    pub const fn new() -> Self {
        Slots {
            segments: [const { OnceLock::new() }; SEGMENTS],
            unused: Mutex::new(Unused { released: VecDeque::new(), fresh: 0 }),
        }
    }

    /// A slot and its index. It holds whatever its last user left.
    pub fn acquire(&self) -> Result<(u32, &T)> {
        self.acquire_after(QUARANTINE)
    }

    /// The same, with this many released slots left to wait.
    pub fn acquire_after(&self, quarantine: usize) -> Result<(u32, &T)> {
        let mut unused = lock_briefly(&self.unused);
        if unused.released.len() > quarantine
            && let Some(index) = unused.released.pop_front()
        {
            return Ok((index, self.get(index).expect("a released slot exists")));
        }
        let index = unused.fresh;
        let (segment, offset) = locate(index);
        let cell = self.segments.get(segment).ok_or(Error::OUT_OF_RESOURCES)?;
        let mut slots = Vec::new();
        if offset == 0 {
            let length = (FIRST as usize) << segment;
            slots.try_reserve_exact(length).map_err(|_| Error::OUT_OF_RESOURCES)?;
            slots.resize_with(length, T::default);
        }
        unused.fresh += 1;
        Ok((index, &cell.get_or_init(|| slots)[offset]))
    }

    pub fn release(&self, index: u32) {
        lock_briefly(&self.unused).released.push_back(index);
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        let (segment, offset) = locate(index);
        self.segments.get(segment)?.get()?.get(offset)
    }

    /// The slot that starts at this address.
    #[inline]
    pub fn at_address(&self, address: usize) -> Option<&T> {
        self.segments.iter().map_while(OnceLock::get).find_map(|segment| {
            let offset = address.wrapping_sub(segment.as_ptr().addr());
            segment.get(offset / size_of::<T>()).filter(|_| offset.is_multiple_of(size_of::<T>()))
        })
    }
}

/// The segment of a slot, and its place there.
#[inline]
fn locate(index: u32) -> (usize, usize) {
    let position = u64::from(index) + u64::from(FIRST);
    let bit = position.ilog2();
    ((bit - FIRST.ilog2()) as usize, (position - (1 << bit)) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_found_by_index_and_by_exact_address() {
        let slots = Slots::<u64>::new();
        for expected in 0..1000 {
            let (index, slot) = slots.acquire().unwrap();
            let address = std::ptr::from_ref(slot).addr();
            assert_eq!(index, expected);
            assert!(std::ptr::eq(slots.get(index).unwrap(), slot));
            assert!(std::ptr::eq(slots.at_address(address).unwrap(), slot));
            assert!(slots.at_address(address + 1).is_none());
        }
        assert!(slots.get(u32::MAX).is_none() && slots.at_address(0).is_none());
    }

    #[test]
    fn released_slots_come_back_but_not_at_once() {
        let slots = Slots::<u64>::new();
        let mut last = None;
        for _ in 0..1000 {
            let (index, _) = slots.acquire().unwrap();
            assert!(index as usize <= QUARANTINE && Some(index) != last);
            slots.release(index);
            last = Some(index);
        }
    }
}
