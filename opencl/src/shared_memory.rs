//! A context's allocations that programs use by their addresses: shared virtual memory (SVM), and the unified shared
//! memory (USM) of `cl_intel_unified_shared_memory`. All are the host's memory, whatever their kind.

use crate::device::Device;
use crate::handle::Object;
use crate::schedule::Event;
use gangway_host::sync::lock_briefly;
use gangway_hsa::Allocation;
use opencl_sys::cl_mem_alloc_flags_intel;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UsmKind {
    Host,
    Device,
    Shared,
}

/// What a program asked for when it allocated USM.
#[derive(Clone)]
pub struct Usm {
    pub kind: UsmKind,
    pub device: Option<Arc<Device>>,
    pub flags: cl_mem_alloc_flags_intel,
}

struct Block {
    allocation: Allocation,
    /// `None` for SVM.
    usm: Option<Usm>,
}

/// The allocations that a command may use.
#[derive(Clone, Default)]
pub struct Uses {
    /// Each stands for the allocation that it points into.
    pub addresses: SmallVec<[usize; 8]>,
    /// For each [`UsmKind`], whether it may use all of that kind.
    pub kinds: [bool; 3],
}

impl Uses {
    pub fn of(addresses: &[usize]) -> Uses {
        Uses { addresses: addresses.into(), ..Uses::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.addresses.is_empty() && !self.kinds.contains(&true)
    }

    /// A pointer to just past an allocation's end can reach it too.
    fn includes(&self, range: &Range<usize>, kind: UsmKind) -> bool {
        self.kinds[kind as usize] || self.addresses.iter().any(|address| (range.start..=range.end).contains(address))
    }
}

#[derive(Default)]
pub struct SharedMemory {
    /// By their starts.
    blocks: Mutex<BTreeMap<usize, Block>>,
    /// The commands that a blocking free may have to wait for. Some have ended.
    users: Mutex<Vec<(Weak<Event>, Uses)>>,
}

impl SharedMemory {
    /// Returns the allocation's address.
    pub fn add(&self, allocation: Allocation, usm: Option<Usm>) -> usize {
        let start = allocation.range().start;
        lock_briefly(&self.blocks).insert(start, Block { allocation, usm });
        start
    }

    /// Returns whether an SVM allocation started there.
    pub fn free_svm(&self, start: usize) -> bool {
        self.remove(start, false).is_some()
    }

    /// Returns whether a USM allocation started there.
    pub fn free_usm(&self, start: usize) -> bool {
        self.remove(start, true).is_some()
    }

    fn remove(&self, start: usize, is_usm: bool) -> Option<Block> {
        let mut blocks = lock_briefly(&self.blocks);
        let is_that_kind = blocks.get(&start)?.usm.is_some() == is_usm;
        is_that_kind.then(|| blocks.remove(&start))?
    }

    fn around(&self, address: usize) -> Option<(Range<usize>, Option<Usm>)> {
        let blocks = lock_briefly(&self.blocks);
        let (_, block) = blocks.range(..=address).next_back()?;
        let range = block.allocation.range();
        range.contains(&address).then(|| (range, block.usm.clone()))
    }

    /// The SVM allocation that has this address in it.
    pub fn svm_around(&self, address: usize) -> Option<Range<usize>> {
        let (range, usm) = self.around(address)?;
        usm.is_none().then_some(range)
    }

    /// The USM allocation that has this address in it.
    pub fn usm_around(&self, address: usize) -> Option<(Range<usize>, Usm)> {
        let (range, usm) = self.around(address)?;
        Some((range, usm?))
    }

    /// The addresses that a kernel may reach through a pointer, if that points into an allocation. Where two allocations
    /// touch, the start of one may be meant as the end of the other.
    pub fn reach(&self, address: usize) -> Option<Range<usize>> {
        let blocks = lock_briefly(&self.blocks);
        let mut downwards = blocks.range(..=address).rev().map(|(_, block)| block.allocation.range());
        let own = downwards.next().filter(|range| range.contains(&address))?;
        let touching = downwards.next().filter(|range| range.end == address);
        Some(touching.map_or(own.start, |range| range.start)..own.end)
    }

    pub fn count(&self) -> usize {
        lock_briefly(&self.blocks).len()
    }

    pub fn note_user(&self, command: &Arc<Event>, uses: Uses) {
        let mut users = lock_briefly(&self.users);
        if users.len() == users.capacity() {
            users.retain(|(command, _)| command.strong_count() != 0);
            let room = users.len();
            users.reserve(room);
        }
        users.push((Arc::downgrade(command), uses));
    }

    /// Waits for the commands that may use an allocation, whether or not they succeed.
    pub fn wait_for_users(&self, range: &Range<usize>, kind: UsmKind) {
        let mut awaited = Vec::new();
        let mut others = Vec::new();
        let mut users = lock_briefly(&self.users);
        users.retain(|(command, uses)| {
            let Some(command) = command.upgrade() else { return false };
            let is_open = !command.has_ended() && !command.is_left_behind();
            if is_open && uses.includes(range, kind) { &mut awaited } else { &mut others }.push(command);
            is_open
        });
        drop(users);
        // Ours may be an event's last reference, and its end can call the program.
        drop(others);
        for command in awaited {
            let _ = command.wait();
        }
    }
}
