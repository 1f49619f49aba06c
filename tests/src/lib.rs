//! A harness that runs HSAIL kernels through the public API of the built library.
//!
//! [`Module`] assembles HSAIL, [`Program`] is a module finalized for one [`Config`], and [`Kernel::run`] dispatches
//! over a [`Grid`] and waits. Kernels are trusted to stay inside their [`Buffer`]s; one that does not meets a guard
//! page. `GANGWAY_TEST_TRACE=1` names each step on stderr, which tells what was running when a process died.

mod buffer;
mod cases;
mod config;
mod grid;
pub mod half;
mod image;
mod library;
mod module;
mod program;
mod report;
mod tally;
mod variants;

pub use buffer::Buffer;
pub use cases::{BARRIER, Case, Scene, UNWRITTEN, check_cases, check_scalar_cases, random_values};
pub use config::Config;
pub use gangway_hsa::Error as Refusal;
pub use grid::{Grid, WorkItem};
pub use image::{Image, Sampler};
pub use library::{CACHE_SETTING, scratch_folder};
pub use module::{Module, call, clangs, function, kernel, module_text};
pub use program::{Code, Kernel, Program};
pub use report::{assert_same, note};
pub use tally::Tally;
pub use variants::with_variants;
