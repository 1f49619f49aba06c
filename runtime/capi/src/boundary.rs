//! The one place where results and panics become what C gets.

use gangway_runtime::{Error, Result};
use hsa_sys::{HSA_STATUS_SUCCESS, hsa_status_t};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What an entry point can return.
pub trait Outcome {
    type C;

    fn into_c(self) -> Self::C;

    /// The result of a call that had a bad argument, or panicked.
    fn failure(error: Error) -> Self;
}

#[inline]
pub fn run<T: Outcome>(call: impl FnOnce() -> Result<T>) -> T::C {
    catch_unwind(AssertUnwindSafe(call))
        .unwrap_or_else(|_| Err(Error::GENERIC.because("the call failed on an internal error")))
        .unwrap_or_else(T::failure)
        .into_c()
}

/// Before work that allocates about this many bytes.
#[inline]
pub fn require_room(bytes: usize) -> Result<()> {
    if gangway_host::memory::has_room(bytes) { Ok(()) } else { Err(Error::OUT_OF_RESOURCES) }
}

/// For a call that makes something.
#[inline]
pub fn makes<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    require_room(0).and_then(|()| call())
}

/// For one that also parses, compiles or loads, and so needs a stack of its own.
pub fn heavy<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    makes(|| gangway_host::stack::apart(call).unwrap_or(Err(Error::OUT_OF_RESOURCES)))
}

impl Outcome for Result<()> {
    type C = hsa_status_t;

    fn into_c(self) -> hsa_status_t {
        let Err(error) = self else { return HSA_STATUS_SUCCESS };
        if error.has_cause() {
            error.print();
        }
        error.status()
    }

    fn failure(error: Error) -> Self {
        Err(error)
    }
}

/// An error that is printed even if its status says it all.
pub struct Reported(Error);

impl From<Error> for Reported {
    fn from(error: Error) -> Reported {
        Reported(error)
    }
}

impl From<Reported> for Error {
    fn from(Reported(error): Reported) -> Error {
        error
    }
}

impl Outcome for Result<(), Reported> {
    type C = hsa_status_t;

    fn into_c(self) -> hsa_status_t {
        let Err(Reported(error)) = self else { return HSA_STATUS_SUCCESS };
        error.print();
        error.status()
    }

    fn failure(error: Error) -> Self {
        Err(error.into())
    }
}

/// Operations on signals and queue indexes have no status. With a bad handle they do nothing, and return zero.
macro_rules! without_status {
    ($($kind:ty),*) => {$(
        impl Outcome for $kind {
            type C = $kind;

            #[inline]
            fn into_c(self) -> $kind {
                self
            }

            #[cold]
            fn failure(error: Error) -> $kind {
                log::warn!("ignoring a call: {error}");
                Default::default()
            }
        }
    )*};
}

without_status!((), i64, u64);
