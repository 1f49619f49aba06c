//! AMD's machine code for gfx1030.

mod outline;

pub use outline::signature;

use crate::ir::Unit;
use crate::{Options, Result};
use gangway_code_object::amdgpu::Object;

/// A unit with some of the code object's kernels.
pub fn lower(_object: &Object, _kernels: &[usize], _options: &Options) -> Result<Unit> {
    crate::error::unsupported("AMD's machine code")
}
