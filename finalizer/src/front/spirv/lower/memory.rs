//! Private variables, loads, stores and copies.

use super::Parts;
use super::body::Body;
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::types::{Cells, Scalar};
use crate::front::spirv::{Id, invalid};
use crate::ir::{Access, AtomicOp, Kind, Leaf, Op, Order, Segment, Type, Value};
use ::spirv::MemoryAccess;
use gangway_code_object::abi::access;

/// A copy of up to this many scalars has no loop, so that its variables can become values.
const MAX_UNROLLED: u64 = 256;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub segment: Segment,
    pub address: Value,
    /// What the address is a multiple of.
    pub alignment: u32,
}

impl Pointer {
    pub fn private(address: Value, alignment: u32) -> Pointer {
        Pointer { segment: Segment::Private, address, alignment }
    }

    /// With the alignment that an instruction's memory operands give, if they do.
    fn with(self, operands: &[u32]) -> Pointer {
        match *operands {
            [mask, alignment, ..] if mask & MemoryAccess::ALIGNED.bits() != 0 && alignment.is_power_of_two() => {
                Pointer { alignment, ..self }
            }
            _ => self,
        }
    }
}

/// `count` scalars side by side.
pub fn row(scalar: Scalar, count: u64) -> Cells {
    (0..count).map(|index| (index * scalar.bytes(), scalar)).collect()
}

/// Narrow elements are best moved as whole words. Private ones may become values, which takes accesses of one width.
fn as_words(from: Pointer, cells: &Cells) -> Option<Cells> {
    let &(_, scalar @ (Scalar::Int(..32) | Scalar::Float(..32))) = cells.first()? else { return None };
    let bytes = scalar.bytes() * cells.len() as u64;
    let fits = from.segment != Segment::Private && bytes.is_multiple_of(4) && *cells == row(scalar, cells.len() as u64);
    fits.then(|| row(Scalar::Int(32), bytes / 4))
}

impl Body<'_, '_> {
    /// A pointer, and the type that it points to.
    pub fn pointer(&mut self, id: Id) -> Result<(Pointer, Id)> {
        let operand = self.operand(id)?;
        let (segment, pointee) = self.module.types.pointer(operand.ty)?;
        let alignment = self.module.types.get(pointee)?.alignment;
        Ok((Pointer { segment, address: operand.parts[0], alignment }, pointee))
    }

    pub fn allocate(&mut self, ty: Id, alignment: Option<u32>) -> Result<Pointer> {
        let layout = self.module.types.get(ty)?;
        let alignment = layout.alignment.max(alignment.unwrap_or(1));
        let object = self.lowering.object(Segment::Private, layout.size, alignment)?;
        Ok(Pointer::private(self.b.leaf(object, Type::I32), alignment))
    }

    pub fn variable(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, id] = inst.first()?;
        let (Segment::Private, pointee) = self.module.types.pointer(ty)? else { return invalid("it is not private") };
        let variable = self.allocate(pointee, self.module.decorations(id).alignment)?;
        if let Some(&initializer) = inst.from(3).first() {
            self.assign(variable, pointee, initializer)?;
        }
        Ok(Parts::from_elem(variable.address, 1))
    }

    /// An access `offset` bytes past a pointer, with its base and index.
    pub fn access(&mut self, at: Pointer, offset: u64, scalar: Scalar) -> (Access, [Value; 2]) {
        self.b.access(at.segment, scalar.width(), at.alignment, at.address, offset)
    }

    /// Does not check the access.
    pub fn read(&mut self, from: Pointer, cells: &Cells) -> Parts {
        if let Some(words) = as_words(from, cells) {
            let words = self.read(from, &words);
            return self.repack(&words, 32, cells[0].1.bits());
        }
        let each = |&(offset, scalar): &(u64, Scalar)| {
            let (access, operands) = self.access(from, offset, scalar);
            let bits = self.b.push(Kind::Load(access), scalar.width().ty(), &operands);
            self.of_stored(bits, scalar)
        };
        cells.iter().map(each).collect()
    }

    /// Does not check the access.
    pub fn write(&mut self, to: Pointer, cells: &Cells, parts: &[Value]) {
        if let Some(words) = as_words(to, cells) {
            let packed = self.repack(parts, cells[0].1.bits(), 32);
            return self.write(to, &words, &packed);
        }
        for (&(offset, scalar), &part) in cells.iter().zip(parts) {
            let ((access, [base, index]), bits) = (self.access(to, offset, scalar), self.stored_form(part, scalar));
            self.b.effect(Kind::Store(access), &[base, index, bits]);
        }
    }

    /// In a checked run, checks an access to cells. `kind` is 0 or one of [`access`].
    pub fn check(&mut self, at: Pointer, cells: &Cells, kind: u16) {
        // A whole variable is sure to be there, and can still become a value.
        let is_variable = matches!(self.b.f.as_leaf(at.address), Some(Leaf::Offset(_)));
        if !self.checks() || is_variable && at.segment == Segment::Private {
            return;
        }
        let end = cells.last().map_or(0, |&(offset, scalar)| offset + scalar.bytes());
        for start in (0..end).step_by(128) {
            let address = self.b.imm(Op::Add, at.address, start);
            self.b.check_access(at.segment, address, (end - start).min(128) as u32, kind, self.stack);
        }
    }

    pub fn checked_read(&mut self, from: Pointer, cells: &Cells) -> Parts {
        self.check(from, cells, 0);
        self.read(from, cells)
    }

    pub fn checked_write(&mut self, to: Pointer, cells: &Cells, parts: &[Value]) -> Result<()> {
        if to.segment == Segment::Constant || cells.len() != parts.len() {
            return invalid("it writes to constant memory, or a value of another type");
        }
        self.check(to, cells, access::STORE);
        self.write(to, cells, parts);
        Ok(())
    }

    pub fn load(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, id, pointer] = inst.first()?;
        if let Some(built_in) = self.module.decorations(pointer).built_in {
            return self.built_in(built_in, ty, id);
        }
        let (from, cells) = (self.pointer(pointer)?.0.with(inst.from(3)), self.module.types.cells(ty)?);
        let is_volatile = inst.from(3).first().is_some_and(|mask| mask & MemoryAccess::VOLATILE.bits() != 0);
        match cells[..] {
            // A loop may wait for another work-group to change it.
            [(_, scalar @ (Scalar::Int(_) | Scalar::Float(_)))]
                if is_volatile
                    && matches!(from.segment, Segment::Global | Segment::Flat)
                    && u64::from(from.alignment) >= scalar.bytes() =>
            {
                Ok(Parts::from_elem(self.operate_atomically(from, scalar, AtomicOp::Load, Order::Relaxed, &[])?, 1))
            }
            _ => Ok(self.checked_read(from, &cells)),
        }
    }

    pub fn store(&mut self, inst: &Instruction) -> Result<()> {
        let [pointer, value] = inst.first()?;
        let (to, ty) = self.pointer(pointer)?;
        self.assign(to.with(inst.from(2)), ty, value)
    }

    fn assign(&mut self, to: Pointer, ty: Id, value: Id) -> Result<()> {
        let parts = self.operand(value)?.parts;
        self.checked_write(to, &self.module.types.cells(ty)?, &parts)
    }

    pub fn copy_memory(&mut self, inst: &Instruction) -> Result<()> {
        let [target, source] = inst.first()?;
        let ((to, ty), (from, other)) = (self.pointer(target)?, self.pointer(source)?);
        let operands = inst.from(if inst.opcode == Opcode::CopyMemory { 2 } else { 3 });
        let (to, from) = (to.with(operands), from.with(operands));
        // A second set of memory operands is for the source.
        let from = from.with(operands.get(2..).unwrap_or_default());
        if inst.opcode == Opcode::CopyMemory {
            return self.copy(to, from, self.module.types.get(ty)?.size, Some(ty));
        }
        let size = self.integer(inst.first::<3>()?[2], Type::I64, false)?;
        let Some(bytes) = self.b.f.as_const(size) else { return self.copy_in_loop(to, from, size, Scalar::Int(8)) };
        let origins = [(target, ty), (source, other)].map(|(id, ty)| self.origins.get(&id).copied().unwrap_or(ty));
        let typed = origins.into_iter().find(|&ty| self.module.types.get(ty).is_ok_and(|ty| ty.size == bytes));
        self.copy(to, from, bytes, typed)
    }

    /// Copies scalar by scalar if the bytes have a type, since those are the accesses that other code makes.
    pub fn copy(&mut self, to: Pointer, from: Pointer, bytes: u64, ty: Option<Id>) -> Result<()> {
        let layout = ty.map(|ty| self.module.types.get(ty)).transpose()?;
        let unit = Scalar::Int(8 << (bytes | u64::from(to.alignment) | 4).trailing_zeros());
        let cells = match ty.zip(layout) {
            Some((ty, layout)) if layout.parts <= MAX_UNROLLED => self.covering_cells(ty)?,
            _ if bytes / unit.bytes() <= MAX_UNROLLED => row(unit, bytes / unit.bytes()),
            _ => {
                let count = self.b.constant(Type::I64, bytes / unit.bytes());
                return self.copy_in_loop(to, from, count, unit);
            }
        };
        let parts = self.checked_read(from, &cells);
        self.checked_write(to, &cells, &parts)
    }

    fn copy_in_loop(&mut self, to: Pointer, from: Pointer, count: Value, unit: Scalar) -> Result<()> {
        let [first, step] = [0, 1].map(|bits| self.b.constant(Type::I64, bits));
        self.count_up(first, count, step, |this, index| {
            let [to, from] = [to, from].map(|start| this.advance(start, index, unit.bytes()));
            let parts = this.checked_read(from, &row(unit, 1));
            this.checked_write(to, &row(unit, 1), &parts)
        })
    }

    /// A loop over `first`, `first + step` and so on, below `end`.
    pub fn count_up(
        &mut self,
        first: Value,
        end: Value,
        step: Value,
        turn: impl FnOnce(&mut Self, Value) -> Result<()>,
    ) -> Result<()> {
        let (counter, [header, body, exit]) =
            (self.b.f.vars.push(self.b.ty(first)), [(); 3].map(|()| self.b.f.add_block()));
        self.b.set(counter, first);
        self.b.jump(header);
        self.b.block = header;
        let index = self.b.get(counter);
        let goes_on = self.b.op(Op::ULt, [index, end]);
        self.b.branch(goes_on, body, exit);
        self.b.block = body;
        turn(self, index)?;
        let next = self.b.op(Op::Add, [index, step]);
        self.b.set(counter, next);
        self.b.jump(header);
        self.b.block = exit;
        Ok(())
    }

    /// A type's cells as integers, and more for its padding, where a union may have data.
    pub fn covering_cells(&self, ty: Id) -> Result<Cells> {
        let (mut all, mut end, mut widest) = (Cells::new(), 0, 1);
        let cells = self.module.types.cells(ty)?.into_iter().map(|(offset, scalar)| (offset, scalar.bytes()));
        for (offset, bytes) in cells.chain([(self.module.types.get(ty)?.size, 0)]) {
            while end < offset {
                let unit = 1 << (end | widest).trailing_zeros().min((offset - end).ilog2());
                all.push((end, Scalar::Int(8 * unit as u32)));
                end += unit;
            }
            all.extend((bytes > 0).then_some((offset, Scalar::Int(8 * bytes as u32))));
            (end, widest) = (offset + bytes, bytes);
        }
        Ok(all)
    }
}
