//! Waiting on several signals, and having the runtime wait.

use super::callback::{AsyncFunction, SignalHandler};
use crate::argument::{Array, Mutable, Out, require};
use crate::boundary::Outcome;
use crate::{entry_point, enums};
use gangway_runtime::{Awaited, Condition, Error, Event, Result, Runtime, Signal};
use hsa_sys::*;
use std::collections::HashSet;
use std::ffi::c_void;

#[entry_point(makes)]
fn hsa_amd_signal_create(
    runtime: &Runtime,
    value: i64,
    consumer_count: u32,
    consumers: Array<hsa_agent_t>,
    attributes: u64,
    signal: Out<hsa_signal_t>,
) -> Result<()> {
    if attributes & u64::from(HSA_AMD_SIGNAL_IPC) != 0 {
        return Err(Error::GENERIC.because("signals cannot be shared between processes"));
    }
    require(attributes & !u64::from(HSA_AMD_SIGNAL_AMD_GPU_ONLY) == 0)?;
    let consumers = consumers.read(consumer_count as usize)?;
    require(consumers.iter().collect::<HashSet<_>>().len() == consumers.len())?;
    signal.set(hsa_signal_t { handle: runtime.create_signal(value)? })
}

/// The index of the signal that met its condition. C gets `UINT32_MAX` if none did.
impl Outcome for Result<Option<usize>> {
    type C = u32;

    fn into_c(self) -> u32 {
        let index = self.inspect_err(|error| log::warn!("ignoring a call: {error}")).ok().flatten();
        index.map_or(u32::MAX, |index| index as u32)
    }

    fn failure(error: Error) -> Self {
        Err(error)
    }
}

#[entry_point]
fn hsa_amd_signal_wait_any(
    count: u32,
    signals: Mutable<hsa_signal_t>,
    conditions: Mutable<hsa_signal_condition_t>,
    operands: Mutable<i64>,
    timeout: u64,
    hint: hsa_wait_state_t,
    found: Option<Out<i64>>,
) -> Result<Option<usize>> {
    let awaited = read_awaited(count, &signals.0, &conditions.0, &operands.0)?;
    let Some((index, value)) = Awaited::wait_any(&awaited, timeout, hint == HSA_WAIT_STATE_ACTIVE) else {
        return Ok(None);
    };
    found.map_or(Ok(()), |found| found.set(value))?;
    Ok(Some(index))
}

#[entry_point]
fn hsa_amd_signal_wait_all(
    count: u32,
    signals: Mutable<hsa_signal_t>,
    conditions: Mutable<hsa_signal_condition_t>,
    operands: Mutable<i64>,
    timeout: u64,
    hint: hsa_wait_state_t,
    found: Option<Out<i64>>,
) -> Result<Option<usize>> {
    let awaited = read_awaited(count, &signals.0, &conditions.0, &operands.0)?;
    let Some(values) = Awaited::wait_all(&awaited, timeout, hint == HSA_WAIT_STATE_ACTIVE) else {
        return Ok(None);
    };
    found.map_or(Ok(()), |found| found.set_all(&values))?;
    Ok(Some(0))
}

fn read_awaited(
    count: u32,
    signals: &Array<hsa_signal_t>,
    conditions: &Array<hsa_signal_condition_t>,
    operands: &Array<i64>,
) -> Result<Vec<Awaited>> {
    require(count != 0)?;
    let count = count as usize;
    let tests = conditions.read(count)?.into_iter().zip(operands.read(count)?);
    let awaited = signals.read(count)?.into_iter().zip(tests).map(|(signal, (condition, operand))| {
        Ok(Awaited { signal: Signal::from_handle(signal.handle)?, condition: enums::parse(condition)?, operand })
    });
    awaited.collect()
}

#[entry_point]
fn hsa_amd_signal_value_pointer(_: &Runtime, signal: Signal, value: Out<*mut i64>) -> Result<()> {
    value.set(signal.expose_value())
}

#[entry_point(makes)]
fn hsa_amd_signal_async_handler(
    runtime: &Runtime,
    signal: Signal,
    condition: Condition,
    operand: i64,
    handler: SignalHandler,
    data: *mut c_void,
) -> Result<()> {
    let handler = handler.bind(data);
    runtime.handlers.watch(vec![Awaited { signal, condition, operand }], move |event| match event {
        Event::Met(value) => handler(value),
        Event::Abandoned => false,
    })
}

#[entry_point(makes)]
fn hsa_amd_async_function(runtime: &Runtime, function: AsyncFunction, data: *mut c_void) -> Result<()> {
    let function = function.bind(data);
    runtime.handlers.watch(Vec::new(), move |_| {
        function();
        false
    })
}
