//! Floating-point operations on constants, rounded to nearest.

use crate::ir::{Function, Op, Type, Value};
use smallvec::SmallVec;

/// How many operations deep an argument is searched for constants.
const MAX_DEPTH: u32 = 4;

/// A constant of any type that is a number. An integer is taken to be signed.
pub fn number(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F64 => f64::from_bits(bits),
        Type::I32 | Type::I64 | Type::Bool | Type::Void | Type::Tuple => ty.signed(bits) as f64,
    }
}

/// The bits of a value that is computed from constants alone, such as `(float)2` or `1 / 3.0`.
pub fn known(f: &Function, value: Value) -> Option<u64> {
    known_within(f, value, MAX_DEPTH)
}

fn known_within(f: &Function, value: Value, depth: u32) -> Option<u64> {
    let Some((op, args)) = f.as_op(value).filter(|_| depth > 0) else { return f.as_const(value) };
    let bits: SmallVec<[u64; 4]> = args.iter().map(|&arg| known_within(f, arg, depth - 1)).collect::<Option<_>>()?;
    evaluate(op, f[args[0]].ty, f[value].ty, &bits)
}

/// The bits of an operation's result, if it is one that this knows. `from` is the type of the first operand.
pub fn evaluate(op: Op, from: Type, to: Type, bits: &[u64]) -> Option<u64> {
    if from != Type::I32 && !from.is_float() {
        return None;
    }
    let operands: SmallVec<[f64; 4]> = bits.iter().map(|&bits| number(from, bits)).collect();
    // But for a fused multiply-add, rounding to an `f64` first does not change an `f32` result.
    let result = match (op, operands.as_slice()) {
        (Op::FEq, &[a, b]) => return Some((a == b).into()),
        (Op::FLt, &[a, b]) => return Some((a < b).into()),
        (Op::FLe, &[a, b]) => return Some((a <= b).into()),
        (Op::FToS, &[a]) => return Some(a as i64 as u64 & to.ones()),
        (Op::FAdd, &[a, b]) => a + b,
        (Op::FSub, &[a, b]) => a - b,
        (Op::FMul, &[a, b]) => a * b,
        (Op::FDiv, &[a, b]) => a / b,
        (Op::Fma, &[a, b, c]) if to == Type::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
        (Op::Fma, &[a, b, c]) => a.mul_add(b, c),
        (Op::Lesser, &[a, b]) if a < b => a,
        (Op::Greater, &[a, b]) if a > b => a,
        (Op::Lesser | Op::Greater, &[_, b]) => b,
        (Op::FNeg, &[a]) => -a,
        (Op::Sqrt, &[a]) => a.sqrt(),
        (Op::Rint, &[a]) => a.round_ties_even(),
        (Op::Floor, &[a]) => a.floor(),
        (Op::FTrunc, &[a]) => a.trunc(),
        (Op::FConvert | Op::SToF, &[a]) => a,
        _ => return None,
    };
    Some(if to == Type::F32 { (result as f32).to_bits().into() } else { result.to_bits() })
}
