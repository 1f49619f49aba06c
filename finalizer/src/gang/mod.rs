//! Turns the code of one work-item into that of a gang: a few vectors of work-items that run in lockstep.

pub mod body;
pub mod bounds;
mod coalesce;
pub mod cost;
pub mod group_size;
pub mod guard;
pub mod id_test;
pub mod idle;
pub mod join_turns;
pub mod layout;
pub mod likely_size;
pub mod linearize;
pub mod packing;
pub mod prefetch;
pub mod private;
pub mod profile;
pub mod prologue;
pub mod regions;
pub mod schedule;
pub mod spin;
pub mod split_id;
pub mod sub_groups;
pub mod transpose;
pub mod widen;

pub use body::{Body, Bounds, Formula, Region};
pub use layout::Layout;
