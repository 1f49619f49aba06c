//! Has the first work-item do each [`Kind::Collect`], where no region starts at the barrier before it.

use crate::ir::{Block, Function, Kind, Leaf, Op, Type, Value};

pub fn leave_to_first_item(f: &mut Function) {
    for mut block in f.reachable() {
        let end = std::mem::take(&mut f.blocks[block].end);
        for value in std::mem::take(&mut f.blocks[block].body) {
            if matches!(f[value].kind, Kind::Collect(_)) {
                block = guard(f, block, value);
            } else {
                f.blocks[block].body.push(value);
            }
        }
        f.blocks[block].end = end;
    }
}

/// Returns the block in which all go on.
fn guard(f: &mut Function, block: Block, collect: Value) -> Block {
    let [collecting, next] = [(); 2].map(|()| f.add_block());
    let b = &mut f.at(block);
    let id = b.flattened(Type::I32, Leaf::LocalId, Leaf::GroupExtent);
    let is_first = b.imm(Op::Eq, id, 0);
    b.branch(is_first, collecting, next);
    f.blocks[collecting].body.push(collect);
    f.at(collecting).jump(next);
    f.at(next).effect(Kind::Barrier, &[]);
    next
}
