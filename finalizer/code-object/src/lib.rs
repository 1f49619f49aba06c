//! What the finalizer, the runtime and the agents agree on: the code object format, the kernel ABI, and how to
//! spell a switch.
#![forbid(unsafe_code)]

pub mod abi;
pub mod amdgpu;
pub mod checks;
pub mod collective;
mod container;
mod metadata;
pub mod probe;
pub mod switch;
mod target;

pub use container::{CodeObject, Error, FORMAT_VERSION, SECTION, Section};
pub use metadata::*;
pub use target::Target;
