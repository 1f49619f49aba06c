//! Contexts.

use super::argument::{Notify, Properties};
use super::prelude::*;
use crate::context::Listener;

type Report = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

fn check(properties: &Properties<cl_context_properties>) -> Result {
    properties.pairs().ok_or(CL_INVALID_PROPERTY)?.iter().try_for_each(|&[name, value]| match name {
        CL_CONTEXT_PLATFORM => require(value as Raw == Platform::raw(), CL_INVALID_PLATFORM),
        CL_CONTEXT_INTEROP_USER_SYNC => require(value == 0 || value == 1, CL_INVALID_PROPERTY),
        _ => Err(CL_INVALID_PROPERTY),
    })
}

fn listener(report: Callback<Report>) -> Option<Listener> {
    let (function, data) = report.get()?;
    // SAFETY: the program gave the function and its data for this call.
    Some(Box::new(move |error| unsafe { function(error.as_ptr(), std::ptr::null(), 0, data as *mut c_void) }))
}

#[entry_point]
fn clCreateContext(
    properties: Properties<cl_context_properties>,
    devices: List<Raw>,
    report: Callback<Report>,
) -> Created<Arc<Context>> {
    check(&properties)?;
    Ok(Context::new(devices.not_empty()?.devices()?, properties.0, listener(report)))
}

#[entry_point]
fn clCreateContextFromType(
    properties: Properties<cl_context_properties>,
    types: cl_device_type,
    report: Callback<Report>,
) -> Created<Arc<Context>> {
    check(&properties)?;
    Ok(Context::new(vec![Device::of_type(types)?.clone()], properties.0, listener(report)))
}

#[entry_point]
fn clGetContextInfo(context: Arc<Context>, name: cl_context_info, info: Info) -> Result {
    match name {
        CL_CONTEXT_REFERENCE_COUNT => info.set(context.references()),
        CL_CONTEXT_NUM_DEVICES => info.set(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => info.set_devices(&context.devices),
        CL_CONTEXT_PROPERTIES => info.set_all(&context.properties),
        _ => Err(CL_INVALID_VALUE),
    }
}

#[entry_point]
fn clSetContextDestructorCallback(context: Arc<Context>, callback: Callback<Notify>) -> Result {
    callback.closure().map(|callback| context.destructors.add(callback)).ok_or(CL_INVALID_VALUE)
}
