//! The core instructions that work element by element.

use super::Decoder;
use crate::Result;
use crate::front::common::{FloatComparison, Integer, IntegerOp, Parts, Scalar, compare_floats, convert_float};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{integers, invalid, unsupported};
use crate::ir::{Builder, Math, Op, Value};

impl Decoder<'_, '_> {
    pub(super) fn arithmetic(&mut self, inst: &Instruction) -> Result<Parts> {
        // Any instruction that we do not know comes here, and its words need not be values.
        let ids = inst.from(2);
        if !(1..=2).contains(&ids.len()) {
            return unsupported("this instruction");
        }
        self.elementwise(ids, |this, values, scalars| {
            let b = &mut this.body.b;
            let result = match scalars[0] {
                Scalar::Bool => integers::logic(b, inst.opcode, values),
                Scalar::Int(bits) => integers::arithmetic(b, inst.opcode, values, bits),
                Scalar::Pointer(_) => integers::arithmetic(b, inst.opcode, values, b.ty(values[0]).bits()),
                Scalar::Float(16) => half(b, inst.opcode, values),
                Scalar::Float(_) => float(b, inst.opcode, values),
            };
            result.map_or_else(|| unsupported("this instruction, on these operands,"), Ok)
        })
    }

    /// The instructions that give a structure: the low bits, and then the carry, the borrow or the high bits.
    pub(super) fn with_high_part(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, x, y] = inst.first()?;
        let op = match inst.opcode {
            Opcode::IAddCarry => IntegerOp::Add,
            Opcode::ISubBorrow => IntegerOp::Sub,
            _ => IntegerOp::Mul,
        };
        let mut highs = Parts::new();
        let mut parts = self.elementwise(&[x, y], |this, values, scalars| {
            let Scalar::Int(bits) = scalars[0] else { return invalid("its operands are no integers") };
            let b = &mut this.body.b;
            let [x, y] = [0, 1].map(|index| Integer::new(bits, values[index]));
            let exact = x.exact(b, op, &y, inst.opcode == Opcode::SMulExtended);
            // After a borrow the high bits are all ones, and only one of them is wanted.
            let start = if op == IntegerOp::Sub { 2 * bits - 1 } else { bits };
            highs.extend(exact.apply_constant(b, IntegerOp::UShr, start.into()).resize(b, bits, false).limbs);
            Ok(exact.resize(b, bits, false).limbs[0])
        })?;
        parts.extend(highs);
        Ok(parts)
    }
}

fn half(b: &mut Builder, opcode: Opcode, values: &[Value]) -> Option<Value> {
    let floats = Parts::from_iter(values.iter().map(|&value| convert_float(b, value, 32, None)));
    let result = float(b, opcode, &floats)?;
    Some(if b.ty(result).is_float() { convert_float(b, result, 16, None) } else { result })
}

fn float(b: &mut Builder, opcode: Opcode, values: &[Value]) -> Option<Value> {
    use Opcode::*;
    Some(match (opcode, values) {
        (FNegate, &[x]) => b.op(Op::FNeg, [x]),
        (FAdd, &[x, y]) => b.op(Op::FAdd, [x, y]),
        (FSub, &[x, y]) => b.op(Op::FSub, [x, y]),
        (FMul | VectorTimesScalar, &[x, y]) => b.op(Op::FMul, [x, y]),
        (FDiv, &[x, y]) => b.op(Op::FDiv, [x, y]),
        (FRem, &[x, y]) => b.math(Math::Fmod, &[x, y]),
        (FMod, &[x, y]) => {
            let rest = b.math(Math::Fmod, &[x, y]);
            let like_divisor = b.copy_sign(rest, y);
            let agrees = b.op(Op::FEq, [like_divisor, rest]);
            let moved = b.op(Op::FAdd, [rest, y]);
            b.select(agrees, like_divisor, moved)
        }
        (_, &[x, y]) => {
            let (comparison, is_opposite) = comparison(opcode)?;
            compare_floats(b, comparison, is_opposite, [x, y])
        }
        _ => return None,
    })
}

/// With whether the instruction is its opposite.
fn comparison(opcode: Opcode) -> Option<(FloatComparison, bool)> {
    use Opcode::*;
    Some(match opcode {
        FOrdEqual => (FloatComparison::Equal, false),
        FUnordNotEqual => (FloatComparison::Equal, true),
        FOrdNotEqual | LessOrGreater => (FloatComparison::LessOrGreater, false),
        FUnordEqual => (FloatComparison::LessOrGreater, true),
        FOrdLessThan => (FloatComparison::Less, false),
        FUnordGreaterThanEqual => (FloatComparison::Less, true),
        FOrdGreaterThan => (FloatComparison::Greater, false),
        FUnordLessThanEqual => (FloatComparison::Greater, true),
        FOrdLessThanEqual => (FloatComparison::LessOrEqual, false),
        FUnordGreaterThan => (FloatComparison::LessOrEqual, true),
        FOrdGreaterThanEqual => (FloatComparison::GreaterOrEqual, false),
        FUnordLessThan => (FloatComparison::GreaterOrEqual, true),
        Ordered => (FloatComparison::Ordered, false),
        Unordered => (FloatComparison::Ordered, true),
        _ => return None,
    })
}
