//! The patterns of the C API: statuses, handles, attributes and iterations.

use crate::{Error, Result};
use hsa_sys::{HSA_STATUS_SUCCESS, hsa_status_t};
use std::ffi::c_void;

/// Calls a function of the API, and names it in the error.
macro_rules! call {
    ($name:ident $arguments:tt) => {
        $crate::Error::check($name $arguments, stringify!($name))
    };
}
pub(crate) use call;

/// A handle, and the function that destroys it.
pub struct Owned<T: Copy>(pub T, pub unsafe extern "C" fn(T) -> hsa_status_t);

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
/// `T` has room for the attribute, and any bits are a value of it.
pub unsafe fn attribute<H, T>(
    get: unsafe extern "C" fn(H, u32, *mut c_void) -> hsa_status_t,
    handle: H,
    attribute: u32,
) -> Result<T> {
    // SAFETY: the caller vouches for the type.
    unsafe {
        let mut value: T = std::mem::zeroed();
        Error::check(get(handle, attribute, (&raw mut value).cast()), "a query")?;
        Ok(value)
    }
}

/// A callback for the iterating functions.
///
/// # Safety
///
/// `found` is a `Vec<T>`, which its owner has lent for the iteration.
pub unsafe extern "C" fn push<T>(item: T, found: *mut c_void) -> hsa_status_t {
    // SAFETY: the caller's promise.
    unsafe { (*found.cast::<Vec<T>>()).push(item) };
    HSA_STATUS_SUCCESS
}
