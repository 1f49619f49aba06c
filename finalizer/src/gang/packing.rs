//! Runs work-groups of one work-item as the lanes of a gang.
//!
//! Kernels that were written for CPUs often give each work-group a loop of its own, and launch groups of one. Such a
//! work-item has its group memory to itself, so that becomes private, and its group's ID is its own.

use crate::ir::{Cfg, Function, Kind, Leaf, Op, Origin, Rewrite, Segment, Type, Value};
use crate::lower::frame::Frame;

/// The most group memory that each lane gets a copy of.
const MAX_GROUP_SIZE: u32 = 64 << 10;
const ALIGNMENT: u32 = 16;

/// Whether a kernel seems to be written for groups of one, and can be packed: it has loops and tells its groups apart, but
/// not the work-items of a group.
pub fn is_for_single_items(f: &Function, frame: &Frame) -> bool {
    let order = f.reachable();
    let accesses = Vec::from_iter(f.instructions(&order).filter_map(|value| f[value].kind.access()));
    let in_group = Vec::from_iter(accesses.iter().filter(|access| access.segment == Segment::Group));
    let is_base = |value: &Value| f.as_leaf(*value) == Some(Leaf::GroupBase);
    let shows_group_address = order.iter().flat_map(|&block| f.uses(block)).filter(is_base).count() != in_group.len();
    let has_only_own_variables = in_group.iter().all(|access| matches!(access.origin, Origin::Object(_)));
    let is_bound_to_groups = |kind: &Kind| kind.waits() || kind.is_call() || matches!(kind, Kind::Request(_));
    Cfg::new(f).has_cycles()
        && f.uses_leaf(|leaf| matches!(leaf, Leaf::GroupId(_)))
        && !f.uses_leaf(|leaf| matches!(leaf, Leaf::LocalId(_) | Leaf::GroupSegmentSize | Leaf::PrivateSegmentSize))
        && !f.contains(is_bound_to_groups)
        && !shows_group_address
        && has_only_own_variables
        && frame.group_size <= MAX_GROUP_SIZE
}

/// The agent gives the result any cut of the grid. Returns its frame.
pub fn pack_groups(f: &mut Function, frame: &Frame) -> Frame {
    let group_start = frame.private_size.next_multiple_of(ALIGNMENT);
    f.rewrite(|b, value| {
        if b.f[value].kind.access().is_some_and(|access| access.segment == Segment::Group) {
            let base = b.leaf(Leaf::PrivateBase, Type::I64);
            let offset = b.imm(Op::Add, b.f[value].args[1], group_start.into());
            let inst = &mut b.f.insts[value];
            inst.args[..2].copy_from_slice(&[base, offset]);
            inst.kind.access_mut().into_iter().for_each(|access| access.segment = Segment::Private);
        }
        Rewrite::Keep
    });
    f.map_leaves(|b, leaf| match leaf {
        Leaf::GroupId(axis) | Leaf::GroupOrigin(axis) => Some(b.leaf(Leaf::AbsoluteId(axis), Type::I32)),
        Leaf::GroupCount(axis) => Some(b.leaf(Leaf::GridSize(axis), Type::I32)),
        Leaf::GroupSize(_) | Leaf::GroupExtent(_) => Some(b.constant(Type::I32, 1)),
        _ => None,
    });
    let private_size = (group_start + frame.group_size).next_multiple_of(frame.private_alignment.max(ALIGNMENT));
    Frame { private_size, ..*frame }
}
