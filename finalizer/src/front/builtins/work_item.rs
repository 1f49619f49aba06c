//! A work-item's place in the range.
//!
//! A launch has sizes of 32 bits, so a longer range runs in slices. The answers here add what the other slices account
//! for. In the code for ordinary launches those terms are zero, and fold away.

use crate::ir::{Builder, Leaf, Op, SliceField, Type, Value, Width};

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
            let first = b.leaf(Leaf::Slice(SliceField::FirstItem, dimension), Type::I64);
            let start = b.op(Op::Add, [offset, first]);
            b.op(Op::Add, [id, start])
        }
        Query::GlobalOffset => b.leaf(Leaf::Kernarg(8 * dimension as u32, Width::Double), Type::I64),
        Query::GlobalSize => in_whole_range(b, Leaf::GridSize, SliceField::OtherItems, dimension),
        Query::LocalId => extended(b, Leaf::LocalId(dimension)),
        Query::LocalSize => extended(b, Leaf::GroupExtent(dimension)),
        Query::EnqueuedLocalSize => extended(b, Leaf::GroupSize(dimension)),
        Query::GroupId => in_whole_range(b, Leaf::GroupId, SliceField::FirstGroup, dimension),
        Query::GroupCount => in_whole_range(b, Leaf::GroupCount, SliceField::OtherGroups, dimension),
    }
}

/// In 32 bits.
pub fn dimensions(b: &mut Builder) -> Value {
    b.leaf(Leaf::Dimensions, Type::I32)
}

/// In 64 bits.
pub fn global_linear_id(b: &mut Builder) -> Value {
    let [x, y, z] = [0, 1, 2].map(|dimension| in_whole_range(b, Leaf::AbsoluteId, SliceField::FirstItem, dimension));
    let width = answer(b, Query::GlobalSize, 0);
    let height = answer(b, Query::GlobalSize, 1);
    let row = b.multiply_add(z, height, y);
    b.multiply_add(row, width, x)
}

/// In 32 bits.
pub fn local_linear_id(b: &mut Builder) -> Value {
    b.flattened(Type::I32, Leaf::LocalId, Leaf::GroupExtent)
}

fn extended(b: &mut Builder, leaf: Leaf) -> Value {
    let narrow = b.leaf(leaf, Type::I32);
    b.resize(Type::I64, narrow, false)
}

/// An ID or a size in this launch, and the `rest` that the range's other slices add to it.
fn in_whole_range(b: &mut Builder, own: fn(usize) -> Leaf, rest: SliceField, dimension: usize) -> Value {
    let own = extended(b, own(dimension));
    let rest = b.leaf(Leaf::Slice(rest, dimension), Type::I64);
    b.op(Op::Add, [own, rest])
}
