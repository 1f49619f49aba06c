//! Chapter 7 of the Programmer's Reference Manual in double precision. It shares nothing with the library.

use hsa_sys::*;

/// Each order's memory components, and what its four access components are. The position is its number.
#[rustfmt::skip]
const ORDERS: [(&str, &str); 20] = [
    ("a", "000a"), ("r", "r001"), ("r", "r001"), ("rg", "rg01"), ("rg", "rg01"), ("ra", "r00a"), ("rgb", "rgb1"),
    ("rgb", "rgb1"), ("rgba", "rgba"), ("bgra", "rgba"), ("argb", "rgba"), ("abgr", "rgba"), ("rgb", "rgb1"),
    ("rgb", "rgb1"), ("rgba", "rgba"), ("bgra", "rgba"), ("r", "rrrr"), ("r", "rrr1"), ("r", "r001"), ("r", "r001"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Snorm,
    Unorm,
    Signed,
    Unsigned,
    Float,
}
use Class::*;

/// Each type's class and bits. A packed one has the bits of the whole texel.
#[rustfmt::skip]
const TYPES: [(Class, u32); 16] = [
    (Snorm, 8), (Snorm, 16), (Unorm, 8), (Unorm, 16), (Unorm, 24), (Unorm, 16), (Unorm, 16), (Unorm, 32), (Signed, 8),
    (Signed, 16), (Signed, 32), (Unsigned, 8), (Unsigned, 16), (Unsigned, 32), (Float, 16), (Float, 32),
];

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub order: u32,
    pub ty: u32,
}

impl Format {
    /// Table 7-2.
    pub fn all() -> Vec<Format> {
        let types = |order| -> &[u32] {
            match order {
                0..=5 | 8 => &[0, 1, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15],
                6 | 7 => &[5, 6, 7],
                9..=11 => &[0, 2, 8, 11],
                12..=15 => &[2],
                16 | 17 => &[0, 1, 2, 3, 14, 15],
                18 => &[3, 4, 15],
                _ => &[4, 15],
            }
        };
        (0..20).flat_map(|order| types(order).iter().map(move |&ty| Format { order, ty })).collect()
    }

    pub fn class(self) -> Class {
        TYPES[self.ty as usize].0
    }

    pub fn is_depth(self) -> bool {
        self.order >= HSA_EXT_IMAGE_CHANNEL_ORDER_DEPTH
    }

    pub fn size(self) -> usize {
        let count = ORDERS[self.order as usize].0.len();
        let bits = TYPES[self.ty as usize].1 as usize;
        match (self.order, self.ty) {
            (_, 5..=7) => bits / 8,
            (HSA_EXT_IMAGE_CHANNEL_ORDER_DEPTH_STENCIL, _) => {
                if bits == 24 {
                    4
                } else {
                    8
                }
            }
            _ => count * bits / 8,
        }
    }

    /// Each memory component's letter, first bit and bits.
    pub fn components(self) -> Vec<(char, u32, u32)> {
        let bits = TYPES[self.ty as usize].1;
        match self.ty {
            5 => vec![('r', 10, 5), ('g', 5, 5), ('b', 0, 5)],
            6 => vec![('r', 11, 5), ('g', 5, 6), ('b', 0, 5)],
            7 => vec![('r', 20, 10), ('g', 10, 10), ('b', 0, 10)],
            _ => ORDERS[self.order as usize].0.chars().zip(0..).map(|(letter, at)| (letter, at * bits, bits)).collect(),
        }
    }

    fn is_curved(self, letter: char) -> bool {
        (12..=15).contains(&self.order) && letter != 'a'
    }

    /// The number that a component holds, before any scaling.
    pub fn stored(self, texel: &[u8], start: u32, bits: u32) -> f64 {
        let all = texel.iter().rev().fold(0u128, |all, &byte| all << 8 | u128::from(byte));
        let raw = (all >> start) as u64 & ((1 << bits) - 1);
        match (self.class(), bits) {
            (Snorm | Signed, _) if raw >> (bits - 1) == 1 => raw as f64 - 2f64.powi(bits as i32),
            (Float, 32) => f32::from_bits(raw as u32).into(),
            (Float, _) => {
                let exponent = (raw >> 10 & 31) as i32;
                let fraction = (raw & 1023) as f64;
                let size = match exponent {
                    0 => fraction * 2f64.powi(-24),
                    31 => {
                        if fraction == 0.0 {
                            f64::INFINITY
                        } else {
                            f64::NAN
                        }
                    }
                    _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
                };
                if raw >> 15 == 1 { -size } else { size }
            }
            _ => raw as f64,
        }
    }

    fn scale(self, bits: u32) -> f64 {
        match self.class() {
            Snorm => 2f64.powi(bits as i32 - 1) - 1.0,
            Unorm => 2f64.powi(bits as i32) - 1.0,
            _ => 1.0,
        }
    }

    pub fn load(self, texel: &[u8]) -> [f64; 4] {
        let access = |letter: char| match self.components().into_iter().find(|it| it.0 == letter) {
            None => letter.to_digit(10).unwrap().into(),
            Some((_, start, bits)) => match self.stored(texel, start, bits) / self.scale(bits) {
                value if self.class() == Snorm => value.max(-1.0),
                value if !self.is_curved(letter) => value,
                value if value <= 0.04045 => value / 12.92,
                value => ((value + 0.055) / 1.055).powf(2.4),
            },
        };
        Vec::from_iter(ORDERS[self.order as usize].1.chars().map(access)).try_into().unwrap()
    }

    pub fn border(self) -> [f64; 4] {
        [0.0, 0.0, 0.0, if [1, 3, 6, 12, 17].contains(&self.order) { 1.0 } else { 0.0 }]
    }

    /// What a word is as an access component.
    pub fn value(self, word: u32) -> f64 {
        match self.class() {
            Signed => (word as i32).into(),
            Unsigned => word.into(),
            _ => f32::from_bits(word).into(),
        }
    }

    /// What a component would hold after a store, if it could hold fractions.
    pub fn ideal(self, letter: char, bits: u32, colour: [u32; 4]) -> f64 {
        let mut value = self.value(colour["rgba".find(letter).unwrap()]);
        let count = 2f64.powi(bits as i32);
        if self.is_curved(letter) {
            value = if value < 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
        }
        match self.class() {
            Float if bits == 16 && value.abs() >= 65520.0 => value * f64::INFINITY,
            Float => value,
            _ if value.is_nan() => 0.0,
            Snorm | Signed => (value * self.scale(bits)).clamp(-count / 2.0, count / 2.0 - 1.0),
            Unorm | Unsigned => (value * self.scale(bits)).clamp(0.0, count - 1.0),
        }
    }
}

/// The texels along one dimension that a read takes, with their weights. `None` is the border.
pub fn taps(modes: &hsa_ext_sampler_descriptor_t, coordinate: f64, size: i64) -> Vec<(Option<i64>, f64)> {
    let position = if modes.coordinate_mode == 1 { coordinate * size as f64 } else { coordinate };
    let address = |index: i64| match modes.address_mode {
        HSA_EXT_SAMPLER_ADDRESSING_MODE_CLAMP_TO_BORDER => (0..size).contains(&index).then_some(index),
        HSA_EXT_SAMPLER_ADDRESSING_MODE_REPEAT => Some(index.rem_euclid(size)),
        HSA_EXT_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT if index.div_euclid(size) % 2 == 0 => {
            Some(index.rem_euclid(size))
        }
        HSA_EXT_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT => Some(size - 1 - index.rem_euclid(size)),
        _ => Some(index.clamp(0, size - 1)),
    };
    if modes.filter_mode == HSA_EXT_SAMPLER_FILTER_MODE_NEAREST {
        return vec![(address(position.floor() as i64), 1.0)];
    }
    let first = (position - 0.5).floor();
    let share = position - 0.5 - first;
    vec![(address(first as i64), 1.0 - share), (address(first as i64 + 1), share)]
}
