//! Remainders. One fused multiply-add gives them exactly, for as long as a float holds the quotient.

use super::term::Term;
use crate::ir::{Op, Type};
use gangway_code_object::abi::Library;

/// Whether a quotient is too large or NaN, or the divisor is infinite.
fn is_hard<'c>(quotient: Term<'c>, divisor: Term<'c>) -> Term<'c> {
    !divisor.fma(0.0, quotient).less(0.5 / quotient.format().epsilon())
}

pub fn fmod<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    let divisor = y.abs();
    let quotient = (x.abs() / divisor).unary(Op::FTrunc);
    let rest = (-quotient).fma(divisor, x.abs());
    // The division may have rounded up to a whole number.
    let rest = rest.unless(rest.less(0.0), rest + divisor);
    rest.times_sign_of(x).or_library(is_hard(quotient, divisor), Library::Fmod, x, y)
}

/// A division of magnitudes to the nearest whole number.
struct Division<'c> {
    quotient: Term<'c>,
    rest: Term<'c>,
    has_failed: Term<'c>,
}

fn divide<'c>(x: Term<'c>, y: Term<'c>) -> Division<'c> {
    let divisor = y.abs();
    let quotient = (x.abs() / divisor).rint();
    let rest = (-quotient).fma(divisor, x.abs());
    // The division may have rounded to a tie that is none.
    let is_misrounded = (rest + rest).abs().greater(divisor);
    Division { quotient, rest, has_failed: is_misrounded | is_hard(quotient, divisor) }
}

pub fn remainder<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    let division = divide(x, y);
    division.rest.times_sign_of(x).or_library(division.has_failed, Library::Remainder, x, y)
}

/// The second result of `remquo`.
pub fn quotient<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    let Division { quotient, has_failed, .. } = divide(x, y);
    let low_bits = (quotient / 128.0).unary(Op::FTrunc).fma(-128.0, quotient);
    let signed = low_bits.times_sign_of(x.bits() ^ y.bits());
    signed.or_library(has_failed, Library::Quotient, x, y).convert(Op::FToS, Type::I32)
}
