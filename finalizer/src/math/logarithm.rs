//! Logarithms. Each is that of a significand near 1, plus a multiple of the exponent.

use super::coefficients::LOG;
use super::exponent::{CENTRED, Parts, decompose, decompose_normal};
use super::format::{LN_2, LOG2_E, LOG10_2, LOG10_E};
use super::term::Term;
use crate::ir::Op;
use gangway_code_object::abi::Library;

/// The natural logarithm of a significand, as an exact head plus the product of two factors.
struct Series<'c> {
    head: Term<'c>,
    tail: [Term<'c>; 2],
}

fn series(significand: Term) -> Series {
    let head = significand - 1.0;
    if !head.format().is_double() {
        return Series { head, tail: [head * head, head.polynomial(&LOG)] };
    }
    // A division costs less than the terms that it saves. The logarithm is 2 atanh(ratio), and 2 ratio is
    // head - ratio * head.
    let ratio = head / (significand + 1.0);
    let square = ratio * ratio;
    Series { head, tail: [ratio, square.polynomial(&LOG).fma(square, -head)] }
}

/// Where taking any number apart costs as much as half a logarithm, only positive normal numbers stay in vectors.
fn logarithm<'c>(x: Term<'c>, of_parts: fn(Parts<'c>) -> Term<'c>, function: Library) -> Term<'c> {
    if !x.runs_on(|machine| machine.has_fma && !machine.has_exponent_instructions) {
        return of_parts(decompose(x));
    }
    // A sign bit counts as part of the exponent here, so one test finds all the other numbers.
    let parts = decompose_normal(x, CENTRED);
    let is_rare = parts.exponent.abs().greater(f64::from(x.format().bias - 2));
    of_parts(parts).or_library(is_rare, function, x, x)
}

pub fn log_of_parts(parts: Parts) -> Term {
    let Series { head, tail } = series(parts.significand);
    parts.exponent.fma(LN_2.0, tail[0].fma(tail[1], head))
}

fn log2_of_parts(parts: Parts) -> Term {
    let Series { head, tail } = series(parts.significand);
    let [high, low] = LOG2_E.split(head.format().digits);
    head.fma(high, (tail[0] * tail[1]).fma(LOG2_E.0, head * low)) + parts.exponent
}

fn log10_of_parts(parts: Parts) -> Term {
    let Series { head, tail } = series(parts.significand);
    let [high, low] = LOG10_E.split(head.format().digits);
    let [step_high, step_low] = LOG10_2.split(head.format().digits);
    let small = (tail[0] * tail[1]).fma(LOG10_E.0, parts.exponent.fma(step_low, head * low));
    parts.exponent.fma(step_high, head.fma(high, small))
}

pub fn log(x: Term) -> Term {
    logarithm(x, log_of_parts, Library::Log)
}

pub fn log2(x: Term) -> Term {
    logarithm(x, log2_of_parts, Library::Log2)
}

pub fn log10(x: Term) -> Term {
    logarithm(x, log10_of_parts, Library::Log10)
}

/// `log2` with no rare path.
pub fn log2_of_any(x: Term) -> Term {
    log2_of_parts(decompose(x))
}

pub fn log1p(x: Term) -> Term {
    log1p_doubled(x, None).unless(x.equals(0.0), x)
}

/// `log(1 + x)`, or where the condition holds `log(2 * (1 + x))`. A zero loses its sign.
pub fn log1p_doubled<'c>(x: Term<'c>, doubles: Option<Term<'c>>) -> Term<'c> {
    let sum = x + 1.0;
    // What the sum's rounding took from the logarithm. For a sum of zero or infinity, any number replaces the NaN.
    let lost = ((x - (sum - 1.0)) / sum).binary(Op::Greater, -1.0);
    let Parts { significand, exponent } = decompose(sum);
    let exponent = doubles.map_or(exponent, |doubles| exponent.unless(doubles, exponent + 1.0));
    let Series { head, tail } = series(significand);
    let [high, low] = LN_2.split(x.format().digits);
    exponent.fma(high, head + tail[0].fma(tail[1], exponent.fma(low, lost)))
}
