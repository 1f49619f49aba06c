//! Checked forms of the arguments that C passes. What cannot be checked is promised once, in [`Argument::from_c`].

use gangway_runtime::{Error, Result};
use hsa_sys::*;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

/// The type of an entry point's parameter.
pub trait Argument: Sized {
    type C;

    /// # Safety
    ///
    /// The value keeps the API's rules for its parameter: a pointer that is not null is good, for the whole call, for
    /// the use and the size that the header gives it.
    unsafe fn from_c(raw: Self::C) -> Result<Self>;
}

/// Implements [`Argument`] with a conversion that needs no promise.
macro_rules! checked {
    ($kind:ty, |$raw:ident: $c:ty| $body:expr) => {
        impl $crate::argument::Argument for $kind {
            type C = $c;

            #[inline]
            unsafe fn from_c($raw: $c) -> gangway_runtime::Result<Self> {
                $body
            }
        }
    };
}
pub(crate) use checked;

macro_rules! unchanged {
    ($($kind:ty),*) => {$(checked!($kind, |raw: $kind| Ok(raw));)*};
}

unchanged!(u16, u32, u64, usize, i32, i64, bool, *mut c_void);
unchanged!(hsa_agent_t, hsa_signal_t, hsa_code_object_t, hsa_executable_t, hsa_callback_data_t);
unchanged!(hsa_ext_program_t, hsa_ext_module_t, hsa_ext_control_directives_t, hsa_ext_code_object_writer_t);
unchanged!(hsa_signal_group_t, hsa_code_object_reader_t, *const c_void);
unchanged!(hsa_loaded_code_object_t, hsa_amd_vmem_alloc_handle_t);

/// Fails with INVALID_ARGUMENT unless the condition holds.
pub fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::INVALID_ARGUMENT) }
}

fn non_null<T>(pointer: *mut T) -> Result<NonNull<T>> {
    NonNull::new(pointer).ok_or(Error::INVALID_ARGUMENT)
}

impl Argument for Option<String> {
    type C = *const c_char;

    unsafe fn from_c(text: *const c_char) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()))
    }
}

impl Argument for String {
    type C = *const c_char;

    unsafe fn from_c(text: *const c_char) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Option::<String>::from_c(text) }?.ok_or(Error::INVALID_ARGUMENT)
    }
}

/// A copy of a structure that the program points to.
pub struct In<T>(pub T);

impl<T: Copy> Argument for In<T> {
    type C = *const T;

    unsafe fn from_c(pointer: *const T) -> Result<Self> {
        Array(pointer).first().map(In).ok_or(Error::INVALID_ARGUMENT)
    }
}

/// Where a result goes.
pub struct Out<T>(NonNull<T>);

impl<T> Argument for Out<T> {
    type C = *mut T;

    unsafe fn from_c(pointer: *mut T) -> Result<Self> {
        non_null(pointer).map(Out)
    }
}

/// Where a result goes, if the program wants it.
pub struct OptionalOut<T>(Option<Out<T>>);

impl<T> Argument for OptionalOut<T> {
    type C = *mut T;

    unsafe fn from_c(pointer: *mut T) -> Result<Self> {
        Ok(OptionalOut(NonNull::new(pointer).map(Out)))
    }
}

impl<T> OptionalOut<T> {
    pub fn set(self, value: T) -> Result<()> {
        self.0.map_or(Ok(()), |out| out.set(value))
    }
}

impl<T> Out<T> {
    pub fn set(self, value: T) -> Result<()> {
        // SAFETY: see `from_c`.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }
}

impl<T: Copy> Out<T> {
    /// For an array whose length the program has passed.
    pub fn set_all(self, values: &[T]) -> Result<()> {
        // SAFETY: see `from_c`.
        unsafe { self.0.cast::<u8>().as_ptr().copy_from_nonoverlapping(values.as_ptr().cast(), size_of_val(values)) };
        Ok(())
    }

    /// Writes no more than `length` bytes.
    pub fn set_prefix(self, value: T, length: usize) -> Result<()> {
        Value(self.0.cast()).set_prefix(value, length)
    }
}

impl<T> Argument for Option<Out<T>> {
    type C = *mut T;

    unsafe fn from_c(pointer: *mut T) -> Result<Self> {
        Ok(NonNull::new(pointer).map(Out))
    }
}

/// What the program has filled in a part of, for the call to fill in the rest.
pub struct InOut<T>(NonNull<T>);

impl<T> Argument for InOut<T> {
    type C = *mut T;

    unsafe fn from_c(pointer: *mut T) -> Result<Self> {
        non_null(pointer).map(InOut)
    }
}

impl<T: Copy> InOut<T> {
    /// For an array whose length the program has passed, as is `set_all`.
    pub fn read(&self, length: usize) -> Result<Vec<T>> {
        Array(self.0.as_ptr().cast_const()).read(length)
    }

    pub fn set_all(self, values: &[T]) -> Result<()> {
        Out(self.0).set_all(values)
    }

    /// For a structure that starts with its size.
    pub fn first_word(&self) -> u32 {
        // SAFETY: see `from_c`.
        unsafe { self.0.cast().read_unaligned() }
    }

    /// Writes no more than `length` bytes.
    pub fn set_prefix(self, value: T, length: usize) -> Result<()> {
        Value(self.0.cast()).set_prefix(value, length)
    }
}

/// Where an attribute or a table goes. What is written must have exactly the type that the header gives it.
pub struct Value(NonNull<c_void>);

impl Argument for Value {
    type C = *mut c_void;

    unsafe fn from_c(pointer: *mut c_void) -> Result<Self> {
        non_null(pointer).map(Value)
    }
}

impl Value {
    /// Callers name the type, so that no width is left to inference.
    pub fn set<T: Copy>(self, value: T) -> Result<()> {
        self.set_prefix(value, usize::MAX)
    }

    /// Writes no more than `length` bytes.
    pub fn set_prefix<T: Copy>(self, value: T, length: usize) -> Result<()> {
        // SAFETY: see `from_c`; and the source is a local value of at least that size.
        unsafe { self.0.as_ptr().copy_from_nonoverlapping((&raw const value).cast(), length.min(size_of::<T>())) };
        Ok(())
    }

    pub fn set_bytes(self, bytes: &[u8]) -> Result<()> {
        // SAFETY: see `from_c`. The source may be the program's too, so it may overlap.
        unsafe { self.0.as_ptr().copy_from(bytes.as_ptr().cast(), bytes.len()) };
        Ok(())
    }

    /// Writes 64 characters, of which at least the last is NUL.
    pub fn set_name(self, name: &str) -> Result<()> {
        let mut bytes = [0; 64];
        let name = &name[..name.floor_char_boundary(bytes.len() - 1)];
        bytes[..name.len()].copy_from_slice(name.as_bytes());
        self.set_bytes(&bytes)
    }
}

/// An array whose length is another argument. It may be null.
pub struct Array<T>(*const T);

impl<T> Argument for Array<T> {
    type C = *const T;

    unsafe fn from_c(pointer: *const T) -> Result<Self> {
        Ok(Array(pointer))
    }
}

impl<T: Copy> Array<T> {
    /// Refuses null unless the length is 0.
    pub fn read(&self, length: usize) -> Result<Vec<T>> {
        require(length == 0 || !self.0.is_null())?;
        crate::boundary::require_room(length.saturating_mul(size_of::<T>()))?;
        // SAFETY: see `from_c`.
        Ok((0..length).map(|index| unsafe { self.0.add(index).read_unaligned() }).collect())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// The one element of an optional argument.
    pub fn first(&self) -> Option<T> {
        // SAFETY: see `from_c`.
        (!self.0.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }
}

/// An array that is only read, although the header does not declare it `const`.
pub struct Mutable<T>(pub Array<T>);

impl<T> Argument for Mutable<T> {
    type C = *mut T;

    unsafe fn from_c(pointer: *mut T) -> Result<Self> {
        Ok(Mutable(Array(pointer)))
    }
}

/// Bytes to read, whose number is another argument.
pub struct Bytes(NonNull<u8>);

impl Argument for Bytes {
    type C = *const c_void;

    unsafe fn from_c(pointer: *const c_void) -> Result<Self> {
        non_null(pointer.cast_mut().cast()).map(Bytes)
    }
}

impl Bytes {
    pub fn read_into(self, words: &mut [u32]) {
        // SAFETY: see `from_c`.
        unsafe { self.0.as_ptr().copy_to(words.as_mut_ptr().cast(), size_of_val(words)) }
    }

    pub fn copy_to(self, to: Value, size: usize) {
        // SAFETY: see `from_c`, for both.
        unsafe { to.0.cast().copy_from(self.0, size) }
    }
}
