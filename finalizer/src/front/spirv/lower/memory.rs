//! Private variables, loads, stores and copies.

use super::{Decoder, group};
use crate::Result;
use crate::front::common::{Extent, Parts, Pointer, Scalar, one};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, invalid};
use crate::ir::{Segment, Type};
use ::spirv::MemoryAccess;

/// With the alignment that an instruction's memory operands give, if they do.
fn aligned(pointer: Pointer, operands: &[u32]) -> Pointer {
    match *operands {
        [mask, alignment, ..] if mask & MemoryAccess::ALIGNED.bits() != 0 && alignment.is_power_of_two() => {
            Pointer { alignment, ..pointer }
        }
        _ => pointer,
    }
}

impl Decoder<'_, '_> {
    /// A pointer, and the type that it points to.
    pub(super) fn pointer(&mut self, id: Id) -> Result<(Pointer, Id)> {
        let operand = self.operand(id)?;
        let (segment, pointee) = self.module.types.pointer(operand.ty)?;
        let alignment = self.module.types.get(pointee)?.alignment;
        Ok((Pointer { segment, address: operand.parts[0], alignment }, pointee))
    }

    pub(super) fn allocate(&mut self, ty: Id, alignment: Option<u32>) -> Result<Pointer> {
        let layout = self.module.types.get(ty)?;
        self.body.allocate(layout.size, layout.alignment.max(alignment.unwrap_or(1)))
    }

    pub(super) fn variable(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, id] = inst.first()?;
        let (Segment::Private, pointee) = self.module.types.pointer(ty)? else { return invalid("it is not private") };
        let variable = self.allocate(pointee, self.module.decorations(id).alignment)?;
        if self.body.options().check {
            self.body.name_variable(variable.address, self.module.debug_name(id).trim_end_matches(".addr"));
        }
        if let Some(&initializer) = inst.from(3).first() {
            self.assign(variable, pointee, initializer)?;
        }
        Ok(one(variable.address))
    }

    pub(super) fn start_lifetime(&mut self, inst: &Instruction) -> Result<()> {
        if self.body.options().check {
            let (variable, _) = self.pointer(inst.first::<1>()?[0])?;
            self.body.forget_variable(variable.address);
        }
        Ok(())
    }

    pub(super) fn load(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, id, pointer] = inst.first()?;
        if let Some(built_in) = self.module.decorations(pointer).built_in {
            self.beyond.extend(group::query(built_in).map(|query| (id, query.beyond())));
            return self.built_in(built_in, ty);
        }
        let operands = inst.from(3);
        let from = aligned(self.pointer(pointer)?.0, operands);
        let cells = self.module.types.cells(ty)?;
        let is_volatile = operands.first().is_some_and(|mask| mask & MemoryAccess::VOLATILE.bits() != 0);
        if is_volatile { self.body.load_volatile(from, &cells) } else { Ok(self.body.load(from, &cells)) }
    }

    pub(super) fn store(&mut self, inst: &Instruction) -> Result<()> {
        let [pointer, value] = inst.first()?;
        let (to, ty) = self.pointer(pointer)?;
        self.assign(aligned(to, inst.from(2)), ty, value)
    }

    fn assign(&mut self, to: Pointer, ty: Id, value: Id) -> Result<()> {
        let parts = self.operand(value)?.parts;
        let cells = self.module.types.cells(ty)?;
        match self.module.types.element(ty) {
            Ok(_) => self.body.store(to, &cells, &parts),
            Err(_) => self.body.store_copy(to, &cells, &parts),
        }
    }

    pub(super) fn copy_memory(&mut self, inst: &Instruction) -> Result<()> {
        let [target, source] = inst.first()?;
        let types = &self.module.types;
        let (to, target_type) = self.pointer(target)?;
        let (from, source_type) = self.pointer(source)?;
        let operands = inst.from(if inst.opcode == Opcode::CopyMemory { 2 } else { 3 });
        let to = aligned(to, operands);
        // A second set of memory operands is for the source.
        let from = aligned(aligned(from, operands), operands.get(2..).unwrap_or_default());
        if inst.opcode == Opcode::CopyMemory {
            return self.body.copy(to, from, &types.extent(target_type)?);
        }
        let size = self.integer(inst.first::<3>()?[2], Type::I64, false)?;
        let Some(size) = self.body.b.f.as_const(size) else {
            return self.body.copy_units(to, from, size, Scalar::Int(8));
        };
        let origin = |(id, ty): (Id, Id)| self.origins.get(&id).copied().unwrap_or(ty);
        let origins = [(target, target_type), (source, source_type)].map(origin);
        let extent = match origins.into_iter().find(|&ty| types.get(ty).is_ok_and(|ty| ty.size == size)) {
            Some(ty) => types.extent(ty)?,
            None => Extent { size, cells: None },
        };
        self.body.copy(to, from, &extent)
    }
}
