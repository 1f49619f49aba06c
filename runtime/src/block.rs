//! The program's memory that the runtime knows of: what it allocated, and what it locked.

use crate::memory::{ALLOCATION_ALIGNMENT, Allocation, HUGE_PAGE, PAGE};
use crate::{AgentId, Error, Object, Region, Result, Runtime};
use gangway_host::sync::lock_briefly;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

/// Programs allocate kernel arguments without asking how far they must be aligned, and HSAIL allows this much.
const MAX_VARIABLE_ALIGNMENT: usize = 256;

pub struct Block {
    pub start: usize,
    pub size: usize,
    /// The agent from whose own pool it came.
    pub device: Option<AgentId>,
    /// For the program to set and read.
    pub user_data: AtomicUsize,
    /// `None` if the memory is only locked.
    memory: Option<Allocation>,
    on_free: Mutex<Vec<(FreeCallbackKey, FreeCallback)>>,
}

type FreeCallback = Box<dyn FnOnce() + Send>;

/// The address that a callback was registered for, and that of its function.
type FreeCallbackKey = (usize, usize);

impl Object for Block {
    const INVALID: Error = Error::INVALID_ARGUMENT;
    const KIND: &str = "allocations";
}

impl Block {
    fn new(start: usize, size: usize, device: Option<AgentId>, memory: Option<Allocation>) -> Block {
        Block { start, size, device, user_data: AtomicUsize::new(0), memory, on_free: Mutex::default() }
    }

    pub fn is_allocated(&self) -> bool {
        self.memory.is_some()
    }

    fn holds(&self, address: usize, size: usize) -> bool {
        address.checked_sub(self.start).is_some_and(|offset| offset < self.size && size <= self.size - offset)
    }

    pub fn add_free_callback(&self, key: FreeCallbackKey, callback: impl FnOnce() + Send + 'static) {
        lock_briefly(&self.on_free).push((key, Box::new(callback)));
    }

    /// Removes all with this key, of which there must be one.
    pub fn remove_free_callbacks(&self, key: FreeCallbackKey) -> Result<()> {
        let removed = lock_briefly(&self.on_free).extract_if(.., |(other, _)| *other == key).count();
        if removed > 0 { Ok(()) } else { Err(Error::INVALID_ARGUMENT) }
    }
}

impl Runtime {
    pub fn allocate(&self, region: Region, size: usize) -> Result<*mut u8> {
        if size == 0 {
            return Err(Error::INVALID_ARGUMENT);
        }
        if size > self.allocation_max_size(region) {
            return Err(Error::INVALID_ALLOCATION);
        }
        let device = match region {
            Region::Device(agent) => Some(agent),
            Region::Global | Region::Group(_) => None,
        };
        let memory = match self.has_amdgpu() {
            true => allocate_as_driver(size, device.is_some())?,
            false => Allocation::new(size, MAX_VARIABLE_ALIGNMENT)?,
        };
        let start = memory.start();
        // Programs for AMD's driver may rely on its zeros in the host's memory.
        if device.is_some() || !self.has_amdgpu() {
            memory.poison(size);
        }
        let block = Block::new(start as usize, size.next_multiple_of(ALLOCATION_ALIGNMENT), device, Some(memory));
        self.allocations.insert_as(start as u64, block);
        Ok(start)
    }

    /// The alignment of the program's allocations, and the unit of their sizes.
    pub fn allocation_granule(&self) -> usize {
        if self.has_amdgpu() { PAGE } else { ALLOCATION_ALIGNMENT }
    }

    /// The bytes that the program has allocated in an agent's own memory.
    pub fn allocated_on(&self, agent: AgentId) -> usize {
        self.allocations.sum(|block| if block.device == Some(agent) { block.size } else { 0 })
    }

    /// Runs the allocation's callbacks, with no lock held and while its memory is still there.
    pub fn free(&self, start: *mut u8) -> Result<()> {
        let block = self.allocations.remove(start as u64)?;
        let callbacks = std::mem::take(&mut *lock_briefly(&block.on_free));
        callbacks.into_iter().for_each(|(_, callback)| callback());
        Ok(())
    }

    /// Notes a range of the program's own memory. Ranges may overlap.
    pub fn lock_memory(&self, start: usize, size: usize) {
        lock_briefly(&self.locked).push(Arc::new(Block::new(start, size, None, None)));
    }

    /// Forgets the latest range that starts here.
    pub fn unlock_memory(&self, start: usize) -> Result<()> {
        let mut locked = lock_briefly(&self.locked);
        let index = locked.iter().rposition(|block| block.start == start).ok_or(Error::INVALID_ARGUMENT)?;
        locked.remove(index);
        Ok(())
    }

    /// The allocation that holds these bytes, or else the latest locked range that does.
    pub fn find_block(&self, address: usize, size: usize) -> Option<Arc<Block>> {
        let allocated = self.allocations.at_or_before(address as u64).filter(|block| block.holds(address, size));
        allocated.or_else(|| lock_briefly(&self.locked).iter().rfind(|block| block.holds(address, size)).cloned())
    }
}

/// AMD's driver gives pages of zeros, and whole huge pages on their boundaries. The device library's `malloc` relies on
/// both alignments: they tell its large blocks from small ones, and lead from a small one to the start of its slab.
fn allocate_as_driver(size: usize, is_on_device: bool) -> Result<Allocation> {
    let alignment = if is_on_device && size.is_multiple_of(HUGE_PAGE) { HUGE_PAGE } else { PAGE };
    Allocation::initialized(size, alignment, &[])
}
