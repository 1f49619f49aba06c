//! How a gang reaches its lanes' addresses. [`lower::forms`](crate::lower::forms) chooses, and the back end prints.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// A plain access, for each row that has an address of its own.
    Scalar,
    /// The lanes are a constant distance apart. A vector that holds several rows makes an access for each.
    Linear(Pattern),
    /// The same, after a test that the 32-bit index does not wrap around between two lanes.
    Wrapping(Pattern),
    /// The same as `Linear`, but one access serves all rows of a vector if they turn out to follow each other.
    Tile(Pattern),
    /// Of structures of `words` words, the word `field`. The fields share the loads of the whole structures.
    Field { words: u32, field: u32 },
    /// The base is the address of the first lane of a row, and the index the 64-bit distance from one lane to the next.
    Spaced,
    /// A scalar base and a vector of indexes. A likely pattern is tested for first, and then the shortcut.
    Indexed(Option<Pattern>, Shortcut),
    /// A vector of addresses. A likely pattern is tested for first.
    Pointers(Option<Pattern>),
    /// An atomic on one address, for which the lanes' operands are combined first.
    Combined,
    /// An atomic for each lane.
    LaneByLane,
}

/// A way to reach addresses that are a constant number of bytes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pattern {
    /// All lanes have one address.
    Broadcast,
    Contiguous,
    /// Contiguous, and without a mask: a store writes back what inactive lanes had. Only for a thread's own memory.
    Blended,
    /// Fields of small structures, by whole loads or stores and shuffles.
    Fields(i64),
    /// A plain access for each lane if all are active, and otherwise a gather or a scatter.
    Spaced(i64),
    /// A plain load for each lane, active or not. Only for a thread's own memory.
    SpacedUnmasked(i64),
    /// A gather or a scatter.
    Gather(i64),
}

/// A test at run time for indexes that need no gather or scatter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shortcut {
    Untested,
    /// They are one distance apart.
    EvenlySpaced,
    /// They are within one vector from the first lane's, which takes a load and a shuffle.
    Window,
    /// They are within two.
    DoubleWindow,
    /// They are unsigned but below 2^31, so that narrow elements can be gathered as words.
    Small,
}

impl Pattern {
    /// The bytes from one lane to the next, for elements of a size.
    pub fn stride(self, element: u32) -> i64 {
        match self {
            Pattern::Broadcast => 0,
            Pattern::Contiguous | Pattern::Blended => element.into(),
            Pattern::Fields(bytes)
            | Pattern::Spaced(bytes)
            | Pattern::SpacedUnmasked(bytes)
            | Pattern::Gather(bytes) => bytes,
        }
    }

    /// Whether it takes an access for each lane.
    pub fn is_by_lane(self) -> bool {
        matches!(self, Pattern::Spaced(_) | Pattern::SpacedUnmasked(_) | Pattern::Gather(_))
    }
}

impl Form {
    /// Whether it takes an access for each lane, unless a test finds something better.
    pub fn is_by_lane(self) -> bool {
        match self {
            Form::Scalar | Form::Field { .. } | Form::Combined => false,
            Form::Linear(pattern) | Form::Wrapping(pattern) | Form::Tile(pattern) => pattern.is_by_lane(),
            Form::Spaced | Form::Indexed(..) | Form::Pointers(_) | Form::LaneByLane => true,
        }
    }

    /// Whether the lanes' addresses are expected to follow a cheap pattern, although that is not certain.
    pub fn has_likely_pattern(self) -> bool {
        matches!(self, Form::Indexed(Some(_), _) | Form::Indexed(_, Shortcut::Window) | Form::Pointers(Some(_)))
    }
}
