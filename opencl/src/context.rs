//! Contexts.

use crate::device::Device;
use crate::error::{Result, require};
use crate::handle::{Handle, Object, Raw, object};
use crate::shared_memory::SharedMemory;
use gangway_host::sync::lock_briefly;
use opencl_sys::{CL_INVALID_CONTEXT, CL_INVALID_DEVICE, cl_context_properties};
use std::ffi::CStr;
use std::sync::{Arc, Mutex};

/// Hears of errors that no call could return.
pub type Listener = Box<dyn Fn(&CStr) + Send + Sync>;

pub struct Context {
    /// At least one, and none twice.
    pub devices: Vec<Arc<Device>>,
    /// As the program gave them, with the zero at their end.
    pub properties: Vec<cl_context_properties>,
    pub destructors: Destructors,
    pub shared_memory: SharedMemory,
    listener: Option<Listener>,
    handle: Handle<Context>,
}

object!(Context, CL_INVALID_CONTEXT);

impl Context {
    pub fn new(
        devices: Vec<Arc<Device>>,
        properties: &[cl_context_properties],
        listener: Option<Listener>,
    ) -> Arc<Self> {
        Arc::new(Context {
            devices,
            properties: properties.to_vec(),
            destructors: Default::default(),
            shared_memory: Default::default(),
            listener,
            handle: Default::default(),
        })
    }

    /// For what all of its devices have alike, which is all but their compute units.
    pub fn device(&self) -> &Device {
        &self.devices[0]
    }

    pub fn require_device(&self, device: &Arc<Device>) -> Result {
        require(self.devices.iter().any(|own| Arc::ptr_eq(own, device)), CL_INVALID_DEVICE)
    }

    /// The device that a query means, for which null will do if there is only one.
    pub fn queried_device(&self, raw: Raw) -> Result<Arc<Device>> {
        if let ([only], true) = (&self.devices[..], raw.is_null()) {
            return Ok(only.clone());
        }
        let device = Device::from_raw(raw)?;
        self.require_device(&device).map(|()| device)
    }

    /// Objects work together only within one context.
    pub fn require_same(&self, other: &Context) -> Result {
        require(std::ptr::eq(self, other), CL_INVALID_CONTEXT)
    }

    pub fn report(&self, error: &CStr) {
        self.listener.iter().for_each(|listener| listener(error));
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
        lock_briefly(&self.0).push(Box::new(callback));
    }

    /// The last comes first.
    pub fn run(&self, object: Raw) {
        let callbacks = std::mem::take(&mut *lock_briefly(&self.0));
        callbacks.into_iter().rev().for_each(|callback| callback(object));
    }
}
