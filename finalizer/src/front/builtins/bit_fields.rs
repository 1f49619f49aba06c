//! The functions of `cl_khr_extended_bit_ops`.

use super::{Call, Outcome, Refusal, elementwise};
use crate::front::common::{Body, Integer, Scalar};
use crate::ir::{Builder, Op, Type, Value};

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let Some(Scalar::Int(bits)) = call.arguments.first().map(|first| first.scalar) else {
        return Err(Refusal::NoMatch);
    };
    let b = &mut body.b;
    let name = call.name.strip_prefix("bit").ok_or(Refusal::NoMatch)?;
    elementwise(call.arguments, |values| {
        let result = match (name, values) {
            ("_reverse", &[x]) => Integer::new(bits, x).reverse_bits(b).limbs[0],
            ("field_insert", &[base, inserted, offset, count]) => insert(b, [base, inserted], offset, count),
            ("field_extract_signed", &[base, offset, count]) => extract(b, base, offset, count, true),
            ("field_extract_unsigned", &[base, offset, count]) => extract(b, base, offset, count, false),
            _ => return Err(Refusal::NoMatch),
        };
        Ok(b.extend_low(result, bits, false))
    })
}

/// The low `count` bits set, which may be none or all.
fn low_bits(b: &mut Builder, ty: Type, count: Value) -> Value {
    let count = b.resize(ty, count, false);
    // Shifts count modulo the width.
    let unused = b.negate(count);
    let ones = b.constant(ty, u64::MAX);
    let some = b.op(Op::UShr, [ones, unused]);
    let is_empty = b.imm(Op::Eq, count, 0);
    b.select_constant(is_empty, 0, some)
}

fn insert(b: &mut Builder, [base, inserted]: [Value; 2], offset: Value, count: Value) -> Value {
    let ty = b.ty(base);
    let offset = b.resize(ty, offset, false);
    let field = low_bits(b, ty, count);
    let [field, inserted] = [field, inserted].map(|value| b.op(Op::Shl, [value, offset]));
    b.select_bits(field, inserted, base)
}

fn extract(b: &mut Builder, base: Value, offset: Value, count: Value, is_signed: bool) -> Value {
    let ty = b.ty(base);
    let offset = b.resize(ty, offset, false);
    let field = low_bits(b, ty, count);
    let moved = b.op(Op::UShr, [base, offset]);
    let unsigned = b.op(Op::And, [moved, field]);
    if !is_signed {
        return unsigned;
    }
    let below_sign = b.imm(Op::UShr, field, 1);
    let sign = b.op(Op::Xor, [field, below_sign]);
    let flipped = b.op(Op::Xor, [unsigned, sign]);
    b.op(Op::Sub, [flipped, sign])
}
