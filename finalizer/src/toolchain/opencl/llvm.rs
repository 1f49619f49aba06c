//! From OpenCL C to the LLVM IR text that the finalizer reads.

use super::Compiled;
use super::clang::{Clang, LINES, Request, Step, VARIABLES};
use super::dialect::{BASE_HEADER, FULL_HEADER, INLINE_MARK};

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
    let debugging = if clang.flags.describes_variables { VARIABLES } else { LINES };
    let ir = clang.compile(&Request { flags: &[FLAGS, debugging].concat(), ..Request::default() })?;
    Ok(ir.map(|ir| {
        let mut text = share_inline_functions(&ir.text);
        if clang.flags.describes_variables {
            text = without_text_of_clangs_headers(&text);
        }
        Compiled { module: text.into_bytes(), log: ir.log }
    }))
}

/// No report quotes those, and they would add up to a megabyte to each module.
fn without_text_of_clangs_headers(text: &str) -> String {
    let is_clangs = |node: &str| [FULL_HEADER, BASE_HEADER].iter().any(|name| node.contains(&format!("/{name}\"")));
    let mut shorter = String::new();
    for line in text.split_inclusive('\n') {
        match line.split_once(", source: \"") {
            Some((node, _)) if node.contains(" = !DIFile(") && is_clangs(node) => shorter.extend([node, ")\n"]),
            _ => shorter += line,
        }
    }
    shorter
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
