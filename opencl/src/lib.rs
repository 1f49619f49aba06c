//! `libgangway_opencl.so`: an OpenCL 3.0 driver for the ICD loader.
//!
//! `api` has the entry points, which check their arguments and call the objects in the other modules. `schedule` runs
//! commands in order. The runtime is called only through `gangway_hsa`, which wraps the public HSA API.

// The driver has a copy of the library to itself, and calls it through `gangway_hsa`.
extern crate hsa_runtime64;

mod allocation;
mod api;
mod buffer;
mod context;
mod device;
mod dispatch;
mod error;
mod exit;
mod handle;
mod image;
mod kernel;
mod maps;
mod overlap;
mod partition;
mod program;
mod range;
mod rectangle;
mod sampler;
mod schedule;
mod shared_memory;
mod thread;
mod transfer;
