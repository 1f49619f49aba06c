//! Loads, stores, variables, addresses and atomics, on both paths and every target, against values worked out in Rust.

mod addresses;
mod atomics;
mod variables;
mod widths;
