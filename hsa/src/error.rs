//! Calls that fail.

use hsa_sys::{HSA_STATUS_SUCCESS, hsa_status_string, hsa_status_t};
use std::ffi::CStr;
use std::fmt;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub call: &'static str,
    pub status: hsa_status_t,
}

impl Error {
    pub(crate) fn check(status: hsa_status_t, call: &'static str) -> Result {
        if status == HSA_STATUS_SUCCESS { Ok(()) } else { Err(Error { call, status }) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} failed: {}", self.call, describe(self.status))
    }
}

impl std::error::Error for Error {}

/// What the runtime calls a status.
pub fn describe(status: hsa_status_t) -> String {
    let mut text = std::ptr::null();
    // SAFETY: the call leaves the pointer null, or sets it to a static C string.
    unsafe {
        hsa_status_string(status, &mut text);
        if text.is_null() { format!("status {status:#x}") } else { CStr::from_ptr(text).to_string_lossy().into() }
    }
}
