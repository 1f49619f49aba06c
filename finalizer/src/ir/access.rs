//! What an instruction says of the memory that it reaches.

use super::{Claims, Form, Object, Type};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Segment {
    /// Any of the others.
    Flat,
    Global,
    /// Memory that does not change while the kernel runs.
    Constant,
    Group,
    Private,
}

impl Segment {
    /// Whether it is sure to belong to one work-group, and so to the thread that runs that.
    pub fn is_own(self) -> bool {
        matches!(self, Segment::Group | Segment::Private)
    }
}

/// How much of a value is in memory. A narrow one is an `I32` outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Width {
    U8,
    S8,
    U16,
    S16,
    Word,
    Double,
}

impl Width {
    pub fn bytes(self) -> u32 {
        match self {
            Width::U8 | Width::S8 => 1,
            Width::U16 | Width::S16 => 2,
            Width::Word => 4,
            Width::Double => 8,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Width::S8 | Width::S16)
    }

    pub fn unsigned(self) -> Width {
        match self {
            Width::S8 => Width::U8,
            Width::S16 => Width::U16,
            Width::U8 | Width::U16 | Width::Word | Width::Double => self,
        }
    }

    /// The integer type that holds it.
    pub fn ty(self) -> Type {
        if self == Width::Double { Type::I64 } else { Type::I32 }
    }
}

/// A memory access at `base + extend(index) * scale`, with a 64-bit base and a 32-bit index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub segment: Segment,
    pub width: Width,
    pub extend: Extend,
    pub scale: i64,
    pub origin: Origin,
    pub form: Form,
    /// Whether a gather or a scatter is a call of a helper, which is slower but takes the C compiler less time.
    pub is_outlined: bool,
    pub claims: Claims,
}

impl Access {
    /// An access of which nothing has been found out or chosen yet.
    pub fn new(segment: Segment, width: Width) -> Access {
        Access {
            segment,
            width,
            extend: Extend::Offset,
            scale: 1,
            origin: Origin::Unknown,
            form: Form::Scalar,
            is_outlined: false,
            claims: Claims::default(),
        }
    }

    pub fn with(self, claims: Claims) -> Access {
        Access { claims, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Extend {
    Sign,
    Zero,
    /// By sign, and a valid index is too small for its neighbours to wrap around: an offset in a small segment.
    Offset,
}

/// What an address was derived from. An access stays inside the memory of its origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    Unknown,
    /// One of the kernel's pointers to global or constant memory, which are numbered from 0.
    Buffer(u32),
    /// The same with `restrict`.
    Restricted(u32),
    /// The kernel's pointer to group memory at this kernarg offset.
    GroupArgument(u32),
    Variable(u32),
    Object(Object),
}
