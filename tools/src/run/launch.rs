//! Gives a kernel its arguments, and dispatches it.

use super::arguments::Value;
use super::memory::Memory;
use super::prepared::Prepared;
use super::trace::Trace;
use super::{crash, grid};
use crate::failure::{self, Printed, Status};
use crate::kernel::{self, Grid};
use crate::progress;
use anyhow::{Result, bail};
use gangway_code_object::abi::{MAX_ALIGNMENT, Reach};
use gangway_code_object::{Kernel, VariableSegment};
use gangway_finalizer::Switches;
use gangway_hsa::{Agent, Code, ReachKind, Reaches, Ring};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

/// Enough for any type of HSAIL, and of OpenCL.
const GROUP_ALIGNMENT: u32 = 16;
const LOCAL_ALIGNMENT: u32 = 128;

pub struct Launch<'a> {
    pub program: &'a Prepared,
    pub kernel: &'a Kernel,
    pub grid: Grid,
    /// Only for a kernel that has one.
    pub offset: Option<[u64; 3]>,
    pub repeat: u32,
}

/// A buffer argument.
struct Buffer<'a> {
    memory: Memory,
    /// What each run starts from, unless the buffer is unset, and in the end what the last run has left.
    bytes: &'a mut [u8],
    is_unset: bool,
}

fn is_checked() -> bool {
    Switches::read().is_ok_and(|switches| switches.check)
}

fn fault(what: &str, error: anyhow::Error) -> anyhow::Error {
    let fault = Status::Fault.because(format_args!("{what} did not finish: {error}"));
    if failure::is_printed(&error) { fault.context(Printed) } else { fault }
}

impl Launch<'_> {
    /// Each run starts from the buffers in `values`, which then get the last run's results. Returns each run's time.
    pub fn run(&mut self, values: &mut [Value], trace: Option<Trace>) -> Result<Vec<Duration>> {
        let target = self.program.metadata().target;
        if let Some(feature) = target.missing_feature() {
            bail!("this CPU lacks {feature}, which code for {} needs; choose another --target", target.name());
        }
        let agent = Agent::start()?;
        // Checks know the exact ends of an allocation, which fences would hide from them.
        let allocate = if is_checked() { Memory::new } else { Memory::fenced };
        let mut segment = vec![0; self.kernel.kernarg_segment_size as usize];
        let mut buffers = Vec::new();
        let mut reaches = Reaches::default();
        let offset = self.offset.into_iter().flatten().flat_map(u64::to_le_bytes);
        segment.iter_mut().zip(offset).for_each(|(slot, byte)| *slot = byte);
        for (argument, value) in self.kernel.arguments.iter().zip(values) {
            let slot = &mut segment[argument.offset as usize..][..argument.size as usize];
            let is_unset = matches!(value, Value::Unset(_));
            match value {
                Value::Bytes(bytes) => slot.copy_from_slice(bytes),
                Value::Group(size) => {
                    let start = self.reserve_group_memory(*size);
                    slot.copy_from_slice(&start.to_le_bytes());
                    let offsets = start as usize..start as usize + *size as usize;
                    reaches.add(argument.offset as usize, offsets, ReachKind::ReadWrite);
                }
                Value::Buffer(array) | Value::Unset(array) => {
                    let memory = allocate(&agent, array.bytes.len())?;
                    slot.copy_from_slice(&(memory.address() as u64).to_le_bytes());
                    reaches.add(argument.offset as usize, memory.addresses(), ReachKind::ReadWrite);
                    buffers.push(Buffer { memory, bytes: &mut array.bytes, is_unset });
                }
            }
        }
        grid::check_limits(&self.grid, self.kernel, &agent).map_err(|error| Status::Usage.because(error))?;
        if is_checked() && self.kernel.has_global_offset {
            let offset = segment.len().next_multiple_of(align_of::<Reach>());
            reaches.append_to(&mut segment, offset);
        }
        let mut kernarg = Memory::new(&agent, segment.len())?;
        kernarg.write(&segment);

        let code = progress::during(|| "Compiling".into(), || self.program.hand_to_runtime())?;
        let done = AtomicU32::new(0);
        let repeat = self.repeat;
        let status = || format!("Run {} of {repeat}", done.load(Ordering::Relaxed) + 1);
        let times = progress::during(status, || self.dispatch(&agent, &code, &kernarg, &mut buffers, &done, trace))?;
        buffers.iter_mut().for_each(|buffer| buffer.memory.read(buffer.bytes));
        Ok(times)
    }

    /// The offset of `size` more bytes. Sums that overflow stay too large for the agent.
    fn reserve_group_memory(&mut self, size: u32) -> u32 {
        let fixed = self.kernel.group_segment_size;
        let end = fixed.saturating_add(self.grid.dynamic_group_size);
        // No type is aligned to more than its size.
        let for_any_type = 1 << size.clamp(LOCAL_ALIGNMENT, MAX_ALIGNMENT as u32).ilog2();
        let alignment = if self.kernel.has_global_offset { for_any_type } else { GROUP_ALIGNMENT };
        let offset = end.checked_next_multiple_of(alignment).unwrap_or(u32::MAX);
        self.grid.dynamic_group_size = offset.saturating_add(size) - fixed;
        offset
    }

    fn dispatch(
        &self,
        agent: &Agent,
        code: &Code,
        kernarg: &Memory,
        buffers: &mut [Buffer<'_>],
        done: &AtomicU32,
        trace: Option<Trace>,
    ) -> Result<Vec<Duration>> {
        let name = self.kernel.symbol.to_string();
        let mut loaded = kernel::Kernel::load(agent, code, &name)?;
        let ring = Ring::new(agent, false)?;
        let mut times = Vec::new();
        let mut variables = self.program.metadata().variables.iter();
        let has_state = variables.any(|variable| variable.segment == VariableSegment::Global && !variable.is_const);
        let hint = match is_checked() {
            true => "the checks did not see it coming, so run it with --debug in gdb",
            false => "compare the grid with the buffers' sizes, or run it with --check to find the line",
        };
        trace.map(Trace::commit).transpose()?;
        crash::report_from_now_on(&name, hint);
        loaded.construct(agent).map_err(|error| fault("the constructors", error))?;
        for run in 0..self.repeat {
            done.store(run, Ordering::Relaxed);
            if has_state && run != 0 {
                loaded = kernel::Kernel::load(agent, code, &name)?;
                loaded.construct(agent).map_err(|error| fault("the constructors", error))?;
            }
            for buffer in buffers.iter_mut().filter(|buffer| !buffer.is_unset) {
                buffer.memory.write(buffer.bytes);
            }
            let start = Instant::now();
            // SAFETY: the arguments have the kernel's layout. That it stays within its buffers is the user's promise,
            // as with any program that they start, and `crash` reports it if it visibly does not.
            let result = unsafe { loaded.run(&ring, &self.grid, kernarg.address()) };
            times.push(start.elapsed());
            result.map_err(|error| fault(&format!("the kernel {name}"), error))?;
        }
        Ok(times)
    }
}
