//! The objects of the HSA runtime, behind checked handles. Devices plug in through [`Agent`].

mod addresses;
mod agent;
mod block;
mod code;
mod compile;
mod consumer;
mod error;
mod executable;
pub mod findings;
mod group;
pub mod guard;
mod handle;
mod held_code;
mod image;
mod joins;
mod kernel;
mod life;
mod machine_code;
mod memory;
mod memory_hints;
mod packet;
mod platform;
pub mod poison;
mod queue;
mod ring;
mod runtime;
mod signal;
#[cfg(test)]
mod signal_tests;
mod slots;
pub mod supervisor;
mod symbol;
pub mod trace;
mod unit_mask;
mod virtual_memory;
pub mod wait;
mod watcher;
mod yielding;

pub use agent::{Agent, AgentId, Hardware, LoadedCode, Properties};
pub use block::Block;
pub use code::Code;
pub use compile::{Compilation, Compiled, Finalizer, note_parallel_work};
pub use consumer::Consumer;
pub use error::{Error, Result};
pub use executable::{Executable, LoadedObject};
pub use group::SignalGroup;
pub use handle::{Object, Table};
pub use held_code::{CodeSymbol, HeldCode, Reader};
pub use image::{HeldSampler, Image, Texels};
pub use kernel::Kernel;
pub use machine_code::{LoadedImage, MachineCode};
pub use memory::{PAGE, Region};
pub use memory_hints::{Hints, MemoryHints};
pub use packet::{Barrier, LongDispatch, Packet, ValueBarrier, dimensions};
pub use queue::{ErrorCallback, Queue};
pub use ring::QueueHeader;
pub use runtime::Runtime;
pub use signal::{Awaited, Condition, Signal};
pub use symbol::{Item, Symbol};
pub use virtual_memory::{Backing, VirtualMemory};
pub use watcher::{Event, Watcher};

// `ring` takes these from here, so that `runtime/models` can compile it without their crate.
use gangway_code_object::amdgpu::{GROUP_APERTURE, PRIVATE_APERTURE};
