//! Lets the lanes run along y, by exchanging x and y in the kernel. The agent exchanges them in the grid.

use super::layout::uses_axis;
use crate::analysis::shape::analyze;
use crate::ir::{Function, Kind, Leaf, Type};
use crate::opt::canonicalize;
use cranelift_entity::PrimaryMap;

/// Neighbours that are further apart than this share no cache line.
const FAR: u64 = 64;
/// With fewer work-items than this in a row, folding rows into a vector costs more than gathers do.
const NARROW: u32 = 4;
/// How much more an access counts for each loop around it.
const TURNS: u64 = 8;

/// A kernel is transposed if x tells no work-items of a group apart. If the agent may cut the grid as it likes, it also
/// is where that leaves under half the gathers. If the size of the `group` is known, that decides.
pub fn should_transpose(f: &Function, ignores_groups: bool, group: Option<[u32; 3]>) -> bool {
    // The agent takes IDs as they are in its own grid.
    if f.contains(|kind| kind.is_call() || matches!(kind, Kind::Request(_) | Kind::Collect(_))) {
        return false;
    }
    if let Some([x, y, _]) = group {
        return x < NARROW && x < y;
    }
    if !uses_axis(f, 1) || !uses_axis(f, 0) {
        return uses_axis(f, 1);
    }
    ignores_groups && {
        let mut other = f.clone();
        transpose(&mut other);
        gathers(&mut other).saturating_mul(2) < gathers(&mut f.clone())
    }
}

pub fn transpose(f: &mut Function) {
    f.map_leaves(|b, leaf| exchanged(leaf).map(|leaf| b.leaf(leaf, Type::I32)));
}

fn exchanged(mut leaf: Leaf) -> Option<Leaf> {
    use Leaf::*;
    let (GridSize(axis) | GroupCount(axis) | GroupSize(axis) | GroupExtent(axis) | GroupId(axis) | GroupOrigin(axis)
    | LocalId(axis) | AbsoluteId(axis)) = &mut leaf
    else {
        return None;
    };
    *axis = [1, 0, 2][*axis];
    Some(leaf)
}

fn gathers(f: &mut Function) -> u64 {
    let (cfg, loops) = canonicalize(f);
    let shapes = analyze(f, Some(&loops), &mut PrimaryMap::new());
    let count = |&block| {
        let accesses = f.blocks[block].body.iter().filter(|&&value| f[value].kind.access().is_some());
        let far =
            accesses.filter(|&&value| shapes[f[value].args[0]].stride.is_none_or(|bytes| bytes.unsigned_abs() > FAR));
        far.count() as u64 * TURNS.pow(loops.around(block).take(8).count() as u32)
    };
    cfg.order.iter().map(count).sum()
}
