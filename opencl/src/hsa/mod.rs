//! Safe types over the public HSA API.

mod agent;
mod code;
pub mod compiler;
mod image;
mod memory;
mod ring;

pub use agent::Agent;
pub use code::{Argument, ArgumentKind, Executable, KernelCode};
pub use image::{ImageHandle, SamplerHandle};
pub use memory::Allocation;
pub use ring::{Dispatch, Grid, Kernarg, Progress, Ring, Ticket};

use crate::error::{Result, because};
use hsa_sys::*;
use opencl_sys::{CL_INVALID_BINARY, CL_OUT_OF_RESOURCES};
use std::ffi::{CStr, c_void};

/// What the runtime calls a status.
pub fn describe(status: hsa_status_t) -> String {
    let mut text = std::ptr::null();
    // SAFETY: the call leaves the pointer null, or sets it to a static C string.
    unsafe {
        hsa_status_string(status, &mut text);
        if text.is_null() { format!("status {status:#x}") } else { CStr::from_ptr(text).to_string_lossy().into() }
    }
}

/// For calls that fail only if the machine runs out of something, or if a code object does not suit it.
fn check(status: hsa_status_t, name: &str) -> Result {
    if status == HSA_STATUS_SUCCESS {
        return Ok(());
    }
    let own = if status == HSA_STATUS_ERROR_INVALID_CODE_OBJECT || status == HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS {
        CL_INVALID_BINARY
    } else {
        CL_OUT_OF_RESOURCES
    };
    Err(because(own, format_args!("{name} failed: {}", describe(status))))
}

macro_rules! call {
    ($name:ident $arguments:tt) => {
        $crate::hsa::check($name $arguments, stringify!($name))
    };
}
use call;

/// A handle, and the function that destroys it.
struct Owned<T: Copy>(T, unsafe extern "C" fn(T) -> hsa_status_t);

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the runtime checks handles, and this is the one owner.
        unsafe { (self.1)(self.0) };
    }
}

/// Reads an attribute with one of the `get_info` functions.
///
/// # Safety
///
/// `T` is the attribute's type, and zero is a value of it.
unsafe fn attribute<H, T>(
    get: unsafe extern "C" fn(H, u32, *mut c_void) -> hsa_status_t,
    handle: H,
    attribute: u32,
) -> Result<T> {
    // SAFETY: the caller vouches for the type.
    unsafe {
        let mut value: T = std::mem::zeroed();
        check(get(handle, attribute, (&raw mut value).cast()), "a query").map(|()| value)
    }
}

/// A callback for the iterating functions, whose data is a `Vec<T>`.
unsafe extern "C" fn push<T>(item: T, found: *mut c_void) -> hsa_status_t {
    // SAFETY: the data is such a vector, which its owner has lent for the iteration.
    unsafe { (*found.cast::<Vec<T>>()).push(item) };
    HSA_STATUS_SUCCESS
}
