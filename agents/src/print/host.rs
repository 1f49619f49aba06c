//! The C library's part in printing.

use super::format::{Conversion, Kind};
use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Long(i64),
    Double(f64),
    Character(u8),
    String(&'a CStr),
    Pointer(usize),
}

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
}

/// The text of one value. `None` if it is not of the conversion's kind.
pub fn convert(conversion: &Conversion<'_>, value: Value<'_>) -> Option<Vec<u8>> {
    let format = conversion.in_c();
    let mut text = vec![0u8; 64];
    let _locale = CLocale::enter()?;
    loop {
        let start = text.as_mut_ptr().cast();
        let room = text.len();
        let format = format.as_ptr().cast();
        // SAFETY: the buffer has that room, and the format is one conversion, which takes a value of this type.
        let length = unsafe {
            match (conversion.kind, value) {
                (Kind::Signed | Kind::Unsigned, Value::Long(it)) => libc::snprintf(start, room, format, it),
                (Kind::Float, Value::Double(it)) => libc::snprintf(start, room, format, it),
                (Kind::Character, Value::Character(it)) => libc::snprintf(start, room, format, c_int::from(it)),
                (Kind::String, Value::String(it)) => libc::snprintf(start, room, format, it.as_ptr()),
                (Kind::Pointer, Value::Pointer(it)) => libc::snprintf(start, room, format, it),
                _ => return None,
            }
        };
        let length = usize::try_from(length).ok()?;
        if length < room {
            text.truncate(length);
            return Some(text);
        }
        text.resize(length + 1, 0);
    }
}

/// Writes through the stream that the host program's own `printf` uses. One `fwrite` holds its lock throughout.
pub fn write(text: &[u8]) -> bool {
    // SAFETY: the stream is the C library's, and the text has that length.
    unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout) == text.len() && libc::fflush(stdout) == 0 }
}

/// While it lives, the thread's decimal point is a point, whatever locale the host program has set.
struct CLocale {
    own: libc::locale_t,
    before: libc::locale_t,
}

impl CLocale {
    fn enter() -> Option<CLocale> {
        // SAFETY: the name is a C string, and only a valid locale is put to use.
        unsafe {
            let own = libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), null_mut());
            (!own.is_null()).then(|| CLocale { own, before: libc::uselocale(own) })
        }
    }
}

impl Drop for CLocale {
    fn drop(&mut self) {
        // SAFETY: this is the thread that entered, and it stops using the locale before that is freed.
        unsafe {
            libc::uselocale(self.before);
            libc::freelocale(self.own);
        }
    }
}
