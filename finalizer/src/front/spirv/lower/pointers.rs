//! Pointer arithmetic, casts between segments, and the form that scalars have in memory.

use super::Parts;
use super::body::Body;
use super::memory::Pointer;
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::invalid;
use crate::front::spirv::types::{Form, Scalar};
use crate::ir::{Op, Segment, Type, Value};
use ::spirv::MemorySemantics;
use gangway_code_object::abi::MAX_ALIGNMENT;

/// As an integer, a group or private pointer is its offset less this. So null is 0, and alignment can be tested.
pub const SEGMENT_NULL: u64 = (1 << 32) - MAX_ALIGNMENT as u64;

fn is_offset(segment: Segment) -> bool {
    matches!(segment, Segment::Group | Segment::Private)
}

impl Body<'_, '_> {
    /// The integer that stands for a scalar in memory.
    pub fn stored_form(&mut self, value: Value, scalar: Scalar) -> Value {
        match scalar {
            Scalar::Bool => {
                let zero = self.b.constant(Type::I32, 0);
                self.b.select_constant(value, 1, zero)
            }
            Scalar::Pointer(segment) if is_offset(segment) => {
                let moved = self.b.imm(Op::Sub, value, SEGMENT_NULL);
                self.b.resize(Type::I64, moved, false)
            }
            _ => self.b.bits(value),
        }
    }

    pub fn of_stored(&mut self, bits: Value, scalar: Scalar) -> Value {
        match scalar {
            Scalar::Bool => {
                let is_zero = self.b.imm(Op::Eq, bits, 0);
                self.b.not(is_zero)
            }
            Scalar::Pointer(segment) if is_offset(segment) => {
                let moved = self.b.resize(Type::I32, bits, false);
                self.b.imm(Op::Add, moved, SEGMENT_NULL)
            }
            _ => self.b.bitcast(scalar.ty(), bits),
        }
    }

    /// The pointer `index` times `size` bytes further on. The index is signed.
    pub fn advance(&mut self, from: Pointer, index: Value, size: u64) -> Pointer {
        let index = self.b.resize(self.b.ty(from.address), index, true);
        let way = self.b.imm(Op::Mul, index, size);
        let alignment = 1 << (u64::from(from.alignment) | size).trailing_zeros();
        Pointer { address: self.b.op(Op::Add, [from.address, way]), alignment, ..from }
    }

    pub fn access_chain(&mut self, inst: &Instruction) -> Result<Parts> {
        let ((mut at, mut ty), types) = (self.pointer(inst.first::<3>()?[2])?, &self.module.types);
        let mut is_element = matches!(inst.opcode, Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain);
        for &id in inst.from(3) {
            let index = self.integer(id, self.b.ty(at.address), true)?;
            match (&types.get(ty)?.form, self.b.f.as_const(index)) {
                _ if std::mem::take(&mut is_element) => {}
                (&Form::Row(element, _), _) => ty = element,
                (_, Some(index)) => {
                    let (member, offset, _) = types.member(ty, index)?;
                    (at.address, ty) = (self.b.imm(Op::Add, at.address, offset), member);
                    continue;
                }
                _ => return invalid("it picks a member by a variable"),
            }
            at = self.advance(at, index, types.get(ty)?.size);
        }
        Ok(Parts::from_elem(at.address, 1))
    }

    pub fn pointer_difference(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, left, right] = inst.first()?;
        let ((left, ty), (right, _)) = (self.pointer(left)?, self.pointer(right)?);
        let (bytes, result) = (self.b.op(Op::Sub, [left.address, right.address]), self.result_element(inst)?);
        let elements = self.b.imm(Op::SDiv, bytes, self.module.types.get(ty)?.size);
        let elements = self.b.resize(result.ty(), elements, true);
        Ok(Parts::from_elem(self.b.extend_low(elements, result.bits(), false), 1))
    }

    pub fn flat(&mut self, pointer: Pointer) -> Value {
        if !is_offset(pointer.segment) {
            return pointer.address;
        }
        let (is_null, flat) =
            (self.b.imm(Op::Eq, pointer.address, SEGMENT_NULL), self.b.flat_address(pointer.segment, pointer.address));
        self.b.select_constant(is_null, 0, flat)
    }

    /// The casts to and from generic pointers, and the question of which memory one points to.
    pub fn cast_pointer(&mut self, inst: &Instruction) -> Result<Parts> {
        let (pointer, _) = self.pointer(inst.first::<3>()?[2])?;
        let (flat, result) = (self.flat(pointer), self.result_element(inst)?);
        let b = &mut self.b;
        let [in_group, in_private] = [Segment::Group, Segment::Private].map(|segment| b.is_in_segment(segment, flat));
        let value = match (inst.opcode, result) {
            (Opcode::GenericPtrMemSemantics, _) => {
                let global = b.constant(Type::I32, MemorySemantics::CROSS_WORKGROUP_MEMORY.bits().into());
                b.select_constant(in_group, MemorySemantics::WORKGROUP_MEMORY.bits().into(), global)
            }
            (_, Scalar::Pointer(segment)) if is_offset(segment) => {
                let (offset, null) = (b.segment_offset(segment, flat), b.constant(Type::I32, SEGMENT_NULL));
                b.select(if segment == Segment::Group { in_group } else { in_private }, offset, null)
            }
            (Opcode::GenericCastToPtrExplicit, _) => {
                let is_elsewhere = b.op(Op::Or, [in_group, in_private]);
                b.select_constant(is_elsewhere, 0, flat)
            }
            _ => flat,
        };
        Ok(Parts::from_elem(value, 1))
    }
}
