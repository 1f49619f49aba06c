//! Functions of the program's own that AMD's extension calls.

use crate::argument::{Argument, checked};
use gangway_runtime::{Error, Result};
use std::ffi::c_void;

/// Declares the checked form of a function pointer.
macro_rules! function {
    ($(#[$doc:meta])* $name:ident: $kind:ty) => {
        $(#[$doc])*
        pub struct $name($kind);

        impl Argument for $name {
            type C = Option<$kind>;

            unsafe fn from_c(function: Self::C) -> Result<Self> {
                function.map($name).ok_or(Error::INVALID_ARGUMENT)
            }
        }
    };
}

function!(SignalHandler: unsafe extern "C" fn(i64, *mut c_void) -> bool);
function!(AsyncFunction: unsafe extern "C" fn(*mut c_void));
function!(FreeCallback: unsafe extern "C" fn(*mut c_void, *mut c_void));
function!(
    /// A function like `malloc`.
    ListAllocator: unsafe extern "C" fn(usize) -> *mut c_void
);

/// A handler of system events that is not null. It is never called.
pub struct EventHandler;

checked!(EventHandler, |handler: hsa_sys::hsa_amd_system_event_callback_t| {
    handler.map(|_| EventHandler).ok_or(Error::INVALID_ARGUMENT)
});

impl SignalHandler {
    pub fn bind(self, data: *mut c_void) -> impl Fn(i64) -> bool + Send {
        let data = data as usize;
        // SAFETY: the API lets any thread call the function until it returns false.
        move |value| unsafe { (self.0)(value, data as *mut c_void) }
    }
}

impl AsyncFunction {
    pub fn bind(self, data: *mut c_void) -> impl Fn() + Send {
        let data = data as usize;
        // SAFETY: the API lets any thread call the function.
        move || unsafe { (self.0)(data as *mut c_void) }
    }
}

impl FreeCallback {
    pub fn address(&self) -> usize {
        self.0 as usize
    }

    pub fn bind(self, address: *mut c_void, data: *mut c_void) -> impl FnOnce() + Send {
        let address = address as usize;
        let data = data as usize;
        // SAFETY: the API lets the thread that frees the memory call the function.
        move || unsafe { (self.0)(address as *mut c_void, data as *mut c_void) }
    }
}

impl Argument for Option<ListAllocator> {
    type C = <ListAllocator as Argument>::C;

    unsafe fn from_c(function: Self::C) -> Result<Self> {
        Ok(function.map(ListAllocator))
    }
}

impl ListAllocator {
    /// Returns the address of the copy, which is null for an empty list.
    pub fn copy<T: Copy>(self, items: &[T]) -> Result<*mut T> {
        if items.is_empty() {
            return Ok(std::ptr::null_mut());
        }
        // SAFETY: see `from_c`.
        let memory = unsafe { (self.0)(size_of_val(items)) };
        if memory.is_null() {
            return Err(Error::OUT_OF_RESOURCES);
        }
        // SAFETY: the function has provided that many new bytes.
        unsafe { memory.copy_from_nonoverlapping(items.as_ptr().cast(), size_of_val(items)) };
        Ok(memory.cast())
    }
}
