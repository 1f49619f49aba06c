//! AMD's machine code for gfx1030.
//!
//! `flow` follows a kernel's branches and calls, and `decode` reads its instructions with the `table`. `lift` makes IR of
//! them as they are, with the `alu`'s arithmetic, and `recover` brings that to the form that a source would have given.

mod alu;
mod decode;
mod flow;
mod lift;
mod outline;
mod recover;
mod table;

pub use outline::{signature, usual_group_size};
#[cfg(test)]
pub use recover::named_pass;
pub use table::amdgpu_instructions;

use super::lines::Lines;
use crate::error::one_line;
use crate::ir::{KernelSource, ObjectData, Rounding, Routine, Segment, Unit};
use crate::opt::promote::demote;
use crate::{Error, Options, Result};
use flow::Flow;
use gangway_code_object::amdgpu::{Kernel, Object};
use recover::Dispatches;

/// Compilers align nothing on the stack to more without computing that themselves.
const PRIVATE_ALIGNMENT: u32 = 16;

/// A unit with some of the code object's kernels.
pub fn lower(object: &Object, kernels: &[usize], options: &Options) -> Result<Unit> {
    let parse = if options.check { Lines::parse_callers } else { Lines::parse };
    let lines = parse(object.bytes()).unwrap_or_else(|error| {
        log::info!("going on without source lines: {error}");
        Lines::default()
    });
    let mut unit = Unit::new(Rounding::Nearest);
    unit.has_one_barrier = true;
    unit.is_machine_code = true;
    for kernel in kernels.iter().map(|&number| &object.kernels[number]) {
        let place = format!("kernel {}", one_line(&kernel.metadata.name));
        add_kernel(&mut unit, object, kernel, &lines, options).map_err(|error| error.within(&place))?;
    }
    if options.check {
        crate::check::mark_unit(&mut unit);
    }
    Ok(unit)
}

fn add_kernel(unit: &mut Unit, object: &Object, kernel: &Kernel, lines: &Lines, options: &Options) -> Result<()> {
    if !kernel.descriptor.has_waves_of_32 {
        return Err(Error::Failed("wave64 is not supported: build without -mwavefrontsize64".into()));
    }
    let flow = Flow::explore(object, kernel.entry)?;
    let size = kernel.descriptor.private_segment_size.into();
    let private = ObjectData { segment: Segment::Private, size, alignment: PRIVATE_ALIGNMENT, is_local: true };
    let private = unit.objects.push(private);
    let lifted = lift::lift(kernel, &flow, private, lines, unit, options.check)?;
    let group_size = options.variant.as_ref().and_then(|variant| variant.whole_groups);
    let dispatches = Dispatches { kernel, have_whole_groups: group_size.is_some(), group_size };
    let mut recovered = recover::recover(lifted, &dispatches, options)?;
    // Inlining takes functions whose blocks have no parameters.
    demote(&mut recovered.function);
    let function = unit.routines.push(Routine { name: kernel.metadata.name.clone(), function: recovered.function });
    let mut source = KernelSource { has_whole_waves: recovered.has_whole_waves, ..outline::source(kernel, function) };
    source.directives.required_workgroup_size = recovered.group_size;
    unit.kernels.push(source);
    Ok(())
}
