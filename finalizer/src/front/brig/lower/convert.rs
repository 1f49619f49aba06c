//! `cvt`.

use super::body::Body;
use super::operands::{value_type, wrong_type};
use crate::Result;
use crate::front::brig::entries::Instruction;
use crate::front::brig::format::{DataType, kind};
use crate::front::brig::invalid;
use crate::ir::{Op, Type, Value};

impl Body<'_, '_> {
    pub fn convert(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source] = inst.operands()?;
        let from = inst.source_type(kind::INST_CVT)?;
        let ftz = inst.entry.u8(14) & 1 != 0;
        let round = inst.entry.u8(15);
        let bits = self.read_elements(source, from)?[0];
        // Rounded to the nearest integer or towards zero, a subnormal number is 0 like a flushed one.
        let is_indifferent =
            matches!(round, 6..22) && (round - 6) % 4 < 2 && !self.policy.is_enabled() && inst.ty.bits > 1;
        let flushes = !is_indifferent && self.must_flush(from, ftz, false);
        let x = self.number(bits, from, flushes)?;
        self.raise_on_nans(&[x], false);
        let to = value_type(inst.ty)?;
        let result = match (self.b.ty(x), to) {
            (Type::Bool, _) => self.spread(x, inst.ty, inst.ty.is_signed() && inst.ty.bits >= 32)?,
            (ty, Type::Bool) => {
                let is_zero = self.b.imm(if ty.is_float() { Op::FEq } else { Op::Eq }, x, 0);
                self.b.not(is_zero)
            }
            (Type::F32 | Type::F64, _) if inst.ty.is_half() => self.half(x, self.rounding(round)?, ftz),
            (Type::I32 | Type::I64, _) if inst.ty.is_half() => {
                // An integer that an f64 has to round is far past the largest f16.
                let wide = self.b.convert(if from.is_signed() { Op::SToF } else { Op::UToF }, Type::F64, x);
                self.half(wide, self.rounding(round)?, false)
            }
            // The product makes a signalling NaN quiet.
            (Type::F32, Type::F32) if from.is_half() => {
                let one = self.b.float(to, 1.0);
                self.b.op(Op::FMul, [x, one])
            }
            (Type::I32 | Type::I64, Type::I32 | Type::I64) => self.b.resize(to, x, from.is_signed()),
            (Type::I32 | Type::I64, _) => {
                let op = if from.is_signed() || from.bits < 32 { Op::SToF } else { Op::UToF };
                self.operate(op, to, &[x], self.rounding(round)?, false)
            }
            (_, Type::I32 | Type::I64) => self.float_to_int(x, inst.ty, round)?,
            (Type::F32, Type::F64) => self.b.convert(Op::FConvert, to, x),
            (Type::F64, Type::F32) => self.operate(Op::FConvert, to, &[x], self.rounding(round)?, ftz),
            _ => return wrong_type(from),
        };
        self.write(destination, inst.ty, result)
    }

    /// BRIG's sixteen integer roundings start at 6: four directions, without and with saturation, quiet and signalling.
    fn float_to_int(&mut self, x: Value, to: DataType, round: u8) -> Result<Value> {
        let Some(mode @ 0..16) = round.checked_sub(6) else {
            return invalid(format!("it cannot take the rounding mode {round}"));
        };
        let direction = [Some(Op::Rint), None, Some(Op::Ceil), Some(Op::Floor)][usize::from(mode % 4)];
        let whole = direction.map_or(x, |op| self.b.op(op, [x]));
        self.raise_on_truncating(x, whole, to, mode & 4 != 0, mode & 8 != 0);
        let ty = value_type(to)?;
        // Without saturation a result out of range is undefined, and then the signed conversion alone serves.
        Ok(if mode & 4 == 0 && (to.is_signed() || to.bits < 32) {
            self.b.convert(Op::FToS, ty, whole)
        } else {
            self.b.saturate_to_int(whole, to.bits, to.is_signed())
        })
    }
}
