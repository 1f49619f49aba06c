//! Guesses the size of a kernel's work-groups from its indexes.
//!
//! A kernel that is written for one size says `16 * get_group_id(0) + get_local_id(0)`, or has tiles of that width in
//! group memory. Between its barriers there is often so little to do that a body for that size is twice as fast.

use super::layout::uses_axis;
use crate::ir::{Function, Kind, Leaf, Op, Segment, Value};

/// Wider groups lose little to the loop over their gangs.
const WIDTHS: std::ops::RangeInclusive<i64> = 8..=32;
const MAX_ITEMS: u32 = 1024;
const MAX_DEPTH: u32 = 6;

/// The leaves of a sum, with their factors.
type Terms = Vec<(Leaf, i64)>;

pub fn likely_group_size(f: &Function) -> Option<[u32; 3]> {
    if !f.contains(|kind| *kind == Kind::Barrier) || !uses_axis(f, 0) || uses_axis(f, 2) {
        return None;
    }
    let order = f.reachable();
    let sums = f.instructions(&order).filter(|&value| matches!(f.as_op(value), Some((Op::Add, _))));
    let sums = Vec::from_iter(sums.map(|sum| terms(f, sum)));
    let group_step = |axis| sums.iter().find_map(|sum| ratio(sum, Leaf::GroupId(axis), Leaf::LocalId(axis)));
    let in_group = |&value: &Value| f[value].kind.access().is_some_and(|access| access.segment == Segment::Group);
    let mut offsets = f.instructions(&order).filter(in_group).map(|access| terms(f, f[access].args[1]));
    let row_of_tile = || offsets.find_map(|offset| ratio(&offset, Leaf::LocalId(1), Leaf::LocalId(0)));
    // A tile's rows may have a little padding, or a halo.
    let width = group_step(0).or_else(row_of_tile).filter(|width| WIDTHS.contains(width))?;
    let width = 1 << width.ilog2();
    let height = if uses_axis(f, 1) { group_step(1).map_or(Some(width), |step| u32::try_from(step).ok())? } else { 1 };
    (height.is_power_of_two() && height <= MAX_ITEMS / width).then_some([width, height, 1])
}

/// How many times as much one leaf of a sum counts as another.
fn ratio(sum: &Terms, large: Leaf, small: Leaf) -> Option<i64> {
    let factor = |wanted| sum.iter().find(|(leaf, _)| *leaf == wanted).map(|&(_, factor)| factor);
    factor(large)?.checked_div(factor(small)?).filter(|&ratio| ratio > 1)
}

fn terms(f: &Function, value: Value) -> Terms {
    let mut all = Terms::new();
    collect(f, value, 1, MAX_DEPTH, &mut all);
    all
}

fn collect(f: &Function, value: Value, factor: i64, depth: u32, all: &mut Terms) {
    all.extend(f.as_leaf(value).map(|leaf| (leaf, factor)));
    let Some((op, args)) = f.as_op(value).filter(|_| depth > 0) else { return };
    let mut part = |operand, times: i64| collect(f, operand, factor.wrapping_mul(times), depth - 1, all);
    match (op, f.as_signed(args[args.len() - 1])) {
        (Op::Add | Op::SExt | Op::ZExt | Op::Trunc, _) => args.iter().for_each(|&operand| part(operand, 1)),
        (Op::Mul, Some(times)) => part(args[0], times),
        (Op::Shl, Some(by @ 0..32)) => part(args[0], 1 << by),
        _ => {}
    }
}
