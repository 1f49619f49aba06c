//! An instruction: its name with the modifiers, and its list of operands.

use super::Parser;
use crate::error::{Result, count, refuse};
use crate::instruction::{self, Instruction, Mnemonic, Operand, Operands, Part};
use crate::lexer::{self, Token};
use crate::symbols::Linkage;
use crate::writer::fields;

/// More than any instruction has.
const MAX_PARTS: usize = 16;
const WITH_ARGUMENT: [&str; 3] = ["align", "equiv", "width"];

impl<'t> Parser<'t> {
    /// Says whether it was a call.
    pub(super) fn instruction(&mut self) -> Result<bool> {
        self.note_line();
        let at = self.token.at;
        let mnemonic = self.mnemonic()?;
        let name = Token { kind: lexer::Kind::Word, text: &self.text[at..self.previous_end], at };
        let Instruction { opcode, form, extension } = instruction::decode(mnemonic)?;
        if let Some(extension) = extension {
            self.require_extension(extension, at)?;
        }
        let is_in_arg_block = self.scope == Linkage::Arg;
        let operands = match &form.operands {
            Operands::List(_) if name.text == "ret" && is_in_arg_block => {
                refuse!(at, "`ret` cannot leave an arg block")
            }
            Operands::List(expected) => self.operands(name, expected)?,
            Operands::Call(callee) if is_in_arg_block => self.call(*callee, form.ty)?,
            Operands::Call(_) => refuse!(at, "a call has to be in an arg block, which is a pair of braces"),
        };
        self.expect(";")?;
        let list = self.out.list(&operands);
        self.out.code(form.kind, fields().u16(opcode).u16(form.ty.code()).u32(list).and(form.rest));
        Ok(matches!(form.operands, Operands::Call(_)))
    }

    /// The lexer ends a word at a parenthesis, so a name such as `ld_align(4)_u32` is several tokens.
    fn mnemonic(&mut self) -> Result<Mnemonic<'t>> {
        let mut parts = Vec::new();
        let first = self.advance()?;
        split(first.text, first.at, &mut parts)?;
        while let Some(last) = parts.last_mut().filter(|last| WITH_ARGUMENT.contains(&last.name)) {
            if last.argument.is_some() || !self.take("(")? {
                break;
            }
            last.argument = Some(self.advance()?);
            self.expect(")")?;
            if let Some(more) = self.token.text.strip_prefix('_') {
                split(more, self.advance()?.at + 1, &mut parts)?;
            }
        }
        let opcode = parts.remove(0);
        Ok(Mnemonic::new(opcode, parts, self.previous_end, self.model))
    }

    fn operands(&mut self, name: Token, expected: &[Operand]) -> Result<Vec<u32>> {
        let needed = || count(expected.len(), "operand");
        let mut operands = Vec::new();
        for &operand in expected {
            if self.token.text == ";" {
                refuse!(self.token.at, "{name} takes {}, not {}", needed(), operands.len());
            }
            if !operands.is_empty() && !matches!(operand, Operand::Labels) {
                self.expect(",")?;
            }
            operands.push(self.operand(operand)?);
        }
        let is_at_operand = matches!(self.token.kind, lexer::Kind::Dollar | lexer::Kind::Number);
        if self.token.text == "," || (expected.is_empty() && is_at_operand) {
            refuse!(self.token.at, "{name} takes {}, and no more", needed());
        }
        Ok(operands)
    }
}

/// Adds at least one part.
fn split<'t>(word: &'t str, mut at: usize, parts: &mut Vec<Part<'t>>) -> Result<()> {
    for name in word.split('_') {
        if parts.len() == MAX_PARTS {
            refuse!(at, "no instruction has so many modifiers");
        }
        parts.push(Part { name, at, argument: None });
        at += name.len() + 1;
    }
    Ok(())
}
