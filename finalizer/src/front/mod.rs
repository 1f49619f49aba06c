//! The front ends, which read modules and lower them to the IR.

pub mod brig;
mod builtins;
pub mod spirv;
