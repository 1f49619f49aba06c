//! Subscriptions to what only a real GPU does: its faults and resets, and the kernels with which ROCr copies memory.
//!
//! A kernel's memory fault is the process's own, and copies are made by a thread. So there is never anything to tell.

use super::callback::EventHandler;
use crate::argument::{Mutable, require};
use crate::entry_point;
use gangway_runtime::{Result, Runtime};
use std::ffi::c_void;

#[entry_point]
fn hsa_amd_register_system_event_handler(_: &Runtime, _: EventHandler, _data: *mut c_void) -> Result<()> {
    Ok(())
}

#[entry_point]
fn hsa_amd_enable_logging(_: &Runtime, flags: Mutable<u8>, _file: *mut c_void) -> Result<()> {
    require(!flags.0.is_null())
}
