//! What is known of a code object's kernels before any instruction is read.

use crate::ir::{FunctionId, KernelSource};
use gangway_code_object::amdgpu::{self, WAVE_SIZE};
use gangway_code_object::collective::MAX_GROUP_ITEMS;
use gangway_code_object::{Argument, ControlDirectives, Kernel, Path, SymbolName};

/// The least that the API promises for a kernel's arguments.
const KERNARG_ALIGNMENT: u32 = 16;
const USUAL_ITEMS: u32 = 256;

/// A kernel's metadata, with the sizes of its segments as the code object has them.
pub fn signature(kernel: &amdgpu::Kernel, number: usize) -> Kernel {
    Kernel {
        private_segment_size: kernel.descriptor.private_segment_size,
        dynamic_callstack: kernel.descriptor.has_dynamic_stack,
        path: Path::Gangs,
        ..crate::outline::signature(&source(kernel, FunctionId::from_u32(0)), number)
    }
}

pub fn source(kernel: &amdgpu::Kernel, function: FunctionId) -> KernelSource {
    let metadata = &kernel.metadata;
    KernelSource {
        symbol: SymbolName { module: None, name: metadata.name.clone() },
        function,
        arguments: metadata.arguments.iter().map(argument).collect(),
        kernarg_size: metadata.kernarg_size,
        kernarg_alignment: metadata.kernarg_alignment.max(KERNARG_ALIGNMENT),
        // A GPU checks none of a kernel's promises, and HIP's own kernels break theirs.
        directives: ControlDirectives::default(),
        flushes: false,
        has_global_offset: false,
        attributes: String::new(),
        sub_group_size: WAVE_SIZE,
        requires_sub_group_size: true,
        has_whole_waves: false,
        is_constructor: false,
        placed_group_size: kernel.descriptor.group_segment_size,
    }
}

/// The size of work-group that a kernel is likely to get, for when no dispatch tells.
pub fn usual_group_size(kernel: &amdgpu::Kernel) -> [u32; 3] {
    let items = kernel.metadata.max_group_size.clamp(1, USUAL_ITEMS);
    let width = if kernel.descriptor.has_group_id[1] { items.min(USUAL_ITEMS.isqrt()) } else { items };
    let is_possible = |size: &[u32; 3]| {
        (1..=MAX_GROUP_ITEMS.into()).contains(&size.iter().fold(1, |items: u32, &side| items.saturating_mul(side)))
    };
    kernel.metadata.required_group_size.filter(is_possible).unwrap_or([width, items / width, 1])
}

fn argument(argument: &amdgpu::Argument) -> Argument {
    let &amdgpu::Argument { offset, size, .. } = argument;
    let type_name = if [2, 4, 8].contains(&size) { format!("u{}", 8 * size) } else { "u8".into() };
    Argument { name: argument.name.clone(), type_name, offset, size, declaration: None }
}
