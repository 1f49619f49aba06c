//! A failure is one of OpenCL's negative statuses.

use opencl_sys::cl_int;
use std::fmt::Display;
use std::io::Write;

pub type Result<T = (), E = cl_int> = std::result::Result<T, E>;

pub fn require(condition: bool, status: cl_int) -> Result {
    if condition { Ok(()) } else { Err(status) }
}

/// Prints the cause of a failure whose status does not name it.
#[cold]
pub fn because(status: cl_int, cause: impl Display) -> cl_int {
    let _ = std::io::stderr().write_all(format!("gangway: {cause}\n").as_bytes());
    status
}
