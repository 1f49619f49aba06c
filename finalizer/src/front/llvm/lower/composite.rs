//! Choosing between values, and the elements and members of vectors and aggregates.

use super::Decoder;
use super::values::Operand;
use crate::Result;
use crate::error::invalid;
use crate::front::common::{Parts, pick};
use crate::front::llvm::lexer::{Lexer, Token};
use crate::ir::{Op, Type, Value};
use std::ops::Range;

/// The parts of the member that the indexes at the end of an instruction lead to.
fn member_parts(whole: &Operand, lexer: &mut Lexer) -> Result<Range<usize>> {
    let mut ty = whole.ty.clone();
    let mut first = 0;
    while lexer.take_mark(',') && matches!(lexer.peek(), Token::Word(_)) {
        let member = ty.member(lexer.number()?)?;
        first += member.first_part as usize;
        ty = member.ty;
    }
    Ok(first..first + ty.parts() as usize)
}

impl<'m> Decoder<'m, '_> {
    pub(super) fn select(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let conditions = self.operand(lexer)?.parts;
        let yes = self.next_operand(lexer)?.parts;
        let no = self.next_operand(lexer)?.parts;
        if conditions.is_empty() || yes.len() != no.len() {
            return invalid("its operands do not fit each other");
        }
        // One condition may be for many parts.
        let condition = |index: usize| conditions[index * conditions.len() / yes.len()];
        Ok((0..yes.len()).map(|index| self.body.b.select(condition(index), yes[index], no[index])).collect())
    }

    fn element_index(&mut self, lexer: &mut Lexer<'m>) -> Result<Value> {
        self.next_operand(lexer)?.index(&mut self.body.b, Type::I32, false)
    }

    pub(super) fn extract_element(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let vector = self.operand(lexer)?;
        let index = self.element_index(lexer)?;
        let mut parts = Parts::new();
        for limb in 0..vector.element()?.parts() {
            let choices: Parts = vector.elements()?.map(|limbs| limbs[limb]).collect();
            parts.push(pick(&mut self.body.b, index, &choices, choices[0]));
        }
        Ok(parts)
    }

    pub(super) fn insert_element(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let vector = self.operand(lexer)?;
        let new = self.next_operand(lexer)?.parts;
        let index = self.element_index(lexer)?;
        let b = &mut self.body.b;
        let mut parts = Parts::new();
        for (old, number) in vector.elements()?.zip(0..) {
            let is_picked = b.imm(Op::Eq, index, number);
            parts.extend(new.iter().zip(old).map(|(&new, &old)| b.select(is_picked, new, old)));
        }
        Ok(parts)
    }

    /// An undefined index reads as 0.
    pub(super) fn shuffle(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let first = self.operand(lexer)?;
        let second = self.next_operand(lexer)?;
        let choices = Vec::from_iter(first.elements()?.chain(second.elements()?));
        let mut parts = Parts::new();
        for index in self.next_operand(lexer)?.parts {
            match self.body.b.f.as_const(index).and_then(|index| choices.get(index as usize)) {
                Some(limbs) => parts.extend_from_slice(limbs),
                None => return invalid("its mask picks no element"),
            }
        }
        Ok(parts)
    }

    pub(super) fn extract_member(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let whole = self.operand(lexer)?;
        Ok(whole.parts[member_parts(&whole, lexer)?].into())
    }

    pub(super) fn insert_member(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let whole = self.operand(lexer)?;
        let new = self.next_operand(lexer)?.parts;
        let replaced = member_parts(&whole, lexer)?;
        Ok([&whole.parts[..replaced.start], &new, &whole.parts[replaced.end..]].concat().into())
    }
}
