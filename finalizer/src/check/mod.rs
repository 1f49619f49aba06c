//! Makes a kernel tell its agent what it does, for a checked run.
//!
//! `mark_unit` works on what a front end has made, so no pass can fold a fault away. `instrument` comes once calls are
//! inlined and private variables are values. It makes probes of the accesses that are left, and gives each value a
//! shadow by the rules in `shadows`.

mod instrument;
mod mark;
mod shadows;

pub use instrument::{add_start_and_end, instrument};
pub use mark::mark_unit;
