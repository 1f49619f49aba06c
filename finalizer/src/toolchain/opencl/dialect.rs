//! The choices that depend on what a source contains: how the built-ins are declared, and what `inline` means.

use std::collections::BTreeSet;

pub const PRELUDE: &str = include_str!("prelude.h");
/// Clang's header with a declaration of every built-in function.
pub const FULL_HEADER: &str = "opencl-c.h";

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Dialect {
    /// Otherwise clang declares a built-in when its name is first used, which takes a third of the time. But then a
    /// program's own overload hides all others of that name, and older versions lack some built-ins.
    pub has_full_header: bool,
    /// The built-ins that the full header has to leave out, because the program gives their names another meaning.
    taken_names: BTreeSet<String>,
    has_extern_inline: bool,
    /// Apart from that of an `extern inline` function.
    has_noinline: bool,
}

impl Dialect {
    /// Takes note of a text that is part of the source. A word in a comment counts too, which only costs time.
    pub fn scan(&mut self, text: &[u8]) {
        let text = String::from_utf8_lossy(text);
        self.has_full_header |= text.contains("overloadable");
        for declaration in text.split([';', '{', '}', '#']).filter(|it| it.contains("inline")) {
            let words = declaration.split(|it: char| !it.is_alphanumeric() && it != '_');
            let words = Vec::from_iter(words.map(|word| word.trim_matches('_')));
            if words.contains(&"extern") && words.contains(&"inline") {
                self.has_extern_inline = true;
            } else if words.contains(&"noinline") {
                self.has_noinline = true;
            }
        }
    }

    /// Takes note of the names in clang's errors about declarations that conflict with the full header's.
    pub fn scan_errors(&mut self, log: &str) {
        let mut subject = None;
        for line in log.lines() {
            if let Some((_, message)) = line.split_once(": error: ") {
                subject = message.split('\'').nth(1).filter(|name| is_identifier(name));
            } else if line.contains(&format!("/{FULL_HEADER}:")) && line.contains(": note: previous ") {
                self.taken_names.extend(subject.take().map(String::from));
            }
        }
    }

    /// By C99's rules, `extern inline` defines a function for the whole program and `inline` only for its own module.
    /// GNU C's are the reverse. Clang drops the second kind if it is unused or `noinline`, so we take the rules that
    /// make the source's functions the first kind.
    pub fn flags(&self) -> Vec<&'static str> {
        let has_c99_inline = self.has_extern_inline && !self.has_noinline;
        let mut flags = vec![if has_c99_inline { "-femit-all-decls" } else { "-fgnu89-inline" }];
        if !self.has_full_header {
            flags.extend(["-Xclang", "-fdeclare-opencl-builtins"]);
        }
        flags
    }

    /// The text to put before the source. `macros` are those of the build options, and `attribute` is for every
    /// function of the full header.
    pub fn prelude(&self, macros: &[String], attribute: Option<&str>) -> String {
        if !self.has_full_header {
            return PRELUDE.into();
        }
        let mut text = format!("#include <{FULL_HEADER}>\n");
        if let Some(attribute) = attribute {
            let push = format!("#pragma clang attribute push(__attribute__(({attribute})), apply_to = function)");
            text = format!("{push}\n{text}#pragma clang attribute pop\n");
        }
        for name in &self.taken_names {
            text = with_macro(name, Some(&format!("__hidden_{name}")), &text);
        }
        // A macro could rename a parameter or a function there. Those of extensions and features are meant for it.
        for name in macros.iter().filter(|name| !name.starts_with("cl_") && !name.starts_with("__")) {
            text = with_macro(name, None, &text);
        }
        format!("{PRELUDE}{text}")
    }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Gives a macro another value, or none, for the length of a text.
fn with_macro(name: &str, value: Option<&str>, text: &str) -> String {
    let definition = value.map(|value| format!("#define {name} {value}\n")).unwrap_or_default();
    format!("#pragma push_macro(\"{name}\")\n#undef {name}\n{definition}{text}#pragma pop_macro(\"{name}\")\n")
}
