//! A copy of a loop as it was written, without polls or laps, for when it is sure to end within one lap.
//!
//! Setting up a lap takes a dozen instructions, which a loop of a few turns would feel.

use super::counted::Counted;
use crate::ir::{Block, Edge, End, Function, Op, Type, Value};
use crate::opt::copy::copy_blocks;
use rustc_hash::{FxHashMap, FxHashSet};

/// The loop then has a new preheader. One with a second exit is left as it is.
pub fn add_bypass(f: &mut Function, of: &mut Counted) {
    let edges = of.blocks.iter().flat_map(|&block| f.successors(block));
    let has_one_exit = edges.filter(|to| !of.blocks.contains(to)).count() == 1;
    let results = results(f, of);
    if !has_one_exit || results.iter().any(|&result| f[result].ty == Type::Tuple) {
        return;
    }
    pass_through_exit(f, of, &results);
    let copied_header = copy_blocks(f, &of.blocks)[&of.header];

    let entering = f.blocks[of.preheader].end.edges()[0].args.clone();
    let before_laps = f.add_block();
    f.at(before_laps).jump_with(of.header, &entering);
    let b = &mut f.at(of.preheader);
    let first = of.tested_with(b, &entering);
    let is_long = of.may_outlast_lap(b, first);
    let is_long = b.op(Op::Seldom, [is_long]);
    b.end(End::Branch(is_long, [before_laps.into(), Edge { block: copied_header, args: entering }]));
    of.preheader = before_laps;
}

fn blocks_outside(f: &Function, of: &Counted) -> Vec<Block> {
    f.reachable().into_iter().filter(|block| !of.blocks.contains(block)).collect()
}

/// The loop's values that are used after it.
fn results(f: &Function, of: &Counted) -> Vec<Value> {
    let used = FxHashSet::from_iter(blocks_outside(f, of).into_iter().flat_map(|block| f.uses(block)));
    let params = of.blocks.iter().flat_map(|&block| f.blocks[block].params.iter().copied());
    params.chain(f.instructions(&of.blocks)).filter(|value| used.contains(value)).collect()
}

/// Makes them parameters of a new block behind the exit, where the two copies can meet.
fn pass_through_exit(f: &mut Function, of: &Counted, results: &[Value]) {
    let outside = blocks_outside(f, of);
    let meeting = f.add_block();
    let params = FxHashMap::from_iter(results.iter().map(|&result| (result, f.add_param(meeting, f[result].ty))));
    for block in outside {
        f.map_uses(block, |_, value| *params.get(&value).unwrap_or(&value));
    }
    let mut leave = f.blocks[of.tester].end.edges()[of.exit].clone();
    let passed = std::mem::take(&mut leave.args);
    leave.args = passed.iter().map(|&arg| f.add_param(meeting, f[arg].ty)).collect();
    f.blocks[meeting].end = End::Jump(leave);
    let args = results.iter().copied().chain(passed).collect();
    f.blocks[of.tester].end.edges_mut()[of.exit] = Edge { block: meeting, args };
}
