//! Integer arithmetic and bit instructions.

use super::body::Body;
use super::operands::{value_type, wrong_type};
use crate::Result;
use crate::front::brig::entries::{Instruction, Operand};
use crate::front::brig::format::{DataType, kind};
use crate::front::brig::invalid;
use crate::ir::{Builder, Op, Type, Value};

/// How many sources an instruction of [`Body::integer_arithmetic`] has.
pub fn arity(name: &str) -> Option<usize> {
    match name {
        "abs" | "neg" | "not" | "bitrev" => Some(1),
        "add" | "sub" | "mul" | "mulhi" | "div" | "rem" | "min" | "max" | "borrow" | "carry" => Some(2),
        "mul24" | "mul24hi" | "shl" | "shr" | "and" | "or" | "xor" => Some(2),
        "mad" | "mad24" | "mad24hi" | "bitselect" => Some(3),
        _ => None,
    }
}

/// The IR's type for a 32-bit or 64-bit integer.
pub fn word_type(ty: DataType) -> Result<Type> {
    value_type(ty).and_then(|word| if word.is_int() && ty.bits >= 32 { Ok(word) } else { wrong_type(ty) })
}

impl Body<'_, '_> {
    /// A `u32` operand that counts bits of a `ty`.
    fn read_count(&mut self, operand: &Operand, ty: Type) -> Result<Value> {
        let count = self.read(operand, DataType::U32)?;
        Ok(self.b.resize(ty, count, false))
    }

    pub fn integer_arithmetic(&mut self, inst: &Instruction, arity: usize) -> Result<()> {
        let is_logic = inst.ty == DataType::B1 && matches!(inst.name, "and" | "or" | "xor" | "not");
        if !is_logic && inst.ty.elements == 1 {
            word_type(inst.ty)?;
        }
        let mut types = vec![inst.ty; arity];
        if matches!(inst.name, "shl" | "shr") {
            types[1] = DataType::U32;
        }
        let (_, _, packing) = inst.modifiers()?;
        self.elementwise(inst, &types, packing, |this, sources| {
            let sources = [0, 1, 2].map(|index| sources[index % sources.len()]);
            let element = inst.ty.element();
            if !packing.saturates {
                return Ok(operate(&mut this.b, inst.name, element, sources));
            }
            let op = match inst.name {
                "add" => Op::Add,
                "sub" => Op::Sub,
                "mul" => Op::Mul,
                _ => return invalid("it cannot saturate"),
            };
            Ok(this.b.saturating(op, [sources[0], sources[1]], element.bits, element.is_signed()))
        })
    }

    /// `popcount`, `firstbit` and `lastbit`
    pub fn count_bits(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source] = inst.operands()?;
        let from = inst.source_type(kind::INST_SOURCE_TYPE)?;
        let top = u64::from(word_type(from)?.bits() - 1);
        let x = self.read(source, from)?;
        let b = &mut self.b;
        let count = match inst.name {
            "popcount" => b.op(Op::CountOnes, [x]),
            "firstbit" => {
                let sign = if from.is_signed() { b.imm(Op::SShr, x, top) } else { b.constant(b.ty(x), 0) };
                let x = b.op(Op::Xor, [x, sign]);
                let zeros = b.op(Op::LeadingZeros, [x]);
                let none = b.imm(Op::Eq, x, 0);
                b.select_constant(none, u64::MAX, zeros)
            }
            _ => {
                let negated = b.negate(x);
                let lowest = b.op(Op::And, [x, negated]);
                let top = b.constant(b.ty(x), top);
                let zeros = b.op(Op::LeadingZeros, [lowest]);
                b.op(Op::Sub, [top, zeros])
            }
        };
        let count = b.resize(Type::I32, count, false);
        self.write(destination, inst.ty, count)
    }

    /// `bitextract`, `bitinsert` and `bitmask`
    pub fn bit_field(&mut self, inst: &Instruction) -> Result<()> {
        let ty = word_type(inst.ty)?;
        let data = ["bitmask", "bitextract"].iter().position(|&name| name == inst.name).unwrap_or(2);
        let (destination, sources) = inst.split(data + 2)?;
        let values = sources[..data].iter().map(|source| self.read(source, inst.ty)).collect::<Result<Vec<_>>>()?;
        let offset = self.read_count(&sources[data], ty)?;
        let width = self.read_count(&sources[data + 1], ty)?;
        let b = &mut self.b;
        let one = b.constant(ty, 1);
        let past = b.op(Op::Shl, [one, width]);
        let low_mask = b.op(Op::Sub, [past, one]);
        let mask = b.op(Op::Shl, [low_mask, offset]);
        let result = match values[..] {
            [x] => extract(b, x, offset, low_mask, inst.ty.is_signed().then_some(past)),
            [x, y] => {
                let moved = b.op(Op::Shl, [y, offset]);
                b.select_bits(mask, moved, x)
            }
            _ => mask,
        };
        self.write(destination, inst.ty, result)
    }
}

/// The field of `x` at `offset`. A signed one has `past`, the bit above its top one.
fn extract(b: &mut Builder, x: Value, offset: Value, mask: Value, past: Option<Value>) -> Value {
    let shifted = b.op(if past.is_some() { Op::SShr } else { Op::UShr }, [x, offset]);
    let field = b.op(Op::And, [shifted, mask]);
    past.map_or(field, |past| {
        let sign = b.imm(Op::UShr, past, 1);
        let flipped = b.op(Op::Xor, [field, sign]);
        b.op(Op::Sub, [flipped, sign])
    })
}

/// One element. Narrow sources are extended, and only the element's bits of the result count.
fn operate(b: &mut Builder, name: &str, element: DataType, [x, y, z]: [Value; 3]) -> Value {
    let ty = b.ty(x);
    let signed = element.is_signed();
    let by_sign = |if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
    match name {
        "abs" => {
            let negated = b.negate(x);
            b.op(Op::SMax, [x, negated])
        }
        "neg" => b.negate(x),
        "not" => b.not(x),
        "bitrev" => b.op(Op::ReverseBits, [x]),
        "add" => b.op(Op::Add, [x, y]),
        "sub" => b.op(Op::Sub, [x, y]),
        // The 24-bit instructions are undefined on wider operands, so the 32-bit ones serve.
        "mul" | "mul24" => b.op(Op::Mul, [x, y]),
        "mad" | "mad24" => b.multiply_add(x, y, z),
        "mulhi" | "mul24hi" => b.multiply_high([x, y], element.bits, signed),
        "mad24hi" => {
            let high = b.op(by_sign(Op::SMulHigh, Op::UMulHigh), [x, y]);
            b.op(Op::Add, [high, z])
        }
        "div" => b.op(by_sign(Op::SDiv, Op::UDiv), [x, y]),
        "rem" => b.remainder(x, y, signed),
        "min" => b.op(by_sign(Op::SMin, Op::UMin), [x, y]),
        "max" => b.op(by_sign(Op::SMax, Op::UMax), [x, y]),
        "borrow" | "carry" => {
            let room = if name == "carry" { b.not(x) } else { x };
            let overflows = b.op(Op::ULt, [room, y]);
            let zero = b.constant(ty, 0);
            b.select_constant(overflows, 1, zero)
        }
        "shl" | "shr" => {
            let count = b.imm(Op::And, y, if element.bits < 32 { u64::from(element.bits - 1) } else { u64::MAX });
            let count = b.resize(ty, count, false);
            b.op(if name == "shl" { Op::Shl } else { by_sign(Op::SShr, Op::UShr) }, [x, count])
        }
        "and" => b.op(Op::And, [x, y]),
        "or" => b.op(Op::Or, [x, y]),
        "xor" => b.op(Op::Xor, [x, y]),
        _ => b.select_bits(x, y, z),
    }
}
