//! The built-in functions of integers.

use super::Name;
use crate::front::spirv::lower::convert::clamp_to;
use crate::ir::{Builder, Op, Type, Value};

/// One element, of `bits` bits.
pub fn apply(b: &mut Builder, name: Name, values: &[Value], bits: u32) -> Option<Value> {
    use Name::*;
    let signed = format!("{name:?}").starts_with("s_");
    let ty = b.ty(values[0]);
    let extended: Vec<Value> =
        values.iter().map(|&value| if signed { b.extend_low(value, bits, true) } else { value }).collect();
    let [min, max, shift] = if signed { [Op::SMin, Op::SMax, Op::SShr] } else { [Op::UMin, Op::UMax, Op::UShr] };
    let result = match (name, &extended[..]) {
        (nan, &[code]) if bits >= 32 => {
            let quiet = b.imm(Op::Or, code, if bits == 32 { 0x7fc << 20 } else { 0x7ff8 << 48 });
            return Some(b.bitcast(ty.as_float(), quiet));
        }
        (s_upsample | u_upsample, &[_, _]) if bits == 32 => return Some(b.join_halves([values[1], values[0]])),
        (s_upsample | u_upsample, &[_, _]) => {
            let high = b.imm(Op::Shl, values[0], bits.into());
            return Some(b.op(Op::Or, [high, values[1]]));
        }
        (u_abs, &[x]) => x,
        (s_abs, &[x]) => {
            let negated = b.negate(x);
            b.op(Op::SMax, [x, negated])
        }
        (popcount, &[x]) => b.op(Op::CountOnes, [x]),
        (clz, &[x]) => {
            let zeros = b.op(Op::LeadingZeros, [x]);
            b.imm(Op::Sub, zeros, (ty.bits() - bits).into())
        }
        (ctz, &[x]) => {
            let sides = [b.not(x), b.imm(Op::Sub, x, 1)];
            let below = b.op(Op::And, sides);
            let below = b.extend_low(below, bits, false);
            b.op(Op::CountOnes, [below])
        }
        (s_min | u_min, &[x, y]) => b.op(min, [x, y]),
        (s_max | u_max, &[x, y]) => b.op(max, [x, y]),
        (s_clamp | u_clamp, &[x, low, high]) => {
            let raised = b.op(max, [x, low]);
            b.op(min, [raised, high])
        }
        (s_abs_diff | u_abs_diff, &[x, y]) => {
            let ends = [max, min].map(|op| b.op(op, [x, y]));
            b.op(Op::Sub, ends)
        }
        (s_hadd | u_hadd | s_rhadd | u_rhadd, &[x, y]) => {
            let [common, combine] =
                if matches!(name, s_hadd | u_hadd) { [Op::And, Op::Add] } else { [Op::Or, Op::Sub] };
            let differing = b.op(Op::Xor, [x, y]);
            let terms = [b.op(common, [x, y]), b.imm(shift, differing, 1)];
            b.op(combine, terms)
        }
        (s_add_sat | u_add_sat, &[x, y]) => b.saturating(Op::Add, [x, y], bits, signed),
        (s_sub_sat | u_sub_sat, &[x, y]) => b.saturating(Op::Sub, [x, y], bits, signed),
        (s_mul_hi | u_mul_hi, &[x, y]) => b.multiply_high([x, y], bits, signed),
        (s_mad_hi | u_mad_hi, &[x, y, z]) => {
            let high = b.multiply_high([x, y], bits, signed);
            b.op(Op::Add, [high, z])
        }
        // These are undefined on operands of more than 24 bits.
        (s_mul24 | u_mul24, &[x, y]) => b.op(Op::Mul, [x, y]),
        (s_mad24 | u_mad24, &[x, y, z]) => b.multiply_add(x, y, z),
        (s_mad_sat | u_mad_sat, &[x, y, z]) => multiply_add_saturating(b, [x, y, z], bits, signed),
        (rotate, &[x, by]) => {
            let [left, right] = [by, b.negate(by)].map(|count| b.imm(Op::And, count, (bits - 1).into()));
            let pieces = [b.op(Op::Shl, [x, left]), b.op(Op::UShr, [x, right])];
            b.op(Op::Or, pieces)
        }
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
    let (expected, direction) = (sign(b, low), sign(b, high));
    let (fits, end) = (b.op(Op::Eq, [high, expected]), b.imm(Op::Xor, direction, u64::MAX >> u32::from(signed)));
    b.select(fits, low, end)
}
