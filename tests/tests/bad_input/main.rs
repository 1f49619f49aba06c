//! Damaged modules, unsupported instructions, a missing compiler and a cache that is out of order.

mod child;
mod environment;
mod modules;
