//! Reads a module's statements, and writes each as soon as it is checked. Each file adds its methods to [`Parser`].

mod address;
mod body;
mod call;
mod constant;
mod directive;
mod executable;
mod handle;
mod initializer;
mod instruction;
mod label;
mod lines;
mod operand;
mod register;
mod tokens;
mod variable;

use crate::error::{Result, refuse};
use crate::lexer::{self, Kind, Token};
use crate::segment::Model;
use crate::symbols::{Linkage, Symbols};
use crate::writer::Writer;
use label::Labels;
use lines::Lines;
use register::Usage;
use std::collections::HashSet;
use variable::Place;

struct Parser<'t> {
    text: &'t str,
    /// The next token, which has not been taken yet.
    token: Token<'t>,
    /// Where the one before it ended.
    previous_end: usize,
    out: Writer,
    symbols: Symbols<'t>,
    model: Model,
    extensions: HashSet<Vec<u8>>,
    lines: Lines<'t>,
    labels: Labels<'t>,
    /// The registers of the kernel or function that is being read.
    registers: Usage,
    /// That of a variable here. It tells the module, a body and an arg block apart.
    scope: Linkage,
}

/// The words `decl` and `prog` before a declaration.
#[derive(Clone, Copy)]
struct Prefix {
    is_definition: bool,
    linkage: Linkage,
}

pub fn parse<'t>(text: &'t str, file: Option<&'t [u8]>) -> Result<Vec<u8>> {
    let mut parser = Parser {
        text,
        token: lexer::token_from(text, 0)?,
        previous_end: 0,
        out: Writer::new(),
        symbols: Symbols::new(text),
        model: Model::Large,
        extensions: HashSet::new(),
        lines: Lines::new(file),
        labels: Labels::default(),
        registers: Usage::default(),
        scope: Linkage::Module,
    };
    parser.module()?;
    let Parser { out, symbols, .. } = parser;
    Ok(out.finish(|id| symbols.get(id).offset))
}

impl Parser<'_> {
    fn module(&mut self) -> Result<()> {
        while self.annotation()? {}
        self.module_header()?;
        while self.annotation()? || self.extension()? {}
        while self.token.kind != Kind::End {
            if !self.annotation()? {
                self.declaration()?;
            }
        }
        self.symbols.close_scope()
    }

    fn declaration(&mut self) -> Result<()> {
        match self.token.text {
            "signature" => return self.signature(),
            "extension" => {
                refuse!(self.token.at, "an extension has to come before all variables, kernels and functions")
            }
            "module" => refuse!(self.token.at, "a text holds only one module"),
            _ => {}
        }
        let is_definition = !self.take("decl")?;
        let linkage = if self.take("prog")? { Linkage::Program } else { Linkage::Module };
        let prefix = Prefix { is_definition, linkage };
        match self.token.text {
            "kernel" | "function" | "indirect" => self.executable(prefix),
            "fbarrier" => self.fbarrier(prefix),
            _ if self.is_at_variable() => self.variable_statement(prefix, Place::Module),
            _ => self.expected("a kernel, a function, a variable or a directive"),
        }
    }

    fn require_extension(&self, name: &str, at: usize) -> Result<()> {
        if !self.extensions.contains(name.as_bytes()) {
            refuse!(at, "this needs `extension \"{name}\";` after the module's header");
        }
        Ok(())
    }
}
