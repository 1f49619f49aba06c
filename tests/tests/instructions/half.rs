//! `f16`, against a search among all its values.

use crate::operands::Type::*;
use crate::row::{Expected, row};
use crate::runner::check;

const INFINITY: u64 = 0x7c00;

/// Infinity counts as 2^16, where it would be if the exponent went on.
fn magnitude(bits: u64) -> f64 {
    let exponent = (bits >> 10 & 31) as i32;
    let fraction = (bits & 1023) as f64;
    if exponent == 0 { fraction * 2_f64.powi(-24) } else { (1024.0 + fraction) * 2_f64.powi(exponent - 25) }
}

pub fn value(bits: u64, ftz: bool) -> f64 {
    let size = match bits & 0x7fff {
        INFINITY => f64::INFINITY,
        0x7c01.. => f64::NAN,
        ..0x400 if ftz => 0.0,
        finite => magnitude(finite),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

/// All NaNs give one pattern.
pub fn rounded(exact: f64, mode: &str) -> u64 {
    if exact.is_nan() {
        return 0x7e00;
    }
    let size = exact.abs();
    let sign = u64::from(exact.is_sign_negative()) << 15;
    let below = (0..15).rev().fold(0, |found, bit| {
        Some(found | 1 << bit).filter(|&next| next < INFINITY && magnitude(next) <= size).unwrap_or(found)
    });
    let over = size - magnitude(below);
    let under = magnitude(below + 1) - size;
    let outwards = match mode {
        "near" => over > under || over == under && below % 2 == 1,
        _ => over > 0.0 && mode == if sign == 0 { "up" } else { "down" },
    };
    sign | (below + u64::from(outwards || size.is_infinite()))
}

#[test]
fn signs_comparisons_and_classes() {
    let v = |bits| value(bits, false);
    check(&[
        row("mov_b32 $s5, {0}; neg_f16 $s9, $s5; and_b32 {result}, $s9, 0xffff", I32, &[Half], |[a, ..]| {
            a & 0xffff ^ 0x8000
        }),
        row(
            "mov_b32 $s5, {0}; mov_b32 $s6, {1}; cmp_ltu_b1_f16 {result}, $s5, $s6",
            B1,
            &[Half; 2],
            move |[a, b, ..]| v(a).partial_cmp(&v(b)).is_none_or(|order| order.is_lt()),
        ),
        row(
            "mov_b32 $s5, {0}; class_b1_f16 {result}, $s5, 0x91",
            B1,
            &[Half],
            |[a, ..]| matches!(a & 0x7fff, 1..0x400 | 0x7c01..0x7e00),
        ),
    ]);
}

#[test]
fn to_and_from_integers() {
    check(&[
        row("mov_b32 $s5, {0}; cvt_neari_sat_s8_f16 {result}, $s5", I32, &[Half], |[a, ..]| {
            i128::from(value(a, false).round_ties_even() as i8)
        }),
        row("cvt_f16_b1", I32, &[B1], |[a, ..]| Expected::Masked([rounded(a as f64, "near"); 3], 0xffff)),
    ]);
}
