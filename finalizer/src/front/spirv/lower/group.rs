//! A work-item's place in the grid, and what the work-items of a group do together.

use super::Decoder;
use crate::Result;
use crate::front::builtins::work_item::{self, Query};
use crate::front::builtins::{group, sub_group};
use crate::front::common::{Parts, one};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, unsupported};
use crate::ir::{Segment, Semantics, Type, Value};
use ::spirv::{BuiltIn, MemorySemantics, Scope};

/// That of a built-in variable with three elements.
pub fn query(built_in: BuiltIn) -> Option<Query> {
    Some(match built_in {
        BuiltIn::GlobalInvocationId => Query::GlobalId,
        BuiltIn::GlobalOffset => Query::GlobalOffset,
        BuiltIn::LocalInvocationId => Query::LocalId,
        BuiltIn::WorkgroupId => Query::GroupId,
        BuiltIn::GlobalSize => Query::GlobalSize,
        BuiltIn::NumWorkgroups => Query::GroupCount,
        BuiltIn::WorkgroupSize => Query::LocalSize,
        BuiltIn::EnqueuedWorkgroupSize => Query::EnqueuedLocalSize,
        _ => return None,
    })
}

/// The function of OpenCL C that gives the same as a built-in variable of sub-groups.
fn sub_group_query(built_in: BuiltIn) -> Option<&'static str> {
    Some(match built_in {
        BuiltIn::SubgroupLocalInvocationId => "get_sub_group_local_id",
        BuiltIn::SubgroupId => "get_sub_group_id",
        BuiltIn::SubgroupSize => "get_sub_group_size",
        BuiltIn::SubgroupMaxSize => "get_max_sub_group_size",
        BuiltIn::NumSubgroups => "get_num_sub_groups",
        BuiltIn::NumEnqueuedSubgroups => "get_enqueued_num_sub_groups",
        BuiltIn::SubgroupEqMask => "get_sub_group_eq_mask",
        BuiltIn::SubgroupGeMask => "get_sub_group_ge_mask",
        BuiltIn::SubgroupGtMask => "get_sub_group_gt_mask",
        BuiltIn::SubgroupLeMask => "get_sub_group_le_mask",
        BuiltIn::SubgroupLtMask => "get_sub_group_lt_mask",
        _ => return None,
    })
}

impl Decoder<'_, '_> {
    /// The contents of a built-in variable.
    pub(super) fn built_in(&mut self, built_in: BuiltIn, ty: Id) -> Result<Parts> {
        let b = &mut self.body.b;
        let parts = match built_in {
            BuiltIn::WorkDim => one(work_item::dimensions(b)),
            BuiltIn::GlobalLinearId => one(work_item::global_linear_id(b)),
            BuiltIn::LocalInvocationIndex => one(work_item::local_linear_id(b)),
            _ if let Some(query) = query(built_in) => (0..3).map(|axis| work_item::answer(b, query, axis)).collect(),
            _ if let Some(words) = sub_group_query(built_in).and_then(|name| sub_group::query(b, name)) => words,
            _ => return unsupported(&format!("the built-in variable {built_in:?}")),
        };
        let element = self.module.types.element(ty)?.ty();
        Ok(parts.into_iter().map(|part| b.resize(element, part, false)).collect())
    }

    /// The address of a private copy of it, which soon becomes values again.
    pub(super) fn built_in_address(&mut self, built_in: BuiltIn, pointer: Id) -> Result<Value> {
        let (Segment::Private, ty) = self.module.types.pointer(pointer)? else {
            return unsupported("the address of a built-in variable whose storage class is not Input");
        };
        let parts = self.built_in(built_in, ty)?;
        let copy = self.allocate(ty, None)?;
        self.body.store(copy, &self.module.types.cells(ty)?, &parts)?;
        Ok(copy.address)
    }

    /// Barriers, fences, and the wait for a group's copies.
    pub(super) fn synchronize(&mut self, inst: &Instruction) -> Result<()> {
        let is_of_sub_group = self.module.literals.get(inst.first::<1>()?[0]) == Ok(Scope::Subgroup as u64);
        if inst.opcode == Opcode::MemoryBarrier {
            return self.fence(inst);
        }
        if inst.opcode == Opcode::ControlBarrier && self.is_wide(inst.first::<3>()?[1]) {
            group::fence(&mut self.body.b);
            self.body.note_fence(Semantics::STRONGEST);
        }
        if inst.opcode == Opcode::GroupWaitEvents {
            let [_, count, events] = inst.first()?;
            let count = self.integer(count, Type::I32, false)?;
            let (events, _) = self.pointer(events)?;
            group::check_wait(&mut self.body, count, events);
        }
        match inst.opcode {
            _ if is_of_sub_group => sub_group::barrier(&mut self.body),
            Opcode::ControlBarrier => {
                let semantics = inst.first::<3>()?[2];
                let fences_group = self.may_have(semantics, MemorySemantics::WORKGROUP_MEMORY);
                let fences_global = self.may_have(semantics, MemorySemantics::CROSS_WORKGROUP_MEMORY);
                self.body.barrier_with_fences(fences_group, fences_global);
            }
            _ => self.body.barrier(),
        }
        Ok(())
    }

    /// `mem_fence` has the scope of a work-group, yet programs rely on it between groups.
    fn fence(&mut self, inst: &Instruction) -> Result<()> {
        let [scope, semantics] = inst.first()?;
        let fences_global = self.may_have(semantics, MemorySemantics::CROSS_WORKGROUP_MEMORY);
        if fences_global {
            group::fence(&mut self.body.b);
        }
        match self.is_wide(scope) {
            true => self.body.note_fence(Semantics { is_narrow: !fences_global, ..self.semantics(scope, semantics) }),
            false => self.body.note_old_fence(fences_global),
        }
        Ok(())
    }

    pub(super) fn group_copy(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, _, to, from, count, stride, event] = inst.first()?;
        let (to, element) = self.pointer(to)?;
        let (from, _) = self.pointer(from)?;
        let count = self.integer(count, Type::I64, false)?;
        let stride = self.integer(stride, Type::I64, false)?;
        let event = self.operand(event)?.parts;
        group::copy(&mut self.body, [to, from], [count, stride], &self.module.types.extent(element)?, &event)
    }
}
