//! Functions of the program's own that the library calls.

use crate::argument::{Argument, Value};
use gangway_runtime::{Error, ErrorCallback, Result};
use hsa_sys::{hsa_callback_data_t, hsa_queue_t, hsa_status_t};
use std::ffi::c_void;

/// The callback of an iteration, which takes a tuple's members and then the program's data.
pub struct Visitor<T: Visited>(T::Function);

pub trait Visited {
    type Function: Copy;

    /// # Safety
    ///
    /// The program gave this function together with this data.
    unsafe fn call(self, function: Self::Function, data: *mut c_void) -> hsa_status_t;
}

macro_rules! visited {
    ($($kind:ident $index:tt),*) => {
        impl<$($kind),*> Visited for ($($kind,)*) {
            type Function = unsafe extern "C" fn($($kind,)* *mut c_void) -> hsa_status_t;

            unsafe fn call(self, function: Self::Function, data: *mut c_void) -> hsa_status_t {
                // SAFETY: the caller's promise.
                unsafe { function($(self.$index,)* data) }
            }
        }
    };
}

visited!(A 0);
visited!(A 0, B 1);
visited!(A 0, B 1, C 2);

impl<T: Visited> Argument for Visitor<T> {
    type C = Option<T::Function>;

    unsafe fn from_c(function: Self::C) -> Result<Self> {
        function.map(Visitor).ok_or(Error::INVALID_ARGUMENT)
    }
}

impl<T: Visited> Visitor<T> {
    /// Stops at the first status other than success, and returns it. No lock may be held: callbacks call the API.
    pub fn visit(self, items: impl IntoIterator<Item = T>, data: *mut c_void) -> Result<()> {
        // SAFETY: see `from_c`.
        items.into_iter().try_for_each(|item| Error::check(unsafe { item.call(self.0, data) }))
    }
}

type ErrorFunction = unsafe extern "C" fn(hsa_status_t, *mut hsa_queue_t, *mut c_void);

/// A queue's error callback, if it has one.
pub struct ErrorHandler(Option<ErrorFunction>);

impl Argument for ErrorHandler {
    type C = Option<ErrorFunction>;

    unsafe fn from_c(function: Self::C) -> Result<Self> {
        Ok(ErrorHandler(function))
    }
}

impl ErrorHandler {
    pub fn bind(self, data: *mut c_void) -> Option<ErrorCallback> {
        let function = self.0?;
        let data = data as usize;
        // SAFETY: the API lets any thread call the function for as long as the queue exists.
        Some(Box::new(move |status, queue| unsafe { function(status, queue, data as *mut c_void) }))
    }
}

type AllocateFunction = unsafe extern "C" fn(usize, hsa_callback_data_t, *mut *mut c_void) -> hsa_status_t;

/// A function that provides memory for a result.
pub struct Allocator(AllocateFunction);

impl Argument for Allocator {
    type C = Option<AllocateFunction>;

    unsafe fn from_c(function: Self::C) -> Result<Self> {
        function.map(Allocator).ok_or(Error::INVALID_ARGUMENT)
    }
}

impl Allocator {
    /// Returns the address of the copy.
    pub fn copy(self, bytes: &[u8], data: hsa_callback_data_t) -> Result<*mut c_void> {
        let mut address = std::ptr::null_mut();
        // SAFETY: see `from_c`.
        Error::check(unsafe { (self.0)(bytes.len(), data, &mut address) })?;
        // SAFETY: the function has provided that many bytes.
        unsafe { Value::from_c(address) }.map_err(|_| Error::OUT_OF_RESOURCES)?.set_bytes(bytes)?;
        Ok(address)
    }
}

type AlignedAllocateFunction = unsafe extern "C" fn(usize, usize, *mut *mut c_void, *mut c_void) -> hsa_status_t;

/// A function that provides memory for a code object writer.
pub struct AlignedAllocator(AlignedAllocateFunction);

impl Argument for AlignedAllocator {
    type C = Option<AlignedAllocateFunction>;

    unsafe fn from_c(function: Self::C) -> Result<Self> {
        function.map(AlignedAllocator).ok_or(Error::INVALID_ARGUMENT)
    }
}

impl AlignedAllocator {
    /// Asks for the alignment of an ELF file's fields, which `malloc` gives.
    pub fn copy(&self, bytes: &[u8], data: *mut c_void) -> Result<()> {
        let mut address = std::ptr::null_mut();
        // SAFETY: the API lets the finalizer call the function for as long as its writer exists.
        Error::check(unsafe { (self.0)(bytes.len(), align_of::<u64>(), &mut address, data) })?;
        // SAFETY: the function has provided that many bytes.
        unsafe { Value::from_c(address) }.map_err(|_| Error::OUT_OF_RESOURCES)?.set_bytes(bytes)
    }
}
