//! From a kernel's plan to C.
//!
//! `values` names values and their copies across a gang, `statements`, `memory` and their like print instructions, `blocks`
//! joins them, `gangs` wraps them in the loops over gangs, and `kernel` adds the entry; `calls` has the functions that are not inlined, and `parts`
//! cuts up long ones. The headers hold all that is the same for every kernel.
//! A module's names reach the C only through `source`.

mod atomics;
mod blocks;
mod calls;
mod collect;
mod gangs;
mod headers;
mod kernel;
mod lanes;
mod masks;
mod math;
mod memory;
mod parts;
mod probes;
mod scopes;
mod shown;
mod source;
mod source_types;
mod statements;
mod values;

pub use calls::indirect_function;
pub use headers::Headers;
pub use kernel::kernel;
pub use source::Source;

/// Appends a formatted line to a string.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $out.push_str(&text);
        $out.push('\n');
    }};
}
use emit;
