//! AMD's extension. All agents share the host's memory and clock, so much of it only checks and keeps records.

pub mod attributes;
mod callback;
mod copy;
mod pointer;
mod pool;
mod profiling;
mod signal;
mod unit_mask;
mod unsupported;
