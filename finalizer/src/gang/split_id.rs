//! Shows the shape analysis what a kernel gets when it splits its local ID, as in `id / 32` and `id % 32`.
//!
//! A gang starts at a multiple of its width. If the divisor is one too, the quotient is that of the gang's first work-item
//! in all lanes, and the remainder rises by one from lane to lane.

use super::Layout;
use crate::ir::{Function, Leaf, Op, Rewrite, Type, Value};

/// For a body whose gangs start at such multiples.
pub fn split_local_id(f: &mut Function, layout: Layout) {
    if layout.rows > 1 {
        return;
    }
    f.rewrite(|b, value| {
        let Some(split) = Split::of(b.f, value).filter(|split| split.run >= layout.width().into()) else {
            return Rewrite::Keep;
        };
        let ty = b.ty(value);
        let id = b.leaf(Leaf::LocalId(0), Type::I32);
        let lane = b.leaf(Leaf::Lane, Type::I32);
        let first = b.op(Op::Sub, [id, lane]);
        let [first, lane] = [first, lane].map(|narrow| b.resize(ty, narrow, false));
        let shared = b.op(split.op, [first, split.constant]);
        Rewrite::Replace(if split.keeps_lane { b.op(Op::Add, [shared, lane]) } else { shared })
    });
}

/// The widest gang for which all the splits that a vector gains from are still simple.
pub fn widest_gang(f: &Function, lanes: u32) -> Option<u32> {
    let runs = f
        .instructions(&f.reachable())
        .filter_map(|value| u32::try_from(Split::of(f, value)?.run).ok())
        .collect::<Vec<_>>();
    runs.into_iter().filter(|&run| run >= lanes).min()
}

/// An operation on the local ID in x and a constant.
struct Split {
    op: Op,
    constant: Value,
    /// A power of two. In each aligned run of so many IDs, the result is one value or rises with the ID.
    run: u64,
    keeps_lane: bool,
}

impl Split {
    fn of(f: &Function, value: Value) -> Option<Split> {
        let (op, &[operand, constant]) = f.as_op(value)? else { return None };
        let id = if let Some((Op::ZExt | Op::SExt, &[narrow])) = f.as_op(operand) { narrow } else { operand };
        let bits = f.as_const(constant).filter(|_| f.as_leaf(id) == Some(Leaf::LocalId(0)))?;
        let (exponent, keeps_lane) = match op {
            Op::UShr | Op::SShr if bits < 32 => (bits as u32, false),
            Op::And if bits % 2 == 1 => (bits.trailing_ones(), true),
            Op::And | Op::UDivConst | Op::SDivConst => (bits.trailing_zeros(), false),
            _ => return None,
        };
        Some(Split { op, constant, run: 1 << exponent.min(32), keeps_lane })
    }
}
