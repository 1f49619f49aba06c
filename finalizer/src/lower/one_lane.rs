//! Answers with scalars whether a gang holds the one work-item that a test such as `id == 0` picks.
//!
//! Most gangs do not, and then never compute the test's mask.

use crate::analysis::Shapes;
use crate::gang::Layout;
use crate::ir::{Function, Kind, Op, Rewrite};

/// For a linearized region with one row in each vector.
pub fn test_ranges(f: &mut Function, shapes: &Shapes, layout: Layout) {
    f.rewrite(|b, value| {
        let (Kind::Any, &[mask]) = (b.f[value].kind, b.f[value].args.as_slice()) else { return Rewrite::Keep };
        let Some((Op::Eq, &[left, right])) = b.f.as_op(mask) else { return Rewrite::Keep };
        let (rising, wanted) = if shapes[right].is_flat() { (left, right) } else { (right, left) };
        if shapes[rising].linear() != Some(1) || !shapes[wanted].is_flat() {
            return Rewrite::Keep;
        }
        let first = b.push(Kind::FirstLane, b.ty(rising), &[rising]);
        let distance = b.op(Op::Sub, [wanted, first]);
        b.f.insts[value].args[0] = b.imm(Op::ULt, distance, layout.width().into());
        Rewrite::Keep
    });
}
