//! The contents of a variable. An aggregate is written member by member, since it may be too large for a value.

use super::values::{ZEROS, list_goes_on, open_list};
use super::{Decoder, memory};
use crate::Result;
use crate::front::common::Image;
use crate::front::llvm::lexer::{Lexer, Token, unescape};
use crate::front::llvm::literals;
use crate::front::llvm::types::{Element, Type};

impl<'m> Decoder<'m, '_> {
    pub fn write_constant(&mut self, lexer: &mut Lexer<'m>, ty: &Type, offset: u64, image: &mut Image) -> Result<()> {
        let size = ty.stored_size() as usize;
        match (lexer.peek(), ty) {
            (Token::Word(word), _) if ZEROS.contains(&word) => {
                lexer.advance();
                Ok(())
            }
            (Token::Word("c"), _) => {
                lexer.advance();
                image.write_bytes(offset, &unescape(lexer.text()?))
            }
            // A table's numbers do not go through the IR, which would keep each of them.
            (Token::Word(word), Type::Single(Element::Int(..=64))) if literals::is_number(word) => {
                image.write_bytes(offset, &literals::integer(lexer, 1)?[0].to_le_bytes()[..size])
            }
            (Token::Word(word), &Type::Single(Element::Float(bits))) if literals::is_number(word) => {
                image.write_bytes(offset, &literals::float(lexer, bits)?.to_le_bytes()[..size])
            }
            (_, Type::Aggregate(_)) => self.write_members(lexer, ty, offset, image),
            (_, Type::Void | Type::Single(_) | Type::Vector(..)) => {
                let constant = self.value(lexer, ty.clone())?;
                let b = &mut self.body.b;
                let (cells, parts) = memory::stored_form(b, &constant)?;
                cells
                    .into_iter()
                    .zip(parts)
                    .try_for_each(|((at, scalar), part)| image.write(b, offset + at, scalar, part))
            }
        }
    }

    fn write_members(&mut self, lexer: &mut Lexer<'m>, ty: &Type, offset: u64, image: &mut Image) -> Result<()> {
        let closing = open_list(lexer, ty)?;
        let mut index = 0;
        while list_goes_on(lexer, closing)? {
            let member = ty.member(index)?;
            self.module.read_type(lexer)?;
            self.write_constant(lexer, &member.ty, offset + member.offset, image)?;
            index += 1;
        }
        Ok(())
    }
}
