//! The bits of a number as it is written.

use super::lexer::Lexer;
use crate::Result;
use crate::error::{invalid, one_line};
use smallvec::{SmallVec, smallvec};

/// Whether a word starts a number.
pub fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit() || first == '-' || first == '+') || word.starts_with("f0x")
}

/// The limbs of a decimal integer, modulo their size.
pub fn integer(lexer: &mut Lexer, count: usize) -> Result<SmallVec<[u64; 2]>> {
    let word = lexer.word()?;
    let digits = word.strip_prefix('-').unwrap_or(word);
    let mut limbs = smallvec![0; count];
    for digit in digits.chars() {
        let Some(digit) = digit.to_digit(10) else { return invalid(format!("{word} is no integer")) };
        multiply_add(&mut limbs, 10, digit.into());
    }
    if word.starts_with('-') {
        limbs.iter_mut().for_each(|limb| *limb = !*limb);
        multiply_add(&mut limbs, 1, 1);
    }
    Ok(limbs)
}

fn multiply_add(limbs: &mut [u64], factor: u128, mut carry: u128) {
    for limb in limbs {
        let sum = u128::from(*limb) * factor + carry;
        *limb = sum as u64;
        carry = sum >> 64;
    }
}

/// The layout of a float of 16, 32 or 64 bits.
#[derive(Clone, Copy)]
struct Format {
    bits: u32,
    /// After the point.
    digits: u32,
}

impl Format {
    const DOUBLE: Format = Format::new(64);

    const fn new(bits: u32) -> Format {
        let digits = match bits {
            16 => 10,
            32 => 23,
            _ => 52,
        };
        Format { bits, digits }
    }

    fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.digits)
    }

    /// The nearest to a double. A NaN keeps its high digits, so a signalling one stays that.
    fn narrow(self, double: f64) -> u64 {
        let sign = if double.is_sign_negative() { self.sign() } else { 0 };
        let magnitude = double.abs();
        sign | match self.bits {
            _ if !double.is_finite() => {
                let digits = magnitude.to_bits() - Format::DOUBLE.infinity();
                self.infinity() | digits >> (Format::DOUBLE.digits - self.digits)
            }
            16 => nearest_half(magnitude).min(self.infinity()),
            32 => (magnitude as f32).to_bits().into(),
            _ => magnitude.to_bits(),
        }
    }
}

/// The number is not negative.
fn nearest_half(number: f64) -> u64 {
    let exponent = ((number.to_bits() >> 52) as i32 - 1023).max(-14);
    let significand = (number * 2f64.powi(10 - exponent)).round_ties_even();
    // A leading one in the significand adds the last 1 to the exponent's field.
    (((exponent + 14) as u64) << 10) + significand as u64
}

/// A float of so many bits. Before version 23, LLVM writes a `float` in hexadecimal as the equal `double`.
pub fn float(lexer: &mut Lexer, bits: u32) -> Result<u64> {
    let format = Format::new(bits);
    let word = lexer.word()?;
    let sign = if word.starts_with('-') { format.sign() } else { 0 };
    let quiet = 1 << (format.digits - 1);
    let parsed = match word.trim_start_matches(['+', '-']) {
        "qnan" => Some(sign | format.infinity() | quiet),
        "nan" => payload(lexer)?.map(|payload| sign | format.infinity() | quiet | payload),
        "snan" => payload(lexer)?.map(|payload| sign | format.infinity() | payload),
        _ if let Some(digits) = word.strip_prefix("f0x").or(word.strip_prefix("0xH")) => hexadecimal(digits),
        _ if let Some(digits) = word.strip_prefix("0x") => {
            hexadecimal(digits).map(|it| format.narrow(f64::from_bits(it)))
        }
        _ if bits == 32 => word.parse().ok().map(|number: f32| number.to_bits().into()),
        _ => word.parse().ok().map(|number| format.narrow(number)),
    };
    match parsed.filter(|parsed| parsed >> (bits - 1) <= 1) {
        Some(parsed) => Ok(parsed),
        None => invalid(format!("{} is no float of {bits} bits", one_line(word))),
    }
}

fn payload(lexer: &mut Lexer) -> Result<Option<u64>> {
    lexer.expect_mark('(')?;
    let payload = lexer.word()?.strip_prefix("0x").and_then(hexadecimal);
    lexer.expect_mark(')').map(|()| payload)
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}
