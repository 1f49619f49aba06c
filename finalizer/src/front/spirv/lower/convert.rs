//! Conversions, and the same bits as another type.

use super::Parts;
use super::body::Body;
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::invalid;
use crate::front::spirv::types::Scalar;
use crate::ir::{Builder, Kind, Op, Rounding, Type, Value};

pub fn rounding(mode: u32) -> Result<Rounding> {
    let modes = [Rounding::Nearest, Rounding::Zero, Rounding::Up, Rounding::Down];
    modes.get(mode as usize).copied().map_or_else(|| invalid(format!("there is no rounding mode {mode}")), Ok)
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
    let wide = if b.ty(value).is_float() { value } else { b.widen_half(value) };
    match (b.ty(wide).bits(), bits) {
        (_, 16) => b.round_to_half(wide, rounding.unwrap_or(Rounding::Nearest)),
        (32, 64) => b.convert(Op::FConvert, Type::F64, wide),
        (64, 32) => round(b, Op::FConvert, Type::F32, wide, rounding),
        _ => wide,
    }
}

impl Body<'_, '_> {
    pub fn convert(&mut self, inst: &Instruction) -> Result<Parts> {
        use Opcode::*;
        let ([_, id, source], to) = (inst.first()?, self.result_element(inst)?);
        let decorations = self.module.decorations(id);
        let rounding = decorations.rounding.map(rounding).transpose()?;
        let saturates = decorations.saturates || matches!(inst.opcode, SatConvertSToU | SatConvertUToS);
        let was_signed = matches!(inst.opcode, SConvert | SatConvertSToU | ConvertSToF);
        let signed = matches!(inst.opcode, SConvert | SatConvertUToS | ConvertFToS);
        self.elementwise(&[source], |this, values, scalars| {
            let (mut x, from) = (values[0], scalars[0]);
            if let Scalar::Pointer(_) = from {
                x = this.stored_form(x, from);
            }
            let b = &mut this.b;
            if was_signed {
                x = b.extend_low(x, from.bits(), true);
            }
            let whole = match (from, to) {
                (Scalar::Float(_), Scalar::Float(bits)) => return Ok(convert_float(b, x, bits, rounding)),
                (Scalar::Int(bits), Scalar::Float(32..)) => {
                    return Ok(round(
                        b,
                        if was_signed || bits < 32 { Op::SToF } else { Op::UToF },
                        to.ty(),
                        x,
                        rounding,
                    ));
                }
                (Scalar::Int(_), Scalar::Pointer(_)) => {
                    let wide = b.resize(Type::I64, x, false);
                    return Ok(this.of_stored(wide, to));
                }
                // Programs count on saturation even where they have not asked for it.
                (Scalar::Float(32..), Scalar::Int(bits)) => {
                    let whole = match rounding {
                        Some(Rounding::Nearest) => b.op(Op::Rint, [x]),
                        Some(Rounding::Up) => b.op(Op::Ceil, [x]),
                        Some(Rounding::Down) => b.op(Op::Floor, [x]),
                        _ => x,
                    };
                    b.saturate_to_int(whole, bits, signed)
                }
                (Scalar::Int(_) | Scalar::Pointer(_), Scalar::Int(bits)) => {
                    let fitted = if saturates { clamp_to(b, x, was_signed, bits, signed) } else { x };
                    b.resize(to.ty(), fitted, was_signed)
                }
                _ => return invalid(format!("it cannot make {to:?} of {from:?}")),
            };
            Ok(b.extend_low(whole, to.bits(), false))
        })
    }

    pub fn reinterpret(&mut self, inst: &Instruction) -> Result<Parts> {
        let ([_, id, source], operand) = (inst.first()?, self.argument(inst, 0)?);
        let (from, to) = (self.element(&operand)?, self.result_element(inst)?);
        if let Ok((_, pointee)) = self.module.types.pointer(operand.ty) {
            self.origins.insert(id, self.origins.get(&source).copied().unwrap_or(pointee));
        }
        if from == to {
            return Ok(operand.parts);
        }
        let bits: Parts = operand.parts.into_iter().map(|part| self.stored_form(part, from)).collect();
        Ok(self.repack(&bits, from.bits(), to.bits()).into_iter().map(|part| self.of_stored(part, to)).collect())
    }

    /// Integers of one width as those of another, the first in the low bits.
    pub fn repack(&mut self, parts: &[Value], from: u32, to: u32) -> Parts {
        let (b, ty) = (&mut self.b, Scalar::Int(to).ty());
        if to > from {
            let join = |pieces: &[Value]| {
                pieces.iter().zip((0..).step_by(from as usize)).fold(b.constant(ty, 0), |whole, (&piece, shift)| {
                    let wide = b.resize(ty, piece, false);
                    let moved = b.imm(Op::Shl, wide, shift);
                    b.op(Op::Or, [whole, moved])
                })
            };
            return parts.chunks((to / from) as usize).map(join).collect();
        }
        let places = parts.iter().flat_map(|&whole| (0..from).step_by(to as usize).map(move |shift| (whole, shift)));
        let cut = |(whole, shift): (Value, u32)| {
            let moved = b.imm(Op::UShr, whole, shift.into());
            let narrow = b.resize(ty, moved, false);
            b.extend_low(narrow, to, false)
        };
        places.map(cut).collect()
    }
}
