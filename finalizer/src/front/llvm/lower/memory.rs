//! Private variables, pointer arithmetic, loads, stores and copies.

use super::convert::{from_bits, to_bits};
use super::values::Operand;
use super::{Decoder, atomics};
use crate::Result;
use crate::error::invalid;
use crate::front::common::{Cells, Extent, Parts, Pointer, Scalar, one, repack};
use crate::front::llvm::lexer::{Lexer, Modifiers, Token};
use crate::front::llvm::types::{Aggregate, Element, Members, Type};
use crate::ir::{self, AtomicOp, Builder, Op, Value};

/// The most types that are kept for one address.
const MAX_POINTEES: usize = 8;

/// Accesses for exactly the bytes of a type that is not plain, the widest first.
fn odd_cells(ty: &Type) -> Cells {
    let mut cells = Cells::new();
    let mut offset = 0;
    while offset < ty.stored_size() {
        let bytes = 1 << (ty.stored_size() - offset).min(8).ilog2();
        cells.push((offset, Scalar::Int(8 * bytes as u32)));
        offset += bytes;
    }
    cells
}

/// The cells that a scalar or a vector has in memory, and what goes into each.
pub fn stored_form(b: &mut Builder, value: &Operand) -> Result<(Cells, Parts)> {
    if value.ty.is_plain() {
        return Ok((value.ty.cells()?, value.parts.clone()));
    }
    let cells = odd_cells(&value.ty);
    let bits = to_bits(b, value)?;
    let parts = repack(b, &bits, cells.iter().map(|(_, scalar)| scalar.bits()));
    Ok((cells, parts))
}

impl Operand {
    pub fn pointer(&self, alignment: u32) -> Result<Pointer> {
        let Type::Single(Element::Pointer(segment)) = self.ty else { return invalid("an operand is no pointer") };
        Ok(Pointer { segment, address: self.parts[0], alignment })
    }
}

/// Whether another operand follows. Attributes and metadata follow a comma too.
fn has_operand(lexer: &Lexer) -> bool {
    let mut ahead = *lexer;
    ahead.take_mark(',') && !matches!(ahead.peek(), Token::Word("align" | "addrspace") | Token::Metadata(_))
}

impl<'m> Decoder<'m, '_> {
    pub(super) fn note_pointee(&mut self, address: Value, ty: &Type) {
        let known = self.pointees.entry(address).or_default();
        if known.len() < MAX_POINTEES && known.iter().all(|other| other.size() != ty.size()) {
            known.push(ty.clone());
        }
        self.note_use(ty);
    }

    fn note_use(&mut self, ty: &Type) {
        if let Type::Aggregate(_) = ty {
            self.latest_of_size.insert(ty.size(), ty.clone());
        }
    }

    pub(super) fn alloca(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let ty = self.module.read_type(lexer)?;
        let count = match has_operand(lexer) {
            true => self.next_operand(lexer)?.index(&mut self.body.b, ir::Type::I64, false)?,
            false => self.body.b.constant(ir::Type::I64, 1),
        };
        let alignment = lexer.last_modifiers().alignment(ty.alignment())?;
        // Only the first block is sure to run once in a call.
        let variable = match self.body.b.f.as_const(count).filter(|_| self.is_in_first_block) {
            Some(count) => self.body.allocate(ty.size().saturating_mul(count).min(u32::MAX.into()), alignment)?,
            None => {
                let size = self.body.b.imm(Op::Mul, count, ty.size());
                self.body.allocate_on_stack(size, alignment)
            }
        };
        self.note_pointee(variable.address, &ty);
        Ok(one(variable.address))
    }

    /// `getelementptr`. If any operand is a vector, so is the result.
    pub(super) fn element_pointer(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let pointee = self.module.read_type(lexer)?;
        let base = self.next_operand(lexer)?;
        let Element::Pointer(segment) = base.element()? else { return invalid("its base is no pointer") };
        let address_type = Scalar::Pointer(segment).ty();
        let mut indexes = Vec::<Parts>::new();
        while has_operand(lexer) {
            let integers = self.next_operand(lexer)?.integers(&mut self.body.b)?;
            indexes.push(integers.iter().map(|index| index.to_value(&mut self.body.b, address_type, true)).collect());
        }
        let count = indexes.iter().map(Parts::len).fold(base.parts.len(), usize::max);
        let mut addresses = Parts::new();
        for lane in 0..count {
            let start = Pointer { segment, address: base.parts[lane % base.parts.len()], alignment: 1 };
            let own = indexes.iter().map(|index| index[lane % index.len()]);
            addresses.push(self.follow(start, &pointee, own)?);
        }
        Ok(addresses)
    }

    /// The first index counts whole pointees, and each further one picks a member of what the last has picked.
    fn follow(&mut self, mut at: Pointer, pointee: &Type, mut indexes: impl Iterator<Item = Value>) -> Result<Value> {
        let mut ty = pointee.clone();
        self.note_use(pointee);
        if let Some(first) = indexes.next() {
            at = self.body.index(at, first, ty.size());
        }
        for index in indexes {
            if let Some(element) = sequence_element(&ty) {
                at = self.body.index(at, index, element.size());
                ty = element;
            } else if let Some(index) = self.body.b.f.as_const(index) {
                let member = ty.member(index)?;
                let is_last = ty.member(index + 1).is_err();
                at = self.body.enter_member(at, member.offset, fixed_array_size(&member.ty, is_last));
                ty = member.ty;
            } else {
                return invalid("it picks a member by a variable");
            }
        }
        if ty.parts() > 1 {
            self.note_pointee(at.address, &ty);
        }
        Ok(at.address)
    }

    pub(super) fn load(&mut self, flags: &Modifiers, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let ty = self.module.read_type(lexer)?;
        let pointer = self.next_operand(lexer)?;
        let last = lexer.last_modifiers();
        let from = self.uncast(pointer).pointer(last.alignment(ty.alignment())?)?;
        if flags.has("atomic") {
            return self
                .body
                .atomic(from, atomics::scalar(&ty)?, AtomicOp::Load, atomics::semantics(&last), &[])
                .map(one);
        }
        if flags.has("volatile") && ty.is_plain() {
            return self.body.load_volatile(from, &ty.cells()?);
        }
        let parts = self.load_value(from, &ty)?;
        let variable = self.pointees.get(&from.address).and_then(|types| types.first());
        if let (Some(Type::Single(Element::Float(_))), Type::Single(Element::Int(_))) = (variable, ty) {
            self.punned.insert(parts[0]);
        }
        Ok(parts)
    }

    fn load_value(&mut self, from: Pointer, ty: &Type) -> Result<Parts> {
        let cells = ty.cells()?;
        if ty.is_plain() {
            return Ok(self.body.load(from, &cells));
        }
        if let Type::Aggregate(_) = ty {
            let mut parts = Parts::new();
            for member in ty.members() {
                let at = self.body.offset(from, member.offset);
                parts.extend(self.load_value(at, &member.ty)?);
            }
            return Ok(parts);
        }
        let cells = odd_cells(ty);
        let bits =
            self.body.load(from, &cells).into_iter().zip(cells.iter().map(|(_, scalar)| scalar.bits())).collect();
        from_bits(&mut self.body.b, &bits, ty)
    }

    pub(super) fn store(&mut self, flags: &Modifiers, lexer: &mut Lexer<'m>) -> Result<()> {
        let value = self.operand(lexer)?;
        let pointer = self.next_operand(lexer)?;
        let last = lexer.last_modifiers();
        let to = self.uncast(pointer).pointer(last.alignment(value.ty.alignment())?)?;
        if flags.has("atomic") {
            let scalar = atomics::scalar(&value.ty)?;
            return self.body.atomic(to, scalar, AtomicOp::Store, atomics::semantics(&last), &value.parts).map(drop);
        }
        self.store_value(to, &value)
    }

    fn store_value(&mut self, to: Pointer, value: &Operand) -> Result<()> {
        if value.ty.is_plain() || !matches!(value.ty, Type::Aggregate(_)) {
            let (cells, parts) = stored_form(&mut self.body.b, value)?;
            return self.body.store(to, &cells, &parts);
        }
        for member in value.ty.members() {
            let parts = value.parts[member.first_part as usize..][..member.ty.parts() as usize].into();
            let at = self.body.offset(to, member.offset);
            self.store_value(at, &Operand { ty: member.ty, parts })?;
        }
        Ok(())
    }

    /// `llvm.memcpy`, and `llvm.memmove` if the runs may overlap.
    pub(super) fn copy(&mut self, to: Pointer, from: Pointer, size: Value, may_overlap: bool) -> Result<()> {
        match self.body.b.f.as_const(size).map(|size| self.extent(size, &[to, from])) {
            Some(extent) if !may_overlap || extent.is_moved_at_once(to.alignment) => self.body.copy(to, from, &extent),
            _ if may_overlap => self.body.copy_overlapping(to, from, size),
            _ => self.body.copy_units(to, from, size, Scalar::Int(8)),
        }
    }

    /// `llvm.memset`
    pub(super) fn fill(&mut self, to: Pointer, byte: Value, size: Value) -> Result<()> {
        match self.body.b.f.as_const(size) {
            Some(size) => self.body.fill(to, byte, &self.extent(size, &[to])),
            None => self.body.fill_units(to, byte, size, Scalar::Int(8)),
        }
    }

    /// Pointers have no types, so this is a guess: what is known to lie at either end, or else a type of that size which
    /// the function or the module uses. A wrong one still moves every byte, but keeps a variable in memory.
    pub(super) fn extent(&self, size: u64, ends: &[Pointer]) -> Extent {
        let known = ends.iter().filter_map(|end| self.pointees.get(&end.address)).flatten();
        let tightest = known.filter(|ty| ty.size() >= size).min_by_key(|ty| ty.size());
        let alike = || {
            let structures = self.module.structures_of_size(size);
            structures.iter().find(|ty| ty.alignment() == ends[0].alignment).or(structures.first())
        };
        tightest
            .or(self.latest_of_size.get(&size))
            .or_else(alike)
            .map_or(Extent { size, cells: None }, |ty| ty.extent(size))
    }
}

/// That of a structure's member which is an array. One of a single element at the end may stand for any length.
fn fixed_array_size(ty: &Type, is_last: bool) -> Option<u64> {
    let element = sequence_element(ty).filter(|_| matches!(ty, Type::Aggregate(_)))?;
    Some(ty.size()).filter(|&size| size > if is_last { element.size() } else { 0 })
}

/// The type of an array's or a vector's elements.
fn sequence_element(ty: &Type) -> Option<Type> {
    match ty {
        Type::Vector(element, _) => Some(Type::Single(*element)),
        Type::Aggregate(aggregate) => match &**aggregate {
            Aggregate { members: Members::Array(element, _), .. } => Some(element.clone()),
            Aggregate { members: Members::Struct(_), .. } => None,
        },
        Type::Void | Type::Single(_) => None,
    }
}
