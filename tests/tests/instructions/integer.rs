//! Integer arithmetic, shifts, bit operations and moves.

use crate::operands::Type::{self, *};
use crate::operands::number;
use crate::row::{Row, row};
use crate::runner::check;

/// Each integer type: its name, whether it is signed, and its width.
pub const INTEGERS: [(&str, bool, u32); 4] =
    [("u32", false, 32), ("s32", true, 32), ("u64", false, 64), ("s64", true, 64)];

fn for_each_type<const N: usize>(rows: impl Fn(&str, bool, u32) -> [Row; N]) -> Vec<Row> {
    INTEGERS.into_iter().flat_map(|(name, signed, bits)| rows(name, signed, bits)).collect()
}

#[test]
fn arithmetic() {
    let mut rows = for_each_type(|name, signed, bits| {
        let t = Type::integer(bits);
        let n = move |value| number(value, signed, bits);
        [
            row(format!("add_{name}"), t, &[t, t], |[a, b, ..]| a.wrapping_add(b)),
            row(format!("sub_{name}"), t, &[t, t], |[a, b, ..]| a.wrapping_sub(b)),
            row(format!("mul_{name}"), t, &[t, t], |[a, b, ..]| a.wrapping_mul(b)),
            row(format!("mulhi_{name}"), t, &[t, t], move |[a, b, ..]| n(a).wrapping_mul(n(b)) >> bits),
            row(format!("mad_{name}"), t, &[t, t, t], |[a, b, c, _]| a.wrapping_mul(b).wrapping_add(c)),
            row(format!("min_{name}"), t, &[t, t], move |[a, b, ..]| n(a).min(n(b))),
            row(format!("max_{name}"), t, &[t, t], move |[a, b, ..]| n(a).max(n(b))),
            row(format!("borrow_{name}"), t, &[t, t], |[a, b, ..]| a < b),
            row(format!("carry_{name}"), t, &[t, t], move |[a, b, ..]| (i128::from(a) + i128::from(b)) >> bits),
        ]
    });
    for (t, bits) in [(I32, 32), (I64, 64)] {
        rows.push(row(format!("abs_s{bits}"), t, &[t], move |[a, ..]| number(a, true, bits).abs()));
        rows.push(row(format!("neg_s{bits}"), t, &[t], |[a, ..]| a.wrapping_neg()));
    }
    check(&rows);
}

#[test]
fn division() {
    check(&for_each_type(|name, signed, bits| {
        let t = Type::integer(bits);
        let n = move |value| number(value, signed, bits);
        let quotient = move |a, b| n(a).checked_div(n(b)).filter(|&quotient| n(quotient as u64) == quotient);
        [
            row(format!("div_{name}"), t, &[t, t], move |[a, b, ..]| quotient(a, b)).with_every_immediate(),
            row(format!("rem_{name}"), t, &[t, t], move |[a, b, ..]| n(a).checked_rem(n(b))).with_every_immediate(),
        ]
    }));
}

#[test]
fn arithmetic_in_24_bits() {
    let rows = [("u32", false), ("s32", true)].map(|(name, signed)| {
        let n = move |value| Some(number(value, signed, 24)).filter(|&low| low == number(value, signed, 32));
        let product = move |a, b| Some(n(a)? * n(b)?);
        [
            row(format!("mul24_{name}"), I32, &[I32; 2], move |[a, b, ..]| product(a, b)),
            row(format!("mul24hi_{name}"), I32, &[I32; 2], move |[a, b, ..]| Some(product(a, b)? >> 32)),
            row(format!("mad24_{name}"), I32, &[I32; 3], move |[a, b, c, _]| Some(product(a, b)? + i128::from(c))),
            row(format!("mad24hi_{name}"), I32, &[I32; 3], move |[a, b, c, _]| {
                Some((product(a, b)? >> 32) + i128::from(c))
            }),
        ]
    });
    check(rows.as_flattened());
}

#[test]
fn shifts() {
    check(&for_each_type(|name, signed, bits| {
        let t = Type::integer(bits);
        let amount = move |count| count % u64::from(bits);
        let left = row(format!("shl_{name}"), t, &[t, Count], move |[a, b, ..]| a << amount(b));
        let right = row(format!("shr_{name}"), t, &[t, Count], move |[a, b, ..]| number(a, signed, bits) >> amount(b));
        [if signed { left } else { left.with_every_immediate() }, right.with_every_immediate()]
    }));
}

/// The offset, the width and the mask of a bit field that fits.
fn field(offset: u64, width: u64, bits: u32) -> Option<(u32, u32, u64)> {
    let offset = offset as u32 % bits;
    let width = width as u32 % bits;
    (offset + width <= bits).then(|| (offset, width, ((1 << width) - 1) << offset))
}

fn leading_zeros(value: u64, bits: u32) -> i128 {
    (0..bits).position(|from_top| (value >> (bits - 1 - from_top)) & 1 == 1).map_or(-1, |count| count as i128)
}

#[test]
fn bit_strings() {
    check(&for_each_type(|name, signed, bits| {
        let t = Type::integer(bits);
        [
            row(format!("bitextract_{name}"), t, &[t, Count, Count], move |[a, offset, width, _]| {
                let (offset, width, _) = field(offset, width, bits)?;
                Some(if width == 0 { 0 } else { number(a >> offset, signed, width) })
            }),
            row(format!("bitinsert_{name}"), t, &[t, t, Count, Count], move |[a, b, offset, width]| {
                field(offset, width, bits).map(|(offset, _, mask)| (a & !mask) | ((b << offset) & mask))
            }),
            row(format!("firstbit_u32_{name}"), I32, &[t], move |[a, ..]| {
                leading_zeros(if number(a, signed, bits) < 0 { !a } else { a }, bits)
            }),
            row(format!("lastbit_u32_{name}"), I32, &[t], |[a, ..]| leading_zeros(a.reverse_bits(), 64)),
        ]
    }));
}

#[test]
fn bits_and_moves() {
    let mut rows = Vec::new();
    for (t, bits) in [(B1, 1), (I32, 32), (I64, 64)] {
        rows.extend([
            row(format!("and_b{bits}"), t, &[t, t], |[a, b, ..]| a & b),
            row(format!("or_b{bits}"), t, &[t, t], |[a, b, ..]| a | b),
            row(format!("xor_b{bits}"), t, &[t, t], |[a, b, ..]| a ^ b),
            row(format!("not_b{bits}"), t, &[t], move |[a, ..]| number(!a, false, bits)),
            row(format!("mov_b{bits}"), t, &[t], |[a, ..]| a),
            row(format!("cmov_b{bits}"), t, &[B1, t, t], |[which, a, b, _]| if which == 1 { a } else { b }),
        ]);
    }
    for (t, bits) in [(I32, 32), (I64, 64)] {
        rows.extend([
            row(format!("popcount_u32_b{bits}"), I32, &[t], |[a, ..]| u64::from(a.count_ones())),
            row(format!("bitrev_b{bits}"), t, &[t], move |[a, ..]| a.reverse_bits() >> (64 - bits)),
            row(format!("bitselect_b{bits}"), t, &[t, t, t], |[mask, a, b, _]| (a & mask) | (b & !mask)),
            row(format!("bitmask_b{bits}"), t, &[Count, Count], move |[offset, width, ..]| {
                field(offset, width, bits).map(|(.., mask)| mask)
            }),
        ]);
    }
    check(&rows);
}

#[test]
fn combine_and_expand() {
    let from_words = "combine_v4_b128_b32 $q0, ({0}, {1}, {2}, {3})";
    let from_longs = "combine_v2_b128_b64 $q0, ({0}, {1})";
    let words = |combine, parts| format!("{combine}; expand_v4_b32_b128 ({parts}), $q0");
    let longs = |combine, parts| format!("{combine}; mov_b128 $q1, $q0; expand_v2_b64_b128 ({parts}), $q1");
    check(&[
        row("combine_v2_b64_b32 {result}, ({0}, {1})", I64, &[I32; 2], |[low, high, ..]| low | (high << 32)),
        row("expand_v2_b32_b64 ({result}, $s9), {0}", I32, &[I64], |[a, ..]| a),
        row("expand_v2_b32_b64 ($s9, {result}), {0}", I32, &[I64], |[a, ..]| a >> 32),
        row(longs(from_words, "{result}, $d9"), I64, &[I32; 4], |[a, b, ..]| a | (b << 32)),
        row(longs(from_words, "$d9, {result}"), I64, &[I32; 4], |[.., c, d]| c | (d << 32)),
        row(words(from_longs, "{result}, $s5, $s6, $s7"), I32, &[I64; 2], |[a, ..]| a),
        row(words(from_longs, "$s5, {result}, $s6, $s7"), I32, &[I64; 2], |[a, ..]| a >> 32),
        row(words(from_longs, "$s5, $s6, {result}, $s7"), I32, &[I64; 2], |[_, b, ..]| b),
        row(words(from_longs, "$s5, $s6, $s7, {result}"), I32, &[I64; 2], |[_, b, ..]| b >> 32),
    ]);
}
