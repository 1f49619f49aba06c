//! One operand of an instruction. Each method writes it, and returns its offset.

use super::Parser;
use crate::error::{Result, refuse};
use crate::instruction::{Operand, Role};
use crate::lexer::{self, Token};
use crate::symbols::{Id, Meaning};
use crate::types::{BITS, INTEGERS, Type};
use crate::writer::{Kind, fields};

impl<'t> Parser<'t> {
    pub(super) fn operand(&mut self, expected: Operand) -> Result<u32> {
        match expected {
            Operand::Value { role, ty, length: 1 } => self.value(role, ty),
            Operand::Value { role, ty, length } => self.vector(role, ty, length),
            Operand::Constant { most } => self.constant_in(Type::U32, 0..=most.into()),
            Operand::Address { segment, bytes } => self.address(segment, bytes),
            Operand::Label => self.branch_target().map(|label| self.write_label(label)),
            Operand::Labels => self.branch_table(),
            Operand::Fbarrier if self.token.kind == lexer::Kind::Dollar => {
                let register = self.register_for(Type::U32, "an fbarrier's address")?;
                Ok(self.write_register(register))
            }
            Operand::Fbarrier | Operand::FbarrierName => self.fbarrier_name(),
        }
    }

    pub(super) fn value(&mut self, role: Role, ty: Type) -> Result<u32> {
        let token = self.token;
        if token.text == "(" {
            refuse!(token.at, "this operand is one value; a list needs a modifier such as `_v2`");
        }
        if token.kind == lexer::Kind::Dollar || role != Role::Source {
            let register = self.register_for(ty, "this operand")?;
            return Ok(self.write_register(register));
        }
        if token.text == "WAVESIZE" {
            if !INTEGERS.or(BITS).contains(ty) || ty == Type::B128 {
                refuse!(token.at, "WAVESIZE is an integer, but {ty} is needed");
            }
            return self.wavesize();
        }
        let is_number = token.kind == lexer::Kind::Number || self.is_at_sign();
        if !is_number && Type::from_name(token.text).is_none() {
            return self.expected("a register or a constant");
        }
        let constant = self.constant()?;
        self.write_constant(constant, ty)
    }

    pub(super) fn wavesize(&mut self) -> Result<u32> {
        self.expect("WAVESIZE")?;
        Ok(self.out.operand(Kind::Wavesize, fields()))
    }

    /// `(a, b, c)`
    fn vector(&mut self, role: Role, ty: Type, length: usize) -> Result<u32> {
        let start = self.token;
        if start.text != "(" {
            return self.expected(&format!("{length} values in parentheses"));
        }
        let elements = self.parenthesized(|parser| Ok((parser.token, parser.value(role, ty)?)))?;
        if elements.len() != length {
            refuse!(start.at, "this operand has to have {length} values, not {}", elements.len());
        }
        let (tokens, offsets): (Vec<_>, Vec<_>) = elements.into_iter().unzip();
        for (index, token) in tokens.iter().enumerate() {
            if role == Role::Destination && tokens[..index].iter().any(|earlier| earlier.text == token.text) {
                refuse!(token.at, "{token} is written twice");
            }
        }
        let list = self.out.list(&offsets);
        Ok(self.out.operand(Kind::OperandList, fields().u32(list)))
    }

    pub(super) fn is_at_name(&self) -> bool {
        matches!(self.token.kind, lexer::Kind::Global | lexer::Kind::Local)
    }

    /// A name that is in scope, and what it stands for. `what` is for the message.
    pub(super) fn name(&mut self, what: &str) -> Result<(Token<'t>, Id, Meaning)> {
        if !self.is_at_name() {
            return self.expected(what);
        }
        let name = self.advance()?;
        let id = self.symbols.find(name)?;
        Ok((name, id, self.symbols.get(id).meaning))
    }

    fn fbarrier_name(&mut self) -> Result<u32> {
        let (name, id, meaning) = self.name("an fbarrier")?;
        if meaning != Meaning::Fbarrier {
            refuse!(name.at, "{name} is {}, not an fbarrier", meaning.noun());
        }
        Ok(self.out.reference(Kind::CodeRef, Some(id), fields()))
    }
}
