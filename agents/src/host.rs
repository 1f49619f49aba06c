//! The agent that stands for the host when the CPU agent poses as a GPU.

use crate::machine;
use gangway_code_object::CodeObject;
use gangway_host::thread::Thread;
use gangway_runtime::{Agent, Error, Hardware, Kernel, LoadedCode, Properties, Queue, Result, Table};
use std::sync::Arc;

/// Programs for GPUs look for a CPU agent, to find the host's memory and to name it in copies. It takes no kernels.
pub struct HostAgent(Properties);

impl HostAgent {
    pub fn new(compute_units: u32) -> HostAgent {
        HostAgent(Properties {
            device_type: hsa_sys::HSA_DEVICE_TYPE_CPU,
            architecture: std::env::consts::ARCH,
            compute_units,
            ..Properties::default()
        })
    }
}

impl Agent for HostAgent {
    fn properties(&self) -> &Properties {
        &self.0
    }

    fn hardware(&self) -> Hardware {
        machine::describe()
    }

    fn load(&self, _: &CodeObject) -> Result<Box<dyn LoadedCode>> {
        Err(Error::INCOMPATIBLE_ARGUMENTS.because("with this GANGWAY_DEVICE_TYPE, the CPU agent takes no kernels"))
    }

    fn serve(&self, _: Arc<Queue>, _: Arc<Table<Kernel>>) -> Result<Thread> {
        Err(Error::INVALID_QUEUE_CREATION)
    }
}
