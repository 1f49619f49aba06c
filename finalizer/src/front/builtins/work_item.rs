//! A work-item's place in the range.

use crate::ir::{Builder, Leaf, Op, Type, Value, Width};

/// A question that has an answer for each dimension.
#[derive(Clone, Copy)]
pub enum Query {
    GlobalId,
    GlobalOffset,
    GlobalSize,
    LocalId,
    LocalSize,
    EnqueuedLocalSize,
    GroupId,
    GroupCount,
}

impl Query {
    /// The answer for a dimension past the third.
    pub fn beyond(self) -> u64 {
        match self {
            Query::GlobalId | Query::GlobalOffset | Query::LocalId | Query::GroupId => 0,
            Query::GlobalSize | Query::LocalSize | Query::EnqueuedLocalSize | Query::GroupCount => 1,
        }
    }
}

/// The answer for one of the three dimensions, in 64 bits.
pub fn answer(b: &mut Builder, query: Query, dimension: usize) -> Value {
    match query {
        Query::GlobalId => {
            let id = extended(b, Leaf::AbsoluteId(dimension));
            let offset = answer(b, Query::GlobalOffset, dimension);
            b.op(Op::Add, [id, offset])
        }
        Query::GlobalOffset => b.leaf(Leaf::Kernarg(8 * dimension as u32, Width::Double), Type::I64),
        Query::GlobalSize => extended(b, Leaf::GridSize(dimension)),
        Query::LocalId => extended(b, Leaf::LocalId(dimension)),
        Query::LocalSize => extended(b, Leaf::GroupExtent(dimension)),
        Query::EnqueuedLocalSize => extended(b, Leaf::GroupSize(dimension)),
        Query::GroupId => extended(b, Leaf::GroupId(dimension)),
        Query::GroupCount => extended(b, Leaf::GroupCount(dimension)),
    }
}

/// In 32 bits.
pub fn dimensions(b: &mut Builder) -> Value {
    b.leaf(Leaf::Dimensions, Type::I32)
}

/// In 64 bits.
pub fn global_linear_id(b: &mut Builder) -> Value {
    b.flattened(Type::I64, Leaf::AbsoluteId, Leaf::GridSize)
}

/// In 32 bits.
pub fn local_linear_id(b: &mut Builder) -> Value {
    b.flattened(Type::I32, Leaf::LocalId, Leaf::GroupExtent)
}

fn extended(b: &mut Builder, leaf: Leaf) -> Value {
    let narrow = b.leaf(leaf, Type::I32);
    b.resize(Type::I64, narrow, false)
}
