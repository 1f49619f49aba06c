//! Gives a debugger the names that variables and types have in their source.
//!
//! In the C, a source's `x` or `u32` would hide ours. So it is called something like `x$gangway_variable7` there, and
//! that name is cut short in the compiler's output. Only the debugging information has it.

use object::{Object, ObjectSection};

/// What follows the source's name in an identifier.
pub const NAME_END: &str = "$gangway_";

/// Ends each such name where the source's does. Nothing moves in the file.
pub fn restore_names(shared_object: &mut [u8]) {
    let Some(strings) = debug_strings(shared_object) else { return };
    for string in strings.split_mut(|&byte| byte == 0) {
        let length = string.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        if string[length..].starts_with(NAME_END.as_bytes()) {
            string[length] = 0;
        }
    }
}

fn debug_strings(shared_object: &mut [u8]) -> Option<&mut [u8]> {
    let file = object::File::parse(&*shared_object).ok()?;
    let (start, size) = file.section_by_name(".debug_str")?.file_range()?;
    shared_object.get_mut(start as usize..)?.get_mut(..size as usize)
}
