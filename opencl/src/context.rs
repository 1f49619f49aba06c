//! Contexts, and the shared virtual memory that belongs to them.

use crate::allocation::allocate;
use crate::device::Device;
use crate::error::Result;
use crate::handle::{Handle, Object, Raw, object};
use crate::thread::lock;
use gangway_hsa::Allocation;
use opencl_sys::{CL_INVALID_CONTEXT, cl_context_properties};
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// Hears of errors that no call could return.
pub type Listener = Box<dyn Fn(&CStr) + Send + Sync>;

pub struct Context {
    pub device: &'static Device,
    /// As the program gave them, with the zero at their end.
    pub properties: Vec<cl_context_properties>,
    pub destructors: Destructors,
    listener: Option<Listener>,
    svm: Mutex<BTreeMap<usize, Allocation>>,
    handle: Handle<Context>,
}

object!(Context, CL_INVALID_CONTEXT);

impl Context {
    pub fn new(device: &'static Device, properties: &[cl_context_properties], listener: Option<Listener>) -> Arc<Self> {
        Arc::new(Context {
            device,
            properties: properties.to_vec(),
            destructors: Default::default(),
            listener,
            svm: Default::default(),
            handle: Default::default(),
        })
    }

    /// Objects work together only within one context.
    pub fn require_same(&self, other: &Context) -> Result {
        crate::error::require(std::ptr::eq(self, other), CL_INVALID_CONTEXT)
    }

    pub fn report(&self, error: &CStr) {
        self.listener.iter().for_each(|listener| listener(error));
    }

    pub fn allocate_svm(&self, size: usize, alignment: usize) -> Result<usize> {
        let allocation = allocate(&self.device.agent, size, alignment)?;
        let start = allocation.range().start;
        lock(&self.svm).insert(start, allocation);
        Ok(start)
    }

    /// Returns whether an allocation started there.
    pub fn free_svm(&self, start: usize) -> bool {
        let allocation = lock(&self.svm).remove(&start);
        allocation.is_some()
    }

    /// The allocation that has this address in it.
    pub fn svm_around(&self, address: usize) -> Option<Range<usize>> {
        let before = lock(&self.svm).range(..=address).next_back().map(|(_, allocation)| allocation.range());
        before.filter(|range| range.contains(&address))
    }

    pub fn svm_count(&self) -> usize {
        lock(&self.svm).len()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.destructors.run(self.raw());
    }
}

type Destructor = Box<dyn FnOnce(Raw) + Send>;

/// The program's callbacks for the end of an object.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Destructor>>);

impl Destructors {
    pub fn add(&self, callback: impl FnOnce(Raw) + Send + 'static) {
        lock(&self.0).push(Box::new(callback));
    }

    /// The last comes first.
    pub fn run(&self, object: Raw) {
        let callbacks = std::mem::take(&mut *lock(&self.0));
        callbacks.into_iter().rev().for_each(|callback| callback(object));
    }
}
