//! The scalars that values are taken apart into.

use crate::ir::{Segment, Type, Value, Width};
use smallvec::SmallVec;

/// The most scalars in a value.
pub const MAX_PARTS: u64 = 1 << 14;

/// The scalars of a value, in the order of its type's cells.
pub type Parts = SmallVec<[Value; 4]>;

/// Scalars, each with its offset.
pub type Cells = SmallVec<[(u64, Scalar); 4]>;

/// The parts of a scalar value.
pub fn one(value: Value) -> Parts {
    Parts::from_elem(value, 1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    /// Of this many bits, up to 64. It is extended with zeros to the width of its IR type.
    Int(u32),
    /// A half is kept as its bits.
    Float(u32),
    /// One to group or private memory is an offset in its segment.
    Pointer(Segment),
}

impl Scalar {
    /// An `event_t` says nothing. It has the type that it has in older LLVM IR, so that all modules agree on it.
    pub const EVENT: Scalar = Scalar::Pointer(Segment::Private);

    pub fn ty(self) -> Type {
        match self {
            Scalar::Bool => Type::Bool,
            Scalar::Float(32) => Type::F32,
            Scalar::Float(64) => Type::F64,
            Scalar::Int(..=32) | Scalar::Float(_) | Scalar::Pointer(Segment::Group | Segment::Private) => Type::I32,
            Scalar::Int(_) | Scalar::Pointer(Segment::Flat | Segment::Global | Segment::Constant) => Type::I64,
        }
    }

    /// In memory.
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Bool => 8,
            Scalar::Int(bits) | Scalar::Float(bits) => bits,
            Scalar::Pointer(_) => 64,
        }
    }

    /// The bytes of the narrowest access that holds it.
    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8).next_power_of_two().into()
    }

    pub fn width(self) -> Width {
        [Width::U8, Width::U16, Width::Word, Width::Double][self.bytes().ilog2() as usize]
    }

    /// `count` of them side by side.
    pub fn row(self, count: u64) -> Cells {
        (0..count).map(|index| (index * self.bytes(), self)).collect()
    }
}

/// The type of a scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub scalar: Scalar,
    pub length: u64,
}

impl Row {
    /// In memory, where a vector of three takes the room of four.
    pub fn size(self) -> u64 {
        self.scalar.bytes() * self.length.next_power_of_two()
    }
}
