//! The arithmetic of one lane: from an instruction's operands to its result, under the wave's mode register.

pub mod compare;
pub mod cube;
pub mod float;
pub mod integer;

use super::table::{Formula, Ty};
use crate::ir::{Builder, HALF_MIN_NORMAL, Kind, Op, Rounding, Type, Value};
use std::ops::{Deref, DerefMut};

/// In the order of the mode register's codes.
const ROUNDINGS: [Rounding; 4] = [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::Zero];

/// Bits of the mode register. Those for halves and doubles are two places above those for floats.
const ROUNDING: u64 = 0;
const KEEPS_SUBNORMAL_OPERANDS: u64 = 4;
const KEEPS_SUBNORMAL_RESULTS: u64 = 5;
const CLAMPS_NAN: u64 = 8;
const IS_IEEE: u64 = 9;

/// Builds one instruction's arithmetic.
pub struct Alu<'b, 'f> {
    pub b: &'b mut Builder<'f>,
    /// The mode register, which is a constant in most kernels.
    pub mode: Value,
    pub operands: &'static [Ty],
    pub result: Ty,
    /// Whether an integer saturates, and a float stays between 0 and 1.
    pub clamps: bool,
}

impl<'f> Deref for Alu<'_, 'f> {
    type Target = Builder<'f>;

    fn deref(&self) -> &Builder<'f> {
        self.b
    }
}

impl<'f> DerefMut for Alu<'_, 'f> {
    fn deref_mut(&mut self) -> &mut Builder<'f> {
        self.b
    }
}

impl Alu<'_, '_> {
    /// An operand's bits as a formula takes them.
    pub fn take(&mut self, bits: Value, ty: Ty) -> Value {
        let value = self.as_number(bits, ty);
        if ty.is_float() { self.flush(value, ty, KEEPS_SUBNORMAL_OPERANDS) } else { value }
    }

    /// The same, whatever the mode says of subnormal numbers.
    pub fn as_number(&mut self, bits: Value, ty: Ty) -> Value {
        match ty {
            Ty::F16 => {
                let half = self.extend_low(bits, 16, false);
                self.convert(Op::FromHalf, Type::F32, half)
            }
            Ty::F32 | Ty::F64 => self.bitcast(ty.held_as(), bits),
            Ty::U16 | Ty::I16 | Ty::B16 | Ty::U24 | Ty::I24 | Ty::U32 | Ty::I32 | Ty::U64 | Ty::I64 => {
                self.extend_low(bits, ty.bits(), ty.is_signed())
            }
        }
    }

    /// The bits of a result, with zeros above them. A float is first multiplied by 2 to the `scale`.
    pub fn give(&mut self, mut value: Value, scale: i32) -> Value {
        let ty = self.result;
        if !ty.is_float() {
            let bits = self.resize(ty.held_as(), value, false);
            return self.extend_low(bits, ty.bits(), false);
        }
        if scale != 0 {
            value = self.scale_result(value, scale);
        }
        if self.clamps {
            value = self.clamp_to_unit(value);
        }
        self.float_bits(value)
    }

    /// The mode may turn this off. It acts on a finished result, and gives no negative zero.
    fn scale_result(&mut self, value: Value, scale: i32) -> Value {
        let bits = self.float_bits(value);
        let finished = self.as_number(bits, self.result);
        let ty = self.ty(finished);
        let factor = self.float(ty, 2f64.powi(scale));
        let scaled = self.rounded(Op::FMul, ty, &[finished, factor]);
        let unsigned_zero = self.with(Op::FAdd, scaled, 0.0);
        let reasons = [IS_IEEE, field_for(self.result, KEEPS_SUBNORMAL_RESULTS)].map(|bit| self.has_mode(bit));
        let is_ignored = self.op(Op::Or, reasons);
        self.select(is_ignored, value, unsigned_zero)
    }

    fn float_bits(&mut self, value: Value) -> Value {
        if self.result != Ty::F16 {
            let value = self.flush(value, self.result, KEEPS_SUBNORMAL_RESULTS);
            return self.bits(value);
        }
        let half = self.by_rounding(|b, rounding| b.convert_to_half(value, rounding));
        self.flush_half_result(half)
    }

    fn flush_half_result(&mut self, half: Value) -> Value {
        let keeps = self.has_mode(field_for(Ty::F16, KEEPS_SUBNORMAL_RESULTS));
        let flushed = self.flush_half(half, half, HALF_MIN_NORMAL);
        self.select(keeps, half, flushed)
    }

    pub fn compute(&mut self, formula: Formula, [x, y, z]: [Value; 3]) -> Value {
        let count = self.operands.len();
        match formula {
            Formula::Same => x,
            Formula::Apply(Op::Mul) if self.clamps => integer::saturated_sum(self, &[[x, y]], None),
            Formula::Then(Op::Mul, Op::Add) if self.clamps => integer::saturated_sum(self, &[[x, y]], Some(z)),
            Formula::Apply(op) => self.apply(op, &[x, y, z][..count]),
            Formula::Reversed(op) => self.apply(op, &[y, x]),
            Formula::Then(first, second) => {
                let partial = self.apply(first, &[x, y]);
                self.apply(second, &[partial, z])
            }
            Formula::Convert => float::convert(self, x),
            Formula::Custom(compute) => compute(self, [x, y, z]),
        }
    }

    /// One operation, with the width, the rounding and the saturation of this instruction.
    pub fn apply(&mut self, op: Op, args: &[Value]) -> Value {
        let ty = self.ty(args[0]);
        let result = self.result;
        match (op, args) {
            (Op::Shl | Op::UShr | Op::SShr, &[value, count]) => {
                let count = if result.bits() == 16 { self.imm(Op::And, count, 15) } else { count };
                let count = self.resize(ty, count, false);
                self.op(op, [value, count])
            }
            (Op::Add | Op::Sub, &[x, y]) if self.clamps => {
                self.saturating(op, [x, y], result.bits(), result.is_signed())
            }
            // Compilers write this to make a NaN quiet, so that a later minimum or maximum passes over it.
            (Op::FMax, &[x, y]) if x == y => self.quiet(x),
            (Op::FMin | Op::FMax, &[x, y]) => {
                let operands = [x, y].map(|operand| self.quiet_unless_ieee(operand));
                self.op(op, operands)
            }
            (Op::Fma, &[x, y, z]) if result == Ty::F16 => float::multiply_add_for_half(self, [x, y, z]),
            (Op::FAdd | Op::FSub | Op::FMul | Op::Fma, _) => self.rounded(op, ty, args),
            _ => self.typed(op, ty, args),
        }
    }

    fn quiet(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let is_number = self.op(Op::FEq, [value, value]);
        let nan = self.float(ty, f64::NAN);
        self.select(is_number, value, nan)
    }

    /// An operand of a minimum or a maximum. Most processors make a half quiet as they convert it, so a half always is.
    fn quiet_unless_ieee(&mut self, value: Value) -> Value {
        let quiet = self.quiet(value);
        if self.result == Ty::F16 {
            return quiet;
        }
        let is_ieee = self.has_mode(IS_IEEE);
        self.select(is_ieee, value, quiet)
    }

    pub fn rounded(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.by_rounding(|b, rounding| match rounding {
            Rounding::Nearest => b.typed(op, ty, args),
            Rounding::Up | Rounding::Down | Rounding::Zero => b.push(Kind::Rounded(op, rounding), ty, args),
        })
    }

    /// `v_div_fixup`, the last of ten instructions that divide. It takes the operands of the division again, and so is
    /// that division. What the other nine compute is then unused.
    pub fn divide(&mut self, [_, denominator, numerator]: [Value; 3]) -> Value {
        let ty = self.ty(numerator);
        self.rounded(Op::FDiv, ty, &[numerator, denominator])
    }

    /// Picks what `build` makes for the rounding that the mode has for the result's type.
    fn by_rounding(&mut self, build: impl Fn(&mut Builder, Rounding) -> Value) -> Value {
        let shifted = self.b.imm(Op::UShr, self.mode, field_for(self.result, ROUNDING));
        let code = self.imm(Op::And, shifted, 3);
        if let Some(code) = self.f.as_const(code) {
            return build(self.b, ROUNDINGS[code as usize]);
        }
        let mut picked = build(self.b, Rounding::Nearest);
        for (number, rounding) in (0..).zip(ROUNDINGS).skip(1) {
            let applies = self.imm(Op::Eq, code, number);
            let value = build(self.b, rounding);
            picked = self.select(applies, value, picked);
        }
        picked
    }

    fn has_mode(&mut self, bit: u64) -> Value {
        let masked = self.b.imm(Op::And, self.mode, 1 << bit);
        self.imm(Op::Eq, masked, 1 << bit)
    }

    fn flush(&mut self, value: Value, ty: Ty, keeping_bit: u64) -> Value {
        let keeps = self.has_mode(field_for(ty, keeping_bit));
        if self.f.as_const(keeps) == Some(1) {
            return value;
        }
        // The least normal half, over the least normal float.
        let times = if ty == Ty::F16 { 2f64.powi(126 - 14) } else { 1.0 };
        let is_tiny = self.is_below_normal(value, times);
        let flushed = self.zero_if(is_tiny, value);
        self.select(keeps, value, flushed)
    }

    fn clamp_to_unit(&mut self, value: Value) -> Value {
        let positive = self.with(Op::Greater, value, 0.0);
        let clamped = self.with(Op::Lesser, positive, 1.0);
        let is_number = self.op(Op::FEq, [value, value]);
        let clamps_nan = self.has_mode(CLAMPS_NAN);
        let applies = self.op(Op::Or, [is_number, clamps_nan]);
        self.select(applies, clamped, value)
    }
}

/// Where the mode register has a field for a type, given its place for floats.
fn field_for(ty: Ty, for_floats: u64) -> u64 {
    if matches!(ty, Ty::F16 | Ty::F64) { for_floats + 2 } else { for_floats }
}
