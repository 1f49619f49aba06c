//! Filling memory, and copying it on a thread of the runtime's.

use crate::argument::{Array, Out, require};
use crate::entry_point;
use gangway_runtime::{AgentId, Awaited, Condition, Error, Event, Result, Runtime, Signal, wait};
use hsa_sys::*;
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

#[entry_point]
fn hsa_amd_memory_fill(runtime: &Runtime, address: *mut c_void, value: u32, count: usize) -> Result<()> {
    let words = address.cast::<u32>();
    require(!words.is_null() && words.is_aligned())?;
    if count == 0 {
        return Ok(());
    }
    let size = count.saturating_mul(size_of::<u32>());
    let _block = runtime.find_block(address.addr(), size).ok_or(Error::INVALID_ALLOCATION)?;
    // SAFETY: the words are aligned, and inside an allocation that `_block` keeps or a range that the program locked.
    unsafe { std::slice::from_raw_parts_mut(words, count) }.fill(value);
    Ok(())
}

#[entry_point(makes)]
#[expect(clippy::too_many_arguments, reason = "the API has them")]
fn hsa_amd_memory_async_copy(
    runtime: &Runtime,
    to: *mut c_void,
    _: AgentId,
    from: *const c_void,
    _: AgentId,
    size: usize,
    dependency_count: u32,
    dependencies: Array<hsa_signal_t>,
    completion: hsa_signal_t,
) -> Result<()> {
    Transfer::of_bytes(to, from, size)?.submit(runtime, &dependencies.read(dependency_count as usize)?, completion)
}

#[entry_point]
fn hsa_amd_memory_copy_engine_status(_: AgentId, _: AgentId, engines: Out<u32>) -> Result<()> {
    engines.set(HSA_AMD_SDMA_ENGINE_0)
}

#[entry_point(makes)]
#[expect(clippy::too_many_arguments, reason = "the API has them")]
fn hsa_amd_memory_async_copy_on_engine(
    runtime: &Runtime,
    to: *mut c_void,
    _: AgentId,
    from: *const c_void,
    _: AgentId,
    size: usize,
    dependency_count: u32,
    dependencies: Array<hsa_signal_t>,
    completion: hsa_signal_t,
    engine: hsa_amd_sdma_engine_id_t,
    _insists: bool,
) -> Result<()> {
    require(engine == HSA_AMD_SDMA_ENGINE_0)?;
    Transfer::of_bytes(to, from, size)?.submit(runtime, &dependencies.read(dependency_count as usize)?, completion)
}

#[entry_point]
#[expect(clippy::too_many_arguments, reason = "the API has them")]
fn hsa_amd_memory_async_copy_rect(
    runtime: &Runtime,
    to: Array<hsa_pitched_ptr_t>,
    to_offset: Array<hsa_dim3_t>,
    from: Array<hsa_pitched_ptr_t>,
    from_offset: Array<hsa_dim3_t>,
    range: Array<hsa_dim3_t>,
    _: AgentId,
    direction: hsa_amd_copy_direction_t,
    dependency_count: u32,
    dependencies: Array<hsa_signal_t>,
    completion: hsa_signal_t,
) -> Result<()> {
    require(direction <= hsaDeviceToDevice)?;
    let size = read_sizes(&range)?;
    let [to, from] = [(to, to_offset), (from, from_offset)]
        .map(|(memory, offset)| Rows::of_box(memory.first()?, read_sizes(&offset).ok()?, size));
    let (to, from) = to.zip(from).ok_or(Error::INVALID_ARGUMENT)?;
    Transfer { to, from, size }.submit(runtime, &dependencies.read(dependency_count as usize)?, completion)
}

fn read_sizes(sizes: &Array<hsa_dim3_t>) -> Result<[usize; 3]> {
    let hsa_dim3_t { x, y, z } = sizes.first().ok_or(Error::INVALID_ARGUMENT)?;
    Ok([x, y, z].map(|size| size as usize))
}

/// Where the rows of one side of a copy are.
struct Rows {
    start: usize,
    pitch: usize,
    slice: usize,
}

impl Rows {
    /// `None` if the box sticks out of a row, a layer or the address space. One layer needs no slice size.
    fn of_box(memory: hsa_pitched_ptr_t, [x, y, z]: [usize; 3], [width, height, depth]: [usize; 3]) -> Option<Rows> {
        let hsa_pitched_ptr_t { base, pitch, slice } = memory;
        let layer = (y + height).checked_mul(pitch)?;
        (base as usize).checked_add(layer)?.checked_add((z + depth).checked_mul(slice)?)?;
        let fits = !base.is_null() && x + width <= pitch && (layer <= slice || z + depth <= 1);
        fits.then(|| Rows { start: base as usize + x + y * pitch + z * slice, pitch, slice })
    }

    fn row(&self, y: usize, z: usize) -> *mut u8 {
        (self.start + y * self.pitch + z * self.slice) as *mut u8
    }
}

/// A copy between two places that the program has named in a call.
struct Transfer {
    to: Rows,
    from: Rows,
    /// Bytes, rows and layers.
    size: [usize; 3],
}

impl Transfer {
    fn of_bytes(to: *mut c_void, from: *const c_void, size: usize) -> Result<Transfer> {
        require(!to.is_null() && !from.is_null())?;
        let [to, from] = [to as usize, from as usize].map(|start| Rows { start, pitch: 0, slice: 0 });
        Ok(Transfer { to, from, size: [size, 1, 1] })
    }

    fn submit(self, runtime: &Runtime, dependencies: &[hsa_signal_t], completion: hsa_signal_t) -> Result<()> {
        require(completion.handle != 0)?;
        run_after(runtime, dependencies, completion, move || self.copy())
    }

    fn copy(&self) {
        let [width, height, depth] = self.size;
        for (y, z) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))) {
            // SAFETY: the API has the program keep both sides valid, and leave them alone, until the copy completes.
            unsafe { self.to.row(y, z).copy_from(self.from.row(y, z), width) }
        }
    }
}

/// Has the thread of copies do some work once each dependency has been 0. The completion signal may be null.
pub fn run_after(
    runtime: &Runtime,
    dependencies: &[hsa_signal_t],
    completion: hsa_signal_t,
    work: impl Fn() + Send + 'static,
) -> Result<()> {
    if completion.handle != 0 {
        Signal::from_handle(completion.handle)?;
    }
    let awaited = dependencies.iter().map(|signal| {
        Ok(Awaited { signal: Signal::from_handle(signal.handle)?, condition: Condition::Equal, operand: 0 })
    });
    let is_profiled = runtime.profiles_copies.load(Relaxed);
    runtime.copies.watch(awaited.collect::<Result<_>>()?, move |event| {
        let start = is_profiled.then(wait::now);
        if let Event::Met(_) = event {
            work();
        }
        // The program may have destroyed the signal by now, and its slot may be another's.
        match (Signal::from_handle(completion.handle), event) {
            (Ok(signal), Event::Met(_)) => signal.complete(start),
            (Ok(signal), Event::Abandoned) => _ = signal.exchange(-1),
            (Err(_), _) if completion.handle == 0 => {}
            (Err(_), _) => log::warn!("a copy's completion signal was destroyed before the copy ended"),
        }
        false
    })
}
