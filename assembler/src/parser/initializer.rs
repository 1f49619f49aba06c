//! The constants that only variables and pragmas take: arrays such as `u32[](1, 2)`, and aggregates in braces.

use super::Parser;
use crate::error::{Result, count, refuse};
use crate::segment::Segment;
use crate::symbols::Variable;
use crate::types::{BITS, IMAGES_AND_SAMPLERS, Type};
use crate::writer::{Kind, fields, power_code};

/// An operand that has been written, and how many bytes it stands for.
struct Written {
    offset: u32,
    size: u64,
}

impl Parser<'_> {
    /// Reads what follows `=`. An array with no length gets its initializer's.
    pub(super) fn initializer(&mut self, variable: &mut Variable) -> Result<u32> {
        let at = self.token.at;
        let ty = variable.ty;
        if IMAGES_AND_SAMPLERS.contains(ty) && variable.segment == Segment::Global && !variable.is_per_agent {
            refuse!(at, "a global {ty} with an initializer needs `alloc(agent)`");
        }
        let Some(length) = variable.length else { return self.element(ty) };
        let Written { offset, size } = self.array_initializer(ty)?;
        let element_size = ty.bytes() as u64;
        if size == 0 || !size.is_multiple_of(element_size) {
            refuse!(at, "the initializer has {}, which is no whole number of {ty}", count(size as usize, "byte"));
        }
        let given = size / element_size;
        if length != 0 && length != given {
            refuse!(at, "the array has {}, but its initializer has {given}", count(length as usize, "element"));
        }
        variable.length = Some(given);
        Ok(offset)
    }

    fn array_initializer(&mut self, ty: Type) -> Result<Written> {
        if BITS.contains(ty) {
            if self.token.text != "{" {
                return self.expected(&format!("braces for an array of {ty}, as in `{{{}[](...)}}`", ty.of_constant()));
            }
            return self.aggregate();
        }
        if Type::from_name(self.token.text) != Some(ty) {
            return self.expected(&format!("an array constant, `{ty}[](...)`"));
        }
        self.advance()?;
        self.array(ty)
    }

    /// One value of a known type.
    fn element(&mut self, ty: Type) -> Result<u32> {
        if IMAGES_AND_SAMPLERS.contains(ty) {
            self.expect(&ty.to_string())?;
            return self.image_or_sampler(ty);
        }
        let constant = self.constant()?;
        self.write_constant(constant, ty)
    }

    /// `[](a, b)`, after the type.
    fn array(&mut self, ty: Type) -> Result<Written> {
        ["[", "]", "("].into_iter().try_for_each(|text| self.expect(text))?;
        if IMAGES_AND_SAMPLERS.contains(ty) {
            let elements = self.items(")", |parser| parser.element(ty))?;
            let size = (elements.len() * ty.bytes()) as u64;
            return Ok(Written { offset: self.write_list(ty.array_code(), &elements), size });
        }
        let mut bytes = Vec::new();
        self.items(")", |parser| parser.constant()?.bytes_as(ty).map(|element| bytes.extend(element)))?;
        Ok(Written { offset: self.write_bytes(ty.array_code(), &bytes), size: bytes.len() as u64 })
    }

    /// `{ u32(1), align(8), f64[](1.0, 2.0) }`
    fn aggregate(&mut self) -> Result<Written> {
        self.expect("{")?;
        let mut size = 0;
        let parts = self.items("}", |parser| parser.aggregate_part(&mut size))?;
        Ok(Written { offset: self.write_list(Type::NONE.code(), &parts), size })
    }

    fn aggregate_part(&mut self, size: &mut u64) -> Result<u32> {
        if let Some(alignment) = self.alignment()? {
            *size = size.next_multiple_of(alignment);
            return Ok(self.out.operand(Kind::Align, fields().u8(power_code(alignment))));
        }
        let Some(part) = self.typed()? else {
            return self.expected("`align(n)` or a constant with a type, such as `u32(1)`");
        };
        *size += part.size;
        Ok(part.offset)
    }

    /// Reads a constant that starts with its type, if one comes next.
    fn typed(&mut self) -> Result<Option<Written>> {
        let at = self.token.at;
        let Some(ty) = self.constant_type()? else { return Ok(None) };
        if self.token.text == "[" {
            return self.array(ty).map(Some);
        }
        let offset = if IMAGES_AND_SAMPLERS.contains(ty) {
            self.image_or_sampler(ty)?
        } else {
            let constant = self.typed_constant(ty, at, 0)?;
            self.write_constant(constant, ty)?
        };
        Ok(Some(Written { offset, size: ty.bytes() as u64 }))
    }

    /// A constant of any form, where nothing asks for a type.
    pub(super) fn any_constant(&mut self) -> Result<u32> {
        if self.token.text == "{" {
            return Ok(self.aggregate()?.offset);
        }
        if let Some(typed) = self.typed()? {
            return Ok(typed.offset);
        }
        let number = self.signed_number()?;
        self.write_constant(number, number.own_type())
    }

    fn write_list(&mut self, type_code: u16, operands: &[u32]) -> u32 {
        let list = self.out.list(operands);
        self.out.operand(Kind::ConstantList, fields().u16(type_code).u16(0).u32(list))
    }
}
