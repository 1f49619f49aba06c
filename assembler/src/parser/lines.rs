//! The `loc` directives that say where each instruction is in the text.

use super::Parser;
use crate::writer::{Kind, fields};

pub struct Lines<'t> {
    /// The name of the text's file. Without one, no directives are added.
    file: Option<&'t [u8]>,
    /// Where that name is in the data section, once it is there.
    file_offset: Option<u32>,
    /// The file that the text's own last `loc` named.
    pub named_file: Option<u32>,
    /// Whether the text has had a `loc` of its own in this kernel or function.
    pub is_overridden: bool,
    /// How far the text's lines have been counted, and the number of the line there.
    counted: usize,
    line: u32,
    /// The line of the last directive that was added to this kernel or function.
    written: Option<u32>,
}

impl<'t> Lines<'t> {
    pub fn new(file: Option<&'t [u8]>) -> Lines<'t> {
        Lines { file, file_offset: None, named_file: None, is_overridden: false, counted: 0, line: 1, written: None }
    }

    pub fn start_body(&mut self) {
        self.is_overridden = false;
        self.written = None;
    }
}

impl Parser<'_> {
    /// Notes the line of the instruction that starts at the next token.
    pub(super) fn note_line(&mut self) {
        let lines = &mut self.lines;
        let Some(file) = lines.file.filter(|_| !lines.is_overridden) else { return };
        let passed = &self.text[lines.counted..self.token.at];
        lines.line += passed.matches('\n').count() as u32;
        lines.counted = self.token.at;
        if lines.written.replace(lines.line) != Some(lines.line) {
            let file = *lines.file_offset.get_or_insert_with(|| self.out.string(file));
            let column = 1;
            self.out.code(Kind::Loc, fields().u32(file).u32(lines.line).u32(column));
        }
    }
}
