//! Exponential functions. Each takes out a whole power of two, which leaves a short polynomial.

use super::coefficients::{EXP, EXP2, EXP10, EXPM1};
use super::exponent::Power;
use super::format::{LN_2, LOG10_2, Precise};
use super::term::Term;
use std::f64::consts;

/// Holds an exponent where the result is zero or infinite anyway. `log_of_two` is to the same base.
pub fn clamp(x: Term, log_of_two: f64) -> Term {
    let format = x.format();
    let least = -f64::from(format.bias + format.digits + 3);
    let most = f64::from(format.bias + 3);
    x.at_least(least * log_of_two).at_most(most * log_of_two)
}

/// The nearest multiple of a logarithm of 2, and what is left of `x`.
pub fn reduce(x: Term, log_of_two: Precise) -> (Power, Term) {
    let [high, low] = log_of_two.split(x.format().digits);
    let power = Power::nearest(x, log_of_two.0.recip());
    (power, power.exponent.fma(-low, power.exponent.fma(-high, x)))
}

/// The exponential of what [`reduce`] leaves.
pub fn exp_of_rest(rest: Term) -> Term {
    rest.polynomial(&EXP).fma(rest, 1.0)
}

pub fn exp(x: Term) -> Term {
    let (power, rest) = reduce(clamp(x, consts::LN_2), LN_2);
    power.times(exp_of_rest(rest))
}

pub fn exp2(x: Term) -> Term {
    let x = clamp(x, 1.0);
    let power = Power::nearest(x, 1.0);
    let rest = x - power.exponent;
    power.times(rest.polynomial(&EXP2).fma(rest, 1.0))
}

pub fn exp10(x: Term) -> Term {
    let (power, rest) = reduce(clamp(x, consts::LOG10_2), LOG10_2);
    power.times(rest.polynomial(&EXP10).fma(rest, 1.0))
}

/// `expm1` of what [`reduce`] leaves.
pub fn expm1_of_rest(rest: Term) -> Term {
    rest.polynomial(&EXPM1).fma(rest * rest, rest)
}

pub fn expm1(x: Term) -> Term {
    let format = x.format();
    let least = -f64::from(format.digits + 3) * consts::LN_2;
    let most = (f64::from(format.bias) + 1.25) * consts::LN_2;
    let (power, rest) = reduce(x.at_least(least).at_most(most), LN_2);
    // The whole power may overflow where the result does not.
    let half_power = power.halved().value();
    let half = expm1_of_rest(rest).fma(half_power, half_power - 0.5);
    (half + half).unless(x.abs().less(format.epsilon() / 4.0), x)
}
