//! `cvt`.

use crate::float::{self, double, narrow_towards_zero, single};
use crate::operands::Type::{self, *};
use crate::operands::number;
use crate::row::{Row, row};
use crate::runner::{check, check_with_rounding};
use hsa_sys::HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO;

#[derive(Clone, Copy)]
struct Integer {
    signed: bool,
    bits: u32,
}

impl Integer {
    fn all() -> impl Iterator<Item = Integer> {
        [8, 16, 32, 64].into_iter().flat_map(|bits| [false, true].map(|signed| Integer { signed, bits }))
    }

    fn read(self, value: u64) -> i128 {
        number(value, self.signed, self.bits)
    }

    fn as_source(self) -> Type {
        if self.bits == 64 { ManyI64 } else { ManyI32 }
    }

    fn saturate(self, value: i128) -> i128 {
        let least = if self.signed { -1 << (self.bits - 1) } else { 0 };
        value.clamp(least, least + (1 << self.bits) - 1)
    }
}

impl std::fmt::Display for Integer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{}", if self.signed { 's' } else { 'u' }, self.bits)
    }
}

fn float_source(bits: u32) -> Type {
    if bits == 64 { ManyF64 } else { ManyF32 }
}

#[test]
fn between_integers() {
    let mut rows = Vec::new();
    for from in Integer::all() {
        for to in Integer::all().filter(|to| to.bits != from.bits) {
            let convert = move |[a, ..]: [u64; 4]| to.read(from.read(a) as u64);
            rows.push(row(format!("cvt_{to}_{from}"), Type::integer(to.bits), &[from.as_source()], convert));
        }
    }
    check(&rows);
}

#[test]
fn to_and_from_b1() {
    let mut rows = Vec::new();
    for other in Integer::all() {
        // Table 5-27 of the manual: only s32 and s64 get all ones.
        let truth = if other.signed && other.bits >= 32 { u64::MAX } else { 1 };
        rows.push(row(format!("cvt_{other}_b1"), Type::integer(other.bits), &[B1], move |[a, ..]| a * truth));
        rows.push(row(format!("cvt_b1_{other}"), B1, &[other.as_source()], move |[a, ..]| other.read(a) != 0));
    }
    for (bits, one) in [(32, 1_f32.to_bits().into()), (64, 1_f64.to_bits())] {
        let t = Type::float(bits);
        rows.push(row(format!("cvt_f{bits}_b1"), t, &[B1], move |[a, ..]| a * one));
        rows.push(row(format!("cvt_b1_f{bits}"), B1, &[t], move |[a, ..]| float::read(a, bits, false) != 0.0));
        rows.push(row(format!("cvt_ftz_b1_f{bits}"), B1, &[t], move |[a, ..]| float::read(a, bits, true) != 0.0));
    }
    check(&rows);
}

/// `modifiers` is what stands between `cvt` and the types, such as `_ftz_supi_sat`.
fn to_integer(modifiers: &str, to: Integer, bits: u32) -> Row {
    let ftz = modifiers.contains("ftz");
    let saturates = modifiers.contains("sat");
    let round = match modifiers {
        _ if modifiers.contains("upi") => f64::ceil,
        _ if modifiers.contains("downi") => f64::floor,
        _ if modifiers.contains("neari") => f64::round_ties_even,
        _ => f64::trunc,
    };
    row(format!("cvt{modifiers}_{to}_f{bits}"), Type::integer(to.bits), &[float_source(bits)], move |[a, ..]| {
        let rounded = round(float::read(a, bits, ftz));
        let result = to.saturate(rounded as i128);
        (saturates || (!rounded.is_nan() && result == rounded as i128)).then_some(result)
    })
}

fn floats_to_integers(bits: u32) {
    let roundings = ["upi", "downi", "zeroi", "neari", "upi_sat", "downi_sat", "zeroi_sat", "neari_sat"];
    let mut rows = Vec::new();
    // Each type takes every rounding, and one of them also in its signaling form and with `ftz`.
    for (to, special) in Integer::all().zip(roundings) {
        rows.extend(roundings.map(|rounding| to_integer(&format!("_{rounding}"), to, bits)));
        rows.push(to_integer(&format!("_ftz_s{special}"), to, bits));
    }
    rows.push(to_integer("", Integer { signed: true, bits: 32 }, bits));
    check(&rows);
}

#[test]
fn f32_to_integers() {
    floats_to_integers(32);
}

#[test]
fn f64_to_integers() {
    floats_to_integers(64);
}

#[test]
fn to_floats() {
    let mut rows = Vec::new();
    for from in Integer::all() {
        let source = [from.as_source()];
        rows.push(row(format!("cvt_f32_{from}"), F32, &source, move |[a, ..]| {
            single::rounded(from.read(a) as f32, false)
        }));
        rows.push(row(format!("cvt_f64_{from}"), F64, &source, move |[a, ..]| (from.read(a) as f64).to_bits()));
    }
    for (modifier, ftz) in [("", false), ("_ftz", true)] {
        rows.push(row(format!("cvt{modifier}_f64_f32"), F64, &[F32], move |[a, ..]| float::read(a, 32, ftz).to_bits()));
        rows.push(row(format!("cvt{modifier}_f32_f64"), F32, &[ManyF64], move |[a, ..]| {
            single::rounded(double::read(a, ftz) as f32, ftz)
        }));
    }
    check(&rows);
}

#[test]
fn in_a_program_that_rounds_to_zero() {
    let mut rows = vec![row("cvt_f32_f64", F32, &[ManyF64], |[a, ..]| narrow_towards_zero(f64::from_bits(a)))];
    for other in Integer::all().filter(|other| other.bits >= 32) {
        let source = [other.as_source()];
        rows.push(row(format!("cvt_f32_{other}"), F32, &source, move |[a, ..]| {
            let exact = other.read(a);
            let nearest = other.read(a) as f32;
            single::towards_zero(nearest, (nearest as i128).abs() > exact.abs())
        }));
        rows.push(row(format!("cvt_f64_{other}"), F64, &source, move |[a, ..]| {
            let exact = other.read(a);
            let nearest = other.read(a) as f64;
            double::towards_zero(nearest, (nearest as i128).abs() > exact.abs())
        }));
        // Integer roundings owe nothing to the default.
        rows.extend([to_integer("_neari", other, 32), to_integer("_neari_sat", other, 64)]);
    }
    check_with_rounding(&rows, HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO);
}
