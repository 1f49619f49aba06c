//! A work-item's place in the grid, and what the work-items of a group do together.

use super::Parts;
use super::body::Body;
use crate::Result;
use crate::front::builtins::work_item::{self, Query};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, unsupported};
use crate::ir::{Kind, Leaf, Op, Scope, Segment, Type, Value};
use ::spirv::{BuiltIn, MemorySemantics};

impl Body<'_, '_> {
    /// The value `id` that is loaded from a built-in variable.
    pub fn built_in(&mut self, built_in: BuiltIn, ty: Id, id: Id) -> Result<Parts> {
        let b = &mut self.b;
        let mut each = |query: Query| ((0..3).map(|axis| work_item::answer(b, query, axis)).collect(), query.beyond());
        let (parts, beyond): (Parts, u64) = match built_in {
            BuiltIn::GlobalInvocationId => each(Query::GlobalId),
            BuiltIn::GlobalOffset => each(Query::GlobalOffset),
            BuiltIn::LocalInvocationId => each(Query::LocalId),
            BuiltIn::WorkgroupId => each(Query::GroupId),
            BuiltIn::GlobalSize => each(Query::GlobalSize),
            BuiltIn::NumWorkgroups => each(Query::GroupCount),
            BuiltIn::WorkgroupSize => each(Query::LocalSize),
            BuiltIn::EnqueuedWorkgroupSize => each(Query::EnqueuedLocalSize),
            BuiltIn::WorkDim => (Parts::from_elem(work_item::dimensions(b), 1), 0),
            BuiltIn::GlobalLinearId => (Parts::from_elem(work_item::global_linear_id(b), 1), 0),
            BuiltIn::LocalInvocationIndex => (Parts::from_elem(work_item::local_linear_id(b), 1), 0),
            other => return unsupported(&format!("the built-in variable {other:?}")),
        };
        self.beyond.insert(id, beyond);
        let ty = self.module.types.element(ty)?.ty();
        Ok(parts.into_iter().map(|part: Value| self.b.resize(ty, part, false)).collect())
    }

    /// Barriers, fences, and the wait for a group's copies.
    pub fn synchronize(&mut self, inst: &Instruction) -> Result<()> {
        let is_wide =
            |scope: Id| self.module.literal(scope).map_or(true, |scope| scope <= ::spirv::Scope::Device as u64);
        let is_for_all = match inst.opcode {
            Opcode::ControlBarrier => is_wide(inst.first::<3>()?[1]),
            // `mem_fence` has the scope of a work-group, yet programs rely on it between groups.
            Opcode::MemoryBarrier => self.may_have(inst.first::<2>()?[1], MemorySemantics::CROSS_WORKGROUP_MEMORY),
            _ => false,
        };
        if is_for_all {
            self.b.effect(Kind::Fence(Scope::System), &[]);
        }
        // A sub-group is one work-item.
        let is_alone = self.module.literal(inst.first::<1>()?[0]) == Ok(::spirv::Scope::Subgroup as u64);
        if inst.opcode != Opcode::MemoryBarrier && !is_alone {
            self.b.barrier(self.checks().then(|| self.number()));
        }
        Ok(())
    }

    /// The work-items share out the elements, so waiting for a copy is a barrier.
    pub fn group_copy(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, _, to, from, count, stride, event] = inst.first()?;
        let ((to, ty), (from, _), event) = (self.pointer(to)?, self.pointer(from)?, self.operand(event)?);
        // No more elements than that fit in local memory.
        let (count, stride) = (self.integer(count, Type::I32, false)?, self.integer(stride, Type::I64, false)?);
        let (size, first) =
            (self.module.types.get(ty)?.size, self.b.flattened(Type::I32, Leaf::LocalId, Leaf::GroupExtent));
        let extent = [0, 1, 2].map(|dimension| self.b.leaf(Leaf::GroupExtent(dimension), Type::I32));
        let items = extent[1..].iter().fold(extent[0], |product, &side| self.b.op(Op::Mul, [product, side]));
        self.count_up(first, count, items, |this, index| {
            let wide = this.b.resize(Type::I64, index, true);
            let spread = this.b.op(Op::Mul, [wide, stride]);
            let [to, from] =
                [to, from].map(|at| this.advance(at, if at.segment == Segment::Group { index } else { spread }, size));
            this.copy(to, from, size, Some(ty))
        })?;
        Ok(event.parts)
    }
}
