//! Cheaper forms of powers with a constant exponent or base.

use super::term::{Operand, Term};
use crate::ir::Math;

// Each rounding adds at most one unit in the last place, of the 16 that a power may be off.
const MAX_EXPONENT: f64 = 16.0;
/// The rounding of the reciprocal counts once for each factor.
const MIN_EXPONENT: f64 = -8.0;
/// And so does that of the square root before it.
const MIN_HALF_EXPONENT: f64 = -2.5;

/// `None` where the general form is needed.
pub fn power<'c>(function: Math, x: Term<'c>, y: Term<'c>) -> Option<Term<'c>> {
    let is_powr = matches!(function, Math::Powr | Math::RoughPowr);
    if !is_powr && !matches!(function, Math::Pow | Math::Pown) {
        return None;
    }
    match (x.constant(), y.constant()) {
        (_, Some(exponent)) if !is_powr => constant_exponent(x, exponent),
        (_, Some(exponent)) if exponent != 0.0 => {
            Some(constant_exponent(x.abs(), exponent)?.unless(x.less(0.0), f64::NAN))
        }
        (Some(2.0), _) if function != Math::Pown => Some(y.build(|b| b.math(Math::Exp2, &[y.value]))),
        (Some(10.0), _) if function != Math::Pown => Some(y.build(|b| b.math(Math::Exp10, &[y.value]))),
        _ => None,
    }
}

fn constant_exponent(x: Term, exponent: f64) -> Option<Term> {
    let count = exponent.abs() as u32;
    if exponent.fract() == 0.0 && (MIN_EXPONENT..=MAX_EXPONENT).contains(&exponent) {
        // The reciprocal comes first, since the power might overflow where its own reciprocal is subnormal.
        return Some(multiply(if exponent < 0.0 { 1.0 / x } else { x }, count));
    }
    if exponent.fract().abs() != 0.5 || !(MIN_HALF_EXPONENT..=MAX_EXPONENT).contains(&exponent) {
        return None;
    }
    // Unlike a square root, this power of -0 is +0, and that of minus infinity is infinite.
    let root = x.sqrt().abs().unless(x.equals(f64::NEG_INFINITY), f64::INFINITY);
    Some(match count {
        _ if exponent < 0.0 => multiply(1.0 / root, 2 * count + 1),
        0 => root,
        _ => multiply(x.abs(), count) * root,
    })
}

/// The product of `count` factors, by repeated squaring.
fn multiply(factor: Term, count: u32) -> Term {
    match count {
        0 => 1.0.like(factor),
        1 => factor,
        _ if count % 2 == 1 => multiply(factor, count - 1) * factor,
        _ => multiply(factor * factor, count / 2),
    }
}
