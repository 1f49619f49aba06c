//! The built-in functions of integers.

use super::{Argument, Call, Outcome, Refusal, elementwise};
use crate::front::common::{Body, Integer, Scalar, clamp_to};
use crate::ir::{Builder, HALF_QUIET_NAN, Op, Type, Value};

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let Some(&Argument { scalar: scalar @ Scalar::Int(bits @ (8 | 16 | 32 | 64)), is_signed, .. }) =
        call.arguments.first()
    else {
        return Err(Refusal::NoMatch);
    };
    if call.arguments.iter().any(|argument| argument.scalar != scalar) {
        return Err(Refusal::NoMatch);
    }
    let b = &mut body.b;
    elementwise(call.arguments, |values| {
        let result = of_bits(b, call.name, values, bits).or_else(|| of_numbers(b, call.name, values, bits, is_signed));
        result.ok_or(Refusal::NoMatch)
    })
}

/// The functions to which signs make no difference.
fn of_bits(b: &mut Builder, name: &str, values: &[Value], bits: u32) -> Option<Value> {
    Some(match (name, values) {
        ("nan", &[code]) if bits == 16 => b.imm(Op::Or, code, HALF_QUIET_NAN),
        ("nan", &[code]) if bits >= 32 => {
            let quiet = b.imm(Op::Or, code, if bits == 32 { 0x7fc << 20 } else { 0x7ff8 << 48 });
            b.bitcast(b.ty(code).as_float(), quiet)
        }
        ("upsample", &[high, low]) if bits == 32 => b.join_halves([low, high]),
        ("upsample", &[high, low]) => {
            let raised = b.imm(Op::Shl, high, bits.into());
            b.op(Op::Or, [raised, low])
        }
        ("popcount", &[x]) => Integer::new(bits, x).count_ones(b).limbs[0],
        ("clz", &[x]) => Integer::new(bits, x).leading_zeros(b).limbs[0],
        ("ctz", &[x]) => Integer::new(bits, x).trailing_zeros(b).limbs[0],
        ("rotate", &[x, by]) => {
            let [left, right] = [by, b.negate(by)].map(|count| b.imm(Op::And, count, (bits - 1).into()));
            let pieces = [b.op(Op::Shl, [x, left]), b.op(Op::UShr, [x, right])];
            let joined = b.op(Op::Or, pieces);
            b.extend_low(joined, bits, false)
        }
        _ => return None,
    })
}

fn of_numbers(b: &mut Builder, name: &str, values: &[Value], bits: u32, signed: bool) -> Option<Value> {
    let extend = |&value: &Value| if signed { b.extend_low(value, bits, true) } else { value };
    let extended = Vec::from_iter(values.iter().map(extend));
    let [min, max, shift] = if signed { [Op::SMin, Op::SMax, Op::SShr] } else { [Op::UMin, Op::UMax, Op::UShr] };
    let result = match (name, &extended[..]) {
        ("abs", &[x]) if signed => {
            let negated = b.negate(x);
            b.op(Op::SMax, [x, negated])
        }
        ("abs", &[x]) => x,
        ("min", &[x, y]) => b.op(min, [x, y]),
        ("max", &[x, y]) => b.op(max, [x, y]),
        ("clamp", &[x, low, high]) => {
            let raised = b.op(max, [x, low]);
            b.op(min, [raised, high])
        }
        ("abs_diff", &[x, y]) => {
            let ends = [max, min].map(|op| b.op(op, [x, y]));
            b.op(Op::Sub, ends)
        }
        ("hadd" | "rhadd", &[x, y]) => {
            let [common, combine] = if name == "hadd" { [Op::And, Op::Add] } else { [Op::Or, Op::Sub] };
            let differing = b.op(Op::Xor, [x, y]);
            let terms = [b.op(common, [x, y]), b.imm(shift, differing, 1)];
            b.op(combine, terms)
        }
        ("add_sat", &[x, y]) => b.saturating(Op::Add, [x, y], bits, signed),
        ("sub_sat", &[x, y]) => b.saturating(Op::Sub, [x, y], bits, signed),
        ("mul_hi", &[x, y]) => b.multiply_high([x, y], bits, signed),
        ("mad_hi", &[x, y, z]) => {
            let high = b.multiply_high([x, y], bits, signed);
            b.op(Op::Add, [high, z])
        }
        // These are undefined on operands of more than 24 bits.
        ("mul24", &[x, y]) => b.op(Op::Mul, [x, y]),
        ("mad24", &[x, y, z]) => b.multiply_add(x, y, z),
        ("mad_sat", &[x, y, z]) => multiply_add_saturating(b, [x, y, z], bits, signed),
        _ => return None,
    };
    Some(b.extend_low(result, bits, false))
}

fn multiply_add_saturating(b: &mut Builder, operands: [Value; 3], bits: u32, signed: bool) -> Value {
    let [x, y, z] = operands.map(|value| b.resize(if bits < 32 { Type::I32 } else { Type::I64 }, value, signed));
    let low = b.multiply_add(x, y, z);
    if bits < 64 {
        let fitted = clamp_to(b, low, signed, bits, signed);
        return b.resize(Type::I32, fitted, false);
    }
    let zero = b.constant(Type::I64, 0);
    let sign = |b: &mut Builder, value| if signed { b.imm(Op::SShr, value, 63) } else { zero };
    let carries = b.op(Op::ULt, [low, z]);
    let terms = [b.multiply_high([x, y], 64, signed), sign(b, z), b.select_constant(carries, 1, zero)];
    let high = terms.into_iter().fold(zero, |sum, term| b.op(Op::Add, [sum, term]));
    let expected = sign(b, low);
    let fits = b.op(Op::Eq, [high, expected]);
    let direction = sign(b, high);
    let end = b.imm(Op::Xor, direction, u64::MAX >> u32::from(signed));
    b.select(fits, low, end)
}
