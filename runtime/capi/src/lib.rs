//! `libhsa-runtime64.so.1`: the HSA API, as a thin layer of checks over the runtime, the agents and the finalizer.
//!
//! An entry point is a safe function under `#[entry_point]`. The types of its parameters do most of the checking:
//! see `argument` for pointers, and `handles` and `enums` for the rest. Rust programs that link this crate call the
//! functions through `hsa_sys`.

mod agent;
mod amd;
mod argument;
mod boundary;
mod cache;
mod callback;
mod code;
mod code_object;
mod enums;
mod executable;
mod extension;
mod file;
mod finalize;
mod handles;
mod image;
mod isa;
mod logger;
mod memory;
mod queue;
mod reader;
mod signal;
mod signal_group;
mod symbol;
mod system;
mod untrusted;
mod vendor;
mod writer;

use gangway_capi_macros::entry_point;

#[global_allocator]
static ALLOCATOR: gangway_host::memory::Allocator = gangway_host::memory::Allocator;
