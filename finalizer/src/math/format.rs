//! The two floating-point formats, and constants in them.

use crate::ir::Type;
use std::f64::consts;

#[derive(Clone, Copy)]
pub struct Format {
    /// The bits after the point.
    pub digits: i32,
    /// What the exponent's field holds for 1.0.
    pub bias: i32,
}

impl Format {
    pub fn of(ty: Type) -> Format {
        if ty.bits() == 32 { Format { digits: 23, bias: 127 } } else { Format { digits: 52, bias: 1023 } }
    }

    pub fn is_double(self) -> bool {
        self.digits == 52
    }

    /// The distance from 1 to the next number.
    pub fn epsilon(self) -> f64 {
        2f64.powi(-self.digits)
    }

    pub fn least_normal(self) -> f64 {
        if self.is_double() { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() }
    }

    /// A number whose neighbours are whole numbers, for a long way in both directions. Adding it rounds, and leaves the
    /// result in the low bits.
    pub fn shifter(self) -> f64 {
        1.5 / self.epsilon()
    }

    pub fn fraction_mask(self) -> u64 {
        (1 << self.digits) - 1
    }

    /// The bits of a normal power of two.
    pub fn power_of_two(self, exponent: i32) -> u64 {
        ((exponent + self.bias) as u64) << self.digits
    }
}

/// A polynomial for each format.
pub struct Coefficients {
    pub float: &'static [f64],
    pub double: &'static [f64],
}

/// A positive constant as the nearest `f64`, and what that lacks.
#[derive(Clone, Copy)]
pub struct Precise(pub f64, pub f64);

pub const LN_2: Precise = Precise(consts::LN_2, 2.3190468138462996e-17);
pub const LOG2_E: Precise = Precise(consts::LOG2_E, 2.0355273740931033e-17);
pub const LOG10_2: Precise = Precise(consts::LOG10_2, -2.8037281277851704e-18);
pub const LOG10_E: Precise = Precise(consts::LOG10_E, 1.098319650216765e-17);
pub const PI: Precise = Precise(consts::PI, 1.2246467991473532e-16);

impl Precise {
    /// As a sum of two positive numbers, of which the first has `digits` bits after its leading one.
    pub fn split(self, digits: i32) -> [f64; 2] {
        let unit = 1u64 << (52 - digits);
        let mut high = f64::from_bits(self.0.to_bits() & !(unit - 1));
        if self.0 - high + self.1 < 0.0 {
            high = f64::from_bits(high.to_bits() - unit);
        }
        [high, self.0 - high + self.1]
    }
}
