//! Fallback code: scalar and unoptimized, so that it is quick to make.
//!
//! A program's binary has to run without a compiler. But libraries ask for the binary of every program that they build,
//! only to cache it, and then use a few of its kernels. So a large program's binary gets fallback code for the kernels
//! that are not compiled yet. That runs only where there is no compiler to make the real code when it is needed.

use crate::ir::Unit;
use crate::translation::{Translator, plan_kernel};
use crate::{Options, Result, Translation, outline};
use gangway_code_object::{Kernel, Metadata};

/// A program whose remaining kernels take up to this many milliseconds gets no fallback code.
const AFFORDABLE_MILLISECONDS: u64 = 1000;
/// Nor does one with so few kernels, since it will need them.
const FEW_KERNELS: usize = 2;
/// Nor does one with a kernel that takes longer than this. Its fallback code would not be quick to make either.
const MAX_KERNEL_MILLISECONDS: u32 = 20_000;

/// `remaining_milliseconds` is the estimate for compiling the kernels that have no code yet.
pub fn is_wanted(program: &Metadata, remaining_milliseconds: u64, options: &Options) -> bool {
    let pays = remaining_milliseconds > AFFORDABLE_MILLISECONDS
        && program.kernels.len() > FEW_KERNELS
        && program.kernels.iter().all(|kernel| kernel.compile_milliseconds <= MAX_KERNEL_MILLISECONDS);
    options.vectorize && !options.check && options.full_binaries.map_or(pays, |is_full| !is_full)
}

/// Adds all of the unit's kernels to the metadata.
pub fn translate(unit: &Unit, metadata: Metadata, options: &Options) -> Result<Translation> {
    let options = Options { vectorize: false, ..options.clone() };
    let mut translator = Translator::new(unit, metadata, &options, false);
    for (number, source) in unit.kernels.iter().enumerate() {
        let mut plan = plan_kernel(unit, source, &options)?;
        // What the driver learns of this code must not decide the work-groups of the real one.
        plan.ignores_groups = false;
        let entry = format!("gangway_fallback{number}");
        let signature = Kernel { entry, is_fallback: true, ..outline::signature(source, number) };
        translator.add_planned(source, signature, &plan)?;
    }
    Ok(translator.finish())
}
