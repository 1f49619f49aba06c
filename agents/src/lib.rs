//! The CPU agent.
//!
//! Each queue has a thread, its packet processor, which checks a packet (`dispatch`), decides how to cut it and
//! whether it is worth sharing (`policy`), and runs its work-groups (`job`) with or without the help of the `pool`.
//! Workers also take the packets that may `overlap` with it.
//! Every thread that runs kernels has a `worker`. Generated code calls back into the `services`, the first of which
//! walks through a chunk of `groups`. A checked kernel tells all that it does to `check`.

mod amdgpu;
mod check;
mod claims;
mod combine;
mod coroutines;
mod cpu;
mod discover;
mod dispatch;
mod float_mode;
mod grid;
mod groups;
mod host;
mod images;
mod job;
mod library;
mod limits;
mod line;
mod loader;
mod machine;
mod meetings;
mod overlap;
mod policy;
mod pool;
mod pools;
mod print;
mod processor;
mod report;
mod requests;
mod residency;
mod rounds;
mod services;
mod slices;
mod stacks;
mod timeline;
mod tuner;
mod variants;
mod wave_slots;
mod worker;

pub use discover::discover;
