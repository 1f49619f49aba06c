//! Private variables, loads and stores.

use super::{Body, Cells, Parts, Scalar, from_stored, repack_evenly, to_stored};
use crate::Result;
use crate::error::invalid;
use crate::ir::{Access, AtomicOp, Kind, Leaf, Op, Order, Segment, Type, Value};
use gangway_code_object::abi::{Request, access};

/// The most bytes that one check covers.
const CHECKED_BYTES: u64 = 128;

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
        Pointer::private(start, alignment)
    }

    /// An access `offset` bytes past a pointer, with its base and index.
    pub(super) fn access(&mut self, at: Pointer, offset: u64, scalar: Scalar) -> (Access, [Value; 2]) {
        self.b.access(at.segment, scalar.width(), at.address, offset)
    }

    /// Does not check the access.
    pub fn read(&mut self, from: Pointer, cells: &Cells) -> Parts {
        if let Some(words) = as_words(from, cells) {
            let words = self.read(from, &words);
            return repack_evenly(&mut self.b, &words, 32, cells[0].1.bits());
        }
        let mut parts = Parts::new();
        for &(offset, scalar) in cells {
            let (access, operands) = self.access(from, offset, scalar);
            let bits = self.b.push(Kind::Load(access), scalar.width().ty(), &operands);
            parts.push(from_stored(&mut self.b, bits, scalar));
        }
        parts
    }

    /// Does not check the access.
    pub fn write(&mut self, to: Pointer, cells: &Cells, parts: &[Value]) {
        self.write_cells(to, cells, parts, false);
    }

    /// If it `is_noted`, the race detector hears of it.
    fn write_cells(&mut self, to: Pointer, cells: &Cells, parts: &[Value], is_noted: bool) {
        if let Some(words) = as_words(to, cells) {
            let packed = repack_evenly(&mut self.b, parts, cells[0].1.bits(), 32);
            return self.write_cells(to, &words, &packed, is_noted);
        }
        for (&(offset, scalar), &part) in cells.iter().zip(parts) {
            let (access, [base, index]) = self.access(to, offset, scalar);
            let bits = to_stored(&mut self.b, part, scalar);
            if is_noted {
                self.b.note_store(access, to.address, offset, bits);
            }
            self.b.effect(Kind::Store(access), &[base, index, bits]);
        }
    }

    /// In a checked run, checks an access to cells. `kind` is 0 or one of [`access`].
    pub(super) fn check(&mut self, at: Pointer, cells: &Cells, kind: u16) {
        // A whole variable is sure to be there, and can still become a value.
        let is_variable = matches!(self.b.f.as_leaf(at.address), Some(Leaf::Offset(_)));
        if !self.options().check || is_variable && at.segment == Segment::Private {
            return;
        }
        let free = self.b.get(self.stack);
        for (start, bytes) in checked_pieces(cells) {
            let address = self.b.imm(Op::Add, at.address, start);
            self.b.check_access(at.segment, address, bytes, kind, free);
        }
    }

    /// In a checked run, tells the race detector of a load.
    fn note_load(&mut self, at: Pointer, cells: &Cells) {
        if !self.options().check {
            return;
        }
        for (start, bytes) in checked_pieces(cells) {
            let address = self.b.imm(Op::Add, at.address, start);
            self.b.note_access(at.segment, address, bytes, 0);
        }
    }

    /// A read of the program's.
    pub fn load(&mut self, from: Pointer, cells: &Cells) -> Parts {
        self.check(from, cells, 0);
        self.note_load(from, cells);
        self.read(from, cells)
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
            return self.atomic(from, scalar, AtomicOp::Load, Order::Relaxed, &[]);
        }
        let piece = Scalar::Int(8 * from.alignment);
        let pieces = self.load_volatile(from, &piece.row(scalar.bytes() / piece.bytes()))?;
        let bits = repack_evenly(&mut self.b, &pieces, piece.bits(), scalar.bits())[0];
        Ok(from_stored(&mut self.b, bits, scalar))
    }

    /// A write of the program's.
    pub fn store(&mut self, to: Pointer, cells: &Cells, parts: &[Value]) -> Result<()> {
        if to.segment == Segment::Constant || cells.len() != parts.len() {
            return invalid("it writes to constant memory, or a value of another type");
        }
        self.check(to, cells, access::STORE);
        self.write_cells(to, cells, parts, self.options().check);
        Ok(())
    }
}

/// The start and the size of each piece in which a checked run reports an access to cells.
fn checked_pieces(cells: &Cells) -> impl Iterator<Item = (u64, u32)> + use<> {
    let end = cells.last().map_or(0, |&(offset, scalar)| offset + scalar.bytes());
    (0..end).step_by(CHECKED_BYTES as usize).map(move |start| (start, (end - start).min(CHECKED_BYTES) as u32))
}
