//! Turns handles into the objects that they stand for, or into the status of an invalid one.

use crate::argument::checked;
use gangway_runtime::{
    AgentId, Code, CodeSymbol, Error, Executable, HeldCode, QueueHeader, Region, Result, Runtime, Signal, Symbol,
};
use hsa_sys::*;
use std::sync::Arc;

// What belongs to an agent has a fixed handle: one of these, plus the agent's index.
const AGENT: u64 = 0x4741_0000_0000_0000;
const ISA: u64 = 0x4749_0000_0000_0000;
const GROUP_REGION: u64 = 0x4752_0000_0000_0002;
const DEVICE_REGION: u64 = 0x4750_0000_0000_0000;
const GLOBAL_REGION: u64 = 0x4752_0000_0000_0000;

/// The instruction set of this agent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Isa(pub AgentId);

pub fn agent(agent: AgentId) -> hsa_agent_t {
    hsa_agent_t { handle: AGENT + agent.index() as u64 }
}

pub fn isa(agent: AgentId) -> hsa_isa_t {
    hsa_isa_t { handle: ISA + agent.index() as u64 }
}

pub fn region(region: Region) -> hsa_region_t {
    match region {
        Region::Global => hsa_region_t { handle: GLOBAL_REGION },
        Region::Device(agent) => hsa_region_t { handle: DEVICE_REGION + agent.index() as u64 },
        Region::Group(agent) => hsa_region_t { handle: GROUP_REGION + agent.index() as u64 },
    }
}

pub fn find_agent(handle: hsa_agent_t) -> Result<AgentId> {
    Runtime::current()?.agents().find(|&id| agent(id) == handle).ok_or(Error::INVALID_AGENT)
}

checked!(AgentId, |handle: hsa_agent_t| find_agent(handle));
checked!(Isa, |handle: hsa_isa_t| {
    Runtime::current()?.kernel_agents().find(|&id| isa(id) == handle).map(Isa).ok_or(Error::INVALID_ISA)
});
checked!(Region, |handle: hsa_region_t| {
    let runtime = Runtime::current()?;
    let mut all = runtime.agents().flat_map(|agent| runtime.regions(agent));
    all.find(|&candidate| region(candidate) == handle).ok_or(Error::INVALID_REGION)
});
checked!(Arc<Code>, |code: hsa_code_object_t| Ok(Runtime::current()?.code_objects.get(code.handle)?.code.clone()));
checked!(Arc<HeldCode>, |code: hsa_code_object_t| Runtime::current()?.code_objects.get(code.handle));
checked!(Arc<CodeSymbol>, |symbol: hsa_code_symbol_t| Runtime::current()?.code_symbols.get(symbol.handle));
checked!(Arc<Executable>, |executable: hsa_executable_t| Runtime::current()?.executables.get(executable.handle));
checked!(Arc<Symbol>, |symbol: hsa_executable_symbol_t| Runtime::current()?.symbols.get(symbol.handle));

// These two are on the fast paths, and take no lock.
checked!(Signal, |signal: hsa_signal_t| Signal::from_handle(signal.handle));
checked!(&'static QueueHeader, |queue: *const hsa_queue_t| QueueHeader::from_pointer(queue));

checked!(*mut hsa_queue_t, |queue: *mut hsa_queue_t| crate::argument::require(!queue.is_null()).map(|()| queue));
checked!(*const hsa_queue_t, |queue: *const hsa_queue_t| crate::argument::require(!queue.is_null()).map(|()| queue));
