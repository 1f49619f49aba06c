//! Floating-point arithmetic.

use crate::operands::Type::{self, *};
use crate::row::{Expected, Row, row};
use crate::runner::{check, check_with_rounding};
use hsa_sys::HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO;

/// Defines a module of reference functions and rows for one float type.
macro_rules! float_type {
    ($module:ident, $float:ident, $bits:ident) => {
        pub mod $module {
            use super::*;

            const NAME: &str = stringify!($float);
            const QUIET: $bits = 1 << ($float::MANTISSA_DIGITS - 2);
            const SIGN: u64 = 1 << ($bits::BITS - 1);

            fn flush(number: $float, ftz: bool) -> $float {
                if ftz && number.is_subnormal() { $float::copysign(0.0, number) } else { number }
            }

            pub fn read(bits: u64, ftz: bool) -> $float {
                flush($float::from_bits(bits as _), ftz)
            }

            fn bits(number: $float) -> u64 {
                number.to_bits() as _
            }

            /// With `ftz`, a result that rounds up to the smallest normal number may count as tiny or not.
            pub fn rounded(number: $float, ftz: bool) -> Expected {
                if ftz && number.abs() == $float::MIN_POSITIVE {
                    return Expected::Either(bits(number), bits(number) & SIGN);
                }
                Expected::Bits(bits(flush(number, ftz)))
            }

            fn is_signaling(number: $float) -> bool {
                number.is_nan() && number.to_bits() & QUIET == 0
            }

            /// minNum and maxNum of IEEE 754-2008, which do not order the zeros.
            fn choose(a: $float, b: $float, first_is_better: bool) -> Expected {
                match () {
                    () if is_signaling(a) || is_signaling(b) => bits($float::NAN).into(),
                    () if a == b => Expected::Either(bits(a), bits(b)),
                    () if first_is_better || b.is_nan() => bits(a).into(),
                    () => bits(b).into(),
                }
            }

            fn fract(a: $float) -> $float {
                match a {
                    _ if a.is_nan() => a,
                    _ if a == 0.0 || a.is_infinite() => $float::copysign(0.0, a),
                    _ => (a - a.floor()).min($float::next_down(1.0)),
                }
            }

            fn class(a: $float) -> u64 {
                use std::num::FpCategory::*;
                let magnitude = match a.classify() {
                    Nan => return if is_signaling(a) { 1 } else { 2 },
                    Zero => 0,
                    Subnormal => 1,
                    Normal => 2,
                    Infinite => 3,
                };
                if a.is_sign_negative() { 0x20 >> magnitude } else { 0x40 << magnitude }
            }

            pub fn arithmetic(ftz: bool) -> Vec<Row> {
                let t = Type::float($bits::BITS);
                let name = |opcode| format!("{opcode}{}_{NAME}", if ftz { "_ftz" } else { "" });
                let f = move |bits| read(bits, ftz);
                let unary = |opcode, function: fn($float) -> $float| {
                    row(name(opcode), t, &[t], move |[a, ..]| rounded(function(f(a)), ftz))
                };
                let binary = |opcode, function: fn($float, $float) -> $float| {
                    row(name(opcode), t, &[t, t], move |[a, b, ..]| rounded(function(f(a), f(b)), ftz))
                };
                let mut rows = vec![
                    binary("add", |a, b| a + b),
                    binary("sub", |a, b| a - b),
                    binary("mul", |a, b| a * b),
                    binary("div", |a, b| a / b),
                    unary("sqrt", $float::sqrt),
                    unary("floor", $float::floor),
                    unary("ceil", $float::ceil),
                    unary("trunc", $float::trunc),
                    unary("rint", $float::round_ties_even),
                    unary("fract", fract),
                    row(name("min"), t, &[t, t], move |[a, b, ..]| choose(f(a), f(b), f(a) < f(b))),
                    row(name("max"), t, &[t, t], move |[a, b, ..]| choose(f(a), f(b), f(a) > f(b))),
                    row(name("fma"), t, &[t; 3], move |[a, b, c, _]| rounded(f(a).mul_add(f(b), f(c)), ftz)),
                    row(name("mad"), t, &[t; 3], move |[a, b, c, _]| {
                        let product = f(a) * f(b);
                        let fused = f(a).mul_add(f(b), f(c));
                        let may_be_tiny = ftz && [product, fused].iter().any(|x| x.abs() == $float::MIN_POSITIVE);
                        let [once, twice] = [fused, flush(product, ftz) + f(c)].map(|sum| bits(flush(sum, ftz)));
                        (!may_be_tiny).then_some(Expected::Either(once, twice))
                    }),
                ];
                if !ftz {
                    // Zeros, ones and powers of two invite shortcuts that only some of them allow.
                    rows[..4].iter_mut().for_each(|row| row.every_immediate = true);
                }
                rows
            }

            /// These keep every bit of a NaN, so their results are compared as integers.
            pub fn bit_operations() -> Vec<Row> {
                let t = Type::float($bits::BITS);
                let exact = Type::integer($bits::BITS);
                vec![
                    row(format!("mov_{NAME}"), exact, &[t], |[a, ..]| a),
                    row(format!("abs_{NAME}"), exact, &[t], |[a, ..]| a & !SIGN),
                    row(format!("neg_{NAME}"), exact, &[t], |[a, ..]| a ^ SIGN),
                    row(format!("copysign_{NAME}"), exact, &[t, t], |[a, b, ..]| (a & !SIGN) | (b & SIGN)),
                    row(format!("class_b1_{NAME}"), B1, &[t, Classes], |[a, mask, ..]| {
                        class(read(a, false)) & mask != 0
                    })
                    .with_every_immediate(),
                ]
            }

            /// The neighbour of `number` on the side of zero, if `too_far`.
            pub fn towards_zero(number: $float, too_far: bool) -> u64 {
                bits(number) - u64::from(too_far)
            }

            pub fn sum_towards_zero(a: $float, b: $float) -> u64 {
                let sum = a + b;
                let (large, small) = if a.abs() < b.abs() { (b, a) } else { (a, b) };
                // Dekker's exact error of the sum. After an overflow it is infinite, with the right sign.
                let error = small - (sum - large);
                towards_zero(sum, a.is_finite() && b.is_finite() && error != 0.0 && (error < 0.0) == (sum > 0.0))
            }
        }
    };
}

float_type!(single, f32, u32);
float_type!(double, f64, u64);

pub fn narrow_towards_zero(exact: f64) -> u64 {
    let nearest = exact as f32;
    single::towards_zero(nearest, f64::from(nearest).abs() > exact.abs())
}

#[test]
fn arithmetic_f32() {
    check(&single::arithmetic(false));
}

#[test]
fn arithmetic_f64() {
    check(&double::arithmetic(false));
}

#[test]
fn arithmetic_with_ftz() {
    check(&Vec::from_iter(single::arithmetic(true).into_iter().chain(double::arithmetic(true))));
}

#[test]
fn bit_operations() {
    check(&Vec::from_iter(single::bit_operations().into_iter().chain(double::bit_operations())));
}

#[test]
fn arithmetic_in_a_program_that_rounds_to_zero() {
    let s = |bits| single::read(bits, false);
    let d = |bits| double::read(bits, false);
    // An f64 product of two f32s is exact, and an f64 quotient or root is never rounded onto an f32.
    let wide = move |bits| f64::from(s(bits));
    let rows = [
        row("add_f32", F32, &[F32; 2], move |[a, b, ..]| single::sum_towards_zero(s(a), s(b))),
        row("sub_f32", F32, &[F32; 2], move |[a, b, ..]| single::sum_towards_zero(s(a), -s(b))),
        row("add_f64", F64, &[F64; 2], move |[a, b, ..]| double::sum_towards_zero(d(a), d(b))),
        row("sub_f64", F64, &[F64; 2], move |[a, b, ..]| double::sum_towards_zero(d(a), -d(b))),
        row("mul_f32", F32, &[F32; 2], move |[a, b, ..]| narrow_towards_zero(wide(a) * wide(b))),
        row("div_f32", F32, &[F32; 2], move |[a, b, ..]| narrow_towards_zero(wide(a) / wide(b))),
        row("sqrt_f32", F32, &[F32], move |[a, ..]| narrow_towards_zero(wide(a).sqrt())),
        row("rint_f32", F32, &[F32], move |[a, ..]| single::rounded(s(a).round_ties_even(), false)),
        row("rint_f64", F64, &[F64], move |[a, ..]| double::rounded(d(a).round_ties_even(), false)),
        row("floor_f32", F32, &[F32], move |[a, ..]| single::rounded(s(a).floor(), false)),
        row("ceil_f64", F64, &[F64], move |[a, ..]| double::rounded(d(a).ceil(), false)),
    ];
    check_with_rounding(&rows, HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO);
}

/// A float of either width, as an f64.
pub fn read(value: u64, bits: u32, ftz: bool) -> f64 {
    if bits == 64 { double::read(value, ftz) } else { single::read(value, ftz).into() }
}

/// Each exact result is 2^-126 - 2^-150, which is tiny, but as a subnormal number rounds up to 2^-126.
#[test]
fn ftz_flushes_what_only_a_lost_digit_would_round_up() {
    let texts = [
        "mul_ftz_f32 $s5, 0F3f7fffff, 0F00800000",
        "div_ftz_f32 $s5, 0F00ffffff, 2.0f",
        "fma_ftz_f32 $s5, 0F80800000, 0F33800000, 0F00800000",
        "cvt_ftz_f32_f64 $s5, 0D380fffffe0000000",
    ];
    let int = Type::integer(32);
    check(&texts.map(|text| row(format!("{text}; xor_b32 {{result}}, $s5, {{0}}"), int, &[int], |[a, ..]| a)));
}

#[test]
fn the_gcn_instructions_that_compilers_use() {
    let binary = |name: &str, function: fn(f32, f32) -> f32| {
        row(format!("amd_gcn_{name}_f32"), F32, &[F32; 2], move |[a, b, ..]| {
            let a = single::read(a, false);
            let b = single::read(b, false);
            (!a.is_nan() && !b.is_nan() && a != b).then(|| single::rounded(function(a, b), false))
        })
    };
    check(&[binary("min", f32::min), binary("max", f32::max), binary("divrelaxed", |a, b| a / b)]);
}
