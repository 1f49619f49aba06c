//! Turns modules of BRIG, SPIR-V and LLVM IR into native code objects.
//!
//! `front` reads modules and lowers them to the `ir`, the `pipeline` makes gangs of each kernel, `back` prints C, and the
//! `toolchain` compiles it.
#![forbid(unsafe_code)]

mod analysis;
mod back;
mod error;
mod front;
mod gang;
mod ir;
mod limits;
mod lower;
mod math;
mod module;
mod opt;
mod options;
mod pipeline;
mod program;
mod report;
mod toolchain;

pub use error::{Error, Result};
pub use gangway_code_object::Debug;
pub use module::Module;
pub use options::{Options, Switches};
pub use program::{Program, Translation, finalize_again, finalize_variant};
pub use report::{Place, Remark, Remarkable, Report};
pub use toolchain::{Cache, Usage, opencl};
