//! From OpenCL C to the LLVM IR text that the finalizer reads.

use super::Compiled;
use super::clang::{Clang, LINES, Request, Step};
use std::collections::HashSet;

#[rustfmt::skip]
const FLAGS: &[&str] = &[
    // At `-O0`, clang leaves out the bodies of some inline functions. The optimizing is still ours.
    "-O1", "-Xclang", "-disable-llvm-passes",
    // What only LLVM's optimizer would read.
    "-Xclang", "-disable-lifetime-markers", "-fno-strict-aliasing",
    // OpenCL lets a `long double` be a `double`.
    "-Xclang", "-mlong-double-64",
];

/// A function that was declared `inline` has one of these.
const INLINE_ATTRIBUTES: [&str; 3] = ["inlinehint", "alwaysinline", "noinline"];

pub fn compile(clang: &Clang<'_>) -> Step<Compiled> {
    let ir = clang.compile(&Request { flags: &[FLAGS, LINES].concat(), ..Request::default() })?;
    Ok(ir.map(|ir| Compiled { module: share_inline_functions(&ir.text).into_bytes(), log: ir.log }))
}

/// Several modules may define an inline function, when they share a header, and any other may call it. The
/// finalizer links `available_externally` functions so, and clang gives that linkage to only some of them.
fn share_inline_functions(text: &str) -> String {
    let groups = HashSet::<&str>::from_iter(text.lines().filter_map(inline_attribute_group));
    let mut shared = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let definition = line.strip_prefix("define ").map(|rest| rest.trim_start_matches("available_externally "));
        let is_exported_function = |rest: &&str| rest.trim_start_matches("dso_local ").starts_with("spir_func ");
        let is_inline = |rest: &&str| rest.split(' ').any(|word| groups.contains(word));
        match definition.filter(is_exported_function).filter(is_inline) {
            Some(rest) => shared.extend(["define available_externally ", rest]),
            None => shared += line,
        }
    }
    shared
}

/// The `#1` of `attributes #1 = { convergent inlinehint }`.
fn inline_attribute_group(line: &str) -> Option<&str> {
    let (group, attributes) = line.strip_prefix("attributes ")?.split_once(" = ")?;
    attributes.split(' ').any(|word| INLINE_ATTRIBUTES.contains(&word)).then_some(group)
}
