//! Signals.

use crate::argument::{Array, Out, require};
use crate::entry_point;
use gangway_runtime::{Condition, Result, Runtime, Signal};
use hsa_sys::*;
use std::collections::HashSet;

#[entry_point(makes)]
fn hsa_signal_create(
    runtime: &Runtime,
    value: i64,
    consumer_count: u32,
    consumers: Array<hsa_agent_t>,
    signal: Out<hsa_signal_t>,
) -> Result<()> {
    let consumers = consumers.read(consumer_count as usize)?;
    require(consumers.iter().collect::<HashSet<_>>().len() == consumers.len())?;
    signal.set(hsa_signal_t { handle: runtime.create_signal(value)? })
}

#[entry_point]
fn hsa_signal_destroy(runtime: &Runtime, signal: hsa_signal_t) -> Result<()> {
    require(signal.handle != 0)?;
    runtime.destroy_signal(signal.handle)
}

#[entry_point(load)]
fn hsa_signal_load(signal: Signal) -> i64 {
    signal.load()
}

#[entry_point(store)]
fn hsa_signal_store(signal: Signal, value: i64) {
    signal.exchange(value);
}

#[entry_point(silent_store)]
fn hsa_signal_silent_store(signal: Signal, value: i64) {
    signal.store_silently(value);
}

#[entry_point(update)]
fn hsa_signal_exchange(signal: Signal, value: i64) -> i64 {
    signal.exchange(value)
}

#[entry_point(update)]
fn hsa_signal_cas(signal: Signal, expected: i64, value: i64) -> i64 {
    signal.compare_exchange(expected, value)
}

#[entry_point(update)]
fn hsa_signal_add(signal: Signal, value: i64) {
    signal.fetch_add(value);
}

#[entry_point(update)]
fn hsa_signal_subtract(signal: Signal, value: i64) {
    signal.fetch_sub(value);
}

#[entry_point(update)]
fn hsa_signal_and(signal: Signal, value: i64) {
    signal.fetch_and(value);
}

#[entry_point(update)]
fn hsa_signal_or(signal: Signal, value: i64) {
    signal.fetch_or(value);
}

#[entry_point(update)]
fn hsa_signal_xor(signal: Signal, value: i64) {
    signal.fetch_xor(value);
}

#[entry_point(load)]
fn hsa_signal_wait(signal: Signal, condition: Condition, operand: i64, timeout: u64, hint: hsa_wait_state_t) -> i64 {
    signal.wait(condition, operand, timeout, hint == HSA_WAIT_STATE_ACTIVE)
}
