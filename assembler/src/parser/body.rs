//! The statements of a kernel or function, and its arg blocks.

use super::register::Usage;
use super::variable::Place;
use super::{Parser, Prefix, directive};
use crate::error::{Result, refuse};
use crate::lexer;
use crate::symbols::Linkage;
use crate::writer::{Kind, fields};

impl Parser<'_> {
    /// `{ control directives, variables, statements }`
    pub(super) fn body(&mut self) -> Result<()> {
        self.expect("{")?;
        self.scope = Linkage::Function;
        self.registers = Usage::default();
        self.lines.start_body();
        while self.annotation()? || self.control()? {}
        while self.annotation()? || self.local_definition(Place::Body)? {}
        while !self.take("}")? {
            if self.token.text == "{" {
                self.arg_block()?;
            } else {
                self.statement()?;
            }
        }
        self.scope = Linkage::Module;
        self.registers = Usage::default();
        std::mem::take(&mut self.labels).check_branches()
    }

    /// `{ arg variables, statements with one call among them }`
    fn arg_block(&mut self) -> Result<()> {
        let start = self.advance()?;
        self.labels.arg_block = Some(self.out.code(Kind::ArgBlockStart, fields()));
        self.scope = Linkage::Arg;
        self.symbols.open_scope();
        while self.annotation()? || self.local_definition(Place::ArgBlock)? {}
        let mut has_call = false;
        while !self.take("}")? {
            let first = self.token;
            if first.text == "{" {
                refuse!(first.at, "an arg block cannot be inside another");
            }
            let is_call = self.statement()?;
            if is_call && has_call {
                refuse!(first.at, "an arg block holds only one call");
            }
            has_call |= is_call;
        }
        if !has_call {
            refuse!(start.at, "braces inside a body make an arg block, which needs a call");
        }
        self.scope = Linkage::Function;
        self.labels.arg_block = None;
        self.out.code(Kind::ArgBlockEnd, fields());
        self.symbols.close_scope()
    }

    /// Reads a variable or an fbarrier, if one comes next.
    fn local_definition(&mut self, place: Place) -> Result<bool> {
        let prefix = Prefix { is_definition: true, linkage: self.scope };
        if self.token.text == "fbarrier" && place == Place::Body {
            self.fbarrier(prefix)?;
        } else if self.is_at_variable() {
            self.variable_statement(prefix, place)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// A label, an annotation or an instruction. Says whether it was a call.
    fn statement(&mut self) -> Result<bool> {
        let first = self.token;
        if self.annotation()? {
            return Ok(false);
        }
        if first.kind == lexer::Kind::Label {
            return self.label_definition().map(|()| false);
        }
        if first.kind != lexer::Kind::Word || ["kernel", "function", "prog", "decl"].contains(&first.text) {
            return self.expected("an instruction, a label or `}`");
        }
        if directive::is_control(first.text) {
            refuse!(first.at, "{first} has to come first in its kernel or function, before the variables");
        }
        if first.text == "fbarrier" || self.is_at_variable() {
            refuse!(first.at, "a variable or an fbarrier has to come before all labels and instructions");
        }
        self.instruction()
    }
}
