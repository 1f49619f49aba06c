//! Copies blocks within a function.

use crate::ir::{Block, Function, Value};
use rustc_hash::FxHashMap;

/// The copy of each block. A block comes after those whose values it uses, which is so in any order once the function
/// has been [demoted](super::promote::demote). Edges between the blocks lead to the copies.
pub fn copy_blocks(f: &mut Function, blocks: &[Block]) -> FxHashMap<Block, Block> {
    let copies = FxHashMap::from_iter(blocks.iter().map(|&block| (block, f.add_block())));
    let mut values = FxHashMap::<Value, Value>::default();
    for block in blocks {
        let mut data = f.blocks[*block].clone();
        for value in data.params.iter_mut().chain(&mut data.body) {
            let mut inst = f[*value].clone();
            inst.map_operands(|operand| *values.get(&operand).unwrap_or(&operand));
            let copy = f.insts.push(inst);
            values.insert(*value, copy);
            *value = copy;
        }
        data.end.map_operands(|operand| *values.get(&operand).unwrap_or(&operand));
        for edge in data.end.edges_mut() {
            edge.block = *copies.get(&edge.block).unwrap_or(&edge.block);
        }
        f.blocks[copies[block]] = data;
    }
    copies
}
