//! Conversions, and the same bits as another type.

use super::Decoder;
use crate::Result;
use crate::front::common::{Conversion, Parts, from_stored, repack_evenly, to_stored};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::invalid;
use crate::ir::{Builder, Op, Rounding, Type, Value};

fn rounding(mode: u32) -> Result<Rounding> {
    let modes = [Rounding::Nearest, Rounding::Zero, Rounding::Up, Rounding::Down];
    modes.get(mode as usize).copied().map_or_else(|| invalid(format!("there is no rounding mode {mode}")), Ok)
}

fn from_bfloat(b: &mut Builder, upper: Value) -> Value {
    let bits = b.imm(Op::Shl, upper, 16);
    b.bitcast(Type::F32, bits)
}

fn to_bfloat(b: &mut Builder, float: Value) -> Value {
    const QUIET: u64 = 0x40;
    let bits = b.bits(float);
    let upper = b.imm(Op::UShr, bits, 16);
    let is_odd = b.imm(Op::And, upper, 1);
    let push = b.imm(Op::Add, is_odd, 0x7fff);
    let pushed = b.op(Op::Add, [bits, push]);
    let rounded = b.imm(Op::UShr, pushed, 16);
    let nan = b.imm(Op::Or, upper, QUIET);
    let is_number = b.op(Op::FEq, [float, float]);
    b.select(is_number, rounded, nan)
}

impl Decoder<'_, '_> {
    pub(super) fn convert(&mut self, inst: &Instruction) -> Result<Parts> {
        use Opcode::*;
        let [_, id] = inst.first()?;
        let source = self.argument(inst, 0)?;
        let decorations = self.module.decorations(id);
        let conversion = Conversion {
            from: self.element(&source)?,
            from_signed: matches!(inst.opcode, SConvert | SatConvertSToU | ConvertSToF),
            to: self.result_element(inst)?,
            to_signed: matches!(inst.opcode, SConvert | SatConvertUToS | ConvertFToS),
            saturates: decorations.saturates || matches!(inst.opcode, SatConvertSToU | SatConvertUToS),
            rounding: decorations.rounding.map(rounding).transpose()?,
        };
        let b = &mut self.body.b;
        let convert = |part| {
            let result = conversion.apply(b, part)?;
            Ok(if inst.opcode == ConvertPtrToU { b.op(Op::Expose, [result]) } else { result })
        };
        source.parts.into_iter().map(convert).collect()
    }

    /// Between a `float` and the 16-bit integer with its upper half, which is rounded to nearest.
    pub(super) fn convert_bfloat(&mut self, inst: &Instruction) -> Result<Parts> {
        let source = self.argument(inst, 0)?;
        let b = &mut self.body.b;
        let convert = if inst.opcode == Opcode::ConvertFToBF16INTEL { to_bfloat } else { from_bfloat };
        Ok(source.parts.into_iter().map(|part| convert(b, part)).collect())
    }

    pub(super) fn reinterpret(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, id, source] = inst.first()?;
        let operand = self.operand(source)?;
        if let Ok((_, pointee)) = self.module.types.pointer(operand.ty) {
            self.origins.insert(id, self.origins.get(&source).copied().unwrap_or(pointee));
        }
        let from = self.element(&operand)?;
        let to = self.result_element(inst)?;
        if from == to {
            return Ok(operand.parts);
        }
        let b = &mut self.body.b;
        let bits: Parts = operand.parts.into_iter().map(|part| to_stored(b, part, from)).collect();
        Ok(repack_evenly(b, &bits, from.bits(), to.bits()).into_iter().map(|part| from_stored(b, part, to)).collect())
    }
}
