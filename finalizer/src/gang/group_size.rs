//! What follows from knowing the work-group's size.
//!
//! Tiled kernels flatten their local IDs and take the number apart again with `/` and `%`. Where the tile is no narrower
//! than the group, that leaves x out of the quotient, and accesses stay contiguous.

use crate::ir::{Builder, Function, Leaf, Op, Rewrite, Type, Value};
use crate::opt::simplify::simplify;

const MAX_DEPTH: u32 = 6;

pub fn fix_group_size(f: &mut Function, size: [u32; 3]) {
    f.map_leaves(|b, leaf| match leaf {
        Leaf::GroupSize(axis) => Some(b.constant(Type::I32, size[axis].into())),
        Leaf::LocalId(axis) if size[axis] == 1 => Some(b.constant(Type::I32, 0)),
        _ => None,
    });
    simplify(f);
    f.rewrite(|b, value| divide(b, value, size).map_or(Rewrite::Keep, Rewrite::Replace));
}

/// For a body that takes only whole work-groups of that size.
pub fn fix_group_extent(f: &mut Function, size: [u32; 3]) {
    f.map_leaves(|b, leaf| {
        if let Leaf::GroupExtent(axis) = leaf { Some(b.constant(Type::I32, size[axis].into())) } else { None }
    });
    fix_group_size(f, size);
}

/// A better form of a quotient or a remainder by a power of two, if its dividend is made of local IDs.
fn divide(b: &mut Builder, value: Value, size: [u32; 3]) -> Option<Value> {
    let (op, &[dividend, constant]) = b.f.as_op(value)? else { return None };
    let constant = b.f.as_const(constant).filter(|&constant| constant < 1 << 31)?;
    let bits = match op {
        Op::SDivConst if constant.is_power_of_two() => constant.ilog2(),
        Op::UShr | Op::SShr => constant as u32,
        Op::And if (constant + 1).is_power_of_two() => constant.count_ones(),
        _ => return None,
    };
    let most = largest(b.f, dividend, size, MAX_DEPTH)?;
    let zero = b.constant(b.ty(value), 0);
    // The low term changes no bit of the high one, and none of the quotient.
    let is_below = |[low, high]: &[Value; 2]| {
        largest(b.f, *low, size, MAX_DEPTH).is_some_and(|most| most >> bits.min(b.f.trailing_zeros(*high)) == 0)
    };
    let [low, high] = match b.f.as_op(dividend) {
        _ if most >> bits == 0 => [dividend, zero],
        Some((Op::Add, &[x, y])) => [[x, y], [y, x]].into_iter().find(is_below).unwrap_or([zero, dividend]),
        _ => [zero, dividend],
    };
    if op != Op::And {
        return Some(b.imm(Op::UShr, high, bits.into()));
    }
    let rest = b.imm(Op::And, high, constant);
    Some(b.op(Op::Add, [low, rest]))
}

/// A bound below 2^31 on an integer that is not negative.
fn largest(f: &Function, value: Value, size: [u32; 3], depth: u32) -> Option<u64> {
    let of = |arg| largest(f, arg, size, depth - 1);
    let most = match (f.as_leaf(value), f.as_op(value).filter(|_| depth > 0)) {
        (Some(Leaf::Const(bits)), _) => bits,
        (Some(Leaf::LocalId(axis)), _) => u64::from(size[axis]).checked_sub(1)?,
        (_, Some((Op::Add, &[a, b]))) => of(a)? + of(b)?,
        (_, Some((Op::Mul, &[a, b]))) => of(a)? * of(b)?,
        (_, Some((Op::Shl, &[a, by]))) => of(a)? << f.as_const(by).filter(|&by| by < 32)?,
        (_, Some((Op::SExt | Op::ZExt | Op::Trunc, &[a]))) => of(a)?,
        _ => return None,
    };
    (f[value].ty.is_int() && most < 1 << 31).then_some(most)
}
