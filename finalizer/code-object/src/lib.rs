//! What the finalizer, the runtime and the agents agree on: the code object format and the kernel ABI.
#![forbid(unsafe_code)]

pub mod abi;
mod container;
mod metadata;
mod target;

pub use container::{CodeObject, Error, FORMAT_VERSION, SECTION, Section};
pub use metadata::*;
pub use target::Target;
