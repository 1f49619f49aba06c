//! What Gangway needs to live in another program's process, whatever that does with its signals, stacks,
//! floating-point modes, standard streams and memory, and even if it forks.

pub mod cancel;
pub mod capacity;
pub mod cores;
pub mod crowding;
pub mod exit;
pub mod file_size;
pub mod floats;
pub mod fork;
pub mod lifeline;
pub mod memory;
pub mod spin;
pub mod stack;
pub mod streams;
pub mod sync;
pub mod thread;
pub mod topology;
