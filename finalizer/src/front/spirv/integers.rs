//! The instructions on one element of integers or conditions. Specialization constants use them too.

use super::instruction::Opcode;
use crate::front::common::{Comparison, Integer, IntegerOp};
use crate::ir::{Builder, Op, Value};

/// `None` if it is no such instruction for these operands.
pub fn logic(b: &mut Builder, opcode: Opcode, values: &[Value]) -> Option<Value> {
    use Opcode::*;
    Some(match (opcode, values) {
        (LogicalNot, &[x]) => b.not(x),
        (LogicalAnd | BitwiseAnd, &[x, y]) => b.op(Op::And, [x, y]),
        (LogicalOr | BitwiseOr, &[x, y]) => b.op(Op::Or, [x, y]),
        (LogicalNotEqual | BitwiseXor | INotEqual, &[x, y]) => b.op(Op::Xor, [x, y]),
        (LogicalEqual | IEqual, &[x, y]) => {
            let differ = b.op(Op::Xor, [x, y]);
            b.not(differ)
        }
        _ => return None,
    })
}

/// The same for integers, of which the first has `bits` bits.
pub fn arithmetic(b: &mut Builder, opcode: Opcode, values: &[Value], bits: u32) -> Option<Value> {
    let x = Integer::new(bits, *values.first()?);
    let result = match *values {
        [_] => unary(b, opcode, &x)?,
        [first, second] => {
            // The count of a shift may have another width.
            let y = Integer::new(bits, b.resize(b.ty(first), second, false));
            if let Some((comparison, signed)) = comparison(opcode) {
                return Some(x.compare(b, comparison, signed, &y));
            }
            if opcode == Opcode::SMod { modulo(b, &x, &y) } else { x.apply(b, binary(opcode)?, &y) }
        }
        _ => return None,
    };
    Some(result.limbs[0])
}

fn unary(b: &mut Builder, opcode: Opcode, x: &Integer) -> Option<Integer> {
    Some(match opcode {
        Opcode::SNegate => x.negate(b),
        Opcode::Not => x.apply_constant(b, IntegerOp::Xor, -1),
        Opcode::BitCount => x.count_ones(b),
        Opcode::BitReverse => x.reverse_bits(b),
        _ => return None,
    })
}

fn binary(opcode: Opcode) -> Option<IntegerOp> {
    Some(match opcode {
        Opcode::IAdd => IntegerOp::Add,
        Opcode::ISub => IntegerOp::Sub,
        Opcode::IMul => IntegerOp::Mul,
        Opcode::UDiv => IntegerOp::UDiv,
        Opcode::SDiv => IntegerOp::SDiv,
        Opcode::UMod => IntegerOp::URem,
        Opcode::SRem => IntegerOp::SRem,
        Opcode::BitwiseAnd => IntegerOp::And,
        Opcode::BitwiseOr => IntegerOp::Or,
        Opcode::BitwiseXor => IntegerOp::Xor,
        Opcode::ShiftLeftLogical => IntegerOp::Shl,
        Opcode::ShiftRightLogical => IntegerOp::UShr,
        Opcode::ShiftRightArithmetic => IntegerOp::SShr,
        _ => return None,
    })
}

/// With whether it is signed.
fn comparison(opcode: Opcode) -> Option<(Comparison, bool)> {
    Some(match opcode {
        Opcode::IEqual | Opcode::PtrEqual => (Comparison::Equal, false),
        Opcode::INotEqual | Opcode::PtrNotEqual => (Comparison::NotEqual, false),
        Opcode::ULessThan => (Comparison::Less, false),
        Opcode::ULessThanEqual => (Comparison::LessOrEqual, false),
        Opcode::UGreaterThan => (Comparison::Greater, false),
        Opcode::UGreaterThanEqual => (Comparison::GreaterOrEqual, false),
        Opcode::SLessThan => (Comparison::Less, true),
        Opcode::SLessThanEqual => (Comparison::LessOrEqual, true),
        Opcode::SGreaterThan => (Comparison::Greater, true),
        Opcode::SGreaterThanEqual => (Comparison::GreaterOrEqual, true),
        _ => return None,
    })
}

/// The remainder that has the divisor's sign.
fn modulo(b: &mut Builder, x: &Integer, y: &Integer) -> Integer {
    let rest = x.apply(b, IntegerOp::SRem, y);
    let signs_differ = rest.apply(b, IntegerOp::Xor, y).is_negative(b);
    let moved = rest.apply(b, IntegerOp::Add, y).or_else(b, signs_differ, &rest);
    let is_zero = b.imm(Op::Eq, rest.limbs[0], 0);
    rest.or_else(b, is_zero, &moved)
}
