//! A work-item's place among sub-groups.
//!
//! A sub-group is a run of flattened local IDs, and a gang is one sub-group. Where the rows of a work-group are whole
//! sub-groups, gangs walk along them as in any kernel. Otherwise a body takes the work-group for one long row, and computes
//! the IDs from its place in that.

use crate::ir::{Builder, Cfg, Function, Kind, LaneOp, Leaf, Op, Rewrite, Type, Value};

/// For each function of a kernel with operations across lanes, before any pass has changed its loops.
///
/// Gives the header of each loop around such an operation an effect. Passes then neither rotate that loop nor merge it with
/// another, which would change the lanes that meet.
pub fn pin_loops(f: &mut Function) {
    let cfg = Cfg::new(f);
    let crosses = |kind: Kind| kind.crosses_lanes() || kind.is_call();
    let mut last_crossing = None;
    let mut headers = Vec::new();
    for (rank, &block) in cfg.order.iter().enumerate() {
        if f.instructions(&[block]).any(|value| crosses(f[value].kind)) {
            last_crossing = Some(rank);
        }
        headers.extend(f.successors(block).filter(|&to| Some(cfg.rank[to]) <= last_crossing));
    }
    headers.sort();
    headers.dedup();
    for header in headers {
        f.prepend(header, |b| b.converge());
    }
}

pub fn fix_size(f: &mut Function, size: u32) {
    f.map_leaves(|b, leaf| (leaf == Leaf::SubGroupSize).then(|| b.constant(Type::I32, size.into())));
}

/// For a body that takes only work-groups whose rows are whole sub-groups.
pub fn assume_whole_rows(f: &mut Function, size: u32) {
    let [lane, extent] = [Leaf::SubGroupLane, Leaf::SubGroupExtent].map(|leaf| f.leaf(leaf, Type::I32));
    f.rewrite(|b, value| match b.f.as_op(value) {
        Some((Op::ULt, sides)) if sides == [lane, extent] => Rewrite::Replace(b.constant(Type::Bool, 1)),
        _ => Rewrite::Keep,
    });
    f.map_leaves(|b, leaf| (leaf == Leaf::SubGroupExtent).then(|| b.constant(Type::I32, size.into())));
}

/// Whether a kernel needs no more of its sub-groups than that their lanes keep together. Any gang of whole ones will do.
pub fn only_converges(f: &Function) -> bool {
    !f.uses_leaf(Leaf::reveals_sub_group)
        && !f.contains(|kind| matches!(kind, Kind::Across(op) if *op != LaneOp::Converge))
}

/// For a body that takes a work-group for one row.
pub fn flatten_ids(f: &mut Function, size: u32) {
    f.map_leaves(|b, leaf| match leaf {
        Leaf::LocalId(axis) => Some(local_id(b, axis, size)),
        Leaf::AbsoluteId(axis) => {
            let terms = [b.leaf(Leaf::GroupOrigin(axis), Type::I32), local_id(b, axis, size)];
            Some(b.op(Op::Add, terms))
        }
        Leaf::SubGroupExtent => {
            let id = b.leaf(Leaf::SubGroupId, Type::I32);
            Some(extent(b, id, size))
        }
        _ => None,
    });
}

/// For the scalar path, which knows only the local IDs.
pub fn derive_from_ids(f: &mut Function, size: u32) {
    f.map_leaves(|b, leaf| {
        if !leaf.reveals_sub_group() {
            return None;
        }
        let flat = b.flattened(Type::I32, Leaf::LocalId, Leaf::GroupExtent);
        let id = b.imm(Op::UDiv, flat, size.into());
        Some(match leaf {
            Leaf::SubGroupLane => b.imm(Op::And, flat, (size - 1).into()),
            Leaf::SubGroupId => id,
            _ => extent(b, id, size),
        })
    });
}

fn extent(b: &mut Builder, id: Value, size: u32) -> Value {
    let terms = [b.group_items(), b.imm(Op::Mul, id, size.into())];
    let left = b.op(Op::Sub, terms);
    b.imm(Op::UMin, left, size.into())
}

fn local_id(b: &mut Builder, axis: usize, size: u32) -> Value {
    let id = b.leaf(Leaf::SubGroupId, Type::I32);
    let terms = [b.imm(Op::Mul, id, size.into()), b.sub_group_lane()];
    let mut rest = b.op(Op::Add, terms);
    let extents = [0, 1, 2].map(|axis| b.leaf(Leaf::GroupExtent(axis), Type::I32));
    for &extent in &extents[..axis] {
        rest = b.op(Op::UDiv, [rest, extent]);
    }
    if axis == 2 { rest } else { b.remainder(rest, extents[axis], false) }
}
