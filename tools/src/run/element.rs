//! The types of numbers, and their way between text and little-endian bytes.

use anyhow::{Context, Result, anyhow, bail, ensure};
use half::f16;
use std::fmt::{self, Display};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Unsigned,
    Signed,
    /// An integer of either sign.
    Bits,
    Float,
    Bool,
    Complex,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub class: Class,
    /// In bytes.
    pub size: usize,
}

/// Each class with its spellings, HSAIL's first, and its sizes in bytes.
const CLASSES: [(Class, &[&str], &[usize]); 5] = [
    (Class::Unsigned, &["u", "uint"], &[1, 2, 4, 8]),
    (Class::Signed, &["s", "i", "int"], &[1, 2, 4, 8]),
    (Class::Bits, &["b"], &[1, 2, 4, 8, 16]),
    (Class::Float, &["f", "float"], &[2, 4, 8]),
    (Class::Complex, &["complex"], &[8, 16]),
];

impl Element {
    pub const BOOL: Element = Element { class: Class::Bool, size: 1 };

    pub fn new(class: Class, size: usize) -> Option<Element> {
        CLASSES.iter().any(|row| row.0 == class && row.2.contains(&size)).then_some(Element { class, size })
    }

    /// Takes HSAIL's names, such as `f32`, and NumPy's, such as `float32`.
    pub fn named(name: &str) -> Result<Element> {
        let (letters, bits) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let class = CLASSES.iter().find(|row| row.1.contains(&letters)).map(|row| row.0);
        let size = bits.parse::<usize>().ok().filter(|bits| bits % 8 == 0).map(|bits| bits / 8);
        let found = class.zip(size).and_then(|(class, size)| Element::new(class, size));
        found.or((name == "bool").then_some(Element::BOOL)).with_context(|| {
            format!(
                "{name:?} is no type; the types are u8 to u64, s8 to s64, f16, f32, f64, bool, complex64 and complex128"
            )
        })
    }

    /// The type of a complex number's two parts. Any other type is its own part.
    pub fn part(self) -> Element {
        if self.class == Class::Complex { Element { class: Class::Float, size: self.size / 2 } } else { self }
    }

    /// The least and the greatest value of an integer type of up to 64 bits.
    pub fn bounds(self) -> (i128, i128) {
        let half = 1 << (self.size.min(8) * 8 - 1);
        match self.class {
            Class::Signed => (-half, half - 1),
            Class::Bool => (0, 1),
            _ => (0, 2 * half - 1),
        }
    }

    /// Appends the number that `text` spells. One that the type cannot hold is an error.
    pub fn parse(self, text: &str, bytes: &mut Vec<u8>) -> Result<()> {
        let bits = match (self.class, text) {
            (Class::Float, _) => self.parse_float(text)?.into(),
            (Class::Complex, _) => bail!("complex numbers have to come from a .npy file"),
            (Class::Bool, "true" | "false") => (text == "true").into(),
            _ => self.parse_integer(text)?,
        };
        self.push(bits, bytes);
        Ok(())
    }

    fn parse_integer(self, text: &str) -> Result<u128> {
        let (is_negative, magnitude) = integer(text).with_context(|| format!("{text:?} is no integer"))?;
        let bits = self.size as u32 * 8;
        let most = match (self.class, is_negative) {
            (Class::Signed | Class::Bits, true) => 1 << (bits - 1),
            (Class::Signed, false) => (1 << (bits - 1)) - 1,
            (_, true) => 0,
            (Class::Bool, false) => 1,
            (_, false) => u128::MAX >> (128 - bits),
        };
        // Compilers declare C's signed arguments as unsigned.
        let hint = if is_negative && self.class == Class::Unsigned {
            format!("; for its bits, write s{bits}:{text}")
        } else {
            String::new()
        };
        ensure!(magnitude <= most, "{text} does not fit {self}{hint}");
        Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    fn parse_float(self, text: &str) -> Result<u64> {
        let prefix = ["0h", "0f", "0d"][self.size / 4];
        let digits = text.to_ascii_lowercase().strip_prefix(prefix).map(str::to_owned);
        if let Some(digits) = digits.filter(|digits| digits.len() == 2 * self.size) {
            return u64::from_str_radix(&digits, 16).map_err(|_| anyhow!("{text:?} is no number"));
        }
        // Going through f64 would round an f32 twice.
        let value = if self.size == 4 { text.parse::<f32>().map(f64::from) } else { text.parse() };
        let bits = self.round(value.map_err(|_| anyhow!("{text:?} is no number"))?);
        ensure!(
            self.float(bits).is_finite() || !text.contains(|c: char| c.is_ascii_digit()),
            "{text} does not fit {self}"
        );
        Ok(bits)
    }

    pub fn push(self, bits: u128, bytes: &mut Vec<u8>) {
        bytes.extend(&bits.to_le_bytes()[..self.size]);
    }

    /// The bits of the nearest float of this type.
    pub fn round(self, value: f64) -> u64 {
        match self.size {
            2 => f16::from_f64(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// The value of a float of this type.
    pub fn float(self, bits: u64) -> f64 {
        match self.size {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// A text that reads back as the same number.
    pub fn show(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let spare = 128 - self.size * 8;
        match self.class {
            Class::Unsigned | Class::Bits => bits.to_string(),
            Class::Signed => ((bits << spare) as i128 >> spare).to_string(),
            Class::Bool => (bits != 0).to_string(),
            Class::Float if self.size == 8 => format!("{:?}", self.float(bits as u64)),
            Class::Float => format!("{:?}", self.float(bits as u64) as f32),
            Class::Complex => {
                let (real, imaginary) = bytes.split_at(self.size / 2);
                format!("[{}, {}]", self.part().show(real), self.part().show(imaginary))
            }
        }
    }
}

impl Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match CLASSES.iter().find(|row| row.0 == self.class) {
            Some((_, names, _)) => write!(formatter, "{}{}", names[0], self.size * 8),
            None => formatter.write_str("bool"),
        }
    }
}

/// The sign and the magnitude of a decimal or hexadecimal integer.
pub fn integer(text: &str) -> Option<(bool, u128)> {
    let (is_negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let (radix, digits) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")).map_or((10, digits), |hex| (16, hex));
    Some((is_negative, u128::from_str_radix(digits, radix).ok()?))
}
