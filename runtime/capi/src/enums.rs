//! The API's enumerations, to and from their Rust forms.

use crate::argument::checked;
use gangway_code_object::{DefaultRounding, Profile};
use gangway_runtime::{Condition, Error, Result};
use hsa_sys::*;

/// Checks a value that is no argument of its own, such as an array's element.
pub fn parse<T: crate::argument::Argument<C = u32>>(raw: u32) -> gangway_runtime::Result<T> {
    // SAFETY: an integer is no pointer, so there is nothing to promise.
    unsafe { T::from_c(raw) }
}

pub trait ToC {
    fn to_c(self) -> u32;
}

pub trait FromC: Sized {
    fn try_from_c(raw: u32) -> Result<Self>;
}

macro_rules! enumeration {
    ($kind:ident { $($variant:ident = $constant:ident,)* }) => {
        checked!($kind, |raw: u32| $kind::try_from_c(raw));

        impl FromC for $kind {
            #[inline]
            fn try_from_c(raw: u32) -> Result<$kind> {
                match raw {
                    $($constant => Ok($kind::$variant),)*
                    _ => Err(Error::INVALID_ARGUMENT),
                }
            }
        }

        impl ToC for $kind {
            fn to_c(self) -> u32 {
                match self {
                    $($kind::$variant => $constant,)*
                }
            }
        }
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MachineModel {
    Small,
    Large,
}

enumeration!(MachineModel { Small = HSA_MACHINE_MODEL_SMALL, Large = HSA_MACHINE_MODEL_LARGE, });
enumeration!(Profile { Base = HSA_PROFILE_BASE, Full = HSA_PROFILE_FULL, });
enumeration!(DefaultRounding {
    Default = HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
    Zero = HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO,
    Near = HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
});

checked!(Condition, |raw: u32| Condition::from_number(raw).ok_or(Error::INVALID_ARGUMENT));
