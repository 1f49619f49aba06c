//! AMD's extension. All agents share the host's memory and clock, so much of it only checks and keeps records.

pub mod attributes;
mod callback;
mod copy;
mod events;
mod hints;
pub mod loader;
mod pointer;
mod pool;
mod profiling;
mod queue;
mod signal;
mod unsupported;
mod virtual_memory;
