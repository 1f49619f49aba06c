//! Taking floats apart and putting them together, subnormal ones included.

use super::term::{Operand, Term};
use crate::ir::{Op, Type};

/// A number as `significand * 2^exponent`, where both are floats.
#[derive(Clone, Copy)]
pub struct Parts<'c> {
    pub significand: Term<'c>,
    pub exponent: Term<'c>,
}

/// Where the significands of [`decompose`] start, so that they lie around 1.
pub const CENTRED: f64 = 0.75;

/// Right only for a positive normal number. The significand is at least `least` and less than twice that.
pub fn decompose_normal(x: Term, least: f64) -> Parts {
    let format = x.format();
    let least = least.like(x).bits();
    // The exponent's field now steps where the significand has to start again.
    let moved = x.bits() + (1.0.like(x).bits() - least);
    let field_as_float = ((moved >> format.digits as u64) | format.power_of_two(format.digits)).float();
    Parts {
        significand: ((moved & format.fraction_mask()) + least).float(),
        exponent: field_as_float - (format.epsilon().recip() + f64::from(format.bias)),
    }
}

/// The same for any positive finite number.
fn decompose_finite(x: Term, least: f64) -> Parts {
    let format = x.format();
    let is_subnormal = x.less(format.least_normal());
    let parts = decompose_normal(x.unless(is_subnormal, x * format.epsilon().recip()), least);
    Parts { exponent: parts.exponent.unless(is_subnormal, parts.exponent - f64::from(format.digits)), ..parts }
}

/// Gives zero, infinity and NaN their logarithm for an exponent.
fn mend_exponent<'c>(exponent: Term<'c>, size: Term<'c>) -> Term<'c> {
    size.unless(size.less(f64::INFINITY), exponent).unless(size.equals(0.0), f64::NEG_INFINITY)
}

/// The parts of `|x|`, with a [centred](CENTRED) significand. That is 1 for zero and infinity.
pub fn decompose_magnitude(x: Term) -> Parts {
    let size = x.abs();
    if x.runs_on(|machine| machine.has_exponent_instructions) {
        return decompose(size);
    }
    let parts = decompose_finite(size, CENTRED);
    Parts { exponent: mend_exponent(parts.exponent, size), ..parts }
}

/// The same, but a negative number has NaN for an exponent.
pub fn decompose(x: Term) -> Parts {
    if x.runs_on(|machine| machine.has_exponent_instructions) {
        let significand = x.unary(Op::Significand);
        return Parts { significand, exponent: x.unary(Op::Exponent) - significand.unary(Op::Exponent) };
    }
    let parts = decompose_magnitude(x);
    Parts { exponent: parts.exponent.unless(x.less(0.0), f64::NAN), ..parts }
}

pub fn logb(x: Term) -> Term {
    if x.runs_on(|machine| machine.has_exponent_instructions) {
        return x.unary(Op::Exponent);
    }
    let size = x.abs();
    mend_exponent(decompose_finite(size, 1.0).exponent, size)
}

pub fn ilogb(x: Term) -> Term {
    let exponent = logb(x);
    let is_finite = exponent.less(f64::INFINITY);
    let whole = exponent.at_least(i32::MIN.into()).convert(Op::FToS, Type::I32);
    whole.unless(!is_finite, i32::MAX as u64)
}

fn is_finite_and_not_zero(x: Term) -> Term {
    x.abs().less(f64::INFINITY) & x.abs().greater(0.0)
}

/// The first result of `frexp`.
pub fn significand(x: Term) -> Term {
    // The sum changes none of the other numbers, but flushes what the processor took for zero.
    (x + x).unless(is_finite_and_not_zero(x), decompose_finite(x.abs(), 0.5).significand.times_sign_of(x))
}

/// The second result of `frexp`.
pub fn exponent(x: Term) -> Term {
    decompose_finite(x.abs(), 0.5).exponent.convert(Op::FToS, Type::I32).unless(!is_finite_and_not_zero(x), 0)
}

/// A whole number, of a magnitude under twice the format's bias, by which to scale.
#[derive(Clone, Copy)]
pub struct Power<'c> {
    pub exponent: Term<'c>,
    /// Its low bits have the exponent plus twice the bias.
    shifted: Term<'c>,
}

impl<'c> Power<'c> {
    /// The whole number nearest to `x * factor`.
    pub fn nearest(x: Term<'c>, factor: f64) -> Power<'c> {
        let shifter = x.format().shifter() + f64::from(2 * x.format().bias);
        let shifted = if factor == 1.0 { x + shifter } else { x.fma(factor, shifter) };
        Power { exponent: shifted - shifter, shifted }
    }

    pub fn halved(self) -> Power<'c> {
        Power { exponent: self.exponent - 1.0, shifted: self.shifted - 1.0 }
    }

    /// The power itself, which has to be a normal number.
    pub fn value(self) -> Term<'c> {
        let format = self.shifted.format();
        if self.exponent.runs_on(|machine| machine.has_exponent_instructions) {
            return 1.0.like(self.exponent).binary(Op::Scale, self.exponent);
        }
        ((self.shifted.bits() - format.bias as u64) << format.digits as u64).float()
    }

    /// `x` times the power, rounded once if `x` is anywhere near 1.
    pub fn times(self, x: Term<'c>) -> Term<'c> {
        if x.runs_on(|machine| machine.has_exponent_instructions) {
            return x.binary(Op::Scale, self.exponent);
        }
        // In two factors, since one could reach neither the subnormal numbers nor infinity.
        let digits = x.format().digits as u64;
        let both = self.shifted.bits();
        let first = both >> 1;
        let second = both - first;
        x * (first << digits).float() * (second << digits).float()
    }
}
