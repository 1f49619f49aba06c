//! The agent as the runtime sees it.

use crate::limits::{GROUP_SEGMENT_MAX_SIZE, WORKGROUP_MAX_SIZE};
use crate::loader::{self, Library};
use crate::pools::Pools;
use crate::variants::Variants;
use crate::{amdgpu, machine, processor, wave_slots};
use gangway_code_object::CodeObject;
use gangway_host::fork::PerProcess;
use gangway_host::thread::{self, Thread};
use gangway_host::topology::Topology;
use gangway_runtime::{Agent, Error, Hardware, Kernel, LoadedCode, Properties, Queue, Result, Table};
use std::sync::Arc;

/// All the cores that the process may use, as one agent.
pub struct CpuAgent {
    properties: Properties,
    topology: Arc<Topology>,
    pools: PerProcess<Pools>,
    variants: Variants,
}

impl CpuAgent {
    /// Starts no thread yet. The type is only what programs are told.
    pub fn new(device_type: hsa_sys::hsa_device_type_t) -> Result<CpuAgent> {
        let threads = machine::thread_count()?;
        log::debug!("the CPU agent runs a dispatch on up to {threads} threads");
        let properties = Properties {
            device_type,
            takes_kernels: true,
            is_amdgpu: false,
            isa_name: format!("Gangway:{}", std::env::consts::ARCH),
            architecture: std::env::consts::ARCH,
            compute_units: threads,
            wavefront_size: 1,
            unit_wavefronts: wave_slots::UNIT_WAVEFRONTS,
            workgroup_max_size: WORKGROUP_MAX_SIZE,
            fbarrier_max_count: 32,
            group_segment_max_size: GROUP_SEGMENT_MAX_SIZE,
            queue_max_count: 1024,
            queue_min_size: 8,
            queue_max_size: 1 << 17,
        };
        let topology = Arc::new(Topology::new(threads));
        Ok(CpuAgent { properties, topology, pools: PerProcess::default(), variants: Variants::read_setting()? })
    }

    /// The same agent, with the instruction set and the limits of AMD's GPU.
    pub fn as_amdgpu() -> Result<CpuAgent> {
        let mut agent = CpuAgent::new(hsa_sys::HSA_DEVICE_TYPE_GPU)?;
        agent.properties = amdgpu::properties(std::mem::take(&mut agent.properties));
        Ok(agent)
    }
}

impl Drop for CpuAgent {
    fn drop(&mut self) {
        loader::close_retired();
    }
}

impl Agent for CpuAgent {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn hardware(&self) -> Hardware {
        let real = machine::describe();
        if self.properties.is_amdgpu { amdgpu::hardware(real) } else { real }
    }

    fn load(&self, code: &CodeObject) -> Result<Box<dyn LoadedCode>> {
        Ok(Box::new(Library::load(code)?))
    }

    fn serve(&self, queue: Arc<Queue>, kernels: Arc<Table<Kernel>>) -> Result<Thread> {
        let pools = self.pools.get(|| Pools::new(self.properties.compute_units, self.topology.clone()));
        let variants = self.variants;
        thread::spawn("gangway-queue", move || processor::run(queue, kernels, &pools, variants))
            .map_err(|error| Error::OUT_OF_RESOURCES.because(format_args!("cannot start a queue's thread: {error}")))
    }
}
