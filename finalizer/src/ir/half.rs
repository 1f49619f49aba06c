//! Half-precision floats. They are the low 16 bits of an `I32`, and arithmetic on them is done in a wider type.

use super::{Builder, Op, Rounding, Type, Value};

pub const HALF_SIGN: u64 = 0x8000;
pub const HALF_INFINITY: u64 = 0x7c00;
pub const HALF_ONE: u64 = 0x3c00;
pub const HALF_MIN_NORMAL: u64 = 0x400;
pub const HALF_QUIET_NAN: u64 = 0x7e00;

pub fn half_as_float(half: u16) -> f32 {
    let bits = u64::from(half) & (HALF_SIGN - 1);
    let magnitude = match bits {
        ..HALF_MIN_NORMAL => bits as f32 * 2f32.powi(-24),
        HALF_INFINITY => f32::INFINITY,
        _ if bits < HALF_INFINITY => f32::from_bits(((bits as u32) << 13) + ((127 - 15) << 23)),
        _ => f32::from_bits(f32::NAN.to_bits() | (bits as u32) << 13),
    };
    if u64::from(half) < HALF_SIGN { magnitude } else { -magnitude }
}

impl Builder<'_> {
    /// An `F32` or an `F64` as a half, by the processor's own instruction where it has one.
    pub fn convert_to_half(&mut self, float: Value, rounding: Rounding) -> Value {
        if self.ty(float) == Type::F64 {
            return self.round_to_half(float, rounding);
        }
        let op = match rounding {
            Rounding::Nearest => Op::ToHalf,
            Rounding::Down => Op::ToHalfDown,
            Rounding::Up => Op::ToHalfUp,
            Rounding::Zero => Op::ToHalfZero,
        };
        self.convert(op, Type::I32, float)
    }

    /// The `F32` with the same value, by integer arithmetic. A signalling NaN stays one.
    pub fn widen_half(&mut self, half: Value) -> Value {
        let magnitude = self.imm(Op::And, half, HALF_SIGN - 1);
        let moved = self.imm(Op::Shl, magnitude, 13);
        let is_finite = self.imm(Op::SLt, magnitude, HALF_INFINITY);
        let [finite, other] = [127 - 15, 255 - 31].map(|bias| self.imm(Op::Add, moved, bias << 23));
        let normal = self.select(is_finite, finite, other);
        let units = self.convert(Op::SToF, Type::F32, magnitude);
        let unit = self.float(Type::F32, 2f64.powi(-24));
        let subnormal = self.op(Op::FMul, [units, unit]);
        let is_subnormal = self.imm(Op::SLt, magnitude, HALF_MIN_NORMAL);
        let subnormal = self.bits(subnormal);
        let unsigned = self.select(is_subnormal, subnormal, normal);
        let sign = self.imm(Op::And, half, HALF_SIGN);
        let sign = self.imm(Op::Shl, sign, 16);
        let bits = self.op(Op::Or, [unsigned, sign]);
        self.bitcast(Type::F32, bits)
    }

    /// An `F32` or an `F64` rounded to a half in the same way. A NaN becomes a quiet one with the top of its payload.
    pub fn round_to_half(&mut self, float: Value, rounding: Rounding) -> Value {
        let (digits, bias) = if self.ty(float) == Type::F32 { (23, 127) } else { (52, 1023) };
        let bits = self.bits(float);
        let ty = self.ty(bits);
        let negative = self.imm(Op::SLt, bits, 0);
        let magnitude = self.imm(Op::And, bits, !ty.sign_bit());
        // With this exponent taken off, the magnitude is a half that has too many digits after the point.
        let exponent = self.imm(Op::UShr, magnitude, digits);
        let exponent = self.imm(Op::SMax, exponent, 1);
        let kept = self.imm(Op::SMin, exponent, bias - 14);
        let excess = self.imm(Op::Sub, kept, 1);
        let excess = self.imm(Op::Shl, excess, digits);
        let exact = self.op(Op::Sub, [magnitude, excess]);
        // A subnormal half loses more of them, and past 13 more it has lost all.
        let most = self.constant(ty, bias - 14 + digits - 10);
        let dropped = self.op(Op::Sub, [most, kept]);
        let dropped = self.imm(Op::SMin, dropped, digits + 3);

        let zero = self.constant(ty, 0);
        let one = self.constant(ty, 1);
        let unit = self.op(Op::Shl, [one, dropped]);
        let almost_unit = self.op(Op::Sub, [unit, one]);
        let outwards = match rounding {
            Rounding::Up => self.not(negative),
            Rounding::Down => negative,
            _ => self.constant(Type::Bool, (rounding == Rounding::Nearest).into()),
        };
        let push = if rounding == Rounding::Nearest {
            let almost_half = self.imm(Op::UShr, almost_unit, 1);
            let truncated = self.op(Op::UShr, [exact, dropped]);
            let is_odd = self.op(Op::And, [truncated, one]);
            self.op(Op::Add, [almost_half, is_odd])
        } else {
            self.select(outwards, almost_unit, zero)
        };
        let pushed = self.op(Op::Add, [exact, push]);
        let rounded = self.op(Op::UShr, [pushed, dropped]);
        let largest = self.constant(ty, HALF_INFINITY - 1);
        let limit = self.select_constant(outwards, HALF_INFINITY, largest);
        let finite = self.op(Op::UMin, [rounded, limit]);

        let infinity = (2 * bias + 1) << digits;
        let payload = self.imm(Op::UShr, magnitude, digits - 10);
        let payload = self.imm(Op::And, payload, HALF_MIN_NORMAL - 1);
        let nan = self.imm(Op::Or, payload, HALF_QUIET_NAN);
        let is_infinite = self.imm(Op::Eq, magnitude, infinity);
        let other = self.select_constant(is_infinite, HALF_INFINITY, nan);
        let is_finite = self.imm(Op::SLt, magnitude, infinity);
        let unsigned = self.select(is_finite, finite, other);
        let sign = self.select_constant(negative, HALF_SIGN, zero);
        let half = self.op(Op::Or, [unsigned, sign]);
        self.resize(Type::I32, half, false)
    }

    /// A zero with the sign of `half` if the magnitude of `measure` is below `limit`, and otherwise `half`.
    pub fn flush_half(&mut self, half: Value, measure: Value, limit: u64) -> Value {
        let magnitude = self.imm(Op::And, measure, HALF_SIGN - 1);
        let tiny = self.imm(Op::SLt, magnitude, limit);
        let zero = self.imm(Op::And, half, HALF_SIGN);
        self.select(tiny, zero, half)
    }
}
