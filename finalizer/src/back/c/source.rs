//! All that ties the C to its source, for debuggers, profilers and reports. Nothing else lets a module's text in.

use super::emit;
use crate::ir::{Label, Location, Unit};
use gangway_code_object::Debug;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const MAX_SYMBOL: usize = 200;
/// The most characters of a line that a site quotes.
const MAX_QUOTED: usize = 200;
/// The most that `#line` takes.
const MAX_LINE: u32 = i32::MAX as u32;

pub struct Source<'u> {
    pub unit: &'u Unit,
    pub debug: Debug,
    /// The symbols that are taken, and how often each has been asked for.
    symbols: RefCell<FxHashMap<String, u32>>,
}

/// A C string with the same bytes.
fn quote(text: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b" ./:_-".contains(&byte);
    let each = text.bytes().map(|byte| if plain(byte) { char::from(byte).into() } else { format!("\\{byte:03o}") });
    format!("\"{}\"", each.collect::<String>())
}

/// A file's name for `#line`. Before each `asm` statement GCC writes that name to the assembler between quotes and with
/// no escapes, so it must have nothing that could end a string or a line there.
fn file_name(name: &str) -> String {
    let name = name.replace('"', "'").replace('\\', "/").replace(char::is_control, "?");
    // A name with nothing after its last slash crashes gdb.
    quote(&if name.ends_with('/') { name + "." } else { name })
}

/// It starts with a prefix of ours, or is a module's whole name.
pub fn identifier(prefix: &str, name: &str, suffix: &str) -> String {
    let letters = name.trim_start_matches('&').chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let mut symbol = format!("{prefix}{}{suffix}", String::from_iter(letters.take(MAX_SYMBOL)));
    if symbol.starts_with("gangway_") || !symbol.starts_with(|c: char| !c.is_ascii_digit()) {
        symbol.insert(0, '_');
    }
    symbol
}

impl<'u> Source<'u> {
    pub fn new(unit: &'u Unit, debug: Debug) -> Source<'u> {
        // Code for the portable target calls this one in libgcc.
        let symbols = RefCell::new([("__popcountdi2".into(), 1)].into_iter().collect());
        Source { unit, debug, symbols }
    }

    /// An identifier that nothing else has.
    fn symbol(&self, prefix: &str, name: &str, suffix: &str) -> String {
        let mut symbol = identifier(prefix, name, suffix);
        while let count @ 2.. = self.claim(&symbol) {
            symbol += &format!("_{count}");
        }
        symbol
    }

    /// How often a symbol has been asked for, this time included.
    fn claim(&self, symbol: &str) -> u32 {
        *self.symbols.borrow_mut().entry(symbol.into()).and_modify(|count| *count += 1).or_insert(1)
    }

    /// Makes the C function `own` known as something like `kernel_saxpy_fast`.
    pub fn rename(&self, out: &mut String, own: &str, prefix: &str, name: &str, suffix: &str) {
        emit!(out, "#define {own} {}", self.symbol(prefix, name, suffix));
    }

    /// What follows the declaration of a kernel or function so that a debugger can break on its bare name.
    pub fn label(&self, name: &str) -> String {
        if self.debug != Debug::Full {
            return String::new();
        }
        let name = identifier("", name, "");
        match self.claim(&name) {
            1 => format!(" __asm__(\"{name}\")"),
            // Each kernel has its own copy of a function, and gdb takes every version of a symbol for the symbol.
            copy => format!(" __asm__(\"{name}.{copy}\"); __asm__(\".symver {name}.{copy}, {name}@{copy}\")"),
        }
    }

    /// The address of a string that names a place.
    pub fn place(&self, location: Location) -> String {
        format!("(u64){}", quote(&self.unit.place(location).to_string()))
    }

    /// The last fields of a site: its place in the source, the text there, and a variable's name.
    pub fn site_texts(&self, Location { file, line, offset }: Location, label: Option<Label>) -> String {
        let text = self.unit.file_lines.get(&file).and_then(|lines| lines.get(line.checked_sub(1)? as usize));
        let text = String::from_iter(text.map_or("", |text| text.trim()).chars().take(MAX_QUOTED));
        let name = label.map_or("", |label| &self.unit.labels[label]);
        let texts = [&self.unit.files[file as usize], &text, name].map(quote);
        format!("{line}, {offset}, {}", texts.join(", "))
    }

    /// Makes the next line of C stand for a line of the source, or for none.
    pub fn line(&self, out: &mut String, Location { file, line, .. }: Location) {
        match (self.debug, file, line.min(MAX_LINE)) {
            (Debug::None, ..) => {}
            (_, _, 0) => emit!(out, "#line 1 \"<gangway>\""),
            (_, 0, line) => emit!(out, "#line {line} \"<module>\""),
            (_, file, line) => emit!(out, "#line {line} {}", file_name(&self.unit.files[file as usize])),
        }
    }

    /// Appends C that all stands for one line.
    pub fn append(&self, out: &mut String, location: Location, text: &str) {
        if self.debug == Debug::None {
            return out.push_str(text);
        }
        self.line(out, location);
        emit!(out, "{}", text.replace('\n', " "));
    }

    /// In a debug build each function starts with the work-item's absolute ID, so that a backtrace shows it.
    pub fn id_parameters(&self) -> &'static str {
        if self.debug == Debug::Full { "u32 id_x, u32 id_y, u32 id_z, " } else { "" }
    }

    /// The arguments for those, given the C of the group and of the local IDs.
    pub fn id_arguments(&self, group: &str, local: [&str; 3]) -> String {
        let ids = local.iter().enumerate().map(|(axis, id)| format!("{group}->origin[{axis}] + {id}, "));
        if self.debug == Debug::Full { ids.collect() } else { String::new() }
    }
}
