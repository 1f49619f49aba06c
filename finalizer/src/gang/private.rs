//! The private memory of a gang's lanes.

use super::Layout;
use crate::analysis::Alignments;
use crate::ir::{Function, Leaf, Op, Rewrite, Segment, Type, Value};
use crate::lower::frame::Frame;

/// Puts the private segments of a gang's lanes into one block of memory.
///
/// If nothing can tell, they are interleaved, so that the same element in each lane makes one contiguous vector.
pub fn share_private(f: &mut Function, frame: &Frame, layout: Layout) {
    // A function that is called lane by lane needs to know the lane's work-item.
    f.rewrite(|b, value| {
        if b.f[value].kind.is_call() {
            let ids = [0, 1, 2].map(|dimension| b.leaf(Leaf::LocalId(dimension), Type::I32));
            let base = b.leaf(Leaf::PrivateBase, Type::I64);
            b.f.insts[value].args.extend(ids.into_iter().chain([base]));
        }
        Rewrite::Keep
    });
    let granule = interleaving(f, frame);
    let size = if frame.has_stack { Leaf::PrivateSegmentSize } else { Leaf::Const(frame.private_size.into()) };
    let size = f.leaf(size, Type::I32);
    f.rewrite(|b, value| {
        let Some(access) = b.f[value].kind.access().filter(|access| access.segment == Segment::Private) else {
            return Rewrite::Keep;
        };
        let mut offset = b.f[value].args[1];
        if let Some(granule) = granule {
            let within =
                b.imm(Op::And, offset, if access.width.bytes() < granule { u64::from(granule - 1) } else { 0 });
            let start = b.op(Op::Sub, [offset, within]);
            let lanes = b.constant(Type::I32, layout.size().into());
            offset = b.multiply_add(start, lanes, within);
        }
        let lane = b.leaf(Leaf::Lane, Type::I32);
        let apart = granule.map_or(size, |bytes| b.constant(Type::I32, bytes.into()));
        let own = b.op(Op::Mul, [lane, apart]);
        let place = [b.leaf(Leaf::GangPrivate, Type::I64), b.op(Op::Add, [own, offset])];
        b.f.insts[value].args[..2].copy_from_slice(&place);
        Rewrite::Keep
    });
    f.map_leaves(|b, leaf| {
        (leaf == Leaf::PrivateBase).then(|| {
            let start = b.leaf(Leaf::GangPrivate, Type::I64);
            let lane = b.leaf(Leaf::Lane, Type::I32);
            let [lane, size] = [lane, size].map(|value| b.resize(Type::I64, value, false));
            b.multiply_add(lane, size, start)
        })
    });
}

/// The size of the pieces in which lanes can take turns. That is possible if no flat address is taken, and every access
/// is sure to be aligned: one that is not would run on into the next lane's piece.
fn interleaving(f: &Function, frame: &Frame) -> Option<u32> {
    let order = f.reachable();
    let private = |value: Value| {
        let access = f[value].kind.access().filter(|access| access.segment == Segment::Private)?;
        Some((f[value].args[1], access.width.bytes()))
    };
    let accesses = Vec::from_iter(f.instructions(&order).filter_map(private));
    let is_base = |value: &Value| f.as_leaf(*value) == Some(Leaf::PrivateBase);
    if order.iter().flat_map(|&block| f.uses(block)).filter(is_base).count() != accesses.len() {
        return None;
    }
    let granule = accesses.iter().map(|&(_, size)| size).max()?;
    let alignments = Alignments::new(f);
    let is_aligned = accesses.iter().all(|&(offset, size)| alignments.is_multiple(offset, size));
    (is_aligned && (frame.has_stack || frame.private_size.is_multiple_of(granule))).then_some(granule)
}
