//! Packed types, and the multimedia and cross-lane instructions.

use crate::operands::Type::{self, *};
use crate::operands::number;
use crate::row::{Row, row};
use crate::runner::check;
use gangway_tests::half;

/// A packed type of 32 or 64 bits.
#[derive(Clone, Copy)]
struct Packed {
    letter: char,
    bits: u32,
    count: u32,
}

fn packed(name: &str) -> Packed {
    let (bits, count) = name[1..].split_once('x').unwrap();
    Packed { letter: name.chars().next().unwrap(), bits: bits.parse().unwrap(), count: count.parse().unwrap() }
}

impl Packed {
    fn get(self, value: u64, index: u32) -> i128 {
        number(value >> (index * self.bits), self.letter == 's', self.bits)
    }

    fn join(self, element: impl Fn(u32) -> i128) -> u64 {
        (0..self.count)
            .map(|index| (number(element(index) as u64, false, self.bits) as u64) << (index * self.bits))
            .sum()
    }

    fn clamp(self, exact: i128) -> i128 {
        let signed = u32::from(self.letter == 's');
        exact.clamp(-(i128::from(signed) << (self.bits - 1)), (1 << (self.bits - signed)) - 1)
    }

    /// An integer constant is no packed one, so `text` finds the sources in `A` and `B`. The result starts as `B`.
    fn row(self, text: &str, third: &[Type], reference: impl Fn(Packed, [u64; 4]) -> u64 + 'static) -> Row {
        let size = self.bits * self.count;
        let ty = Type::integer(size);
        let first = if size == 64 { "$d9" } else { "$s9" };
        let text = text.replace('A', first).replace('B', "{result}");
        let text = format!("mov_b{size} {first}, {{0}}; mov_b{size} {{result}}, {{1}}; {text}");
        row(text, ty, &[&[ty, ty], third].concat(), move |sources| reference(self, sources))
    }
}

fn arithmetic(opcode: &str, control: &'static str, name: &str, function: fn(i128, i128, u32) -> i128) -> Row {
    packed(name).row(&format!("{opcode}_{control}_{name} B, A, B"), &[], move |ty, [a, b, ..]| {
        ty.join(|index| {
            let [left, right] = [0, 1].map(|side| if control.as_bytes()[side] == b'p' { index } else { 0 });
            match function(ty.get(a, left), ty.get(b, right), ty.bits) {
                _ if control.starts_with("ss") && index > 0 => ty.get(b, index),
                exact if control.ends_with("sat") => ty.clamp(exact),
                exact => exact,
            }
        })
    })
}

#[test]
fn integers() {
    let mut rows = vec![
        arithmetic("add", "pp", "u8x4", |a, b, _| a + b),
        arithmetic("sub", "ps", "s16x4", |a, b, _| a - b),
        arithmetic("min", "sp", "s8x4", |a, b, _| a.min(b)),
        arithmetic("max", "ss", "u32x2", |a, b, _| a.max(b)),
        packed("s16x2").row("abs_p_s16x2 B, A", &[], |ty, [a, ..]| ty.join(|at| ty.get(a, at).abs())),
        packed("s8x4").row("shr_s8x4 B, A, {2}", &[Count], |ty, [a, _, by, _]| ty.join(|at| ty.get(a, at) >> (by % 8))),
        packed("s16x2").row("cmp_lt_pp_u16x2_s16x2 B, A, B", &[], |ty, [a, b, ..]| {
            ty.join(|at| -i128::from(ty.get(a, at) < ty.get(b, at)))
        }),
        packed("u8x4").row("cmov_u8x4 B, A, A, B", &[], |ty, [a, b, ..]| {
            ty.join(|at| ty.get(if ty.get(a, at) != 0 { a } else { b }, at))
        }),
    ];
    for name in ["s16x2", "u16x2", "s32x2", "u32x2"] {
        rows.push(arithmetic("add", "pp_sat", name, |a, b, _| a + b));
        rows.push(arithmetic("sub", "pp_sat", name, |a, b, _| a - b));
        rows.push(arithmetic("mul", "pp_sat", name, |a, b, _| a * b));
        rows.push(arithmetic("mulhi", "pp", name, |a, b, bits| (a * b) >> bits));
    }
    let wide =
        "combine_v2_b128_b64 $q0, ({0}, {1}); combine_v2_b128_b64 $q1, ({1}, {0}); mul_ps_sat_s64x2 $q0, $q0, $q1;
        expand_v2_b64_b128 ($d9, {result}), $q0; xor_b64 {result}, {result}, $d9";
    rows.push(row(wide, I64, &[I64; 2], |[a, b, ..]| {
        ((a as i64).saturating_mul(b as i64) ^ (b as i64).saturating_mul(b as i64)) as u64
    }));
    check(&rows);
}

#[test]
fn moves_and_floats() {
    check(&[
        packed("u8x4").row("shuffle_u8x4 B, A, B, 0x9c", &[], |ty, [a, b, ..]| {
            ty.join(|at| ty.get([a, b][at as usize / 2], 0x9c >> (2 * at) & 3))
        }),
        packed("u16x4")
            .row("unpacklo_u16x4 B, A, B", &[], |ty, [a, b, ..]| ty.join(|at| ty.get([a, b][at as usize % 2], at / 2))),
        packed("u8x4").row("unpackhi_u8x4 B, A, B", &[], |ty, [a, b, ..]| {
            ty.join(|at| ty.get([a, b][at as usize % 2], 2 + at / 2))
        }),
        packed("u8x4").row("pack_u8x4_u32 B, B, A, {2}", &[Count], |ty, [a, b, index, _]| {
            ty.join(|at| if u64::from(at) == index % 4 { a.into() } else { ty.get(b, at) })
        }),
        packed("s8x4")
            .row("unpack_s32_s8x4 B, A, {2}", &[Count], |ty, [a, _, index, _]| ty.get(a, index as u32 % 4) as u64),
        packed("f16x2").row("cmp_le_pp_u16x2_f16x2 B, A, B", &[], |ty, [a, b, ..]| {
            let value = |of, at| half::value(ty.get(of, at) as u64, false);
            ty.join(|at| -i128::from(value(a, at) <= value(b, at)))
        }),
        row(
            "combine_v2_b64_b32 $d9, ({0}, {1}); mul_ps_f32x2 $d9, $d9, $d9; unpack_f32_f32x2 {result}, $d9, 1",
            F32,
            &[I32; 2],
            |[a, b, ..]| u64::from((f32::from_bits(a as u32) * f32::from_bits(b as u32)).to_bits()),
        ),
    ]);
}

#[test]
fn multimedia_and_lanes() {
    let bytes = packed("u8x4");
    let differences =
        |ty: Packed, a, b| (0..ty.count).map(|at| (ty.get(a, at) - ty.get(b, at)).unsigned_abs() as u64).sum::<u64>();
    check(&[
        row("bitalign_b32", I32, &[I32, I32, Count], |[a, b, by, _]| (b << 32 | a) >> (by % 32)),
        row("bytealign_b32", I32, &[I32, I32, Count], |[a, b, by, _]| (b << 32 | a) >> (by % 4 * 8)),
        bytes.row("lerp_u8x4 B, A, B, A", &[], |ty, [a, b, ..]| {
            ty.join(|at| (ty.get(a, at) + ty.get(b, at) + ty.get(a, at) % 2) / 2)
        }),
        bytes.row("sad_u32_u8x4 B, A, B, A", &[], move |ty, [a, b, ..]| differences(ty, a, b) + a),
        bytes.row("sadhi_u16x2_u8x4 B, A, B, A", &[], move |ty, [a, b, ..]| (differences(ty, a, b) << 16) + a),
        row("sad_u32_u32", I32, &[I32; 3], |[a, b, c, _]| a.abs_diff(b) + c),
        row("packcvt_u8x4_f32 {result}, {0}, 2.5f, -1.0f, {0}", I32, &[ManyF32], |[a, ..]| {
            u64::from(f32::from_bits(a as u32).round_ties_even() as u8) * 0x0100_0001 + 0x200
        }),
        row("mov_b32 $s9, {0}; unpackcvt_f32_u8x4 {result}, $s9, 2", F32, &[I32], |[a, ..]| {
            u64::from(f32::from((a >> 16) as u8).to_bits())
        }),
        row("activelanecount_u32_b1", I32, &[B1], |[a, ..]| a),
        row("activelaneid_u32 $s9; add_u32 {result}, $s9, {0}", I32, &[I32], |[a, ..]| a),
        row(
            "activelanemask_v4_b64_b1 ({result}, $d30, $d31, $d9), {0}; add_u64 {result}, {result}, $d9",
            I64,
            &[B1],
            |[a, ..]| a,
        ),
        row("activelanepermute_b64 {result}, {0}, 5, {1}, {2}", I64, &[I64, I64, B1], |[own, identity, uses, _]| {
            [own, identity][uses as usize]
        }),
    ]);
}
