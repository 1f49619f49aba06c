//! Elementary functions of an `F32` to within a few units in the last place, as straight code that vectorizes.

use super::{Builder, Op, Type, Value};
use std::f64::consts::{LN_2, PI};

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

impl Builder<'_> {
    /// The coefficients start with the constant one.
    fn polynomial(&mut self, x: Value, coefficients: impl DoubleEndedIterator<Item = f64>) -> Value {
        let coefficients: Vec<Value> = coefficients.rev().map(|value| self.float(Type::F32, value)).collect();
        coefficients[1..].iter().fold(coefficients[0], |sum, &next| self.op(Op::Fma, [sum, x, next]))
    }

    /// An operation whose second operand is a floating-point constant.
    pub fn with(&mut self, op: Op, x: Value, constant: f64) -> Value {
        let constant = self.float(self.ty(x), constant);
        self.op(op, [x, constant])
    }

    fn unless(&mut self, condition: Value, constant: f64, otherwise: Value) -> Value {
        let constant = self.float(self.ty(otherwise), constant);
        self.select(condition, constant, otherwise)
    }

    pub fn exp2(&mut self, x: Value) -> Value {
        // Past these, the result is zero or infinite anyway.
        let high = self.float(Type::F32, 160.0);
        let negated = self.op(Op::FNeg, [x]);
        let [above, below] = [x, negated].map(|side| self.op(Op::FLt, [high, side]));
        let x = self.unless(above, 160.0, x);
        let x = self.unless(below, -160.0, x);
        let whole = self.op(Op::Rint, [x]);
        let rest = self.op(Op::FSub, [x, whole]);
        let power = self.polynomial(rest, (0..8).map(|n| LN_2.powi(n) / factorial(n)));
        // In two factors, since one could not reach the subnormal numbers.
        let whole = self.convert(Op::FToS, Type::I32, whole);
        let first = self.imm(Op::SShr, whole, 1);
        [first, self.op(Op::Sub, [whole, first])].into_iter().fold(power, |product, exponent| {
            let biased = self.imm(Op::Add, exponent, 127);
            let factor = self.imm(Op::Shl, biased, 23);
            let factor = self.bitcast(Type::F32, factor);
            self.op(Op::FMul, [product, factor])
        })
    }

    pub fn log2(&mut self, x: Value) -> Value {
        let is_subnormal = self.is_below_normal(x, 1.0);
        let scaled = self.with(Op::FMul, x, 2f64.powi(24));
        let normal = self.select(is_subnormal, scaled, x);
        // The significand goes between the square roots of 1/2 and of 2.
        let bits = self.bits(normal);
        let centred = self.imm(Op::Sub, bits, std::f32::consts::FRAC_1_SQRT_2.to_bits().into());
        let exponent = self.imm(Op::SShr, centred, 23);
        let scale = self.imm(Op::Shl, exponent, 23);
        let significand = self.op(Op::Sub, [bits, scale]);
        let significand = self.bitcast(Type::F32, significand);
        let quotient = [Op::FSub, Op::FAdd].map(|op| self.with(op, significand, 1.0));
        let ratio = self.op(Op::FDiv, quotient);
        let square = self.op(Op::FMul, [ratio, ratio]);
        let series = self.polynomial(square, (0..5).map(|n| 2.0 / LN_2 / f64::from(2 * n + 1)));
        let unscaled = self.imm(Op::Sub, exponent, 24);
        let exponent = self.select(is_subnormal, unscaled, exponent);
        let exponent = self.convert(Op::SToF, Type::F32, exponent);
        let mut result = self.op(Op::Fma, [ratio, series, exponent]);
        for (op, edge, value) in [(Op::FEq, 0.0, f64::NEG_INFINITY), (Op::FLt, 0.0, f64::NAN)] {
            let applies = self.with(op, x, edge);
            result = self.unless(applies, value, result);
        }
        let is_finite = self.with(Op::FLt, x, f64::INFINITY);
        let itself = self.op(Op::FAdd, [x, x]);
        self.select(is_finite, result, itself)
    }

    /// The sine of `x + turns * pi`. The angle is reduced in double precision, which serves up to about 10^8.
    pub fn sine(&mut self, x: Value, turns: f64) -> Value {
        let wide = self.convert(Op::FConvert, Type::F64, x);
        let in_turns = self.with(Op::FMul, wide, 1.0 / PI);
        let in_turns = self.with(Op::FAdd, in_turns, turns);
        let whole = self.op(Op::Rint, [in_turns]);
        let skipped = self.with(Op::FSub, whole, turns);
        let minus_pi = self.float(Type::F64, -PI);
        let rest = self.op(Op::Fma, [skipped, minus_pi, wide]);
        let rest = self.convert(Op::FConvert, Type::F32, rest);
        // Nothing is left of a huge angle's phase, but the result should still be a sine, and no tangent 0 over 0.
        let bound = self.float(Type::F32, 2.0);
        let size = self.op(Op::FAbs, [rest]);
        let is_lost = self.op(Op::FLt, [bound, size]);
        let rest = self.unless(is_lost, 1.0, rest);
        let square = self.op(Op::FMul, [rest, rest]);
        let series = self.polynomial(square, (0..7).map(|n| (-1f64).powi(n) / factorial(2 * n + 1)));
        let sine = self.op(Op::FMul, [rest, series]);
        let halved = self.with(Op::FMul, whole, 0.5);
        let floor = self.op(Op::Floor, [halved]);
        let is_even = self.op(Op::FEq, [halved, floor]);
        let negated = self.op(Op::FNeg, [sine]);
        self.select(is_even, sine, negated)
    }
}
