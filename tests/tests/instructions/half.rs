//! `f16`, against a search among all its values.

use crate::operands::Type::*;
use crate::row::{Expected, row};
use crate::runner::check;
use gangway_tests::half::{rounded, value};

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
