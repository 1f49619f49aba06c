//! The choices that depend on what a source contains: how the built-ins are declared, and what `inline` means.

use std::collections::BTreeSet;

pub const PRELUDE: &str = include_str!("prelude.h");
/// Clang's header with a declaration of every built-in function.
pub const FULL_HEADER: &str = "opencl-c.h";
/// The one with only the types and the macros.
pub const BASE_HEADER: &str = "opencl-c-base.h";

/// By C99's rules, `extern inline` defines a function for the whole program and `inline` only for its own module. GNU C's
/// are the reverse, and either way clang leaves out some bodies of the second kind. So a macro takes the keyword's place.
/// It leaves an ordinary function, and marks that with this attribute.
pub const INLINE_MARK: &str = "section \"gangway.inline\"";
const INLINE_MACRO: &str = "__attribute__((__unused__, __section__(\"gangway.inline\")))";
const INLINE_SPELLINGS: [&str; 3] = ["inline", "__inline", "__inline__"];

/// Without the full header, this makes a source fail that has overloads of its own, so that it is compiled again with
/// the header. Many have theirs only in branches of `#if` that are not taken, and those are spared it.
const POISON: &str = "#pragma GCC poison overloadable __overloadable__\n";
/// What clang then says.
pub const POISON_ERROR: &str = "attempt to use a poisoned identifier";

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Dialect {
    /// In C++, `inline` keeps its meaning and any function may be overloaded.
    is_cxx: bool,
    /// Otherwise clang declares a built-in when its name is first used, which takes a third of the time. But then a
    /// program's own overload hides all others of that name, and older versions lack some built-ins.
    pub has_full_header: bool,
    /// The built-ins that the full header has to leave out, because the program gives their names another meaning.
    taken_names: BTreeSet<String>,
    /// The spellings of `inline` that the program makes macros itself.
    own_inline_macros: BTreeSet<&'static str>,
}

impl Dialect {
    pub fn new(is_cxx: bool) -> Dialect {
        Dialect { is_cxx, has_full_header: is_cxx, ..Dialect::default() }
    }

    /// Takes note of the build options. Their macros are defined before the prelude, so [`POISON`] misses them.
    pub fn scan_options(&mut self, options: &[u8]) {
        self.has_full_header |= String::from_utf8_lossy(options).contains("overloadable");
    }

    /// Takes note of a text that is part of the source. A word in a comment counts too.
    pub fn scan(&mut self, text: &[u8]) {
        let text = String::from_utf8_lossy(text);
        for line in text.lines().filter(|line| line.contains("inline")) {
            let words = line.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
            for pair in Vec::from_iter(words).windows(2).filter(|pair| pair[0] == "define") {
                self.own_inline_macros.extend(INLINE_SPELLINGS.into_iter().find(|&spelling| spelling == pair[1]));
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

    pub fn flags(&self) -> Vec<&'static str> {
        // For a program whose own macro leaves the keyword in place.
        let mut flags = if self.is_cxx { Vec::new() } else { vec!["-fgnu89-inline"] };
        if !self.has_full_header {
            flags.extend(["-Xclang", "-fdeclare-opencl-builtins"]);
        }
        flags
    }

    /// The text to put before the source. `macros` are those of the build options, and `attribute` is for every
    /// function of the full header.
    pub fn prelude(&self, macros: &[String], attribute: Option<&str>) -> String {
        let mut text = self.declarations(macros, attribute);
        for spelling in INLINE_SPELLINGS.into_iter().filter(|_| !self.is_cxx) {
            if !self.own_inline_macros.contains(spelling) && !macros.iter().any(|name| name == spelling) {
                text += &format!("#define {spelling} {INLINE_MACRO}\n");
            }
        }
        text
    }

    fn declarations(&self, macros: &[String], attribute: Option<&str>) -> String {
        if !self.has_full_header {
            return format!("{PRELUDE}{POISON}");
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
