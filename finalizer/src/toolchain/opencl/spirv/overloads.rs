//! A program's own overloads.
//!
//! llvm-spirv takes a function for a built-in by its mangled name, whatever its parameters, and even if the module
//! defines it. So the program's own pass through it under names that do not look mangled.

use crate::toolchain::opencl::clang::Ir;

/// The attribute that tells the full header's declarations from the program's.
pub const BUILT_IN_MARK: &str = "section(\"built-in\")";
const MARK_IN_IR: &str = " section \"built-in\"";

/// The two are of one length, so no instruction of the SPIR-V module changes its size.
const MANGLED: &str = "_Z";
const DISGUISED: &str = "$.";

/// The mangled names, without their prefix.
pub struct Overloads<'a>(Vec<&'a str>);

impl<'a> Overloads<'a> {
    /// Finds the functions with mangled names that a module defines, or that its source declares.
    pub fn of(ir: &'a Ir) -> Overloads<'a> {
        // Without the full header, no built-in has the mark.
        let is_own_declaration =
            |line: &str| ir.had_full_header && line.starts_with("declare ") && !line.contains(MARK_IN_IR);
        let is_own = |line: &&str| line.starts_with("define ") || is_own_declaration(line);
        let name = |line: &'a str| Some(line.split_once(" @")?.1.strip_prefix(MANGLED)?.split_once('(')?.0);
        Overloads(ir.text.lines().filter(is_own).filter_map(name).collect())
    }

    pub fn disguise(&self, text: &str) -> String {
        let mut text = text.replace(MARK_IN_IR, "");
        for name in &self.0 {
            text = text.replace(&format!("@{MANGLED}{name}("), &format!("@{DISGUISED}{name}("));
        }
        text
    }

    /// Gives the functions their names back, by which other modules link to them.
    pub fn restore(&self, mut module: Vec<u8>) -> Vec<u8> {
        for name in &self.0 {
            let disguised = format!("{DISGUISED}{name}\0");
            // A string starts at a word.
            for at in (0..module.len()).step_by(4) {
                if module[at..].starts_with(disguised.as_bytes()) {
                    module[at..at + MANGLED.len()].copy_from_slice(MANGLED.as_bytes());
                }
            }
        }
        module
    }
}
