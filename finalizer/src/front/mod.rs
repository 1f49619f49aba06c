//! The front ends, which read modules and lower them to the IR.
//!
//! `brig` is for HSAIL. `llvm` and `spirv` are for OpenCL, and share `common` and `builtins`.

pub mod amdgpu;
pub mod brig;
mod builtins;
pub mod common;
pub mod llvm;
pub mod spirv;
