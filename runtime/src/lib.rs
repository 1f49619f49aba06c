//! The objects of the HSA runtime, behind checked handles. Devices plug in through [`Agent`].

mod addresses;
mod agent;
mod block;
mod code;
mod error;
mod executable;
mod group;
pub mod guard;
mod handle;
mod image;
mod life;
mod memory;
mod packet;
mod platform;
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
pub mod wait;
mod watcher;
mod yielding;

pub use agent::{Agent, AgentId, Hardware, LoadedCode, Properties};
pub use block::Block;
pub use code::{CodeSymbol, HeldCode, Reader, parse_code_object};
pub use error::{Error, Result};
pub use executable::{Executable, Kernel};
pub use group::SignalGroup;
pub use handle::{Object, Table};
pub use image::{HeldSampler, Image, Texels};
pub use memory::{ALLOCATION_ALIGNMENT, Region};
pub use packet::{Barrier, LongDispatch, Packet, dimensions};
pub use queue::{Consumer, ErrorCallback, Queue};
pub use ring::QueueHeader;
pub use runtime::Runtime;
pub use signal::{Awaited, Condition, Signal};
pub use symbol::{Item, Symbol};
pub use watcher::{Event, Watcher};
