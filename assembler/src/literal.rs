//! The values of numbers and strings.

use crate::error::{Result, refuse};
use crate::lexer::Token;
use crate::types::Type;
use std::num::IntErrorKind;

pub enum Number {
    Integer(u64),
    Float { ty: Type, bits: u64 },
}

pub fn number(token: Token) -> Result<Number> {
    let text = token.text.to_ascii_lowercase();
    match text.split_at_checked(2) {
        Some(("0h", digits)) => float_from_bits(token, Type::F16, digits),
        Some(("0f", digits)) => float_from_bits(token, Type::F32, digits),
        Some(("0d", digits)) => float_from_bits(token, Type::F64, digits),
        Some(("0x", digits)) if digits.contains('p') => float(token, digits, hexadecimal_float),
        Some(("0x", digits)) => integer(token, digits, 16),
        _ if text.contains(['.', 'e']) => float(token, &text, decimal_float),
        _ if text.starts_with('0') => integer(token, &text, 8),
        _ => integer(token, &text, 10),
    }
}

fn integer(token: Token, digits: &str, radix: u32) -> Result<Number> {
    match u64::from_str_radix(digits, radix) {
        Ok(value) => Ok(Number::Integer(value)),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => refuse!(token.at, "{token} does not fit 64 bits"),
        Err(_) if digits.bytes().all(|byte| byte.is_ascii_digit()) && radix == 8 => {
            refuse!(token.at, "{token} starts with 0, so it is octal and cannot have an 8 or a 9")
        }
        Err(_) if digits.ends_with(['h', 'f', 'd']) && radix == 10 => {
            refuse!(token.at, "{token} is not a number; a float needs a point or an exponent, as in 1.0f")
        }
        Err(_) => refuse!(token.at, "{token} is not a number"),
    }
}

fn float_from_bits(token: Token, ty: Type, digits: &str) -> Result<Number> {
    let length = 2 * ty.bytes();
    match u64::from_str_radix(digits, 16) {
        Ok(bits) if digits.len() == length && !digits.starts_with('+') => Ok(Number::Float { ty, bits }),
        _ => refuse!(token.at, "{token} should give the bits of an {ty}, in exactly {length} hexadecimal digits"),
    }
}

fn float(token: Token, text: &str, read: fn(&str, Type) -> Option<u64>) -> Result<Number> {
    let ty = match text.bytes().last() {
        Some(b'h') => Type::F16,
        Some(b'f') => Type::F32,
        _ => Type::F64,
    };
    let digits = text.strip_suffix(['h', 'f', 'd']).unwrap_or(text);
    match read(digits, ty) {
        Some(bits) if bits < infinity(ty) => Ok(Number::Float { ty, bits }),
        Some(_) => refuse!(token.at, "{token} is too large for an {ty}"),
        None => refuse!(token.at, "{token} is not a number"),
    }
}

fn decimal_float(digits: &str, ty: Type) -> Option<u64> {
    if ty == Type::F32 {
        return Some(digits.parse::<f32>().ok()?.to_bits().into());
    }
    let double = digits.parse::<f64>().ok()?.to_bits();
    if ty == Type::F64 {
        return Some(double);
    }
    // This takes a zero or a subnormal for a tiny normal number, which is 0 as a half all the same.
    let significand = double & ((1 << 52) - 1) | 1 << 52;
    let exponent = (double >> 52) as i64 - 1075;
    Some(round(significand, exponent, ty))
}

fn hexadecimal_float(text: &str, ty: Type) -> Option<u64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if significand >> 60 == 0 {
            significand = significand << 4 | digit;
        } else {
            // A digit that does not fit can only break a tie.
            significand |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(round(significand, exponent, ty))
}

fn fraction_bits(ty: Type) -> i64 {
    match ty.bits() {
        16 => 10,
        32 => 23,
        _ => 52,
    }
}

fn infinity(ty: Type) -> u64 {
    (1 << (ty.bits() - 1)) - (1 << fraction_bits(ty))
}

/// The bits of the float that is nearest to `significand` × 2^`exponent`. A tie goes to the even one.
fn round(significand: u64, exponent: i64, ty: Type) -> u64 {
    let Some(top_bit) = significand.checked_ilog2() else { return 0 };
    let fraction_bits = fraction_bits(ty);
    let bias = (infinity(ty) >> (fraction_bits + 1)) as i64;
    let least_normal = 1 - bias;
    let magnitude = (exponent + i64::from(top_bit)).max(least_normal);
    if magnitude > bias {
        return infinity(ty);
    }
    let extra_bits = magnitude - fraction_bits - exponent;
    let kept = if extra_bits <= 0 { significand << -extra_bits } else { shift_to_nearest(significand, extra_bits) };
    // The leading 1 of a normal number adds to the exponent's field, and so does a carry from the rounding.
    (((magnitude - least_normal) as u64) << fraction_bits) + kept
}

fn shift_to_nearest(value: u64, bits: i64) -> u64 {
    let value = u128::from(value);
    let bits = bits.min(100);
    let is_odd = value >> bits & 1;
    let almost_half = (1 << (bits - 1)) - 1;
    ((value + almost_half + is_odd) >> bits) as u64
}

/// The bytes that a string stands for. The escapes are C's.
pub fn string(token: Token) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut rest = &token.text[1..token.text.len() - 1];
    while let Some((plain, escape)) = rest.split_once('\\') {
        let Some((byte, length)) = escaped_byte(escape) else {
            refuse!(token.end() - escape.len() - 2, "this is not an escape for one byte; write `\\\\` for a backslash")
        };
        bytes.extend(plain.bytes());
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

/// Reads what follows a backslash, and says how long that is.
fn escaped_byte(text: &str) -> Option<(u8, usize)> {
    let byte = match text.bytes().next()? {
        byte @ (b'\\' | b'\'' | b'"' | b'?') => byte,
        b'a' => 7,
        b'b' => 8,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 11,
        b'f' => 12,
        b'r' => b'\r',
        b'x' => {
            let length = 1 + text[1..].bytes().take_while(u8::is_ascii_hexdigit).count();
            return Some((u8::from_str_radix(&text[1..length], 16).ok()?, length));
        }
        _ => {
            let length = text.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
            return Some((u8::from_str_radix(&text[..length], 8).ok()?, length));
        }
    };
    Some((byte, 1))
}
