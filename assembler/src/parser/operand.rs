//! One operand of an instruction. Each method writes it, and returns its offset.

use super::Parser;
use super::register::Register;
use crate::error::{Result, refuse};
use crate::instruction::{Operand, Role};
use crate::lexer::{self, Token};
use crate::segment::Segment;
use crate::symbols::{Id, Meaning};
use crate::types::{BITS, INTEGERS, Type};
use crate::writer::{Kind, fields};

impl<'t> Parser<'t> {
    pub(super) fn operand(&mut self, expected: Operand) -> Result<u32> {
        match expected {
            Operand::Value { role, ty, length: 1 } => self.value(role, ty).map(|(offset, _)| offset),
            Operand::Value { role, ty, length } => self.vector(role, ty, length),
            Operand::Constant { most } => self.constant_in(Type::U32, 0..=most.into()),
            Operand::Address(segment) => self.address(segment),
            Operand::Label => self.branch_target().map(|label| self.write_label(label)),
            Operand::Labels => self.branch_table(),
            Operand::Fbarrier if self.token.kind == lexer::Kind::Dollar => {
                let register = self.register_for(Type::U32, "an fbarrier's address")?;
                Ok(self.write_register(register))
            }
            Operand::Fbarrier | Operand::FbarrierName => self.fbarrier_name(),
        }
    }

    /// Also gives the register, if it is one.
    pub(super) fn value(&mut self, role: Role, ty: Type) -> Result<(u32, Option<Register>)> {
        let token = self.token;
        if token.text == "(" {
            refuse!(token.at, "this operand is one value; a list needs a modifier such as `_v2`");
        }
        if token.kind == lexer::Kind::Dollar || role != Role::Source {
            let register = self.register_for(ty, "this operand")?;
            return Ok((self.write_register(register), Some(register)));
        }
        if token.text == "WAVESIZE" {
            if !INTEGERS.or(BITS).contains(ty) || ty == Type::B128 {
                refuse!(token.at, "WAVESIZE is an integer, but {ty} is needed");
            }
            return Ok((self.wavesize()?, None));
        }
        let is_number = token.kind == lexer::Kind::Number || token.text == "-" || token.text == "+";
        if !is_number && Type::from_name(token.text).is_none() {
            return self.expected("a register or a constant");
        }
        let constant = self.constant()?;
        Ok((self.write_constant(constant, ty)?, None))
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
        let mut offsets = Vec::new();
        let mut registers = Vec::new();
        for (token, (offset, register)) in elements {
            if role == Role::Destination && registers.contains(&register) {
                refuse!(token.at, "{token} is written twice");
            }
            offsets.push(offset);
            registers.push(register);
        }
        let list = self.out.list(&offsets);
        Ok(self.out.operand(Kind::OperandList, fields().u32(list)))
    }

    /// `[name]`, `[register + offset]`, or the first and then the second. One of register and offset is enough.
    fn address(&mut self, segment: Segment) -> Result<u32> {
        if !self.take("[")? {
            return self.expected("an address in brackets");
        }
        let mut variable = None;
        let mut has_more = true;
        if self.is_at_name() {
            variable = Some(self.variable_in(segment)?);
            if self.token.text == "+" || self.token.text == "-" {
                refuse!(self.token.at, "an offset from a variable has brackets of its own, as in `[%name][4]`");
            }
            self.expect("]")?;
            has_more = self.take("[")?;
        }
        let (register, offset) = if has_more { self.register_and_offset(segment)? } else { (0, 0) };
        Ok(self.out.reference(Kind::Address, variable, fields().u32(register).u64(offset)))
    }

    /// Each is 0 if it is left out.
    fn register_and_offset(&mut self, segment: Segment) -> Result<(u32, u64)> {
        let ty = segment.address_type(self.model);
        let mut register = 0;
        let mut offset = 0;
        if self.token.kind == lexer::Kind::Dollar {
            let named = self.register_for(ty, &format!("a {} address", segment.name()))?;
            register = self.write_register(named);
        }
        if register == 0 || self.token.text == "+" || self.token.text == "-" {
            offset = self.signed_number()?.bits_as(ty)? as u64;
        }
        self.expect("]")?;
        Ok((register, offset))
    }

    fn is_at_name(&self) -> bool {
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

    fn variable_in(&mut self, segment: Segment) -> Result<Id> {
        let (name, id, meaning) = self.name("a variable")?;
        let Meaning::Variable(variable) = meaning else {
            refuse!(name.at, "{name} is {}, not a variable", meaning.noun())
        };
        if variable.segment != segment {
            let own = variable.segment.name();
            refuse!(name.at, "{name} is in the {own} segment, but the instruction takes a {} address", segment.name());
        }
        Ok(id)
    }

    fn fbarrier_name(&mut self) -> Result<u32> {
        let (name, id, meaning) = self.name("an fbarrier")?;
        if meaning != Meaning::Fbarrier {
            refuse!(name.at, "{name} is {}, not an fbarrier", meaning.noun());
        }
        Ok(self.out.reference(Kind::CodeRef, Some(id), fields()))
    }
}
