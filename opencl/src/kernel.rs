//! Kernels and their arguments.

use crate::buffer::Buffer;
use crate::device::{ALIGNMENT, Device};
use crate::dispatch::{Dispatch, Kernarg};
use crate::error::{Result, because, require};
use crate::handle::{Handle, object};
use crate::overlap;
use crate::program::{Attachment, Compiled, KernelCode, Program};
use crate::range::NdRange;
use crate::sampler::Sampler;
use crate::schedule::Work;
use crate::shared_memory::{Uses, UsmKind};
use gangway_host::sync::lock_briefly;
use gangway_hsa::{Argument, ArgumentKind, ReachKind, Reaches};
use opencl_sys::*;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

/// The largest alignment that a type may have.
const MAX_TYPE_ALIGNMENT: usize = 4096;

pub struct Kernel {
    pub code: Arc<KernelCode>,
    arguments: Mutex<Arguments>,
    attachment: Attachment,
    handle: Handle<Kernel>,
}

object!(Kernel, CL_INVALID_KERNEL);

#[derive(Clone)]
struct Arguments {
    /// The kernarg segment, but for the offsets that each launch fills in.
    bytes: Vec<u8>,
    settings: Vec<Setting>,
    /// The USM that the program says it uses through other pointers.
    indirect: Uses,
}

#[derive(Clone)]
enum Setting {
    Missing,
    Bytes,
    /// An address other than null.
    Pointer(usize),
    /// Being an argument does not keep a buffer alive. Being launched does.
    Buffer(Weak<Buffer>),
    LocalSize(usize),
}

impl Arguments {
    /// The USM that a launch may use.
    fn uses(&self) -> Uses {
        let mut uses = self.indirect.clone();
        for setting in &self.settings {
            if let Setting::Pointer(address) = setting {
                uses.addresses.push(*address);
            }
        }
        uses
    }
}

impl Kernel {
    pub fn new(attachment: Attachment, code: Arc<KernelCode>) -> Arc<Kernel> {
        code.prefetch();
        let bytes = vec![0; code.kernarg_size];
        let settings = vec![Setting::Missing; code.arguments.len()];
        Arc::new(Kernel {
            code,
            arguments: Mutex::new(Arguments { bytes, settings, indirect: Uses::default() }),
            attachment,
            handle: Handle::default(),
        })
    }

    pub fn duplicate(&self) -> Arc<Kernel> {
        let copy = Kernel::new(self.attachment.clone(), self.code.clone());
        *lock_briefly(&copy.arguments) = lock_briefly(&self.arguments).clone();
        copy
    }

    pub fn program(&self) -> &Arc<Program> {
        self.attachment.program()
    }

    /// This waits for the compiler, if the kernel has not been needed before.
    pub fn compiled(&self) -> Result<&Compiled> {
        self.code.compiled(self.program().context.device().agent)
    }

    pub fn argument(&self, index: u32) -> Result<&Argument> {
        self.code.arguments.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)
    }

    fn set(&self, index: u32, bytes: &[u8], setting: Setting) -> Result {
        let offset = self.argument(index)?.offset;
        let mut arguments = lock_briefly(&self.arguments);
        arguments.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        arguments.settings[index as usize] = setting;
        Ok(())
    }

    pub fn set_bytes(&self, index: u32, bytes: &[u8]) -> Result {
        require(takes_size(self.argument(index)?, bytes.len()), CL_INVALID_ARG_SIZE)?;
        self.set(index, bytes, Setting::Bytes)
    }

    pub fn set_pointer(&self, index: u32, address: usize) -> Result {
        let setting = if address == 0 { Setting::Bytes } else { Setting::Pointer(address) };
        self.set(index, &address.to_ne_bytes(), setting)
    }

    pub fn set_indirect_addresses(&self, addresses: impl Iterator<Item = usize>) {
        lock_briefly(&self.arguments).indirect.addresses = addresses.collect();
    }

    pub fn set_indirect_access(&self, kind: UsmKind, is_allowed: bool) {
        lock_briefly(&self.arguments).indirect.kinds[kind as usize] = is_allowed;
    }

    /// `bits` is a buffer's address, or an image's handle.
    pub fn set_memory(&self, index: u32, buffer: &Arc<Buffer>, bits: u64) -> Result {
        self.program().context.require_same(&buffer.context)?;
        self.set(index, &bits.to_ne_bytes(), Setting::Buffer(Arc::downgrade(buffer)))
    }

    /// The bits say all that a kernel needs, so the sampler may be released at any time.
    pub fn set_sampler(&self, index: u32, sampler: &Sampler) -> Result {
        self.program().context.require_same(&sampler.context)?;
        self.set_bytes(index, &sampler.own.bits().to_ne_bytes())
    }

    pub fn set_local_size(&self, index: u32, size: usize) -> Result {
        require(size != 0, CL_INVALID_ARG_SIZE)?;
        self.set(index, &[], Setting::LocalSize(size))
    }

    /// The kernel's own local memory, and that of the arguments that are set.
    pub fn local_memory_size(&self) -> usize {
        let own = self.code.local_variables_size;
        let size = |setting: &Setting| if let Setting::LocalSize(size) = setting { *size } else { 0 };
        lock_briefly(&self.arguments).settings.iter().map(size).fold(own, usize::saturating_add)
    }

    /// A launch with the arguments as they are now, and the USM that it may use.
    pub fn launch(&self, device: &Device, range: &NdRange) -> Result<(Work, Uses)> {
        let code = &self.code;
        let agent = device.agent;
        let compiled = self.compiled()?;
        if let Some(constructor) = &code.constructor {
            constructor.run_once(agent)?;
        }
        let arguments = lock_briefly(&self.arguments);
        let mut kernarg = Kernarg::new(&arguments.bytes);
        let mut buffers = Vec::new();
        let mut group_segment_size = compiled.group_segment_size;
        for (argument, setting) in code.arguments.iter().zip(&arguments.settings) {
            match setting {
                Setting::Missing => return Err(CL_INVALID_KERNEL_ARGS),
                Setting::Bytes | Setting::Pointer(_) => {}
                Setting::Buffer(buffer) => buffers.push(buffer.upgrade().ok_or_else(|| self.released(argument))?),
                Setting::LocalSize(size) => {
                    debug_assert_eq!(argument.kind, ArgumentKind::Local);
                    let offset = group_segment_size.next_multiple_of(local_alignment(*size));
                    kernarg.write(argument.offset, &(offset as u32).to_ne_bytes());
                    group_segment_size = offset + size.min(&(agent.group_region.size + 1));
                }
            }
        }
        if group_segment_size > agent.group_region.size {
            let cause = format!("kernel {} needs more local memory than the device has", code.name);
            return Err(because(CL_OUT_OF_RESOURCES, cause));
        }
        let Some(grid) = range.grid(device, code, self.attachment.must_be_uniform)? else {
            return Ok((Work::nothing(), arguments.uses()));
        };
        if code.has_global_offset {
            kernarg.write(0, range.offset.map(usize::to_ne_bytes).as_flattened());
            kernarg.write(overlap::OFFSET, &overlap::describe(&self.reaches(&arguments)).to_ne_bytes());
        }
        if let Some(offset) = code.reaches_offset {
            kernarg = self.with_table_of_reaches(&kernarg, offset, &arguments.settings);
        }
        let dispatch = Dispatch {
            code: code.clone(),
            grid,
            kernarg,
            group_segment_size: group_segment_size as u32,
            private_segment_size: compiled.private_segment_size,
        };
        Ok((Work::Kernel { dispatch, _buffers: buffers }, arguments.uses()))
    }

    /// The addresses that the kernel may reach through each of its pointers to global or constant memory.
    fn reaches(&self, arguments: &Arguments) -> SmallVec<[Range<usize>; 8]> {
        let shared_memory = &self.program().context.shared_memory;
        let all = self.code.arguments.iter().zip(&arguments.settings);
        let pointers =
            all.filter(|(argument, _)| matches!(argument.kind, ArgumentKind::Global | ArgumentKind::Constant));
        let reach = |(_, setting): (&Argument, &Setting)| match setting {
            Setting::Buffer(buffer) => buffer.upgrade().map_or(0..0, |it| it.address..it.address + it.size),
            Setting::Pointer(address) => shared_memory.reach(*address).unwrap_or(overlap::ANYWHERE),
            Setting::Missing | Setting::Bytes | Setting::LocalSize(_) => 0..0,
        };
        pointers.map(reach).collect()
    }

    /// The kernarg segment for a checked kernel, which learns the bounds of its buffers and of its local arguments.
    #[cold]
    fn with_table_of_reaches(&self, kernarg: &Kernarg, offset: usize, settings: &[Setting]) -> Kernarg {
        let mut segment = kernarg.contents().to_vec();
        let mut reaches = Reaches::default();
        for (argument, setting) in self.code.arguments.iter().zip(settings) {
            match setting {
                Setting::Buffer(buffer) => {
                    if let Some(buffer) = buffer.upgrade().filter(|buffer| buffer.image.is_none()) {
                        buffer.add_reaches(argument.offset, &mut reaches);
                    }
                }
                Setting::LocalSize(size) => {
                    let pointer = segment[argument.offset..].first_chunk().expect("a local pointer has four bytes");
                    let start = u32::from_ne_bytes(*pointer) as usize;
                    reaches.add(argument.offset, start..start + size, ReachKind::ReadWrite);
                }
                Setting::Missing | Setting::Bytes | Setting::Pointer(_) => {}
            }
        }
        reaches.append_to(&mut segment, offset);
        Kernarg::new(&segment)
    }

    fn released(&self, argument: &Argument) -> cl_int {
        let cause =
            format!("argument {} of kernel {} is a memory object that was released", argument.name, self.code.name);
        because(CL_INVALID_MEM_OBJECT, cause)
    }
}

/// PoCL takes a vector of three without its padding too, so programs pass one so.
pub fn takes_size(argument: &Argument, size: usize) -> bool {
    let element = argument.type_name.strip_suffix('3').map(|name| name.strip_prefix('u').unwrap_or(name));
    let is_three = matches!(element, Some("char" | "short" | "int" | "long" | "float" | "double"));
    size == argument.size || is_three && size == argument.size / 4 * 3
}

/// An alignment that suits every type of which a local argument of this size can hold one.
///
/// The padding is less than the size, and the agent has twice the local memory that the device reports.
fn local_alignment(size: usize) -> usize {
    1 << size.clamp(ALIGNMENT, MAX_TYPE_ALIGNMENT).ilog2()
}
