//! Turns the code of one work-item into that of a gang: a few vectors of work-items that run in lockstep.

pub mod body;
pub mod group_size;
pub mod idle;
pub mod layout;
pub mod linearize;
pub mod prefetch;
pub mod private;
pub mod regions;
pub mod schedule;
pub mod spin;
pub mod transpose;
pub mod widen;

pub use body::{Body, Guard};
pub use layout::Layout;
