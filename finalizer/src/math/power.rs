//! Powers and roots.
//!
//! A power is `exp(y * log(x))`. The product can be several hundred, and its absolute error is the result's relative
//! error. So the logarithm is a sum of two floats.

use super::coefficients::{ATANH, CBRT};
use super::exponent::{Parts, Power, decompose, decompose_magnitude};
use super::exponential::{clamp, exp_of_rest, exp2};
use super::format::LN_2;
use super::logarithm::log2_of_any;
use super::term::{Operand, Term};
use crate::ir::{Op, Type};
use gangway_code_object::abi::Library;
use std::f64::consts;

/// A number with more precision than one float has.
#[derive(Clone, Copy)]
struct Sum<'c> {
    high: Term<'c>,
    low: Term<'c>,
}

/// The logarithm of 2 in two parts, of which the first times any exponent is exact.
fn short_ln_2(like: Term) -> [f64; 2] {
    let format = like.format();
    LN_2.split(format.digits - format.bias.ilog2() as i32 - 2)
}

/// Half the logarithm of a significand `m`, which is `atanh((m - 1) / (m + 1))`.
fn half_log(significand: Term) -> Sum {
    let excess = significand - 1.0;
    let reciprocal = 1.0 / (significand + 1.0);
    let ratio = excess * reciprocal;
    let ratio_low = (-ratio).fma(excess, ratio.fma(-2.0, excess)) * reciprocal;
    let square = ratio * ratio;
    let series = square.polynomial(&ATANH);
    if !ratio.format().is_double() {
        return Sum { high: ratio, low: square.fma(ratio.fma(series, ratio_low), ratio_low) };
    }
    // The range of an `F64` is so wide that the rounding of the cubic term matters too.
    let third = 1.0 / 3.0;
    let cube = ratio * square;
    let cube_low = ratio.fma(ratio.fma(ratio, -square), ratio.fma(square, -cube));
    let high = cube.fma(third, ratio);
    let high_low = cube.fma(third, ratio - high);
    let lows = cube_low.fma(third, square.fma(ratio_low, ratio_low)) + high_low;
    Sum { high, low: cube.fma(series, lows) }
}

/// A power, and roughly its logarithm. Where that is NaN, the power is any number.
struct Raised<'c> {
    value: Term<'c>,
    logarithm: Term<'c>,
}

impl<'c> Raised<'c> {
    fn is_defined(&self) -> Term<'c> {
        self.logarithm.equals(self.logarithm)
    }

    fn or_nan(&self) -> Term<'c> {
        self.logarithm.unless(self.is_defined(), self.value)
    }
}

/// `base` to the power `y + y_low`.
fn raise<'c>(base: Parts<'c>, y: Term<'c>, y_low: Option<Term<'c>>) -> Raised<'c> {
    let [ln_2_high, ln_2_low] = short_ln_2(y);
    let half = half_log(base.significand);
    let whole = base.exponent * ln_2_high;
    let high = half.high.fma(2.0, whole);
    let rounding = half.high.fma(2.0, whole - high);
    let low = half.low.fma(2.0, base.exponent.fma(ln_2_low, rounding));

    // An infinite exponent makes `low` NaN, so this leaves out the parts that come from it.
    let logarithm = y * half.low.fma(2.0, high);
    let clamped = if logarithm.runs_on(|machine| machine.has_exponent_instructions) {
        logarithm
    } else {
        clamp(logarithm, consts::LN_2)
    };
    let power = Power::nearest(clamped, ln_2_high.recip());
    let mut rest = y.fma(low, y.fma(high, power.exponent * -ln_2_high));
    rest = y_low.map_or(rest, |y_low| y_low.fma(high + low, rest));
    rest = power.exponent.fma(-ln_2_low, rest);
    // Out of range the rest is anything, even NaN, and the power of two has to decide.
    rest = rest.binary(Op::Lesser, 1.0).binary(Op::Greater, -1.0);
    Raised { value: power.times(exp_of_rest(rest)), logarithm }
}

pub fn pow<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    let raised = raise(decompose_magnitude(x), y, None);
    // This is 0 for an even exponent, 1 for an odd one, and NaN for an infinite one.
    let parity = (y * 0.5).rint().fma(-2.0, y).abs();
    let sign = 0.0.like(x).unless(parity.equals(1.0), -0.0).bits() & x.bits();
    let is_fraction = (parity * parity).less(parity);
    let least_base = f64::NEG_INFINITY.like(x).unless(is_fraction, 0.0);
    let raised = Raised { logarithm: raised.logarithm.unless(x.less(least_base), f64::NAN), ..raised };
    (raised.value.bits() | sign).float().or_library(!raised.is_defined(), Library::Pow, x, y)
}

pub fn powr<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    raise(decompose(x), y, None).or_nan()
}

pub fn rough_powr<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    exp2(y * log2_of_any(x))
}

/// An `I32` as a float like another, and what that lacks if it can lack anything.
fn as_float<'c>(n: Term<'c>, like: Term<'c>) -> (Term<'c>, Option<Term<'c>>) {
    let rounded = n.convert(Op::SToF, like.ty());
    if like.ty() == Type::F64 {
        return (rounded, None);
    }
    let [upper, lower] = [n & !0xff, n & 0xff].map(|part| part.convert(Op::SToF, Type::F32));
    (rounded, Some(upper - rounded + lower))
}

fn is_even(n: Term) -> Term {
    (n & 1).binary(Op::Eq, 0)
}

pub fn pown<'c>(x: Term<'c>, n: Term<'c>) -> Term<'c> {
    let (y, y_low) = as_float(n, x);
    let size = raise(decompose_magnitude(x), y, y_low).or_nan();
    size.times_sign_of(x.unless(is_even(n), 0.0)).unless(y.equals(0.0), 1.0)
}

pub fn rootn<'c>(x: Term<'c>, n: Term<'c>) -> Term<'c> {
    // A degree that an `F32` cannot hold makes the result so close to 1 that its rounding does not matter.
    let degree = n.convert(Op::SToF, x.ty());
    let y = 1.0 / degree;
    let y_low = (-y).fma(degree, 1.0) * y;
    let size = raise(decompose(x.abs().unless(is_even(n), x)), y, Some(y_low)).or_nan();
    size.times_sign_of(x.unless(is_even(n), 0.0)).unless(degree.equals(0.0), f64::NAN)
}

pub fn cbrt(x: Term) -> Term {
    let Parts { significand, exponent } = decompose_magnitude(x);
    let power = Power::nearest(exponent, 1.0 / 3.0);
    // This is -1, 0 or 1, so a parabola gives any power of 2 to it.
    let left = power.exponent.fma(-3.0, exponent);
    let raised = |base: f64| left.fma((base + 1.0 / base) / 2.0 - 1.0, (base - 1.0 / base) / 2.0).fma(left, 1.0);
    let reduced = significand * raised(2.0);
    let guess = significand.polynomial(&CBRT) * raised(2f64.cbrt());
    // One step of Halley's method triples the digits.
    let error = (guess * guess).fma(guess, -reduced);
    let root = (-guess).fma(error / reduced.fma(3.0, error + error), guess);
    // Zero, infinity and NaN are their own roots, and the sum flushes what the processor took for zero.
    (x + x).unless(exponent.abs().less(f64::INFINITY), (root * power.value()).times_sign_of(x))
}
