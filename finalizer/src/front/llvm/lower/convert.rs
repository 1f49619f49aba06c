//! Conversions, and the same bits as another type.

use super::Decoder;
use super::values::{Operand, integer_parts};
use crate::Result;
use crate::error::invalid;
use crate::front::common::{
    Comparison, Conversion, Integer, IntegerOp, Parts, Pointer, Scalar, convert_float, from_stored, one, repack,
    to_stored,
};
use crate::front::llvm::lexer::{Lexer, Token};
use crate::front::llvm::types::{Element, Type};
use crate::ir::{self, Builder, Op, Segment, Value};

/// Integers with their widths, the lowest bits first.
pub type Bits = Vec<(Value, u32)>;

/// The bits of a scalar or a vector.
pub fn to_bits(b: &mut Builder, operand: &Operand) -> Result<Bits> {
    let element = operand.element()?;
    Ok(match element {
        Element::Int(_) => operand.integers(b)?.iter().flat_map(|integer| integer.pieces(b)).collect(),
        Element::Float(_) | Element::Pointer(_) => {
            operand.parts.iter().map(|&part| (to_stored(b, part, element.scalar()), element.bits())).collect()
        }
    })
}

/// The scalar or the vector that has these bits.
pub fn from_bits(b: &mut Builder, bits: &Bits, ty: &Type) -> Result<Parts> {
    let (element, length) = ty.elements()?;
    let pieces = repack(b, bits, (0..length).flat_map(|_| Integer::widths(element.bits())));
    let restore = |piece| match element {
        Element::Int(65..) => b.resize(ir::Type::I64, piece, false),
        Element::Int(_) | Element::Float(_) | Element::Pointer(_) => from_stored(b, piece, element.scalar()),
    };
    Ok(pieces.into_iter().map(restore).collect())
}

impl<'m> Decoder<'m, '_> {
    /// Before version 17, clang makes the operands of some built-ins private pointers by a `bitcast`, wherever they point.
    /// This gives such an operand as it was.
    pub(super) fn uncast(&self, operand: Operand) -> Operand {
        let is_pointer = matches!(operand.ty, Type::Single(Element::Pointer(_)));
        operand
            .parts
            .first()
            .and_then(|address| self.miscast.get(address))
            .filter(|_| is_pointer)
            .cloned()
            .unwrap_or(operand)
    }

    pub(super) fn cast(&mut self, opcode: &str, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let source = self.operand(lexer)?;
        lexer.expect(Token::Word("to"))?;
        let ty = self.module.read_type(lexer)?;
        let (to, _) = ty.elements()?;
        match (opcode, source.element()?, to) {
            ("bitcast", from, to) if from == to && source.ty.parts() == ty.parts() => Ok(source.parts),
            ("bitcast", Element::Pointer(_), Element::Pointer(to)) => {
                let address = self.body.cast_pointer(source.pointer(1)?, to);
                self.miscast.insert(address, source);
                Ok(one(address))
            }
            ("bitcast", ..) => {
                let bits = to_bits(&mut self.body.b, &source)?;
                from_bits(&mut self.body.b, &bits, &ty)
            }
            // A private address that is a plain number, as a function's is, stays that number.
            (_, from @ Element::Pointer(Segment::Private), Element::Pointer(Segment::Flat))
                if let [address] = source.parts[..]
                    && self.depth > 0
                    && self.body.b.f.as_const(address).is_some() =>
            {
                Ok(one(to_stored(&mut self.body.b, address, from.scalar())))
            }
            (_, Element::Pointer(segment), Element::Pointer(to)) => {
                let cast = |address| self.body.cast_pointer(Pointer { segment, address, alignment: 1 }, to);
                Ok(source.parts.into_iter().map(cast).collect())
            }
            _ => convert(&mut self.body.b, &source, to, matches!(opcode, "sext" | "sitofp" | "fptosi")),
        }
    }
}

/// Converts each element. `signed` is for whichever side is an integer.
pub fn convert(b: &mut Builder, source: &Operand, to: Element, signed: bool) -> Result<Parts> {
    let from = source.element()?;
    let mut parts = Parts::new();
    for limbs in source.elements()? {
        parts.extend(convert_element(b, limbs, from, to, signed)?);
    }
    Ok(parts)
}

fn convert_element(b: &mut Builder, limbs: &[Value], from: Element, to: Element, signed: bool) -> Result<Parts> {
    const ADDRESS: Element = Element::Int(64);
    match (from, to) {
        // A choice between constants is a form that the passes see through.
        (Element::BOOL, Element::Int(bits @ 2..)) => {
            let [yes, no] = [if signed { -1 } else { 1 }, 0].map(|number| Integer::constant(b, bits, number));
            Ok(yes.or_else(b, limbs[0], &no).limbs)
        }
        (Element::BOOL, Element::Float(_) | Element::Pointer(_)) | (Element::Float(_), Element::BOOL) => {
            let word = convert_element(b, limbs, from, Element::Int(32), signed)?;
            convert_element(b, &word, Element::Int(32), to, signed)
        }
        (Element::Int(bits @ 2..), Element::Int(new_bits)) => {
            let resized = Integer { bits, limbs: limbs.into() }.resize(b, new_bits, signed);
            Ok(integer_parts(b, resized))
        }
        (Element::Pointer(_), Element::Int(_)) => {
            let address = to_stored(b, limbs[0], from.scalar());
            let exposed = b.op(Op::Expose, [address]);
            convert_element(b, &[exposed], ADDRESS, to, false)
        }
        (Element::Int(bits @ 65..), Element::Float(new_bits)) => {
            Ok(one(wide_to_float(b, &Integer { bits, limbs: limbs.into() }, new_bits, signed)))
        }
        (Element::Float(_), Element::Int(bits @ 65..)) => Ok(float_to_wide(b, limbs[0], bits).limbs),
        (Element::Int(_), Element::Float(_) | Element::Pointer(_))
        | (Element::Float(_), Element::Int(_) | Element::Float(_)) => {
            let conversion = Conversion {
                from: from.scalar(),
                from_signed: signed,
                to: to.scalar(),
                to_signed: signed,
                saturates: false,
                rounding: None,
            };
            conversion.apply(b, limbs[0]).map(one)
        }
        (Element::Int(_), Element::Int(_))
        | (Element::Float(_), Element::Pointer(_))
        | (Element::Pointer(_), Element::Float(_) | Element::Pointer(_)) => {
            invalid(format!("it cannot make {to:?} of {from:?}"))
        }
    }
}

/// Converts the top 64 bits that count, and scales the result. The lowest of them also stands for all that is cut off.
fn wide_to_float(b: &mut Builder, integer: &Integer, bits: u32, signed: bool) -> Value {
    let is_negative = if signed { integer.is_negative(b) } else { b.constant(ir::Type::Bool, 0) };
    let magnitude = integer.negate_if(b, is_negative);
    let zeros = magnitude.leading_zeros(b).to_value(b, ir::Type::I32, false);
    let most = b.constant(ir::Type::I32, (integer.bits - 64).into());
    let excess = b.op(Op::Sub, [most, zeros]);
    let dropped = b.imm(Op::SMax, excess, 0);
    let count = Integer::new(32, dropped).resize(b, integer.bits, false);
    let top = magnitude.apply(b, IntegerOp::UShr, &count);
    let is_inexact = top.apply(b, IntegerOp::Shl, &count).compare(b, Comparison::NotEqual, false, &magnitude);
    let marked = b.imm(Op::Or, top.limbs[0], 1);
    let kept = b.select(is_inexact, marked, top.limbs[0]);
    let float = b.convert(Op::UToF, Scalar::Float(bits.max(32)).ty(), kept);
    let scaled = b.scale_by_power_of_two(float, dropped);
    let negated = b.op(Op::FNeg, [scaled]);
    let result = b.select(is_negative, negated, scaled);
    convert_float(b, result, bits, None)
}

/// Shifts the significand by the exponent. A float that is out of range gives some integer.
fn float_to_wide(b: &mut Builder, float: Value, bits: u32) -> Integer {
    const DIGITS: u64 = 52;
    const BIAS: u64 = 1023;
    let double = convert_float(b, float, 64, None);
    let pattern = b.bits(double);
    let fraction = b.extend_low(pattern, DIGITS as u32, false);
    let significand = b.imm(Op::Or, fraction, 1 << DIGITS);
    let field = b.imm(Op::UShr, pattern, DIGITS);
    let biased = b.extend_low(field, 11, false);
    let upwards = b.imm(Op::Sub, biased, BIAS + DIGITS);

    let downwards = b.negate(upwards);
    let downwards = b.imm(Op::SMax, downwards, 0);
    let downwards = b.imm(Op::SMin, downwards, 63);
    let whole = b.op(Op::UShr, [significand, downwards]);
    let upwards = b.imm(Op::SMax, upwards, 0);
    let [whole, upwards] = [whole, upwards].map(|value| Integer::new(64, value).resize(b, bits, false));
    let is_negative = b.imm(Op::SLt, pattern, 0);
    whole.apply(b, IntegerOp::Shl, &upwards).negate_if(b, is_negative)
}
