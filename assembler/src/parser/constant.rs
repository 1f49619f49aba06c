//! Constants of one value: numbers, and typed ones such as `u32(1)` and `u8x4(1, 2, 3, 4)`.

use super::Parser;
use crate::error::{Result, count, refuse};
use crate::lexer;
use crate::literal::{self, Number};
use crate::types::{BITS, IMAGES_AND_SAMPLERS, INTEGERS, SIGNALS, Type};
use crate::writer::{Kind, fields};
use std::ops::RangeInclusive;

/// How many typed constants can be inside each other.
const MAX_NESTING: usize = 16;

#[derive(Clone, Copy)]
pub struct Constant {
    at: usize,
    /// An integer has none, and takes the one that its use needs.
    ty: Option<Type>,
    /// Those of an integer are 64.
    bits: u128,
}

impl Constant {
    /// The type that it has where nothing asks for one.
    pub fn own_type(self) -> Type {
        self.ty.unwrap_or(Type::U64)
    }

    pub fn bytes_as(self, wanted: Type) -> Result<Vec<u8>> {
        Ok(self.bits_as(wanted)?.to_le_bytes()[..wanted.bytes()].to_vec())
    }

    pub fn bits_as(self, wanted: Type) -> Result<u128> {
        let is_bit_type = BITS.contains(wanted);
        match self.ty {
            Some(ty) if ty == wanted => Ok(self.bits),
            Some(ty) if is_bit_type && ty.bits() == wanted.bits() && !SIGNALS.contains(ty) => Ok(self.bits),
            Some(ty) => refuse!(self.at, "this constant has the type {ty}, but {} is needed", example(wanted)),
            None if wanted == Type::B1 => Ok((self.bits != 0).into()),
            // The manual has an integer truncated to the size that its use needs.
            None if INTEGERS.contains(wanted) || (is_bit_type && wanted != Type::B128) => {
                Ok(self.bits % (1 << wanted.bits()))
            }
            None => refuse!(self.at, "this constant is an integer, but {} is needed", example(wanted)),
        }
    }
}

/// A type, with a constant that shows how to write one.
fn example(ty: Type) -> String {
    let constant = match ty {
        Type::F16 => "1.0h".to_owned(),
        Type::F32 => "1.0f".to_owned(),
        Type::F64 => "1.0".to_owned(),
        Type::B128 => "u64x2(0, 1)".to_owned(),
        _ if ty.is_packed() => format!("{ty}(...)"),
        _ if SIGNALS.contains(ty) => format!("{ty}(0)"),
        _ => return ty.to_string(),
    };
    format!("{ty}, such as {constant},")
}

impl Parser<'_> {
    pub(super) fn constant(&mut self) -> Result<Constant> {
        self.nested_constant(0)
    }

    fn nested_constant(&mut self, depth: usize) -> Result<Constant> {
        let at = self.token.at;
        match self.constant_type()? {
            Some(_) if depth == MAX_NESTING => refuse!(at, "more than {MAX_NESTING} constants are inside each other"),
            Some(ty) => self.typed_constant(ty, at, depth),
            None => self.signed_number(),
        }
    }

    /// Takes the type that a constant starts with, if one comes next.
    pub(super) fn constant_type(&mut self) -> Result<Option<Type>> {
        let word = self.token;
        let Some(ty) = Type::from_name(word.text) else { return Ok(None) };
        if BITS.contains(ty) {
            refuse!(word.at, "no constant has the type {ty}; write {}", ty.of_constant());
        }
        if IMAGES_AND_SAMPLERS.contains(ty) {
            self.require_extension("IMAGE", word.at)?;
        }
        self.advance()?;
        Ok(Some(ty))
    }

    /// The parentheses after a type. The first element of a packed type has the highest bits.
    pub(super) fn typed_constant(&mut self, ty: Type, at: usize, depth: usize) -> Result<Constant> {
        if IMAGES_AND_SAMPLERS.contains(ty) {
            refuse!(at, "a {ty} constant can only be the initializer of a variable");
        }
        let elements = self.parenthesized(|parser| parser.nested_constant(depth + 1))?;
        if elements.len() != ty.length() {
            refuse!(at, "{ty} takes {}, not {}", count(ty.length(), "value"), elements.len());
        }
        let element_type = if SIGNALS.contains(ty) { Type::U64 } else { ty.element() };
        let mut bits = 0;
        for element in elements {
            bits = bits << element_type.bits() | element.bits_as(element_type)?;
        }
        if SIGNALS.contains(ty) && bits != 0 {
            refuse!(at, "the only constant signal is {ty}(0)");
        }
        Ok(Constant { at, ty: Some(ty), bits })
    }

    pub(super) fn signed_number(&mut self) -> Result<Constant> {
        let at = self.token.at;
        let is_negative = self.take("-")?;
        if !is_negative {
            self.take("+")?;
        }
        self.number(at, is_negative)
    }

    fn number(&mut self, at: usize, is_negative: bool) -> Result<Constant> {
        let (ty, bits) = match literal::number(self.expect_kind(lexer::Kind::Number, "a constant")?)? {
            Number::Integer(value) if is_negative => (None, value.wrapping_neg()),
            Number::Integer(value) => (None, value),
            Number::Float { ty, bits } => (Some(ty), bits ^ u64::from(is_negative) << (ty.bits() - 1)),
        };
        Ok(Constant { at, ty, bits: bits.into() })
    }

    /// Writes a constant as an operand of a type.
    pub(super) fn write_constant(&mut self, constant: Constant, ty: Type) -> Result<u32> {
        Ok(self.write_bytes(ty.of_constant().code(), &constant.bytes_as(ty)?))
    }

    pub(super) fn write_bytes(&mut self, type_code: u16, bytes: &[u8]) -> u32 {
        let data = self.out.string(bytes);
        self.out.operand(Kind::ConstantBytes, fields().u16(type_code).u16(0).u32(data))
    }

    /// Reads an operand that has to be a constant in a range.
    pub(super) fn constant_in(&mut self, ty: Type, range: RangeInclusive<u64>) -> Result<u32> {
        let constant = self.constant()?;
        if !range.contains(&(constant.bits_as(ty)? as u64)) {
            refuse!(constant.at, "this constant has to be from {} to {}", range.start(), range.end());
        }
        self.write_constant(constant, ty)
    }
}
