//! Turns modules of BRIG, SPIR-V and LLVM IR into native code objects.
//!
//! `front` reads modules and lowers them to the `ir`, the `pipeline` makes gangs of each kernel, `back` prints C, and the
//! `toolchain` compiles it. A `program` goes that way whole, or only as far as its `outline` and then by `kernels`.
#![forbid(unsafe_code)]

mod analysis;
mod back;
mod check;
mod error;
mod fallback;
mod front;
mod gang;
mod ir;
mod kernels;
mod limits;
mod lower;
mod math;
mod module;
mod opt;
mod options;
mod outline;
mod pipeline;
mod program;
mod prune;
mod report;
mod target;
mod toolchain;
mod translation;

pub use error::{Error, Result};
pub use front::amdgpu::amdgpu_instructions;
pub use gangway_code_object::Debug;
pub use kernels::KernelFinalizer;
pub use module::Module;
pub use options::{Options, Switches};
pub use program::{Deferred, Program, finalize_again};
pub use report::{Place, Remark, Remarkable, Report};
pub use toolchain::{Cache, Environment, Usage, opencl};
pub use translation::Translation;
