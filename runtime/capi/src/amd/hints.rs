//! Hints for the program's own memory, which AMD calls the attributes of shared virtual memory.

use super::copy::run_after;
use crate::argument::{Array, InOut, Mutable, require};
use crate::{entry_point, handles};
use gangway_runtime::{AgentId, Error, Hints, PAGE, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;
use std::ops::Range;

type Pair = hsa_amd_svm_attribute_pair_t;

/// The driver's, as the logarithm of a number of pages.
const DEFAULT_GRANULARITY: u64 = 9;

/// The pages that hold some bytes.
fn pages(address: *mut c_void, size: usize) -> Result<Range<usize>> {
    require(!address.is_null() && size != 0)?;
    let end = address.addr().checked_add(size).and_then(|end| end.checked_next_multiple_of(PAGE));
    Ok(address.addr() / PAGE * PAGE..end.ok_or(Error::INVALID_ARGUMENT)?)
}

fn attribute(pair: Pair) -> Result<hsa_amd_svm_attribute_t> {
    pair.attribute.try_into().map_err(|_| Error::INVALID_ARGUMENT)
}

fn check_agent(handle: u64) -> Result<()> {
    handles::find_agent(hsa_agent_t { handle }).map(drop)
}

#[entry_point(makes)]
fn hsa_amd_svm_attributes_set(
    runtime: &Runtime,
    address: *mut c_void,
    size: usize,
    pairs: Mutable<Pair>,
    count: usize,
) -> Result<()> {
    let mut hints = Hints::new();
    for pair in pairs.0.read(count)? {
        let (key, value) = parse(pair)?;
        if hints.insert(key, value).is_some() {
            return Err(Error::INCOMPATIBLE_ARGUMENTS);
        }
    }
    runtime.memory_hints.set(pages(address, size)?, &hints);
    Ok(())
}

/// The entry of [`Hints`] that a pair stands for.
fn parse(pair: Pair) -> Result<((u32, u64), u64)> {
    let attribute = attribute(pair)?;
    let value = match attribute {
        HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE..=HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS => {
            check_agent(pair.value)?;
            return Ok(((HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, pair.value), pair.attribute));
        }
        HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG if pair.value <= HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED.into() => pair.value,
        HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY => pair.value,
        HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION if pair.value == 0 => 0,
        HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION => check_agent(pair.value).map(|()| pair.value)?,
        HSA_AMD_SVM_ATTRIB_READ_ONLY
        | HSA_AMD_SVM_ATTRIB_HIVE_LOCAL
        | HSA_AMD_SVM_ATTRIB_READ_MOSTLY
        | HSA_AMD_SVM_ATTRIB_GPU_EXEC => (pair.value != 0).into(),
        _ => return Err(Error::INVALID_ARGUMENT),
    };
    Ok(((attribute, 0), value))
}

#[entry_point]
fn hsa_amd_svm_attributes_get(
    runtime: &Runtime,
    address: *mut c_void,
    size: usize,
    pairs: InOut<Pair>,
    count: usize,
) -> Result<()> {
    let parts = runtime.memory_hints.get(pages(address, size)?);
    let answers = pairs.read(count)?.into_iter().map(|pair| answer(&parts, pair)).collect::<Result<Vec<_>>>()?;
    pairs.set_all(&answers)
}

/// Where the parts of a range disagree, the answer promises least.
fn answer(parts: &[Hints], pair: Pair) -> Result<Pair> {
    let attribute = attribute(pair)?;
    let values = |agent: u64, default: u64| {
        parts.iter().map(move |hints| hints.get(&(attribute, agent)).copied().unwrap_or(default))
    };
    let value = match attribute {
        HSA_AMD_SVM_ATTRIB_ACCESS_QUERY => {
            check_agent(pair.value)?;
            let access = values(pair.value, HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE.into());
            return Ok(Pair { attribute: common(access).unwrap_or(HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS.into()), ..pair });
        }
        HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG => {
            let models = values(0, HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED.into());
            common(models).unwrap_or(HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE.into())
        }
        HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY => values(0, DEFAULT_GRANULARITY).fold(u64::MAX, u64::min),
        HSA_AMD_SVM_ATTRIB_READ_ONLY..=HSA_AMD_SVM_ATTRIB_GPU_EXEC => common(values(0, 0)).unwrap_or(0),
        _ => return Err(Error::INVALID_ARGUMENT),
    };
    Ok(Pair { value, ..pair })
}

fn common(mut values: impl Iterator<Item = u64>) -> Option<u64> {
    values.next().filter(|&first| values.all(|other| other == first))
}

/// The pages are where every agent reaches them, so this only notes the agent and keeps the order of the signals.
#[entry_point(makes)]
fn hsa_amd_svm_prefetch_async(
    runtime: &Runtime,
    address: *mut c_void,
    size: usize,
    agent: AgentId,
    dependency_count: u32,
    dependencies: Array<hsa_signal_t>,
    completion: hsa_signal_t,
) -> Result<()> {
    let location = Hints::from([((HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION, 0), handles::agent(agent).handle)]);
    runtime.memory_hints.set(pages(address, size)?, &location);
    run_after(runtime, &dependencies.read(dependency_count as usize)?, completion, || {})
}
