//! Pointer arithmetic, and casts between storage classes.

use super::Decoder;
use crate::Result;
use crate::front::common::{Integer, Parts, Scalar, one};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::types::Form;
use crate::front::spirv::{Id, invalid};
use crate::ir::{Op, Type, Value};
use ::spirv::MemorySemantics;

impl Decoder<'_, '_> {
    pub(super) fn access_chain(&mut self, inst: &Instruction) -> Result<Parts> {
        let (mut at, mut ty) = self.pointer(inst.first::<3>()?[2])?;
        let types = &self.module.types;
        let mut is_element = matches!(inst.opcode, Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain);
        for &id in inst.from(3) {
            let index = self.integer(id, self.body.b.ty(at.address), true)?;
            match (&types.get(ty)?.form, self.body.b.f.as_const(index)) {
                _ if std::mem::take(&mut is_element) => {}
                (&Form::Row(element, _), _) => ty = element,
                (_, Some(index)) => {
                    let (member, offset, _) = types.member(ty, index)?;
                    let is_last = types.member(ty, index + 1).is_err();
                    at = self.body.enter_member(at, offset, self.fixed_array_size(member, is_last)?);
                    ty = member;
                    continue;
                }
                _ => return invalid("it picks a member by a variable"),
            }
            at = self.body.index(at, index, types.get(ty)?.size);
        }
        Ok(one(at.address))
    }

    /// That of a structure's member which is an array. One of a single element at the end may stand for any length.
    fn fixed_array_size(&self, member: Id, is_last: bool) -> Result<Option<u64>> {
        let ty = self.module.types.get(member)?;
        Ok(matches!(ty.form, Form::Row(_, length) if length > is_last.into()).then_some(ty.size))
    }

    pub(super) fn pointer_difference(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, left, right] = inst.first()?;
        let (left, ty) = self.pointer(left)?;
        let (right, _) = self.pointer(right)?;
        let bytes = self.body.b.op(Op::Sub, [left.address, right.address]);
        let elements = self.body.b.imm(Op::SDiv, bytes, self.module.types.get(ty)?.size);
        self.as_result(inst, elements)
    }

    pub(super) fn size_of(&mut self, inst: &Instruction) -> Result<Parts> {
        let (_, pointee) = self.pointer(inst.first::<3>()?[2])?;
        let size = self.body.b.constant(Type::I64, self.module.types.get(pointee)?.size);
        self.as_result(inst, size)
    }

    /// A signed number in the width of an instruction's result.
    fn as_result(&mut self, inst: &Instruction, number: Value) -> Result<Parts> {
        let bits = self.result_element(inst)?.bits();
        Ok(Integer::new(self.body.b.ty(number).bits(), number).resize(&mut self.body.b, bits, true).limbs)
    }

    /// The casts to and from generic pointers, and the question of which memory one points to.
    pub(super) fn cast_pointer(&mut self, inst: &Instruction) -> Result<Parts> {
        let (pointer, _) = self.pointer(inst.first::<3>()?[2])?;
        Ok(one(match (inst.opcode, self.result_element(inst)?) {
            (Opcode::GenericPtrMemSemantics, _) => {
                let [group, global] = [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::CROSS_WORKGROUP_MEMORY];
                self.body.by_memory(pointer, group.bits(), global.bits())
            }
            (Opcode::GenericCastToPtrExplicit, Scalar::Pointer(to)) => self.body.try_cast_pointer(pointer, to),
            (_, Scalar::Pointer(to)) => self.body.cast_pointer(pointer, to),
            _ => return invalid("its result is no pointer"),
        }))
    }
}
