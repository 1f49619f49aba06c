//! Making vectors, arrays and structures, and taking them apart.

use super::Decoder;
use crate::Result;
use crate::front::common::{MAX_PARTS, Parts, Scalar, one, pick};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::invalid;
use crate::ir::{Op, Type};

impl Decoder<'_, '_> {
    pub(super) fn construct(&mut self, inst: &Instruction) -> Result<Parts> {
        let mut parts = Parts::new();
        for &id in inst.from(2) {
            parts.extend(self.operand(id)?.parts);
            parts.truncate(MAX_PARTS as usize + 1);
        }
        Ok(parts)
    }

    /// `OpCompositeExtract` and `OpCompositeInsert`
    pub(super) fn member(&mut self, inst: &Instruction) -> Result<Parts> {
        let inserts = inst.opcode == Opcode::CompositeInsert;
        let types = &self.module.types;
        if let [_, _, vector, (3..)] = *inst.words
            && let Some(&beyond) = self.beyond.get(&vector).filter(|_| !inserts)
        {
            return Ok(one(self.body.b.constant(self.result_element(inst)?.ty(), beyond)));
        }
        let mut whole = self.argument(inst, inserts.into())?;
        let (ty, first) =
            inst.from(3 + usize::from(inserts)).iter().try_fold((whole.ty, 0), |(ty, first), &index| {
                types.member(ty, index.into()).map(|(member, _, part)| (member, first + part as usize))
            })?;
        let range = first..first + types.get(ty)?.parts as usize;
        if !inserts {
            return Ok(whole.parts[range].into());
        }
        whole.parts.drain(range);
        whole.parts.insert_from_slice(first, &self.argument(inst, 0)?.parts);
        Ok(whole.parts)
    }

    /// `OpVectorExtractDynamic` and `OpVectorInsertDynamic`
    pub(super) fn dynamic_member(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, id, second] = inst.first()?;
        let vector = self.argument(inst, 0)?;
        let ty = self.element(&vector)?.ty();
        if inst.opcode == Opcode::VectorExtractDynamic {
            let index = self.integer(second, Type::I32, false)?;
            let otherwise = self.beyond.get(&id).map_or(vector.parts[0], |&beyond| self.body.b.constant(ty, beyond));
            return Ok(one(pick(&mut self.body.b, index, &vector.parts, otherwise)));
        }
        let (new, _) = self.scalar(second)?;
        let index = self.integer(inst.first::<5>()?[4], Type::I32, false)?;
        let each = |(&old, number)| {
            let is_picked = self.body.b.imm(Op::Eq, index, number);
            self.body.b.select(is_picked, new, old)
        };
        Ok(vector.parts.iter().zip(0..).map(each).collect())
    }

    pub(super) fn shuffle(&mut self, inst: &Instruction) -> Result<Parts> {
        let both = [self.argument(inst, 0)?.parts, self.argument(inst, 1)?.parts].concat();
        let undefined = self.body.b.constant(self.result_element(inst)?.ty(), 0);
        Ok(inst.from(4).iter().map(|&index| both.get(index as usize).copied().unwrap_or(undefined)).collect())
    }

    pub(super) fn choose(&mut self, inst: &Instruction) -> Result<Parts> {
        let [conditions, yes, no] = [self.argument(inst, 0)?, self.argument(inst, 1)?, self.argument(inst, 2)?];
        let arms = yes.parts.into_iter().zip(no.parts);
        Ok(conditions
            .parts
            .iter()
            .cycle()
            .zip(arms)
            .map(|(&condition, (yes, no))| self.body.b.select(condition, yes, no))
            .collect())
    }

    /// `OpAny` and `OpAll`
    pub(super) fn reduce(&mut self, inst: &Instruction) -> Result<Parts> {
        let vector = self.argument(inst, 0)?;
        let op = match (inst.opcode, self.element(&vector)?) {
            (Opcode::Any, Scalar::Bool) => Op::Or,
            (Opcode::All, Scalar::Bool) => Op::And,
            _ => return invalid("its operand has the wrong type"),
        };
        Ok(vector.parts.into_iter().reduce(|all, next| self.body.b.op(op, [all, next])).into_iter().collect())
    }
}
