//! The hyperbolic functions and their inverses.

use super::coefficients::{COSH, SINH};
use super::exponent::Power;
use super::exponential::{expm1_of_rest, reduce};
use super::format::LN_2;
use super::logarithm::log1p_doubled;
use super::term::Term;
use std::f64::consts;

/// `(exp(|x|) + sign * exp(-|x|)) / 2`, by the addition theorem, which needs no division and cancels little.
fn mean_of_exponentials(x: Term, sign: f64) -> Term {
    let format = x.format();
    let (power, rest) = reduce(x.abs().at_most(f64::from(format.bias + 3) * consts::LN_2), LN_2);
    let square = rest * rest;
    let rest_sinh = square.polynomial(&SINH).fma(square * rest, rest);
    let rest_cosh_less_one = square.polynomial(&COSH) * square;
    // The power for `-|x|` over that for `|x|`, for as long as that counts.
    let ratio = Power::nearest(power.exponent.at_most(format.digits.into()), -2.0).value();
    let of_cosh = ratio.fma(sign, 1.0);
    let of_sinh = ratio.fma(-sign, 1.0);
    power.halved().times(of_sinh.fma(rest_sinh, of_cosh.fma(rest_cosh_less_one, of_cosh)))
}

pub fn sinh(x: Term) -> Term {
    // Scaling in two steps could lose the last bit of a subnormal number.
    mean_of_exponentials(x, -1.0).times_sign_of(x).unless(x.abs().less(x.format().epsilon()), x)
}

pub fn cosh(x: Term) -> Term {
    mean_of_exponentials(x, 1.0)
}

pub fn tanh(x: Term) -> Term {
    let saturated = f64::from(x.format().digits + 4) * consts::LN_2 / 2.0;
    let size = x.abs().at_most(saturated);
    let (power, rest) = reduce(size + size, LN_2);
    let power = power.value();
    let expm1 = expm1_of_rest(rest).fma(power, power - 1.0);
    (expm1 / (expm1 + 2.0)).times_sign_of(x)
}

/// Whether 1 is nothing beside a number. Its square may then overflow, and the inverse functions are `log(2 * x)`.
fn is_large(x: Term) -> Term {
    x.greater(4.0 / x.format().epsilon())
}

pub fn asinh(x: Term) -> Term {
    let size = x.abs();
    let excess = size.fma(size / (size.fma(size, 1.0).sqrt() + 1.0), size);
    log1p_doubled(excess.unless(is_large(size), size), Some(is_large(size))).times_sign_of(x)
}

pub fn acosh(x: Term) -> Term {
    let above_one = x - 1.0;
    let excess = above_one + above_one.fma(above_one, above_one + above_one).sqrt();
    log1p_doubled(excess.unless(is_large(x), x), Some(is_large(x))).unless(x.less(1.0), f64::NAN)
}

pub fn atanh(x: Term) -> Term {
    let size = x.abs();
    (log1p_doubled((size + size) / (1.0 - size), None) * 0.5).times_sign_of(x)
}
