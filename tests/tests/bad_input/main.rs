//! Damaged modules, unsupported instructions, a missing compiler and a cache that is out of order.

mod brig;
mod child;
mod environment;
mod linking;
mod modules;
mod opcodes;
mod rules;
