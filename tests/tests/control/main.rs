//! Branches, loops, barriers, calls and locks, on both paths and every target, against values worked out in Rust.

mod barriers;
mod branches;
mod calls;
mod sharing;
