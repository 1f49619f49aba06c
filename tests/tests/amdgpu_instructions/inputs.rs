//! The values that cases find in the registers from 10 to 39, both vector and scalar.
//!
//! Each type has three operands, and the last four registers are random. The first samples pair each edge value with each,
//! and later ones are random.

use crate::definitions::Type;
use crate::float::{Mode, Unit};
use crate::softfloat::{DOUBLE, Format, HALF, SINGLE};
use fastrand::Rng;
use std::ops::Range;

pub const REGISTERS: Range<usize> = 10..40;
const EDGES: usize = 32;
pub const PAIRS: usize = EDGES * EDGES;

const WORDS: usize = 10;
const SINGLES: usize = 13;
const HALVES: usize = 16;
const SHORTS: usize = 19;
/// Not zero in the lanes that are to be active. The next register is the same for a second mask.
const CHOICE: usize = 22;
const LONGS: usize = 24;
const DOUBLES: usize = 30;

#[rustfmt::skip]
const EDGE_WORDS: [u32; EDGES] = [
    0, 1, 2, 3, 8, 15, 16, 31, 32, 33, 63, 64, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x1_0000, 0x8_0004, 0x20_0000,
    0x7f_ffff, 0x80_0000, 0x100_0001, 0x0c0d_0b08, 0x7fff_ffff, 0x8000_0000, 0x8000_0001, 0xffff_0000, 0xffff_ff6a,
    0xffff_fffe, 0xffff_ffff,
];

/// An operand's name in the vector registers (`v`) or in the scalar ones (`s`).
pub fn register(file: char, ty: Type, index: usize) -> String {
    let first = match ty {
        Type::Float(16) | Type::Halves => HALVES,
        Type::Float(32) => SINGLES,
        Type::Float(_) => DOUBLES,
        _ if ty.bits() == 16 => SHORTS,
        _ if ty.bits() == 64 => LONGS,
        _ => WORDS,
    };
    let count = ty.bits().div_ceil(32) as usize;
    range(file, first + index * count, count)
}

pub fn range(file: char, first: usize, count: usize) -> String {
    if count == 1 { format!("{file}{first}") } else { format!("{file}[{first}:{}]", first + count - 1) }
}

fn float_bits(format: Format, value: f64) -> u64 {
    Unit { format, mode: Mode::USUAL }.bits(value, "near")
}

fn edge_floats(format: Format) -> Vec<u64> {
    let infinity = format.infinity();
    let least_normal = 2 * format.quiet_bit();
    let one = float_bits(format, 1.0);
    let large = if format == HALF { 32768.0 } else { 2147483648.0 };
    let mut sizes = vec![0, 1, least_normal - 1, least_normal, one - 1, one, one + 1, infinity - 1, infinity];
    sizes.extend([0.5, 1.5, 2.5, 255.0, large, 2.0 * large].map(|value| float_bits(format, value)));
    let signed = sizes.into_iter().flat_map(|size| [size, size | format.sign()]);
    signed.chain([infinity | format.quiet_bit(), infinity + 1]).collect()
}

fn edge_integers(bits: u32) -> Vec<u64> {
    let top = 1_u64 << (bits - 1);
    let mut edges = Vec::from(EDGE_WORDS.map(|word| word as i32 as u64));
    if bits != 32 {
        edges[18..25].copy_from_slice(&[top, top - 1, top + 1, top / 2, 0xffff_ffff, 1 << 32, 0x1_8000_0100]);
    }
    edges
}

fn random_integer(random: &mut Rng) -> u64 {
    match random.u8(..6) {
        0 => random.i64(-40..40) as u64,
        1 => random.i64(-1200..1200) as u64,
        2 => random.u64(..) & 0x0f0f_0f0f_0f0f_0f0f,
        3 => random.u64(..) >> random.u32(..64),
        _ => random.u64(..),
    }
}

fn random_float(random: &mut Rng, format: Format) -> u64 {
    match random.u8(..4) {
        0 => random.u64(..),
        1 => float_bits(format, f64::from(random.i32(-1200..1200)) / 4.0),
        _ => float_bits(format, (random.f64() - 0.5) * 2_f64.powi(random.i32(-3..6))),
    }
}

/// The three operands of one type.
fn operands(random: &mut Rng, sample: usize, edges: &[u64], format: Option<Format>) -> [u64; 3] {
    if sample < PAIRS {
        return [sample % EDGES, sample / EDGES, random.usize(..EDGES)].map(|index| edges[index]);
    }
    [(); 3].map(|()| match format {
        _ if random.u8(..8) == 0 => edges[random.usize(..EDGES)],
        Some(format) => random_float(random, format),
        None => random_integer(random),
    })
}

/// The registers of each work-item, from the first of [`REGISTERS`] on.
pub fn samples(count: usize) -> Vec<Vec<u32>> {
    let mut random = Rng::with_seed(crate::seed());
    let integers = [(WORDS, 32), (SHORTS, 16), (LONGS, 64)].map(|(first, bits)| (first, bits, None));
    let floats = [(SINGLES, SINGLE), (HALVES, HALF), (DOUBLES, DOUBLE)].map(|(first, it)| (first, it.bits, Some(it)));
    let mut samples = Vec::from_iter((0..count).map(|_| Vec::from_iter(REGISTERS.map(|_| random.u32(..)))));
    for (first, bits, format) in [integers, floats].concat() {
        let edges = format.map_or_else(|| edge_integers(bits), edge_floats);
        for (number, sample) in samples.iter_mut().enumerate() {
            let values = operands(&mut random, number, &edges, format);
            let words = if bits == 16 {
                let upper = operands(&mut random, number ^ 0x2b5, &edges, format);
                Vec::from_iter((0..3).map(|index| (upper[index] << 16 | values[index] & 0xffff) as u32))
            } else {
                values.iter().flat_map(|value| (0..bits / 32).map(move |word| (value >> (32 * word)) as u32)).collect()
            };
            sample[first - REGISTERS.start..][..words.len()].copy_from_slice(&words);
        }
    }
    for (number, sample) in samples.iter_mut().enumerate() {
        // Of the later waves, some have no active lane and some have a few.
        let share = if number < PAIRS { 8 } else { [6, 4, 0, 7, 1, 6, 8, 5][number / 32 % 8] };
        sample[CHOICE - REGISTERS.start] = (random.u8(..8) < share).into();
        sample[CHOICE + 1 - REGISTERS.start] = random.bool().into();
    }
    samples
}

/// Whether a register starts an operand of 64 bits.
pub fn is_wide(register: usize) -> bool {
    (LONGS..DOUBLES + 6).contains(&register) && register.is_multiple_of(2)
}
