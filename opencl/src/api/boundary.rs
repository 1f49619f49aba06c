//! The one place where results and panics become what C gets.

use super::prelude::*;
use crate::thread;

/// The result of an entry point that returns a pointer, and its status through `errcode_ret`.
pub type Created<T> = Result<T>;

#[inline]
pub fn run<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    thread::contain(call).unwrap_or_else(|| Err(because(CL_OUT_OF_RESOURCES, "the call failed on an internal error")))
}

/// For a call that makes an object.
#[inline]
pub fn make<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    run(|| crate::error::require_room(0).and_then(|()| call()))
}

/// What an entry point without `errcode_ret` can return.
pub trait Outcome {
    type C;

    fn into_c(self) -> Self::C;
}

impl Outcome for Result {
    type C = cl_int;

    fn into_c(self) -> cl_int {
        self.err().unwrap_or(CL_SUCCESS)
    }
}

/// Null is all that such a call can say of a failure.
impl Outcome for Result<Raw> {
    type C = Raw;

    fn into_c(self) -> Raw {
        self.unwrap_or(null_mut())
    }
}

/// The result of a `void` function.
pub struct Void;

impl Outcome for Result<Void> {
    type C = ();

    fn into_c(self) {}
}

/// What an entry point with `errcode_ret` can make.
pub trait Creation {
    fn into_c(self) -> (Raw, cl_int);
}

impl Creation for Raw {
    fn into_c(self) -> (Raw, cl_int) {
        (self, CL_SUCCESS)
    }
}

impl<T: Object> Creation for Arc<T> {
    fn into_c(self) -> (Raw, cl_int) {
        (self.retain(), CL_SUCCESS)
    }
}

/// A link that fails still makes a program.
impl Creation for (Raw, cl_int) {
    fn into_c(self) -> (Raw, cl_int) {
        self
    }
}

/// # Safety
///
/// `place` is null or can be written.
pub unsafe fn hand_out(made: Result<impl Creation>, place: *mut cl_int) -> Raw {
    let (raw, status) = made.and_then(|made| run(|| Ok(made.into_c()))).unwrap_or_else(|status| (null_mut(), status));
    // SAFETY: the caller says so.
    unsafe { Out::new(place) }.set(status);
    raw
}
