//! The front end for SPIR-V, as OpenCL uses it.
//!
//! [`Module`] indexes a module's declarations, `types` lays out its types, `link` resolves names between modules,
//! and `lower` turns kernels and the functions that they reach into IR.

mod instruction;
mod link;
mod lower;
mod module;
mod types;

pub use link::Linked;
pub use lower::lower;
pub use module::Module;

use crate::error::{invalid, unsupported};

/// The name of a type, a value, a block or a function within its module.
type Id = u32;
