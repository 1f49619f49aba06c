//! The types of operands, and the values to try for each.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    B1,
    I32,
    I64,
    F32,
    F64,
    /// The bits of an `f16`, some with others above them.
    Half,
    /// A 32-bit shift amount, bit offset or bit count.
    Count,
    /// A mask of float classes.
    Classes,
    /// The source of a conversion, with more values than an instruction of two operands could try.
    ManyI32,
    ManyI64,
    ManyF32,
    ManyF64,
}

use Type::*;

#[rustfmt::skip]
const WORDS: [i64; 26] = [
    0, 1, 2, 3, 7, 10, 64, 255, 641, 0x8000, 0xffff, 0x7f_ffff, 0x80_0000, 0xff_ffff, 0x1234_5678, 0x7fff_ffff,
    -1, -2, -7, -22, -256, -0x80_0000, -0x2152_4111, -0x5555_5556, -0x7fff_ffff, -0x8000_0000,
];

#[rustfmt::skip]
const LONGS: [i64; 24] = [
    0, 1, 2, 3, 10, 64, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, 1 << 32, (1 << 32) + 1, (1 << 53) + 1,
    0x0123_4567_89ab_cdef, 0x7fff_ffff_0000_0000, i64::MAX,
    -1, -2, -7, -0x8000_0000, -0x8000_0001, -1 << 32, -0x2152_4110_3501_4542, i64::MIN + 1, i64::MIN,
];

const NUMBERS: [f64; 16] =
    [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 3.0, 0.1, -7.3, 1e10, -1e-20, f64::INFINITY, f64::NEG_INFINITY];

/// Quiet and signaling NaNs; subnormal, smallest and largest numbers; the neighbours of 0.5 and 1; the last fraction.
#[rustfmt::skip]
const F32_BITS: [u64; 14] = [
    0x7fc0_0000, 0xffc0_1234, 0x7f80_0001, 1, 0x807f_ffff, 0x0080_0000, 0x8080_0001, 0x7f7f_ffff, 0xff7f_ffff,
    0x3eff_ffff, 0x3f7f_ffff, 0x3f80_0001, 0x4aff_ffff, 0xcb00_0001,
];
#[rustfmt::skip]
const F64_BITS: [u64; 14] = [
    0x7ff8 << 48, (0xfff8 << 48) + 0x1234, (0x7ff0 << 48) + 1, 1, (0x8010 << 48) - 1, 0x0010 << 48, (0x8010 << 48) + 1,
    (0x7ff0 << 48) - 1, (0xfff0 << 48) - 1, (0x3fe0 << 48) - 1, (0x3ff0 << 48) - 1, (0x3ff0 << 48) + 1,
    (0x4330 << 48) - 1, (0xc330 << 48) + 1,
];

#[rustfmt::skip]
const HALVES: [u64; 22] = [
    0, 0x8000, 1, 3, 0x83ff, 0x0400, 0x8401, 0x1001, 0x3555, 0x3800, 0x3bff, 0x3c00, 0xffff_3c01, 0xbe00, 0x4100,
    0x1234_5801, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e01, 0x7c01,
];

/// Numbers around the limits of every integer type, of f16 and of f32.
fn limits() -> impl Iterator<Item = f64> {
    let near = |power| [-1.5, -1.0, -0.5, 0.0, 0.5, 1.0].map(|offset| 2_f64.powi(power) + offset);
    let integers = [0, 7, 8, 15, 16, 24, 31, 32, 52, 63, 64].into_iter().flat_map(near);
    let largest = f64::from(f32::MAX);
    let smallest = f64::from(f32::MIN_POSITIVE);
    let floats = [largest, largest * 1.000_000_1, 1e300, smallest, smallest / 3.0, 1e-45, 1e-300, 1.000_000_1];
    let halves = [65504.0, 65520.0, 2049.0, 2051.0, 2_f64.powi(-14), 2_f64.powi(-25), 3.0 * 2_f64.powi(-25)];
    integers.chain(floats).chain(halves).flat_map(|number| [number, -number])
}

/// Integers that a float holds exactly, rounds, or rounds from a tie or from just beside one.
fn roundings() -> impl Iterator<Item = u64> {
    let offsets = |top: u32| [24, 53].map(|digits| top.checked_sub(digits).map_or(1, |shift| 1_u64 << shift));
    let near = move |top| offsets(top).map(|half| [half - 1, half, half + 1, 3 * half].map(|low| (1 << top) + low));
    let positive = [7, 15, 24, 25, 30, 31, 40, 53, 62, 63].into_iter().flat_map(near).flatten();
    positive.flat_map(|number| [number, number.wrapping_neg()])
}

impl Type {
    pub fn integer(bits: u32) -> Type {
        if bits == 64 { I64 } else { I32 }
    }

    pub fn float(bits: u32) -> Type {
        if bits == 64 { F64 } else { F32 }
    }

    pub fn is_wide(self) -> bool {
        matches!(self, I64 | F64 | ManyI64 | ManyF64)
    }

    pub fn register(self, index: usize) -> String {
        match self {
            B1 => format!("$c{index}"),
            _ if self.is_wide() => format!("$d{index}"),
            _ => format!("$s{index}"),
        }
    }

    pub fn immediate(self, bits: u64) -> String {
        match self {
            F32 | ManyF32 => format!("0F{bits:08x}"),
            F64 | ManyF64 => format!("0D{bits:016x}"),
            _ => format!("{bits:#x}"),
        }
    }

    pub fn signaling_nan(self) -> Option<u64> {
        match self {
            F32 | ManyF32 => Some(0x7f80_0123),
            F64 | ManyF64 => Some(0x7ff0_0123 << 32),
            _ => None,
        }
    }

    pub fn values(self) -> Vec<u64> {
        let single = |number: f64| u64::from((number as f32).to_bits());
        let beside = |bits: u64| [bits.saturating_sub(1), bits, bits + 1];
        let mut values: Vec<u64> = match self {
            B1 => vec![0, 1],
            I32 => WORDS.map(|word| word as u64).into(),
            I64 => LONGS.map(|long| long as u64).into(),
            F32 => NUMBERS.map(single).into_iter().chain(F32_BITS).collect(),
            F64 => NUMBERS.map(f64::to_bits).into_iter().chain(F64_BITS).collect(),
            Half => HALVES.into(),
            Count => vec![0, 1, 2, 7, 8, 15, 16, 24, 31, 32, 33, 48, 63, 64, 69, 0x100, 0xffff_ffe4],
            Classes => (0..10).map(|bit| 1 << bit).chain([0, 3, 0x3c, 0x204, 0x3ff, 0xffff_fc00]).collect(),
            ManyI32 => I32.values().into_iter().chain(roundings()).collect(),
            ManyI64 => I64.values().into_iter().chain(roundings()).collect(),
            ManyF32 => F32.values().into_iter().chain(limits().map(single).flat_map(beside)).collect(),
            ManyF64 => F64.values().into_iter().chain(limits().map(f64::to_bits).flat_map(beside)).collect(),
        };
        if !self.is_wide() {
            values.iter_mut().for_each(|value| *value &= 0xffff_ffff);
        }
        values.sort_unstable();
        values.dedup();
        values
    }
}

/// The low `bits` bits of `value` as a signed or unsigned number.
pub fn number(value: u64, signed: bool, bits: u32) -> i128 {
    let high = value << (64 - bits);
    if signed { i128::from(high as i64 >> (64 - bits)) } else { i128::from(high >> (64 - bits)) }
}
