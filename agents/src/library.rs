//! The mathematical functions that kernels call one work-item at a time. Most are the C library's.

use gangway_code_object::abi::Library;
use std::f64::consts::PI;

#[link(name = "m")]
unsafe extern "C" {
    safe fn acosh(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn exp10(x: f64) -> f64;
    safe fn frexp(x: f64, exponent: &mut i32) -> f64;
    safe fn ldexp(x: f64, exponent: i32) -> f64;
    safe fn lgamma_r(x: f64, sign: &mut i32) -> f64;
    safe fn remainder(x: f64, y: f64) -> f64;
    safe fn tgamma(x: f64) -> f64;
}

/// See [`Services::library`](gangway_code_object::abi::Services::library).
pub extern "C" fn library(function: Library, x: f64, y: f64) -> f64 {
    // A kernel may have the processor flush subnormal numbers, and the C library expects none to turn into zero midway.
    let [x, y] = [x, y].map(|operand| operand * std::hint::black_box(1.0));
    match function {
        Library::Acos => x.acos(),
        Library::Acosh => acosh(x),
        Library::Acospi => x.acos() / PI,
        Library::Asin => x.asin(),
        Library::Asinh => asinh(x),
        Library::Asinpi => x.asin() / PI,
        Library::Atan => x.atan(),
        Library::Atan2 => x.atan2(y),
        Library::Atanh => atanh(x),
        Library::Atanpi => x.atan() / PI,
        Library::Atan2pi => x.atan2(y) / PI,
        Library::Cbrt => root(x, 3),
        Library::Cos => x.cos(),
        Library::Cosh => x.cosh(),
        Library::Cospi => cospi(x),
        Library::Erf => erf(x),
        Library::Erfc => erfc(x),
        Library::Exp => x.exp(),
        Library::Exp2 => x.exp2(),
        Library::Exp10 => exp10(x),
        Library::Expm1 => x.exp_m1(),
        Library::Fmod => x % y,
        Library::Lgamma => lgamma_r(x, &mut 0),
        Library::Log => x.ln(),
        Library::Log2 => x.log2(),
        Library::Log10 => x.log10(),
        Library::Log1p => x.ln_1p(),
        Library::Pow => x.powf(y),
        Library::Powr => powr(x, y),
        Library::Quotient => quotient(x, y),
        Library::Remainder => remainder(x, y),
        Library::Rootn => root(x, y as i32),
        Library::Sin => x.sin(),
        Library::Sinh => x.sinh(),
        Library::Sinpi => sinpi(x),
        Library::Tan => x.tan(),
        Library::Tanh => x.tanh(),
        Library::Tanpi => sinpi(x) / cospi(x),
        Library::Tgamma => tgamma(x),
    }
}

/// The sine of `x` half turns and `quarters` quarter turns. The reduction is exact, and a zero is positive.
fn sine_of_turns(x: f64, quarters: i32) -> f64 {
    let within_turn = x % 2.0;
    let quadrant = (2.0 * within_turn).round();
    let angle = (within_turn - quadrant / 2.0) * PI;
    match (quadrant as i32 + quarters) % 4 {
        0 => angle.sin(),
        1 => angle.cos(),
        2 => 0.0 - angle.sin(),
        _ => -angle.cos(),
    }
}

fn sinpi(x: f64) -> f64 {
    sine_of_turns(x.abs(), 0) * 1f64.copysign(x)
}

fn cospi(x: f64) -> f64 {
    sine_of_turns(x.abs(), 1)
}

/// `pow` with the special values of `exp(y * log(x))`.
fn powr(x: f64, y: f64) -> f64 {
    let is_indeterminate = if y == 0.0 { x == 0.0 || x.is_infinite() } else { x == 1.0 && y.is_infinite() };
    if x < 0.0 || x.is_nan() || y.is_nan() || is_indeterminate { f64::NAN } else { x.abs().powf(y) }
}

/// The C library's `cbrt` can be over three units in the last place off, so this serves for that too.
fn root(x: f64, degree: i32) -> f64 {
    let is_odd = degree % 2 != 0;
    if degree == 0 || x < 0.0 && !is_odd {
        return f64::NAN;
    }
    // Whole powers of two come out first, since the rounding of 1 / degree counts with the logarithm of what is left.
    let mut exponent = 0;
    frexp(x, &mut exponent);
    let whole = exponent / degree;
    let size = ldexp(ldexp(x.abs(), -whole * degree).powf(f64::from(degree).recip()), whole);
    if is_odd { size.copysign(x) } else { size }
}

/// The C library's `remquo` gives only three bits.
fn quotient(x: f64, y: f64) -> f64 {
    let reduced = x % (128.0 * y);
    let quotient = (reduced / y - remainder(x, y) / y).round() % 128.0;
    if quotient.is_nan() { 0.0 } else { quotient }
}
