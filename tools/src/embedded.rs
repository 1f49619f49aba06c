//! The files that the command carries, because `cargo install` copies nothing but programs.

pub const SONAME: &str = "libhsa-runtime64.so.1";
/// The name that linkers look for, and that some programs give to `dlopen`.
pub const LINK_NAME: &str = "libhsa-runtime64.so";

pub const DRIVER: &str = "libgangway_opencl.so";
/// The file that names the driver to an OpenCL loader.
pub const ICD: &str = "gangway.icd";

/// The name and the text of each file in `include/hsa`.
pub const HEADERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// The text of a module with the kernel `&mandelbrot`.
pub const MANDELBROT: &str = include_str!("../kernels/mandelbrot.hsail");

/// Defines a function that gives a library which was built with this command. `include_bytes!` would also need the
/// file under `cargo check`, which builds no library.
macro_rules! embed {
    ($function:ident, $symbol:literal, $file:literal) => {
        std::arch::global_asm!(
            concat!(".pushsection .rodata.", $symbol, ", \"a\""),
            ".balign 8",
            concat!(".globl ", $symbol),
            concat!(".hidden ", $symbol),
            concat!($symbol, ": .quad 3f - 2f"),
            concat!("2: .incbin \"", env!("LIBRARIES_FOR_ASSEMBLER"), "/", $file, "\""),
            "3:",
            ".popsection",
        );

        pub fn $function() -> &'static [u8] {
            unsafe extern "C" {
                #[link_name = $symbol]
                static FILE: Embedded;
            }
            // SAFETY: the assembly above puts this many read-only bytes there.
            unsafe { std::slice::from_raw_parts((&raw const FILE.bytes).cast(), FILE.size) }
        }
    };
}

#[repr(C)]
struct Embedded {
    size: usize,
    bytes: [u8; 0],
}

embed!(library, "gangway_library", "libhsa_runtime64.so");
embed!(driver, "gangway_driver", "libgangway_opencl.so");
