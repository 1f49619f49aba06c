//! A failure is one of OpenCL's negative statuses.

use opencl_sys::cl_int;
use std::fmt::Display;

pub type Result<T = (), E = cl_int> = std::result::Result<T, E>;

pub fn require(condition: bool, status: cl_int) -> Result {
    if condition { Ok(()) } else { Err(status) }
}

/// Prints the cause of a failure whose status does not name it.
#[cold]
pub fn because(status: cl_int, cause: impl Display) -> cl_int {
    gangway_host::streams::print(&format!("gangway: {cause}\n"));
    status
}

/// For a call of the runtime that fails only if the machine runs out of something.
#[cold]
pub fn failed(error: gangway_hsa::Error) -> cl_int {
    because(opencl_sys::CL_OUT_OF_RESOURCES, error)
}

/// Before work that allocates about this many bytes.
#[inline]
pub fn require_room(bytes: usize) -> Result {
    require(gangway_host::memory::has_room(bytes), opencl_sys::CL_OUT_OF_HOST_MEMORY)
}
