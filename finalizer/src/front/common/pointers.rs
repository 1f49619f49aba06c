//! Pointer arithmetic, casts between segments, and the form that scalars have in memory.

use super::{Body, Pointer, Scalar};
use crate::ir::{Builder, Op, Segment, Type, Value};
use gangway_code_object::abi::MAX_ALIGNMENT;

/// As an integer, a group or private pointer is its offset less this. So null is 0, and alignment can be tested.
const SEGMENT_NULL: u64 = (1 << 32) - MAX_ALIGNMENT as u64;

fn is_offset(segment: Segment) -> bool {
    segment.bounds().is_some()
}

/// The scalar whose bits in memory are all zero.
pub fn null(b: &mut Builder, scalar: Scalar) -> Value {
    let is_moved = matches!(scalar, Scalar::Pointer(segment) if is_offset(segment));
    b.constant(scalar.ty(), if is_moved { SEGMENT_NULL } else { 0 })
}

/// The integer that stands for a scalar in memory.
pub fn to_stored(b: &mut Builder, value: Value, scalar: Scalar) -> Value {
    match scalar {
        Scalar::Bool => {
            let zero = b.constant(Type::I32, 0);
            b.select_constant(value, 1, zero)
        }
        Scalar::Pointer(segment) if is_offset(segment) => {
            let moved = b.imm(Op::Sub, value, SEGMENT_NULL);
            b.resize(Type::I64, moved, false)
        }
        Scalar::Int(_) | Scalar::Float(_) | Scalar::Pointer(_) => b.bits(value),
    }
}

pub fn from_stored(b: &mut Builder, bits: Value, scalar: Scalar) -> Value {
    match scalar {
        Scalar::Bool => {
            let is_zero = b.imm(Op::Eq, bits, 0);
            b.not(is_zero)
        }
        Scalar::Pointer(segment) if is_offset(segment) => {
            let moved = b.resize(Type::I32, bits, false);
            b.imm(Op::Add, moved, SEGMENT_NULL)
        }
        Scalar::Int(_) | Scalar::Float(_) | Scalar::Pointer(_) => b.bitcast(scalar.ty(), bits),
    }
}

impl Body<'_> {
    /// The pointer `index` times `size` bytes further on. The index is signed.
    pub fn advance(&mut self, from: Pointer, index: Value, size: u64) -> Pointer {
        let index = self.b.resize(self.b.ty(from.address), index, true);
        let way = self.b.imm(Op::Mul, index, size);
        let alignment = 1 << (u64::from(from.alignment) | size).trailing_zeros();
        Pointer { address: self.b.op(Op::Add, [from.address, way]), alignment, ..from }
    }

    /// The pointer so many bytes further on.
    pub fn offset(&mut self, from: Pointer, bytes: u64) -> Pointer {
        let alignment = 1 << (u64::from(from.alignment) | bytes).trailing_zeros();
        Pointer { address: self.b.imm(Op::Add, from.address, bytes), alignment, ..from }
    }

    /// Its address as a generic pointer.
    pub fn flat(&mut self, pointer: Pointer) -> Value {
        if !is_offset(pointer.segment) {
            return pointer.address;
        }
        let is_null = self.b.imm(Op::Eq, pointer.address, SEGMENT_NULL);
        let flat = self.b.flat_address(pointer.segment, pointer.address);
        self.b.select_constant(is_null, 0, flat)
    }

    /// Its address in another segment, into which the program knows it to point unless it is null.
    pub fn cast_pointer(&mut self, pointer: Pointer, to: Segment) -> Value {
        let flat = self.flat(pointer);
        if !is_offset(to) {
            return flat;
        }
        let is_null = self.b.imm(Op::Eq, flat, 0);
        let offset = self.b.segment_offset(to, flat);
        self.b.select_constant(is_null, SEGMENT_NULL, offset)
    }

    /// Its address in another segment if it points there, and otherwise null.
    pub fn try_cast_pointer(&mut self, pointer: Pointer, to: Segment) -> Value {
        let flat = self.flat(pointer);
        let null = null(&mut self.b, Scalar::Pointer(to));
        if is_offset(to) {
            let is_inside = self.b.is_in_segment(to, flat);
            let offset = self.b.segment_offset(to, flat);
            return self.b.select(is_inside, offset, null);
        }
        let elsewhere = [Segment::Group, Segment::Private].map(|segment| self.b.is_in_segment(segment, flat));
        let is_elsewhere = self.b.op(Op::Or, elsewhere);
        self.b.select(is_elsewhere, null, flat)
    }

    /// One of two 32-bit numbers, by whether the pointer is to group memory.
    pub fn by_memory(&mut self, pointer: Pointer, if_group: u32, otherwise: u32) -> Value {
        let flat = self.flat(pointer);
        let is_in_group = self.b.is_in_segment(Segment::Group, flat);
        let otherwise = self.b.constant(Type::I32, otherwise.into());
        self.b.select_constant(is_in_group, if_group.into(), otherwise)
    }
}
