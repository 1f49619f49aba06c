//! From the words of a texel to red, green, blue and alpha, and back.

use crate::format::{Encoding, Field, Format};
use crate::machine::{Binary::*, Machine, Test, Unary};
use crate::srgb;

const ALPHA: usize = 3;

/// One channel of a texel. `inside` has all bits set, or none for the border.
pub fn decode<M: Machine>(m: &M, format: Format, words: [M::Word; 4], inside: M::Word, channel: usize) -> M::Word {
    let Some(Field { start, bits }) = format.fields[channel] else {
        let one = if format.is_integer() { m.int(1) } else { m.float(1.0) };
        return match channel {
            ALPHA if format.has_clear_border() => m.binary(And, one, inside),
            ALPHA => one,
            _ => m.int(0),
        };
    };
    let word = m.binary(And, words[start as usize / 32], inside);
    let below = start as i32 % 32;
    let unused = 32 - bits as i32;
    let unsigned = || m.with_int(And, m.with_int(UShr, word, below), (u32::MAX >> unused) as i32);
    let signed = || m.with_int(SShr, m.with_int(Shl, word, unused - below), unused);
    match format.encoding() {
        Encoding::Unsigned | Encoding::Float => unsigned(),
        Encoding::Signed => signed(),
        Encoding::Half => m.unary(Unary::FromHalf, unsigned()),
        Encoding::Snorm => {
            let most = largest(bits - 1);
            m.with_float(FDiv, m.unary(Unary::ToFloat, m.with_int(SMax, signed(), -most)), most as f32)
        }
        Encoding::Unorm => {
            // For 8 bits a product is accurate enough, and 255 still gives 1.
            let (op, operand) = if bits == 8 { (FMul, 1.0 / 255.0) } else { (FDiv, largest(bits) as f32) };
            let value = m.with_float(op, m.unary(Unary::ToFloat, unsigned()), operand);
            if format.is_srgb() && channel != ALPHA { srgb::to_linear(m, value) } else { value }
        }
    }
}

/// The words of a texel, of which [`Format::channel_bytes`] count.
pub fn encode<M: Machine>(m: &M, format: Format, colour: [M::Word; 4]) -> [M::Word; 4] {
    let fields = format.fields;
    let mut words = [m.int(0); 4];
    for (channel, field) in fields.into_iter().enumerate().filter(|&(channel, it)| !fields[..channel].contains(&it)) {
        let Some(Field { start, bits }) = field else { continue };
        let value = colour[channel];
        let most = largest(bits - 1);
        let scale =
            |value, most: i32| m.unary(Unary::ToInteger, m.unary(Unary::Round, m.with_float(FMul, value, most as f32)));
        let low_bits = |value| m.with_int(And, value, largest(bits));
        let stored = match format.encoding() {
            _ if bits == 32 => value,
            Encoding::Unsigned => m.with_int(UMin, value, largest(bits)),
            Encoding::Signed => low_bits(m.with_int(SMin, m.with_int(SMax, value, !most), most)),
            Encoding::Half | Encoding::Float => m.unary(Unary::ToHalf, value),
            Encoding::Snorm => {
                let bounded = m.clamp(value, m.float(!most as f32 / most as f32), m.float(1.0));
                low_bits(scale(m.choose(Test::FloatEqual, [value, value], [bounded, m.int(0)]), most))
            }
            Encoding::Unorm => {
                let value = m.clamp(value, m.float(0.0), m.float(1.0));
                scale(
                    if format.is_srgb() && channel != ALPHA { srgb::from_linear(m, value) } else { value },
                    largest(bits),
                )
            }
        };
        let word = &mut words[start as usize / 32];
        *word = m.binary(Or, *word, m.with_int(Shl, stored, start as i32 % 32));
    }
    words
}

fn largest(bits: u32) -> i32 {
    (u32::MAX >> (32 - bits)) as i32
}
