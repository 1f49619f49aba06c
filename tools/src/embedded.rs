//! The files that the command carries, because `cargo install` copies nothing but programs.

pub const SONAME: &str = "libhsa-runtime64.so.1";
/// The name that linkers look for, and that some programs give to `dlopen`.
pub const LINK_NAME: &str = "libhsa-runtime64.so";

/// The name and the text of each file in `include/hsa`.
pub const HEADERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// A module with the kernel `&mandelbrot`.
pub const MANDELBROT: &[u8] = include_bytes!("../kernels/mandelbrot.brig");

// `include_bytes!` would also need the file under `cargo check`, which builds no library.
std::arch::global_asm!(
    ".pushsection .rodata.gangway_library, \"a\"",
    ".balign 8",
    ".globl gangway_library_size, gangway_library",
    ".hidden gangway_library_size, gangway_library",
    "gangway_library_size: .quad .Lgangway_library_end - gangway_library",
    concat!("gangway_library: .incbin \"", env!("LIBRARY_FOR_ASSEMBLER"), "\""),
    ".Lgangway_library_end:",
    ".popsection",
);

/// The shared library that was built with this command.
pub fn library() -> &'static [u8] {
    unsafe extern "C" {
        static gangway_library_size: usize;
        static gangway_library: [u8; 0];
    }
    // SAFETY: the assembly above puts this many read-only bytes there.
    unsafe { std::slice::from_raw_parts((&raw const gangway_library).cast(), gangway_library_size) }
}
