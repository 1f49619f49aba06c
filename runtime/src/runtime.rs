//! The runtime: its agents, and all that the program has made.

use crate::block::Block;
use crate::handle::AnyTable;
use crate::packet::RawPacket;
use crate::queue::{ServedQueue, SoftQueue};
use crate::ring::Ring;
use crate::signal::{HandleForm, OwnedSignal};
use crate::watcher::Watcher;
use crate::{Agent, AgentId, Error, ErrorCallback, Executable, Kernel, Object, Queue, Region, Result, Symbol, Table};
use crate::{CodeSymbol, HeldCode, HeldSampler, Image, MemoryHints, Signal, VirtualMemory};
use gangway_host::capacity;
use gangway_host::sync::lock_briefly;
use hsa_sys::{hsa_queue_t, hsa_queue_type32_t, hsa_signal_t};
use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// The slots of all agents' queues together, which take 1 GiB. A new ring is written from end to end, so without this
/// a program that asks for as many of the largest queues as it can get would exhaust a small machine.
const MAX_PACKETS: usize = 1 << 24;

#[derive(Default)]
pub struct Runtime {
    queues: Table<ServedQueue>,
    /// Held from the check of the limits on queues until the new one counts against them.
    making_queue: Mutex<()>,
    soft_queues: Table<SoftQueue>,
    signals: Table<OwnedSignal>,
    pub(crate) allocations: Table<Block>,
    pub(crate) locked: Mutex<Vec<Arc<Block>>>,
    pub memory_hints: MemoryHints,
    pub virtual_memory: VirtualMemory,
    /// Calls the program's asynchronous handlers. Copies have a thread of their own, since a handler may wait for one.
    pub handlers: Watcher,
    pub copies: Watcher,
    pub profiles_copies: AtomicBool,
    pub images: Table<Image>,
    pub samplers: Table<HeldSampler>,
    pub code_objects: Table<HeldCode>,
    pub code_symbols: Arc<Table<CodeSymbol>>,
    pub executables: Table<Executable>,
    pub symbols: Arc<Table<Symbol>>,
    pub kernels: Arc<Table<Kernel>>,
    extension_tables: Mutex<Vec<Arc<dyn AnyTable>>>,
    agents: Vec<Box<dyn Agent>>,
}

impl Runtime {
    pub(crate) fn new(agents: Vec<Box<dyn Agent>>) -> Runtime {
        Runtime { agents, ..Runtime::default() }
    }

    /// Stops every thread. The rest goes when the last call that uses the runtime returns.
    pub(crate) fn close(&self) {
        self.handlers.close();
        self.copies.close();
        self.report_leftovers();
        drop(self.queues.remove_all());
        crate::compile::stop_background();
    }

    fn report_leftovers(&self) {
        let own: [&dyn AnyTable; _] = [
            &self.queues,
            &self.soft_queues,
            &self.signals,
            &self.allocations,
            &self.images,
            &self.samplers,
            &self.code_objects,
            &self.executables,
        ];
        let others = lock_briefly(&self.extension_tables);
        let counts = own.into_iter().chain(others.iter().map(|table| &**table)).map(AnyTable::census);
        let left: Vec<_> =
            counts.filter(|&(_, count)| count != 0).map(|(kind, count)| format!("{kind}: {count}")).collect();
        if !left.is_empty() {
            log::info!("the last hsa_shut_down frees what the program left ({})", left.join(", "));
        }
    }

    pub fn agents(&self) -> impl Iterator<Item = AgentId> + use<> {
        (0..self.agents.len()).map(AgentId)
    }

    /// The agents that have an instruction set, queues and a group region.
    pub fn kernel_agents(&self) -> impl Iterator<Item = AgentId> {
        self.agents().filter(|&id| self.agent(id).properties().takes_kernels)
    }

    /// The first agent that programs see as a CPU.
    pub fn host_agent(&self) -> Option<AgentId> {
        self.agents().find(|&id| self.agent(id).properties().device_type == hsa_sys::HSA_DEVICE_TYPE_CPU)
    }

    /// The regions that an agent can use.
    pub fn regions(&self, agent: AgentId) -> impl Iterator<Item = Region> + use<> {
        let properties = self.agent(agent).properties();
        let own = properties.is_amdgpu.then_some(Region::Device(agent));
        let group = properties.takes_kernels.then_some(Region::Group(agent));
        own.into_iter().chain([Region::Global]).chain(group)
    }

    /// Whether an agent stands for one of AMD's GPUs. Signals and memory are then as AMD's kernels expect them.
    pub fn has_amdgpu(&self) -> bool {
        self.agents.iter().any(|agent| agent.properties().is_amdgpu)
    }

    pub fn agent(&self, id: AgentId) -> &dyn Agent {
        &*self.agents[id.0]
    }

    /// The table for a type of object that the runtime itself never looks up, such as the finalizer's programs.
    pub fn extension_table<T: Object>(&self) -> Arc<Table<T>> {
        let mut tables = lock_briefly(&self.extension_tables);
        tables.iter().find_map(|table| (table.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()).unwrap_or_else(
            || {
                let table = Arc::new(Table::<T>::default());
                tables.push(table.clone());
                table
            },
        )
    }

    /// Returns the signal's handle.
    pub fn create_signal(&self, value: i64) -> Result<u64> {
        let signal = OwnedSignal::new(value, HandleForm::of(self.has_amdgpu()))?;
        let handle = signal.handle;
        self.signals.insert_as(handle, signal);
        Ok(handle)
    }

    /// Refuses a doorbell, which belongs to its queue.
    pub fn destroy_signal(&self, handle: u64) -> Result<()> {
        self.signals.remove(handle).map(drop)
    }

    /// Makes a queue of at least `size` packets, and sets its agent to work on it.
    pub fn create_queue(
        &self,
        id: AgentId,
        size: u32,
        kind: hsa_queue_type32_t,
        on_error: Option<ErrorCallback>,
    ) -> Result<*mut hsa_queue_t> {
        let agent = self.agent(id);
        let limits = agent.properties();
        if !limits.takes_kernels {
            return Err(Error::INVALID_QUEUE_CREATION);
        }
        if !size.is_power_of_two() || size > limits.queue_max_size {
            return Err(Error::INVALID_ARGUMENT);
        }
        let size = size.max(limits.queue_min_size);
        let _making = lock_briefly(&self.making_queue);
        let packets = self.queues.sum(|served| served.size as usize) + size as usize;
        if self.queues.count() >= limits.queue_max_count as usize || packets > MAX_PACKETS {
            return Err(Error::OUT_OF_RESOURCES);
        }
        let queue = Arc::new(Queue::new(size, kind, limits.compute_units, limits.is_amdgpu, on_error)?);
        let thread = Some(agent.serve(queue.clone(), self.kernels.clone())?);
        let pointer = queue.header().pointer();
        self.queues.insert_as(pointer as u64, ServedQueue { agent: id, size, queue, thread });
        Ok(pointer)
    }

    /// Makes a queue of exactly `size` packets, which no agent looks at.
    pub fn create_soft_queue(
        &self,
        region: Region,
        size: u32,
        kind: hsa_queue_type32_t,
        features: u32,
        doorbell: hsa_signal_t,
    ) -> Result<*mut hsa_queue_t> {
        Signal::from_handle(doorbell.handle)?;
        if !size.is_power_of_two() {
            return Err(Error::INVALID_ARGUMENT);
        }
        if size as usize * size_of::<RawPacket>() > self.allocation_max_size(region) {
            return Err(Error::OUT_OF_RESOURCES);
        }
        let queue = SoftQueue(Ring::new(size, kind, features, doorbell)?);
        let pointer = queue.0.header.pointer();
        self.soft_queues.insert_as(pointer as u64, queue);
        Ok(pointer)
    }

    /// A soft queue has no agent to stop.
    pub fn inactivate_queue(&self, queue: *const hsa_queue_t) -> Result<()> {
        if self.soft_queues.get(queue as u64).is_ok() {
            return Ok(());
        }
        self.queues.get(queue as u64).map(|served| served.queue.inactivate())
    }

    /// Any queue but a soft one.
    pub fn served_queue(&self, queue: *const hsa_queue_t) -> Result<Arc<Queue>> {
        self.queues.get(queue as u64).map(|served| served.queue.clone())
    }

    pub fn queue_agent(&self, queue: *const hsa_queue_t) -> Result<AgentId> {
        self.queues.get(queue as u64).map(|served| served.agent)
    }

    pub fn profile_queue(&self, queue: *const hsa_queue_t, enable: bool) -> Result<()> {
        self.queues.get(queue as u64).map(|served| served.queue.is_profiled.store(enable, Relaxed))
    }

    pub fn destroy_queue(&self, queue: *const hsa_queue_t) -> Result<()> {
        if self.soft_queues.remove(queue as u64).is_ok() {
            return Ok(());
        }
        // Another call may hold the queue for a moment longer, but its kernel must not outlast this one.
        self.queues.remove(queue as u64).map(|served| served.queue.inactivate())
    }

    /// A region's size in bytes.
    pub fn region_size(&self, region: Region) -> usize {
        match region {
            Region::Global | Region::Device(_) => capacity::memory(),
            Region::Group(agent) => self.agent(agent).properties().group_segment_max_size as usize,
        }
    }

    /// The largest allocation that the program can make in a region; 0 if it can make none.
    pub fn allocation_max_size(&self, region: Region) -> usize {
        if region.is_global() { capacity::memory() } else { 0 }
    }
}
