//! The front end for BRIG, the binary form of HSAIL.
//!
//! [`Module`] checks the container, `entries` decodes what is in it, `link` resolves names between modules, and
//! `lower` turns kernels and functions into IR.

mod directives;
mod entries;
mod format;
mod initializer;
mod link;
mod lower;
mod module;
mod profile;

pub use link::Linked;
pub use lower::lower;
pub use module::Module;

use crate::error::{invalid, unsupported};
