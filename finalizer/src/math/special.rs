//! The error function and the gamma function.

use super::coefficients::{ERF, ERFC, LGAMMA, STIRLING};
use super::exponent::{Power, decompose_magnitude};
use super::exponential::{exp, exp_of_rest};
use super::format::LN_2;
use super::logarithm::log_of_parts;
use super::term::{Operand, Term};
use crate::ir::{Op, Type};
use gangway_code_object::abi::Library;
use std::f64::consts::{LOG2_E, TAU};

/// From here on `lgamma` is Stirling's series.
const STIRLING_START: f64 = 7.5;

/// One formula serves from 0 to where the result is 1, because the eighth root of `1 / erfc(x)` grows like a polynomial.
pub fn erf(x: Term) -> Term {
    let size = x.abs().at_most(if x.format().is_double() { 6.0 } else { 4.0 });
    // Each step squares 1 + excess / n and halves n. Never adding the 1 keeps the digits of a small result.
    let mut excess = size.polynomial(&ERF) * size;
    for n in [8.0, 4.0, 2.0] {
        excess = (excess * (0.5 / n)).fma(excess, excess);
    }
    (excess / (excess + 1.0)).times_sign_of(x)
}

pub fn erfc(x: Term) -> Term {
    let format = x.format();
    let size = x.abs().at_most(if format.is_double() { 27.3 } else { 10.1 });
    let folded = 2.0 / (size + 2.0);
    let factor = (folded - 0.5).polynomial(&ERFC) * folded;
    // The Gaussian, whose reduction takes the square unrounded.
    let [high, low] = LN_2.split(format.digits - 12);
    let power = Power::nearest(size * size, -LOG2_E);
    let rest = power.exponent.fma(-low, (-size).fma(size, power.exponent * -high));
    let tail = power.times(exp_of_rest(rest) * factor).unless(size.less(format.epsilon() / 8.0), 1.0);
    tail.unless(x.less(0.0), 2.0 - tail)
}

fn is_not_positive(x: Term) -> Term {
    x.binary(Op::FLe, 0.0)
}

pub fn lgamma(x: Term) -> Term {
    lgamma_of_positive(x).or_library(is_not_positive(x), Library::Lgamma, x, x)
}

/// An `F64` has the digits to spare that going by the logarithm costs an `F32`.
pub fn tgamma(x: Term) -> Term {
    if x.format().is_double() {
        return x.library(Library::Tgamma, x);
    }
    let wide = exp(lgamma_of_positive(x.convert(Op::FConvert, Type::F64)));
    wide.convert(Op::FConvert, Type::F32).or_library(is_not_positive(x), Library::Tgamma, x, x)
}

fn lgamma_of_positive(x: Term) -> Term {
    // The recurrence leads from a small number to one near 2, by a product that is below or above the line.
    let whole = x.rint();
    let rest = x - whole;
    let is_below = whole.less(2.0);
    let mut product = 1.0.like(x).unless(is_below, x).unless(whole.less(1.0), x.fma(x, x));
    for step in (2..STIRLING_START as i32).map(f64::from) {
        product = product.unless(whole.greater(step), product * (rest + step));
    }
    let is_small = x.less(STIRLING_START);
    let logarithm = log_of_parts(decompose_magnitude(x.unless(is_small, product)));
    let of_small = rest.polynomial(&LGAMMA).fma(rest, logarithm.unless(is_below, -logarithm));

    let reciprocal = 1.0 / x;
    let correction = (reciprocal * reciprocal).polynomial(&STIRLING).fma(reciprocal, (TAU.ln() - 1.0) / 2.0);
    let of_large = (x - 0.5).fma(logarithm - 1.0, correction);
    of_large.unless(is_small, of_small)
}

/// The sign of the gamma function, and 0 at its poles.
pub fn lgamma_sign(x: Term) -> Term {
    let floor = x.unary(Op::Floor);
    let half = floor * 0.5;
    let is_negative = x.less(0.0) & half.unary(Op::Floor).less(half);
    let is_pole = is_not_positive(x) & floor.equals(x);
    1.0.like(x).unless(is_negative, -1.0).unless(is_pole, 0.0).convert(Op::FToS, Type::I32)
}
