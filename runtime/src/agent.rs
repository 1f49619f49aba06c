//! What the runtime needs of a device.

use crate::{Kernel, Queue, Result, Table};
use gangway_code_object::abi::{Entry, Function};
use gangway_code_object::{CodeObject, amdgpu};
use gangway_host::thread::Thread;
use hsa_sys::hsa_device_type_t;
use std::sync::Arc;

/// A device that runs kernels. It has the large machine model.
pub trait Agent: Send + Sync {
    fn properties(&self) -> &Properties;

    /// Asks the machine, which is too slow for start-up.
    fn hardware(&self) -> Hardware;

    /// Makes a code object's kernels callable, or says why this agent cannot run them.
    fn load(&self, code: &CodeObject) -> Result<Box<dyn LoadedCode>>;

    /// Starts a thread that calls [`Queue::consume`]. A packet's kernel object is a handle in `kernels`.
    fn serve(&self, queue: Arc<Queue>, kernels: Arc<Table<Kernel>>) -> Result<Thread>;
}

/// A code object in an agent's memory.
pub trait LoadedCode: Send + Sync {
    /// The entry of the kernel with this index in the metadata. It is valid until `self` is dropped.
    fn entry(&self, kernel: usize) -> Entry;

    /// The same for an indirect function.
    fn function(&self, index: usize) -> Function;
}

/// An agent's place in the runtime's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AgentId(pub(crate) usize);

impl AgentId {
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Default)]
pub struct Properties {
    pub device_type: hsa_device_type_t,
    /// An agent that takes none has no instruction set, queues or group region, and its limits are 0.
    pub takes_kernels: bool,
    /// Whether it stands for one of AMD's GPUs, and so also takes AMD's code objects.
    pub is_amdgpu: bool,
    pub isa_name: String,
    /// What the code objects that it runs call their architecture.
    pub architecture: &'static str,
    /// How many work-groups run at once.
    pub compute_units: u32,
    pub wavefront_size: u32,
    /// The most that one compute unit has under way.
    pub unit_wavefronts: u32,
    /// The most work-items in a work-group, and in each of its dimensions.
    pub workgroup_max_size: u16,
    pub fbarrier_max_count: u32,
    pub group_segment_max_size: u32,
    pub queue_max_count: u32,
    /// In packets, and powers of two.
    pub queue_min_size: u32,
    pub queue_max_size: u32,
}

impl Properties {
    /// How many compute units programs see for each real one.
    pub fn units_per_thread(&self) -> u32 {
        if self.is_amdgpu { amdgpu::UNITS_PER_PAIR } else { 1 }
    }
}

pub struct Hardware {
    pub name: String,
    /// A longer name, for people.
    pub product: String,
    pub vendor: String,
    /// Bytes of data cache at each level; 0 if there is none or it is unknown.
    pub cache_sizes: [u32; 4],
    /// These two are 0 if unknown.
    pub cache_line_size: u32,
    pub megahertz: u32,
}
