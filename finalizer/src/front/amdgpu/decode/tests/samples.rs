//! Words for every opcode of every encoding, with random fields.

use fastrand::Rng;

/// How many samples each opcode gets. LLVM refuses many, since they set fields that their instruction lacks.
const ATTEMPTS: usize = 24;

/// A field starts at the bit that it names.
#[derive(Clone, Copy)]
enum Field {
    /// And has so many bits.
    Bits(u32, u32),
    /// And is less than this. LLVM's disassembler crashes on SDWA's reserved values.
    Below(u32, u64),
    /// An operand's code, of so many bits.
    Source(u32, u32),
    /// A scalar register, or else the one with this code.
    Scalar(u32, u32),
    Vector(u32),
}
use Field::{Below, Bits, Scalar, Source, Vector};

struct Encoding {
    fixed: u64,
    /// The first bit of the opcode, and the number of opcodes.
    opcode: (u32, u64),
    fields: Vec<Field>,
}

fn encoding(fixed: u64, opcode: (u32, u64), fields: &[Field]) -> Encoding {
    Encoding { fixed, opcode, fields: fields.into() }
}

fn flags(bits: &[u32]) -> Vec<Field> {
    bits.iter().map(|&bit| Bits(bit, 1)).collect()
}

fn scalar_encodings() -> Vec<Encoding> {
    vec![
        encoding(0x8000_0000, (23, 0x60), &[Source(0, 8), Source(8, 8), Scalar(16, 0)]),
        encoding(0xb000_0000, (23, 0x1d), &[Bits(0, 16), Scalar(16, 0)]),
        encoding(0xbe80_0000, (8, 256), &[Source(0, 8), Scalar(16, 0)]),
        encoding(0xbf00_0000, (16, 128), &[Source(0, 8), Source(8, 8)]),
        encoding(0xbf80_0000, (16, 128), &[Bits(0, 16)]),
    ]
}

/// VOP1, VOP2 and VOPC, each by itself, with SDWA and with DPP.
fn short_encodings() -> Vec<Encoding> {
    let sdwa = vec![Vector(32), Below(48, 7), Bits(51, 3), Bits(55, 1), Below(56, 7), Bits(59, 3), Bits(63, 1)];
    let mut encodings = Vec::new();
    for (fixed, opcode, fields, sdwa_result) in [
        (0x7e00_0000, (9, 256), vec![Vector(17)], vec![Below(40, 7), Below(43, 3), Bits(45, 1), Bits(46, 2)]),
        (0, (25, 0x3e), vec![Vector(9), Vector(17)], vec![Below(40, 7), Below(43, 3), Bits(45, 1), Bits(46, 2)]),
        (0x7c00_0000, (17, 256), vec![Vector(9)], vec![Scalar(40, 0), Bits(47, 1)]),
    ] {
        for (first_source, more) in [
            (0, vec![Source(0, 9)]),
            (249, [sdwa.clone(), sdwa_result].concat()),
            (250, vec![Vector(32), Bits(40, 9), Bits(50, 2), Bits(52, 2), Bits(54, 2), Bits(56, 8)]),
            (233, vec![Vector(32), Bits(40, 24)]),
            (234, vec![Vector(32), Bits(40, 24)]),
        ] {
            encodings.push(encoding(fixed | first_source, opcode, &[fields.clone(), more].concat()));
        }
    }
    encodings
}

fn long_encodings() -> Vec<Encoding> {
    let shared = [Source(32, 9), Source(41, 9), Source(50, 9), Bits(15, 1), Bits(59, 2), Bits(61, 2), Bits(63, 1)];
    let with = |more: &[Field]| [&shared, more].concat();
    let modifiers = [Bits(8, 2), Bits(10, 1), Bits(11, 2), Bits(13, 1), Bits(14, 1)];
    vec![
        encoding(0xd400_0000, (16, 256), &with(&[Scalar(0, 126), Bits(8, 2)])),
        encoding(0xd500_0000, (16, 768), &with(&[&modifiers[..], &[Vector(0)]].concat())),
        encoding(0xd500_0000, (16, 768), &with(&[Scalar(0, 0), Scalar(8, 0)])),
        // With a vector register first, few break the limit on scalar operands.
        encoding(0x100_d500_0000, (16, 768), &[Scalar(0, 0), Vector(32), Source(41, 9)]),
        encoding(0xcc00_0000, (16, 128), &with(&[&modifiers[..], &[Vector(0)]].concat())),
    ]
}

fn memory_encodings() -> Vec<Encoding> {
    let flat =
        [Bits(0, 12), Bits(12, 1), Bits(16, 1), Bits(17, 1), Vector(32), Vector(40), Scalar(48, 125), Vector(56)];
    let buffer = [Bits(0, 12), Vector(32), Vector(40), Bits(48, 4), Source(56, 8)];
    let buffer = [&buffer[..], &flags(&[12, 13, 14, 15, 54])].concat();
    vec![
        encoding(0xf400_0000, (18, 256), &[Bits(1, 4), Scalar(6, 0), Bits(16, 1), Bits(32, 21), Scalar(57, 125)]),
        encoding(0xd800_0000, (18, 256), &[Bits(0, 16), Vector(32), Vector(40), Vector(48), Vector(56)]),
        encoding(0xdc00_0000, (18, 128), &flat),
        encoding(0xdc00_4000, (18, 128), &flat),
        encoding(0x7f_0000_dc00_4000, (18, 128), &flat[..6]),
        encoding(0xdc00_8000, (18, 128), &flat),
        encoding(0xe000_0000, (18, 256), &buffer),
    ]
}

/// A multiple of 4 suits an operand of any width.
fn scalar(random: &mut Rng) -> u64 {
    if random.u8(..4) > 0 { 4 * random.u64(..22) } else { [106, 124, 125, 126, random.u64(..106)][random.usize(..5)] }
}

fn source(random: &mut Rng, bits: u32) -> u64 {
    match random.u8(..10) {
        0 | 1 => random.u64(128..=208),
        2 => random.u64(240..=248),
        3 => [235, 236, 237, 238, 251, 252, 253][random.usize(..7)],
        4 => 255,
        5..9 if bits == 9 => random.u64(256..500),
        _ => scalar(random),
    }
}

impl Field {
    fn value(self, random: &mut Rng, is_set: bool) -> u64 {
        match self {
            Scalar(first, usual) if !is_set => u64::from(usual) << first,
            _ if !is_set => 0,
            Bits(first, bits) => random.u64(..1 << bits) << first,
            Below(first, limit) => random.u64(..limit) << first,
            Source(first, bits) => source(random, bits) << first,
            Scalar(first, _) => scalar(random) << first,
            Vector(first) => random.u64(..250) << first,
        }
    }
}

/// Each sample has enough words for any instruction. Those past its encoding are its literal, which no code could stand for.
pub fn samples(seed: u64) -> Vec<[u32; 3]> {
    let mut random = Rng::with_seed(seed);
    let mut samples = Vec::new();
    let encodings = [scalar_encodings(), short_encodings(), long_encodings(), memory_encodings()];
    for Encoding { fixed, opcode: (first, count), fields } in encodings.into_iter().flatten() {
        let is_short = !fields.iter().any(|field| matches!(field, Bits(32.., _) | Source(32.., _) | Vector(32..)));
        for (opcode, attempt) in (0..count).flat_map(|opcode| (0..ATTEMPTS).map(move |attempt| (opcode, attempt))) {
            let mut bits = fixed + (opcode << first);
            for field in &fields {
                let is_set = random.usize(..ATTEMPTS) < attempt;
                bits |= field.value(&mut random, is_set);
            }
            // After a word that it refuses, LLVM reads on. So this is harmless as an instruction, and as SDWA's word.
            let literal = random.u32(1..7) << 8 | random.u32(..0x80);
            samples.push([bits as u32, if is_short { literal } else { (bits >> 32) as u32 }, literal]);
        }
    }
    samples
}
