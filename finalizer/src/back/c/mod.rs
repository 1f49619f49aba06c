//! From a kernel's plan to C.
//!
//! `values` names values and their copies across a gang, `statements` and `memory` print instructions, `blocks`
//! joins them, and `kernel` wraps them in the loops over gangs; `calls` has the functions that are not inlined, and `parts`
//! cuts up long ones. The headers hold all that is the same for every kernel.
//! A module's names reach the C only through `source`.

mod atomics;
mod blocks;
mod calls;
mod kernel;
mod math;
mod memory;
mod parts;
mod remarks;
mod source;
mod statements;
mod values;
mod ways;

pub use calls::indirect_function;
pub use kernel::kernel;
pub use remarks::remarks;
pub use source::Source;

use gangway_code_object::{SECTION, Target, abi};

/// What each translation unit starts with: the headers, and a section for the metadata.
pub fn preamble(target: Target, has_gangs: bool) -> String {
    let mut parts = vec!["#line 1 \"<gangway>\"", abi::C_HEADER, include_str!("scalar.h"), include_str!("group.h")];
    let lanes = format!("#define LANES {}\n", target.lanes());
    if has_gangs {
        let own = match target {
            Target::Avx512 => include_str!("avx512.h"),
            Target::Avx2 => include_str!("avx2.h"),
            Target::Portable => include_str!("portable.h"),
        };
        parts.extend([
            &lanes,
            include_str!("vector_types.h"),
            own,
            include_str!("vector.h"),
            include_str!("vector_memory.h"),
        ]);
    }
    let section = format!("__asm__(\".pushsection {SECTION}, \\\"\\\", %progbits\\n.byte 0\\n.popsection\");\n");
    parts.push(&section);
    parts.join("\n")
}

/// Appends a formatted line to a string.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $out.push_str(&text);
        $out.push('\n');
    }};
}
use emit;
