//! Converts halves with integer arithmetic, for a processor that has no instructions for it.

use crate::ir::{Function, Op, Rewrite, Rounding};

pub fn expand(f: &mut Function) {
    f.rewrite(|b, value| {
        let Some((op, &[operand])) = b.f.as_op(value) else { return Rewrite::Keep };
        Rewrite::Replace(match op {
            Op::FromHalf => b.widen_half(operand),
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
