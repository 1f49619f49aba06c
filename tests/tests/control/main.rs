//! Branches, loops, barriers, calls, stacks, traps and locks, on both paths and every target, against values worked out in Rust.

mod barriers;
mod branches;
mod calls;
mod fbarriers;
mod indirect;
mod recursion;
mod sharing;
mod stack;
mod traps;
mod waiting;
