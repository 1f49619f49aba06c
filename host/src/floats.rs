//! The floating-point environment: the program may have another rounding mode, or traps, or look at the flags.

use std::ffi::c_int;

/// Room for any processor's `fenv_t`.
type Environment = [u64; 8];

const FE_DFL_ENV: *const Environment = std::ptr::without_provenance(usize::MAX);

#[link(name = "m")]
unsafe extern "C" {
    fn fegetenv(environment: *mut Environment) -> c_int;
    fn fesetenv(environment: *const Environment) -> c_int;
}

struct Saved(Environment);

impl Drop for Saved {
    fn drop(&mut self) {
        // SAFETY: this is what the thread had.
        unsafe { fesetenv(&self.0) };
    }
}

/// Computes in the default environment, and leaves the thread's own as it was, flags included.
pub fn by_default<T>(compute: impl FnOnce() -> T) -> T {
    let mut saved = Saved(Environment::default());
    // SAFETY: there is room for the old environment, and the new one is that which Rust assumes.
    unsafe {
        fegetenv(&mut saved.0);
        fesetenv(FE_DFL_ENV);
    }
    // The compiler would otherwise move arithmetic across the changes.
    std::hint::black_box(std::hint::black_box(compute)())
}
