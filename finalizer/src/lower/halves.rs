//! Converts halves with integer arithmetic, for a processor that has no instructions for it.

use crate::ir::{Function, HALF_INFINITY, HALF_QUIET_NAN, HALF_SIGN, Op, Rewrite, Rounding};

pub fn expand(f: &mut Function) {
    f.rewrite(|b, value| {
        let Some((op, &[operand])) = b.f.as_op(value) else { return Rewrite::Keep };
        Rewrite::Replace(match op {
            Op::FromHalf => {
                let magnitude = b.imm(Op::And, operand, HALF_SIGN - 1);
                let is_number = b.imm(Op::SLt, magnitude, HALF_INFINITY + 1);
                let quiet = b.imm(Op::Or, operand, HALF_QUIET_NAN);
                let half = b.select(is_number, operand, quiet);
                b.widen_half(half)
            }
            Op::ToHalf => b.round_to_half(operand, Rounding::Nearest),
            Op::ToHalfDown => b.round_to_half(operand, Rounding::Down),
            Op::ToHalfUp => b.round_to_half(operand, Rounding::Up),
            Op::ToHalfZero => b.round_to_half(operand, Rounding::Zero),
            Op::NearestHalf => {
                let half = b.round_to_half(operand, Rounding::Nearest);
                b.widen_half(half)
            }
            _ => return Rewrite::Keep,
        })
    });
}
