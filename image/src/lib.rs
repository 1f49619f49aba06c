//! What images are: their formats and shapes, how texels are converted, and how samplers pick and weigh them.
//!
//! The arithmetic is written once, over a [`Machine`]. [`Native`] computes it, for host calls and for kernels that go
//! lane by lane. The finalizer's machine builds IR instead, which becomes vector code.
#![forbid(unsafe_code)]

mod convert;
mod format;
mod handle;
mod machine;
mod sample;
mod sampler;
mod shape;
mod srgb;

pub use convert::{decode, encode};
pub use format::{ChannelOrder, ChannelType, Format};
pub use handle::{Descriptor, Tag};
pub use machine::{Binary, Machine, Native, Test, Unary};
pub use sample::{Coordinates, Read, Texels};
pub use sampler::{Addressing, Sampler};
pub use shape::{Geometry, Problem, Shape};

/// Declares an enumeration whose numbers are those of the HSA API and of BRIG, which agree.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn from_number(number: u32) -> Option<$name> {
                $name::ALL.get(number as usize).copied()
            }
        }
    };
}
use numbered;
