//! An agent's data caches: one for each level whose size the machine tells.

use crate::argument::{Value, checked};
use crate::callback::Visitor;
use crate::entry_point;
use gangway_runtime::{AgentId, Error, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;

/// A handle is this, plus the agent's index and the level in a byte each.
const FIRST_HANDLE: u64 = 0x4743_0000_0000_0000;

pub(crate) struct Cache {
    handle: hsa_cache_t,
    level: u8,
    size: u32,
}

fn caches(runtime: &Runtime, agent: AgentId) -> impl Iterator<Item = Cache> + use<> {
    let handle =
        move |level: u8| hsa_cache_t { handle: FIRST_HANDLE + ((agent.index() as u64) << 8) + u64::from(level) };
    let levels = (1..).zip(runtime.agent(agent).hardware().cache_sizes);
    levels.filter(|&(_, size)| size != 0).map(move |(level, size)| Cache { handle: handle(level), level, size })
}

checked!(Cache, |handle: hsa_cache_t| {
    let runtime = Runtime::current()?;
    let mut all = runtime.agents().flat_map(|agent| caches(&runtime, agent));
    all.find(|cache| cache.handle == handle).ok_or(Error::INVALID_CACHE)
});

#[entry_point]
fn hsa_agent_iterate_caches(
    runtime: &Runtime,
    agent: AgentId,
    callback: Visitor<(hsa_cache_t,)>,
    data: *mut c_void,
) -> Result<()> {
    callback.visit(caches(runtime, agent).map(|cache| (cache.handle,)), data)
}

#[entry_point]
fn hsa_cache_get_info(cache: Cache, attribute: hsa_cache_info_t, value: Value) -> Result<()> {
    let name = format!("L{}", cache.level);
    match attribute {
        HSA_CACHE_INFO_NAME_LENGTH => value.set::<u32>(name.len() as u32),
        HSA_CACHE_INFO_NAME => value.set_bytes(format!("{name}\0").as_bytes()),
        HSA_CACHE_INFO_LEVEL => value.set::<u8>(cache.level),
        HSA_CACHE_INFO_SIZE => value.set::<u32>(cache.size),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}
