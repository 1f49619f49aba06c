//! `f16`, against a search among all its values.

use crate::float;
use crate::operands::Type::*;
use crate::row::{Expected, Row, row};
use crate::runner::check;

const MODES: [&str; 4] = ["near", "zero", "up", "down"];
const INFINITY: u64 = 0x7c00;

/// Infinity counts as 2^16, where it would be if the exponent went on.
fn magnitude(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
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
    let (size, sign) = (exact.abs(), u64::from(exact.is_sign_negative()) << 15);
    let below = (0..15).rev().fold(0, |found, bit| {
        Some(found | 1 << bit).filter(|&next| next < INFINITY && magnitude(next) <= size).unwrap_or(found)
    });
    let (over, under) = (size - magnitude(below), magnitude(below + 1) - size);
    let outwards = match mode {
        "near" => over > under || over == under && below % 2 == 1,
        _ => over > 0.0 && mode == if sign == 0 { "up" } else { "down" },
    };
    sign | (below + u64::from(outwards || size.is_infinite()))
}

/// `text` leaves an `f16` in `$s9`, whose upper half is undefined. Quiet NaNs become the one of [`rounded`].
fn giving_half<R: Into<Expected>>(
    text: &str,
    sources: &[crate::operands::Type],
    reference: impl Fn([u64; 4]) -> R + 'static,
) -> Row {
    let tidy = "and_b32 $s9, $s9, 0xffff; and_b32 $s5, $s9, 0x7e00; cmp_eq_b1_u32 $c7, $s5, 0x7e00; cmov_b32 {result}, $c7, 0x7e00, $s9";
    row(format!("{}{text}; {tidy}", copies(sources)), I32, sources, reference)
}

/// An integer constant is no `f16`, so the sources go through `$s5` to `$s7`.
fn copies(sources: &[crate::operands::Type]) -> String {
    (0..sources.len())
        .filter(|&index| sources[index] == Half)
        .map(|index| format!("mov_b32 $s{}, {{{index}}}; ", 5 + index))
        .collect()
}

#[test]
fn arithmetic() {
    let v = |bits| value(bits, false);
    let binary = |opcode: &str, mode: &'static str, function: fn(f64, f64) -> f64| {
        giving_half(&format!("{opcode}_{mode}_f16 $s9, $s5, $s6"), &[Half; 2], move |[a, b, ..]| {
            rounded(function(v(a), v(b)), mode)
        })
    };
    let unary = |opcode: &str, function: fn(f64) -> f64| {
        giving_half(&format!("{opcode}_f16 $s9, $s5"), &[Half], move |[a, ..]| rounded(function(v(a)), "near"))
    };
    let fract = |x: f64| {
        if x == 0.0 || x.is_infinite() { 0_f64.copysign(x) } else { (x - x.floor()).clamp(0.0, magnitude(0x3bff)) }
    };
    let mut rows = Vec::from(MODES.map(|mode| binary("mul", mode, |a, b| a * b)));
    rows.extend([
        binary("add", "near", |a, b| a + b),
        binary("sub", "up", |a, b| a - b),
        binary("div", "near", |a, b| a / b),
        unary("sqrt", f64::sqrt),
        unary("rint", f64::round_ties_even),
        unary("fract", fract),
        giving_half("fma_f16 $s9, $s5, $s6, $s7", &[Half; 3], move |[a, b, c, _]| {
            rounded(v(a).mul_add(v(b), v(c)), "near")
        }),
        giving_half("add_ftz_f16 $s9, $s5, $s6", &[Half; 2], |[a, b, ..]| {
            rounded(value(rounded(value(a, true) + value(b, true), "near"), true), "near")
        }),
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
    check(&rows);
}

#[test]
fn conversions() {
    let mut rows = vec![
        row("mov_b32 $s5, {0}; cvt_f32_f16 {result}, $s5", F32, &[Half], |[a, ..]| {
            u64::from((value(a, false) as f32).to_bits())
        }),
        row("mov_b32 $s5, {0}; cvt_neari_sat_s8_f16 {result}, $s5", I32, &[Half], |[a, ..]| {
            i128::from(value(a, false).round_ties_even() as i8)
        }),
        giving_half("cvt_f16_s32 $s9, {0}", &[ManyI32], |[a, ..]| rounded((a as i32).into(), "near")),
        giving_half("cvt_f16_b1 $s9, {0}", &[B1], |[a, ..]| rounded(a as f64, "near")),
    ];
    for mode in MODES {
        for (bits, kind) in [(32, ManyF32), (64, ManyF64)] {
            let text = format!("cvt_{mode}_f16_f{bits} $s9, {{0}}");
            rows.push(giving_half(&text, &[kind], move |[a, ..]| rounded(float::read(a, bits, false), mode)));
        }
    }
    check(&rows);
}
