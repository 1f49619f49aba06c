//! The front ends, which read modules and lower them to the IR.
//!
//! `brig` is for HSAIL. `llvm` and `spirv` are for OpenCL, and share `common` and `builtins`. `amdgpu` is for AMD's
//! machine code.

pub mod amdgpu;
pub mod brig;
mod builtins;
pub mod common;
mod lines;
pub mod llvm;
pub mod spirv;
