//! Conversions, and the same bits as another type.

use super::Decoder;
use crate::Result;
use crate::front::common::{Conversion, Parts, from_stored, repack_evenly, to_stored};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::invalid;
use crate::ir::{Op, Rounding};

fn rounding(mode: u32) -> Result<Rounding> {
    let modes = [Rounding::Nearest, Rounding::Zero, Rounding::Up, Rounding::Down];
    modes.get(mode as usize).copied().map_or_else(|| invalid(format!("there is no rounding mode {mode}")), Ok)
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
