//! Conversions between scalars.

use super::{Scalar, from_stored, to_stored};
use crate::Result;
use crate::error::invalid;
use crate::ir::{Builder, Kind, Op, Rounding, Type, Value};

pub struct Conversion {
    pub from: Scalar,
    pub from_signed: bool,
    pub to: Scalar,
    pub to_signed: bool,
    /// Whether an integer is clamped. A float always is, since programs count on that without asking.
    pub saturates: bool,
    /// By default to the nearest float, and towards zero for an integer.
    pub rounding: Option<Rounding>,
}

impl Conversion {
    pub fn apply(&self, b: &mut Builder, value: Value) -> Result<Value> {
        match self.from {
            Scalar::Float(_) => self.of_float(b, value),
            Scalar::Int(bits) if self.from_signed => {
                let extended = b.extend_low(value, bits, true);
                self.of_integer(b, extended)
            }
            Scalar::Int(_) | Scalar::Pointer(_) | Scalar::Bool => {
                let integer = to_stored(b, value, self.from);
                self.of_integer(b, integer)
            }
        }
    }

    fn of_float(&self, b: &mut Builder, value: Value) -> Result<Value> {
        match self.to {
            Scalar::Float(bits) => Ok(convert_float(b, value, bits, self.rounding)),
            Scalar::Int(bits) => {
                let float = convert_float(b, value, self.from.bits().max(32), None);
                let whole = match self.rounding {
                    Some(Rounding::Nearest) => b.op(Op::Rint, [float]),
                    Some(Rounding::Up) => b.op(Op::Ceil, [float]),
                    Some(Rounding::Down) => b.op(Op::Floor, [float]),
                    Some(Rounding::Zero) | None => float,
                };
                let integer = b.saturate_to_int(whole, bits, self.to_signed);
                Ok(b.extend_low(integer, bits, false))
            }
            Scalar::Bool | Scalar::Pointer(_) => self.refuse(),
        }
    }

    /// The value is extended as its sign says.
    fn of_integer(&self, b: &mut Builder, value: Value) -> Result<Value> {
        match self.to {
            Scalar::Float(bits) => {
                let fits_signed = self.from_signed || self.from.bits() < b.ty(value).bits();
                let op = if fits_signed { Op::SToF } else { Op::UToF };
                // Only an integer far past the largest half is rounded twice.
                let float = round(b, op, Scalar::Float(bits.max(32)).ty(), value, self.rounding);
                Ok(convert_float(b, float, bits, self.rounding))
            }
            Scalar::Int(bits) => {
                let fitted = match self.saturates {
                    true => clamp_to(b, value, self.from_signed, bits, self.to_signed),
                    false => value,
                };
                let resized = b.resize(self.to.ty(), fitted, self.from_signed);
                Ok(b.extend_low(resized, bits, false))
            }
            Scalar::Pointer(_) => {
                let wide = b.resize(Type::I64, value, false);
                Ok(from_stored(b, wide, self.to))
            }
            Scalar::Bool => self.refuse(),
        }
    }

    fn refuse(&self) -> Result<Value> {
        invalid(format!("it cannot make {:?} of {:?}", self.to, self.from))
    }
}

/// An extended integer, or else the nearest one of `bits` bits. Each of the two is signed or not.
pub fn clamp_to(b: &mut Builder, value: Value, was_signed: bool, bits: u32, signed: bool) -> Value {
    let ty = b.ty(value);
    let largest = u64::MAX >> (64 - bits + u32::from(signed));
    if !was_signed {
        return b.imm(Op::UMin, value, largest.min(ty.ones()));
    }
    let largest = largest.min(ty.ones() >> 1);
    let raised = b.imm(Op::SMax, value, if signed { !largest } else { 0 });
    b.imm(Op::SMin, raised, largest)
}

fn round(b: &mut Builder, op: Op, to: Type, value: Value, rounding: Option<Rounding>) -> Value {
    match rounding {
        None | Some(Rounding::Nearest) => b.convert(op, to, value),
        Some(rounding) => b.push(Kind::Rounded(op, rounding), to, &[value]),
    }
}

/// A float in the given width, of which a half is its bits.
pub fn convert_float(b: &mut Builder, value: Value, bits: u32, rounding: Option<Rounding>) -> Value {
    let wide = if b.ty(value).is_float() { value } else { b.convert(Op::FromHalf, Type::F32, value) };
    match (b.ty(wide).bits(), bits) {
        (_, 16) => b.convert_to_half(wide, rounding.unwrap_or(Rounding::Nearest)),
        (32, 64) => b.convert(Op::FConvert, Type::F64, wide),
        (64, 32) => round(b, Op::FConvert, Type::F32, wide, rounding),
        _ => wide,
    }
}
