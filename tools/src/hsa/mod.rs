//! A small safe wrapper over the public C API, which is the commands' only way to the runtime.

mod agent;
mod code;
mod memory;
mod queue;

pub use agent::Agent;
pub use code::{Code, Kernel, Source};
pub use memory::Memory;
pub use queue::{Grid, Queue};

// Links the library that defines the functions of `hsa_sys`.
use hsa_runtime64 as _;

use crate::failure::Printed;
use anyhow::{Result, bail, ensure};
use hsa_sys::*;
use std::ffi::{CStr, c_void};

/// Calls a function of the API, and names it in the error.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        $crate::hsa::check($name($($argument),*), stringify!($name))
    };
}
use call;

fn check(status: hsa_status_t, what: &str) -> Result<()> {
    let is_printed = gangway_runtime::Error::take_printed();
    if status == HSA_STATUS_SUCCESS {
        return Ok(());
    }
    if is_printed {
        bail!(Printed);
    }
    let mut text = c"an unknown status".as_ptr();
    // SAFETY: the call either leaves the pointer alone or points it to static text.
    let text = unsafe {
        hsa_status_string(status, &mut text);
        CStr::from_ptr(text)
    };
    bail!("{what} failed with {}", text.to_string_lossy())
}

/// A handle, and the function that destroys it.
struct Owned<T: Copy>(T, unsafe extern "C" fn(T) -> hsa_status_t);

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the library checks the handles that it is asked to destroy.
        unsafe { (self.1)(self.0) };
    }
}

/// A reference to the runtime, with its first agent.
pub struct Runtime {
    agent: hsa_agent_t,
}

impl Runtime {
    pub fn start() -> Result<Runtime> {
        unsafe extern "C" fn take(agent: hsa_agent_t, found: *mut c_void) -> hsa_status_t {
            // SAFETY: the data is the agent field below.
            unsafe { found.cast::<hsa_agent_t>().write(agent) };
            HSA_STATUS_INFO_BREAK
        }
        // SAFETY: the call has no preconditions.
        unsafe { call!(hsa_init()) }?;
        let mut runtime = Runtime { agent: hsa_agent_t::default() };
        // SAFETY: the callback gets the data that it expects.
        let status = unsafe { hsa_iterate_agents(Some(take), (&raw mut runtime.agent).cast()) };
        ensure!(status == HSA_STATUS_INFO_BREAK, "the runtime has no agent");
        Ok(runtime)
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // SAFETY: all that was made with this reference borrowed it, and is gone.
        unsafe { hsa_shut_down() };
    }
}
