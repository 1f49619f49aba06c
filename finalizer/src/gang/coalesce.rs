//! Gives a value that a loop carries, and its successor for the next turn, one slot. The region that ends the turn would
//! otherwise copy each accumulator of a tiled kernel from one slot to another.

use crate::ir::{Block, Cfg, Function, Slot, Value};
use rustc_hash::FxHashMap;

pub struct Coalescer {
    /// For each value that a loop passes on to its next turn, the parameter that takes it.
    parameters: FxHashMap<Value, Value>,
    /// For a parameter, its slot and the starts of the regions at which that is taken.
    taken: FxHashMap<Value, (Slot, Vec<Block>)>,
}

impl Coalescer {
    pub fn new(f: &Function) -> Coalescer {
        let cfg = Cfg::new(f);
        let mut parameters = FxHashMap::default();
        for &block in &cfg.order {
            for edge in f.blocks[block].end.edges().iter().filter(|edge| cfg.dominates(edge.block, block)) {
                parameters.extend(edge.args.iter().copied().zip(f.blocks[edge.block].params.iter().copied()));
            }
        }
        Coalescer { parameters, taken: FxHashMap::default() }
    }

    /// The slot for a value that is live at the `starts` of some regions. A region reads all its slots before it writes
    /// any, so two values can share one unless they are live at the same start.
    pub fn slot(&mut self, value: Value, starts: &[Block], mut add_slot: impl FnMut() -> Slot) -> Slot {
        let parameter = self.parameters.get(&value).copied().unwrap_or(value);
        let (slot, taken) = self.taken.entry(parameter).or_insert_with(|| (add_slot(), Vec::new()));
        if starts.iter().any(|start| taken.contains(start)) {
            return add_slot();
        }
        taken.extend(starts);
        *slot
    }
}
