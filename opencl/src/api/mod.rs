//! The entry points.
//!
//! Each is a Rust function under `#[entry_point]`. The types of its parameters do much of the checking: see `argument`,
//! `info` and `events`. One that is `unsafe` follows a raw pointer of the program's itself, and its contract is the
//! specification's.

mod absent;
mod argument;
mod boundary;
mod buffer;
mod build;
mod context;
mod device;
mod dispatch;
mod event;
mod events;
mod extensions;
mod image;
mod info;
mod kernel;
mod language;
mod launch;
mod map;
mod platform;
mod program;
mod queue;
mod rectangle;
mod sampler;
mod sub_device;
mod sub_group;
mod svm;
mod texels;
mod transfer;
mod usm;

pub use dispatch::DISPATCH;

/// What most entry points need.
mod prelude {
    pub(super) use super::argument::{Callback, List, Out, slice};
    pub(super) use super::boundary::Created;
    pub(super) use super::events::Events;
    pub(super) use super::info::{Info, Listing};
    pub(super) use crate::context::Context;
    pub(super) use crate::device::{Device, Platform};
    pub(super) use crate::error::{Result, because, require};
    pub(super) use crate::handle::{Object, Raw};
    pub(super) use gangway_opencl_macros::entry_point;
    pub(super) use opencl_sys::*;
    pub(super) use std::ffi::{CStr, c_char, c_void};
    pub(super) use std::ptr::null_mut;
    pub(super) use std::sync::Arc;
}
