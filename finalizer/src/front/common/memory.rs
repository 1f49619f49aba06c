//! Private variables, loads and stores.

use super::{Body, Cells, Parts, Scalar, from_stored, repack_evenly, to_stored};
use crate::Result;
use crate::error::invalid;
use crate::ir::{Access, AtomicOp, Kind, Leaf, Op, Segment, Semantics, Type, Value};
use gangway_code_object::abi::Request;
use gangway_code_object::probe::mark;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub segment: Segment,
    pub address: Value,
    /// What the address is said to be a multiple of.
    pub alignment: u32,
}

impl Pointer {
    pub fn private(address: Value, alignment: u32) -> Pointer {
        Pointer { segment: Segment::Private, address, alignment }
    }
}

/// Narrow elements are best moved as whole words. Private ones may become values, which takes accesses of one width.
fn as_words(at: Pointer, cells: &Cells) -> Option<Cells> {
    let &(_, scalar @ (Scalar::Int(..32) | Scalar::Float(..32))) = cells.first()? else { return None };
    let count = cells.len() as u64;
    let bytes = scalar.bytes() * count;
    let fits = at.segment != Segment::Private && bytes.is_multiple_of(4) && *cells == scalar.row(count);
    fits.then(|| Scalar::Int(32).row(bytes / 4))
}

/// For an access of the finalizer's own. A checked run follows all private memory anyway.
fn own_marks(at: Pointer) -> Option<u16> {
    (at.segment == Segment::Group).then_some(mark::COLLECTS)
}

impl Body<'_> {
    /// A new private variable.
    pub fn allocate(&mut self, size: u64, alignment: u32) -> Result<Pointer> {
        let object = self.lowering.object(Segment::Private, size, alignment)?;
        Ok(Pointer::private(self.b.leaf(object, Type::I32), alignment))
    }

    /// A variable in group memory that all share who ask for this purpose and size.
    pub fn shared_scratch(&mut self, purpose: &'static str, size: u64) -> Result<Pointer> {
        let alignment = size.min(64) as u32;
        let object = match self.lowering.scratch.get(&(purpose, size)) {
            Some(&object) => object,
            None => self.lowering.object(Segment::Group, size, alignment)?,
        };
        self.lowering.scratch.insert((purpose, size), object);
        Ok(Pointer { segment: Segment::Group, address: self.b.leaf(object, Type::I32), alignment })
    }

    /// New private memory each time that it runs. The caller keeps its own top of the stack, so returning frees it.
    pub fn allocate_on_stack(&mut self, size: Value, alignment: u32) -> Pointer {
        let b = &mut self.b;
        let free = b.get(self.stack);
        let start = b.align_up(free, alignment);
        let wide_start = b.resize(Type::I64, start, false);
        let bounded_size = b.imm(Op::UMin, size, u32::MAX.into());
        let end = b.op(Op::Add, [wide_start, bounded_size]);
        let limit = b.leaf(Leaf::PrivateSegmentSize, Type::I32);
        let limit = b.resize(Type::I64, limit, false);
        let overflows = b.op(Op::ULt, [limit, end]);
        b.fault_if(overflows, Request::StackOverflow, bounded_size);
        let end = b.resize(Type::I32, end, false);
        b.set(self.stack, end);
        if self.options().check {
            self.b.forget(start, bounded_size);
        }
        Pointer::private(start, alignment)
    }

    /// An access `offset` bytes past a pointer, with its base and index.
    pub(super) fn access(&mut self, at: Pointer, offset: u64, scalar: Scalar) -> (Access, [Value; 2]) {
        self.b.access(at.segment, scalar.width(), at.address, offset)
    }

    /// An access of the finalizer's own, which no check is about.
    pub fn read(&mut self, from: Pointer, cells: &Cells) -> Parts {
        self.read_cells(from, cells, own_marks(from))
    }

    /// The same.
    pub fn write(&mut self, to: Pointer, cells: &Cells, parts: &[Value]) {
        self.write_cells(to, cells, parts, own_marks(to));
    }

    fn read_cells(&mut self, from: Pointer, cells: &Cells, marks: Option<u16>) -> Parts {
        if let Some(words) = as_words(from, cells) {
            let words = self.read_cells(from, &words, marks);
            return repack_evenly(&mut self.b, &words, 32, cells[0].1.bits());
        }
        let mut parts = Parts::new();
        for &(offset, scalar) in cells {
            let (access, operands) = self.access(from, offset, scalar);
            let access = marks.map_or(access, |marks| access.with(self.claims(from, offset, marks)));
            let bits = self.b.push(Kind::Load(access), scalar.width().ty(), &operands);
            parts.push(from_stored(&mut self.b, bits, scalar));
        }
        parts
    }

    fn write_cells(&mut self, to: Pointer, cells: &Cells, parts: &[Value], marks: Option<u16>) {
        if let Some(words) = as_words(to, cells) {
            let packed = repack_evenly(&mut self.b, parts, cells[0].1.bits(), 32);
            return self.write_cells(to, &words, &packed, marks);
        }
        for (&(offset, scalar), &part) in cells.iter().zip(parts) {
            let (access, [base, index]) = self.access(to, offset, scalar);
            let access = marks.map_or(access, |marks| access.with(self.claims(to, offset, marks)));
            let bits = to_stored(&mut self.b, part, scalar);
            self.b.effect(Kind::Store(access), &[base, index, bits]);
        }
    }

    /// A read of the program's.
    pub fn load(&mut self, from: Pointer, cells: &Cells) -> Parts {
        self.check_member(from, cells);
        let parts = self.read_cells(from, cells, Some(0));
        self.remember_load(from, &parts);
        parts
    }

    /// A loop may wait for another work-item to change what is volatile, so each of its scalars is read atomically.
    pub fn load_volatile(&mut self, from: Pointer, cells: &Cells) -> Result<Parts> {
        if matches!(from.segment, Segment::Private | Segment::Constant) {
            return Ok(self.load(from, cells));
        }
        let mut parts = Parts::new();
        for &(offset, scalar) in cells {
            let at = self.offset(from, offset);
            parts.push(self.load_atomically(at, scalar)?);
        }
        Ok(parts)
    }

    /// A misaligned scalar is read in aligned pieces.
    fn load_atomically(&mut self, from: Pointer, scalar: Scalar) -> Result<Value> {
        if u64::from(from.alignment) >= scalar.bytes() {
            return self.atomic(from, scalar, AtomicOp::Load, Semantics::RELAXED, &[]);
        }
        let piece = Scalar::Int(8 * from.alignment);
        let pieces = self.load_volatile(from, &piece.row(scalar.bytes() / piece.bytes()))?;
        let bits = repack_evenly(&mut self.b, &pieces, piece.bits(), scalar.bits())[0];
        Ok(from_stored(&mut self.b, bits, scalar))
    }

    /// A write of the program's.
    pub fn store(&mut self, to: Pointer, cells: &Cells, parts: &[Value]) -> Result<()> {
        self.store_with(to, cells, parts, 0)
    }

    /// The same for a part of a run of bytes, which may be padding.
    pub fn store_copy(&mut self, to: Pointer, cells: &Cells, parts: &[Value]) -> Result<()> {
        self.store_with(to, cells, parts, mark::COPIES)
    }

    fn store_with(&mut self, to: Pointer, cells: &Cells, parts: &[Value], marks: u16) -> Result<()> {
        if to.segment == Segment::Constant || cells.len() != parts.len() {
            return invalid("it writes to constant memory, or a value of another type");
        }
        let changed = self.changed_elements(to, cells, parts);
        self.check_member(to, cells);
        match changed {
            Some((cells, parts)) => self.write_cells(to, &cells, &parts, Some(marks)),
            None => self.write_cells(to, cells, parts, Some(marks)),
        }
        Ok(())
    }
}
