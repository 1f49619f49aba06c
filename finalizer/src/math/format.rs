//! The two floating-point formats.

use crate::ir::Type;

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

    pub fn fraction_mask(self) -> u64 {
        (1 << self.digits) - 1
    }

    /// The bits of a normal power of two.
    pub fn power_of_two(self, exponent: i32) -> u64 {
        ((exponent + self.bias) as u64) << self.digits
    }
}
