//! Signal groups.

use crate::argument::{Array, Out, checked, require};
use crate::{entry_point, enums, handles};
use gangway_runtime::{Condition, Result, Runtime, SignalGroup};
use hsa_sys::*;
use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;

checked!(Arc<SignalGroup>, |group: hsa_signal_group_t| Runtime::current()?.extension_table().get(group.handle));

/// A list that may be neither empty nor have repeats.
fn set<T: Copy + Eq + Hash>(items: Array<T>, count: u32) -> Result<Vec<T>> {
    let items = items.read(count as usize)?;
    require(!items.is_empty() && items.iter().collect::<HashSet<_>>().len() == items.len())?;
    Ok(items)
}

#[entry_point(makes)]
fn hsa_signal_group_create(
    runtime: &Runtime,
    signal_count: u32,
    signals: Array<hsa_signal_t>,
    consumer_count: u32,
    consumers: Array<hsa_agent_t>,
    group: Out<hsa_signal_group_t>,
) -> Result<()> {
    let signals = set(signals, signal_count)?;
    let consumers = set(consumers, consumer_count)?;
    let new = SignalGroup::new(signals.iter().map(|signal| signal.handle).collect())?;
    consumers.into_iter().try_for_each(|agent| handles::find_agent(agent).map(drop))?;
    group.set(hsa_signal_group_t { handle: runtime.extension_table::<SignalGroup>().insert(new) })
}

#[entry_point]
fn hsa_signal_group_destroy(runtime: &Runtime, group: hsa_signal_group_t) -> Result<()> {
    runtime.extension_table::<SignalGroup>().remove(group.handle).map(drop)
}

#[entry_point(wait_any)]
fn hsa_signal_group_wait_any(
    group: Arc<SignalGroup>,
    conditions: Array<hsa_signal_condition_t>,
    operands: Array<i64>,
    hint: hsa_wait_state_t,
    signal: Out<hsa_signal_t>,
    value: Out<i64>,
) -> Result<()> {
    let count = group.handles.len();
    let pairs = conditions.read(count)?.into_iter().zip(operands.read(count)?);
    let conditions = pairs.map(|(condition, operand)| Ok((enums::parse::<Condition>(condition)?, operand)));
    let (handle, seen) = group.wait_any(&conditions.collect::<Result<Vec<_>>>()?, hint == HSA_WAIT_STATE_ACTIVE)?;
    signal.set(hsa_signal_t { handle })?;
    value.set(seen)
}
