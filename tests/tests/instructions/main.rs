//! Each instruction, on both paths and every target, against values worked out in Rust from the HSAIL manual.
//!
//! A new instruction is one [`Row`](row::Row) in one of the tables.

mod compare;
mod convert;
mod float;
mod flushing;
mod half;
mod ieee;
mod integer;
mod native;
mod operands;
mod packed;
mod queries;
mod row;
mod runner;
mod softfloat;
