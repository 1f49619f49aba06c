//! Moves arithmetic to before the barrier that it follows, where fewer values then cross that.
//!
//! A GPU's compiler puts loads before a barrier and their uses after it, to hide the wait. Here each value that crosses
//! one is stored and loaded again.

use crate::ir::{Function, Kind, Value};
use cranelift_entity::SecondaryMap;

pub fn hoist_uses(f: &mut Function) {
    let order = f.reachable();
    let mut uses = SecondaryMap::<Value, u32>::new();
    order.iter().flat_map(|&block| f.uses(block)).for_each(|value| uses[value] += 1);
    // For each value, how many barriers its block has before it.
    let mut stages = SecondaryMap::<Value, Option<usize>>::new();
    for block in order {
        let mut body = std::mem::take(&mut f.blocks[block].body);
        let mut barriers = 0;
        for &value in &body {
            let inst = &f[value];
            let is_ready = inst.args.iter().all(|&arg| stages[arg].is_none_or(|stage| stage < barriers));
            let ends_one =
                inst.args.iter().any(|&arg| uses[arg] == 1 && stages[arg].is_some_and(|stage| stage + 1 == barriers));
            let moves = matches!(inst.kind, Kind::Op(_)) && is_ready && ends_one;
            stages[value] = Some(barriers - usize::from(moves));
            barriers += usize::from(inst.kind == Kind::Barrier);
        }
        body.sort_by_key(|&value| (stages[value], f[value].kind == Kind::Barrier));
        body.iter().for_each(|&value| stages[value] = None);
        f.blocks[block].body = body;
    }
}
