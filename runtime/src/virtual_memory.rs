//! Addresses and memory that a program gets apart from each other, and maps together itself.

use crate::memory::PAGE;
use crate::{AgentId, Error, Region, Result};
use gangway_host::capacity;
use gangway_host::streams;
use gangway_host::sync::lock_briefly;
use hsa_sys::*;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap, mmap_anonymous, mprotect, munmap};
use std::collections::{BTreeMap, HashMap};
use std::ffi::c_void;
use std::fmt::Display;
use std::fs::File;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// Memory without an address. It is a file, so that it can be mapped several times and by other processes.
pub struct Backing {
    pub file: File,
    size: usize,
    pub region: Region,
    pub is_pinned: bool,
}

impl Backing {
    pub fn new(region: Region, size: usize, is_pinned: bool) -> Result<Backing> {
        require_pages([size], size != 0)?;
        if size > capacity::memory() {
            return Err(Error::OUT_OF_RESOURCES);
        }
        let descriptor = memfd_create("gangway-memory", MemfdFlags::CLOEXEC).map_err(exhausted)?;
        let file = streams::away_from(descriptor).map_err(exhausted)?;
        file.set_len(size as u64).map_err(exhausted)?;
        Ok(Backing { file, size, region, is_pinned })
    }

    /// For the file of one that this process or another has made.
    pub fn import(file: File, region: Region) -> Result<Backing> {
        let size = file.metadata().map_err(|_| Error::INVALID_ARGUMENT)?.len() as usize;
        require_pages([size], size != 0)?;
        Ok(Backing { file, size, region, is_pinned: false })
    }
}

#[derive(Default)]
pub struct VirtualMemory(Mutex<State>);

#[derive(Default)]
struct State {
    /// Both by their first addresses.
    reservations: BTreeMap<usize, Reservation>,
    mappings: BTreeMap<usize, Mapping>,
    /// By handle, each with the number of the program's references.
    backings: HashMap<u64, (Arc<Backing>, usize)>,
}

struct Reservation(Range<usize>);

struct Mapping {
    end: usize,
    handle: u64,
    backing: Arc<Backing>,
    access: HashMap<AgentId, hsa_access_permission_t>,
}

impl VirtualMemory {
    /// Returns the first address, which is `wish` if that is free and aligned.
    pub fn reserve(&self, size: usize, wish: usize, alignment: usize) -> Result<usize> {
        require_pages([size], size != 0 && (alignment == 0 || alignment.is_power_of_two()))?;
        let reservation = Reservation::new(size, wish, alignment.max(PAGE))?;
        let start = reservation.0.start;
        lock_briefly(&self.0).reservations.insert(start, reservation);
        Ok(start)
    }

    /// Takes a whole reservation, in which nothing is mapped.
    pub fn free(&self, start: usize, size: usize) -> Result<()> {
        let mut state = lock_briefly(&self.0);
        let range = state.reservations.get(&start).ok_or(Error::INVALID_ALLOCATION)?.0.clone();
        if range.len() != size {
            return Err(Error::INVALID_ARGUMENT);
        }
        if state.mappings.range(range).next().is_some() {
            return Err(Error::RESOURCE_FREE);
        }
        state.reservations.remove(&start);
        Ok(())
    }

    /// Returns a handle with one reference.
    pub fn add(&self, backing: Backing) -> u64 {
        let handle = crate::handle::fresh();
        lock_briefly(&self.0).backings.insert(handle, (Arc::new(backing), 1));
        handle
    }

    pub fn backing(&self, handle: u64) -> Result<Arc<Backing>> {
        let state = lock_briefly(&self.0);
        state.backings.get(&handle).map(|(backing, _)| backing.clone()).ok_or(Error::INVALID_ALLOCATION)
    }

    /// Gives another reference to what is mapped at an address.
    pub fn retain(&self, address: usize) -> Result<u64> {
        let mut state = lock_briefly(&self.0);
        let mapping = state.mapping_at(address)?;
        let handle = mapping.handle;
        let backing = mapping.backing.clone();
        let (_, references) = state.backings.entry(handle).or_insert((backing, 0));
        *references += 1;
        Ok(handle)
    }

    /// The memory stays for as long as it is mapped.
    pub fn release(&self, handle: u64) -> Result<()> {
        let mut state = lock_briefly(&self.0);
        let (_, references) = state.backings.get_mut(&handle).ok_or(Error::INVALID_ALLOCATION)?;
        *references -= 1;
        if *references == 0 {
            state.backings.remove(&handle);
        }
        Ok(())
    }

    /// No agent has access at first.
    pub fn map(&self, start: usize, size: usize, handle: u64, offset: usize) -> Result<()> {
        let backing = self.backing(handle)?;
        let end = start.saturating_add(size);
        require_pages([start, size, offset], size != 0 && offset.saturating_add(size) <= backing.size)?;
        let mut state = lock_briefly(&self.0);
        let is_reserved = state.reservations.range(..=start).next_back().is_some_and(|(_, it)| end <= it.0.end);
        let is_taken = state.mappings.range(..end).next_back().is_some_and(|(_, other)| other.end > start);
        if !is_reserved || is_taken {
            return Err(Error::INVALID_ARGUMENT);
        }
        let flags = MapFlags::SHARED | MapFlags::FIXED;
        // SAFETY: the pages are part of a reservation of ours, and hold nothing.
        unsafe { mmap(pointer(start), size, ProtFlags::empty(), flags, &backing.file, offset as u64) }
            .map_err(exhausted)?;
        state.mappings.insert(start, Mapping { end, handle, backing, access: HashMap::new() });
        Ok(())
    }

    /// Takes whole mappings, side by side.
    pub fn unmap(&self, start: usize, size: usize) -> Result<()> {
        let mut state = lock_briefly(&self.0);
        let range = state.whole_mappings(start, size)?;
        // SAFETY: the pages are part of a reservation of ours, and the program gives up what they hold.
        unsafe { mmap_anonymous(pointer(start), size, ProtFlags::empty(), UNBACKED | MapFlags::FIXED) }
            .map_err(exhausted)?;
        state.mappings.extract_if(range, |_, _| true).for_each(drop);
        Ok(())
    }

    /// Takes whole mappings too. The agents share one address space, so each gets what any of them has.
    pub fn set_access(&self, start: usize, size: usize, changes: &[(AgentId, hsa_access_permission_t)]) -> Result<()> {
        let mut state = lock_briefly(&self.0);
        let range = state.whole_mappings(start, size)?;
        for (&start, mapping) in state.mappings.range_mut(range) {
            mapping.access.extend(changes.iter().copied());
            let flags = mapping.access.values().map(|&permission| protection(permission)).collect();
            // SAFETY: the pages are a mapping that the program made, and Rust has no reference to them.
            unsafe { mprotect(pointer(start), mapping.end - start, flags) }.map_err(exhausted)?;
        }
        Ok(())
    }

    pub fn access(&self, address: usize, agent: AgentId) -> Result<hsa_access_permission_t> {
        let state = lock_briefly(&self.0);
        Ok(state.mapping_at(address)?.access.get(&agent).copied().unwrap_or(HSA_ACCESS_PERMISSION_NONE))
    }
}

impl State {
    fn mapping_at(&self, address: usize) -> Result<&Mapping> {
        let before = self.mappings.range(..=address).next_back().map(|(_, mapping)| mapping);
        before.filter(|mapping| address < mapping.end).ok_or(Error::INVALID_ALLOCATION)
    }

    /// The range, if mappings fill exactly that.
    fn whole_mappings(&self, start: usize, size: usize) -> Result<Range<usize>> {
        let end = start.checked_add(size).filter(|&end| end > start).ok_or(Error::INVALID_ARGUMENT)?;
        let mut next = start;
        while next < end {
            next = self.mappings.get(&next).ok_or(Error::INVALID_ALLOCATION)?.end;
        }
        if next == end { Ok(start..end) } else { Err(Error::INVALID_ARGUMENT) }
    }
}

const UNBACKED: MapFlags = MapFlags::PRIVATE.union(MapFlags::NORESERVE);

impl Reservation {
    fn new(size: usize, wish: usize, alignment: usize) -> Result<Reservation> {
        let exact = Reservation::anywhere(size, wish)?;
        if exact.0.start.is_multiple_of(alignment) {
            return Ok(exact);
        }
        let mut padded = Reservation::anywhere(size.saturating_add(alignment), 0)?;
        let start = padded.0.start.next_multiple_of(alignment);
        let whole = std::mem::replace(&mut padded.0, start..start + size);
        drop([Reservation(whole.start..start), Reservation(start + size..whole.end)]);
        Ok(padded)
    }

    fn anywhere(size: usize, wish: usize) -> Result<Reservation> {
        // SAFETY: the address is only a hint, so this replaces nothing.
        let start = unsafe { mmap_anonymous(pointer(wish), size, ProtFlags::empty(), UNBACKED) }.map_err(exhausted)?;
        Ok(Reservation(start.expose_provenance()..start.addr() + size))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the pages are this reservation's alone. The call fails only if there are none.
        let _ = unsafe { munmap(pointer(self.0.start), self.0.len()) };
    }
}

fn pointer(address: usize) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address)
}

fn protection(permission: hsa_access_permission_t) -> MprotectFlags {
    match permission {
        HSA_ACCESS_PERMISSION_RO => MprotectFlags::READ,
        HSA_ACCESS_PERMISSION_WO | HSA_ACCESS_PERMISSION_RW => MprotectFlags::READ | MprotectFlags::WRITE,
        _ => MprotectFlags::empty(),
    }
}

/// Fails unless the numbers are multiples of a page, and the rest of the arguments is valid too.
fn require_pages<const N: usize>(numbers: [usize; N], is_rest_valid: bool) -> Result<()> {
    let are_whole = numbers.iter().all(|number| number.is_multiple_of(PAGE));
    if are_whole && is_rest_valid { Ok(()) } else { Err(Error::INVALID_ARGUMENT) }
}

fn exhausted(error: impl Display) -> Error {
    Error::OUT_OF_RESOURCES.because(format_args!("cannot get virtual memory: {error}"))
}
