//! Safe types over the public HSA API, for the OpenCL driver, the command and the tests.
//!
//! This crate only declares the library's functions, and its user chooses what defines them. The driver and the command
//! link a copy of the library in, and the tests link to the built file.

mod agent;
mod code;
mod constructor;
mod error;
mod image;
mod memory;
mod program;
mod raw;
mod reach;
mod ring;
mod signal;
mod symbol;

pub use agent::{Agent, Region};
pub use code::{Code, Executable};
pub use error::{Error, Result, describe};
pub use image::{ImageHandle, ImageLimits, SamplerHandle};
pub use memory::Allocation;
pub use program::{Format, Header, Log, Program, compile};
pub use reach::{ReachKind, Reaches};
pub use ring::{Grid, Packet, Progress, Ring, Ticket};
pub use signal::Signal;
pub use symbol::{Argument, ArgumentKind, KernelInfo, Symbol};
