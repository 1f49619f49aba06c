//! Comparisons of floats, and small operations on the elements of a vector.

use super::Body;
use crate::ir::{Builder, Op, Type, Value};

/// Each is false for NaN. A comparison that holds for NaN is the opposite of one of these.
#[derive(Clone, Copy)]
pub enum FloatComparison {
    Equal,
    LessOrGreater,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Ordered,
}

pub fn compare_floats(b: &mut Builder, comparison: FloatComparison, is_opposite: bool, [x, y]: [Value; 2]) -> Value {
    let holds = match comparison {
        FloatComparison::Equal => b.op(Op::FEq, [x, y]),
        FloatComparison::LessOrGreater => b.differ(x, y),
        FloatComparison::Less => b.op(Op::FLt, [x, y]),
        FloatComparison::LessOrEqual => b.op(Op::FLe, [x, y]),
        FloatComparison::Greater => b.op(Op::FLt, [y, x]),
        FloatComparison::GreaterOrEqual => b.op(Op::FLe, [y, x]),
        FloatComparison::Ordered => {
            let are_numbers = [x, y].map(|value| b.op(Op::FEq, [value, value]));
            b.op(Op::And, are_numbers)
        }
    };
    if is_opposite { b.not(holds) } else { holds }
}

/// Whether a float is in one of the classes whose bits are set. From bit 0 on, those are the signalling and the quiet
/// NaNs; minus infinity and the negative normal numbers, subnormal numbers and zero; and these four, positive and in
/// the opposite order.
pub fn classify_float(b: &mut Builder, x: Value, classes: u64) -> Value {
    let ty = b.ty(x);
    let least_normal: u64 = if ty == Type::F32 { 1 << 23 } else { 1 << 52 };
    let infinity = ty.sign_bit() - least_normal;
    let least_quiet = infinity + least_normal / 2;
    let bits = b.bits(x);
    let magnitude = b.imm(Op::And, bits, !ty.sign_bit());
    // Each range of magnitudes, with its classes for the positive and for the negative sign.
    let ranges = [
        (0..1, 6, 5),
        (1..least_normal, 7, 4),
        (least_normal..infinity, 8, 3),
        (infinity..infinity + 1, 9, 2),
        (infinity + 1..least_quiet, 0, 0),
        (least_quiet..ty.sign_bit(), 1, 1),
    ];
    let mut holds = b.constant(Type::Bool, 0);
    for (range, positive, negative) in ranges {
        let past_start = match [positive, negative].map(|class| classes >> class & 1 == 1) {
            [true, true] => b.imm(Op::Sub, magnitude, range.start),
            [true, false] => b.imm(Op::Sub, bits, range.start),
            [false, true] => b.imm(Op::Sub, bits, range.start | ty.sign_bit()),
            [false, false] => continue,
        };
        let is_inside = b.imm(Op::ULt, past_start, range.end - range.start);
        holds = b.op(Op::Or, [holds, is_inside]);
    }
    holds
}

/// The choice with this index, or else `otherwise`.
pub fn pick(b: &mut Builder, index: Value, choices: &[Value], otherwise: Value) -> Value {
    if let Some(index) = b.f.as_const(index) {
        return choices.get(index as usize).copied().unwrap_or(otherwise);
    }
    let mut picked = otherwise;
    for (&choice, number) in choices.iter().zip(0..) {
        let is_picked = b.imm(Op::Eq, index, number);
        picked = b.select(is_picked, choice, picked);
    }
    picked
}

/// `None` for vectors with no elements.
pub fn dot(body: &mut Body, x: &[Value], y: &[Value]) -> Option<Value> {
    let mut pairs = x.iter().zip(y);
    let (&first_x, &first_y) = pairs.next()?;
    let first = body.b.op(Op::FMul, [first_x, first_y]);
    Some(pairs.fold(first, |sum, (&x, &y)| body.multiply_add([x, y, sum])))
}
