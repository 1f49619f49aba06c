//! Runs commands in the order that their queues and wait lists ask for.
//!
//! Every command is an [`Event`], and a node in a graph of dependencies. No thread owns the graph: whichever thread
//! meets a command's last dependency starts it (`effects`). So in the usual case the program's own thread writes a
//! kernel's packet, waits for its signal and ends its event, and no other thread of the driver wakes.
//!
//! A queue's kernels go into one AQL queue, its `lane`, where the barrier bit keeps them in order. A kernel therefore
//! waits only until an earlier kernel of its queue is *in flight* there, and not until it ends. One that depends on none
//! in flight goes without the bit.
//!
//! Somebody has to notice that a kernel in flight is done, and *retire* it:
//! - a thread that waits for it, or for anything that depends on it (`wait`), or that asks for an event's status;
//! - the runtime's thread for handlers, if the kernel is *watched*, which it is when a callback or a flushed command
//!   depends on it;
//! - failing those, the `sweeper`, some milliseconds later.
//!
//! Locks are taken in the order queue, lane, event, and never two of a kind. The program's code runs with none.

mod effects;
mod event;
mod lane;
pub mod pool;
mod queue;
mod sweeper;
mod wait;
mod work;

pub use event::{Event, Moment};
pub use queue::{Command, Queue};
pub use wait::finish_what_can_be;
pub use work::Work;
