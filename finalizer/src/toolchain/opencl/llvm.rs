//! From OpenCL C to the LLVM IR text that the finalizer reads.

use super::Compiled;
use super::clang::{Clang, LINES, Request, Step};
use super::dialect::INLINE_MARK;

#[rustfmt::skip]
const FLAGS: &[&str] = &[
    // At `-O0`, clang marks every function as one not to optimize. The optimizing is still ours.
    "-O1", "-Xclang", "-disable-llvm-passes",
    // What only LLVM's optimizer would read.
    "-Xclang", "-disable-lifetime-markers", "-fno-strict-aliasing",
    // OpenCL lets a `long double` be a `double`.
    "-Xclang", "-mlong-double-64",
];

pub fn compile(clang: &Clang<'_>) -> Step<Compiled> {
    let ir = clang.compile(&Request { flags: &[FLAGS, LINES].concat(), ..Request::default() })?;
    Ok(ir.map(|ir| Compiled { module: share_inline_functions(&ir.text).into_bytes(), log: ir.log }))
}

/// Several modules may define an inline function, when they share a header, and any other may call it. The
/// finalizer links `available_externally` functions so.
fn share_inline_functions(text: &str) -> String {
    let mut shared = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let is_exported_function = |rest: &&str| rest.trim_start_matches("dso_local ").starts_with("spir_func ");
        match line.strip_prefix("define ").filter(is_exported_function).filter(|rest| rest.contains(INLINE_MARK)) {
            Some(rest) => shared.extend(["define available_externally ", rest]),
            None => shared += line,
        }
    }
    shared
}
