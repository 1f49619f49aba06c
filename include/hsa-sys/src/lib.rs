//! The HSA API's types, constants and functions under their C names.
//!
//! The headers in `include/hsa` are the source, and the `generate` script makes the modules from them. An enum is a
//! plain integer, since a C caller can pass any value. The crate links nothing: its user picks the library.
#![no_std]
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

mod amd_hsa_queue;
mod amd_hsa_signal;
mod hsa;
mod hsa_ext_amd;
mod hsa_ext_finalize;
mod hsa_ext_image;
mod hsa_ven_amd_loader;
mod hsa_ven_amd_pc_sampling;
mod hsa_ven_gangway;

pub use amd_hsa_queue::*;
pub use amd_hsa_signal::*;
pub use hsa::*;
pub use hsa_ext_amd::*;
pub use hsa_ext_finalize::*;
pub use hsa_ext_image::*;
pub use hsa_ven_amd_loader::*;
pub use hsa_ven_amd_pc_sampling::*;
pub use hsa_ven_gangway::*;

use core::ffi::{c_char, c_int, c_void};
