//! Fallback code: scalar and unoptimized, so that it is quick to make.
//!
//! A program's binary has to run without a compiler. But libraries ask for the binary of every program that they build,
//! only to cache it, and then use a few of its kernels. So a large program's binary gets fallback code for the kernels
//! that are not compiled yet. That runs only where there is no compiler to make the real code when it is needed.

use crate::ir::Unit;
use crate::translation::{Translator, plan_kernel};
use crate::{Options, Result, Translation, outline};
use gangway_code_object::{Debug, Kernel, Metadata};

/// A program whose remaining kernels take up to this many milliseconds gets no fallback code.
const AFFORDABLE_MILLISECONDS: u64 = 1000;
/// Nor does one with so few kernels, since it will need them.
const FEW_KERNELS: usize = 2;
/// Inlining makes less C of small functions, and more of a kernel with over this many instructions.
const MAX_INLINED_INSTRUCTIONS: usize = 100_000;

/// `remaining_milliseconds` is the estimate for compiling the kernels that have no code yet.
pub fn is_wanted(program: &Metadata, remaining_milliseconds: u64, options: &Options) -> bool {
    let is_large = remaining_milliseconds > AFFORDABLE_MILLISECONDS && program.kernels.len() > FEW_KERNELS;
    options.vectorize && !options.check && options.full_binaries.map_or(is_large, |is_full| !is_full)
}

/// Adds all of the unit's kernels to the metadata.
pub fn translate(unit: &Unit, metadata: Metadata, options: &Options) -> Result<Translation> {
    let inlining = Options { vectorize: false, ..options.clone() };
    // The passes keep all calls for a debugger. The C is printed without what else one needs.
    let calling = Options { debug: Debug::Full, ..inlining.clone() };
    let mut translator = Translator::new(unit, metadata, options, false);
    for (number, source) in unit.kernels.iter().enumerate() {
        let is_small = outline::inlined_size(unit, source.function) <= MAX_INLINED_INSTRUCTIONS;
        let mut plan = plan_kernel(unit, source, if is_small { &inlining } else { &calling })?;
        // What the driver learns of this code must not decide the work-groups of the real one.
        plan.ignores_groups = false;
        let entry = format!("gangway_fallback{number}");
        translator.add_planned(
            source,
            Kernel { entry, is_fallback: true, ..outline::signature(source, number) },
            &plan,
        )?;
    }
    Ok(translator.finish())
}
