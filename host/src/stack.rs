//! A stack for work that may need more than the calling thread has.

use crate::{file_size, floats};
use corosensei::stack::DefaultStack;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Of such a stack, and of each of our threads'. Callbacks run on those, and expect what a program's own would have.
pub const SIZE: usize = 8 << 20;

/// Works on a new stack and in the default floating-point environment. A file that grows too large is only an error.
///
/// Another thread would give that too, but could not call `dlopen` for one that is in a library's constructor.
pub fn apart<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    let stack = DefaultStack::new(SIZE)?;
    let work = AssertUnwindSafe(|| floats::by_default(work));
    let outcome = corosensei::on_stack(stack, || file_size::without_signal(|| catch_unwind(work)));
    Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}
