//! Unrolls the short loops whose counters index private arrays, so that the elements can become values.

use super::canonicalize;
use super::promote::{demote, promote};
use crate::Result;
use crate::analysis::induction::{Count, Counting, Test};
use crate::ir::{Block, Function, Kind, Leaf, Op, Segment, Value};
use rustc_hash::FxHashMap;

const MAX_TURNS: usize = 64;

/// Unrolls loops that hold no other such loop, and takes what that adds off the `budget` of instructions. Returns
/// whether there was any.
pub fn unroll(f: &mut Function, budget: &mut usize) -> Result<bool> {
    let (cfg, loops) = canonicalize(f);
    let counting = Counting::new(f, &cfg, &loops);
    let mut chosen = Vec::new();
    for of in loops.all.keys() {
        let Some((count, turns)) = counting.count(of).and_then(|count| Some((count, turns(f, count)?))) else {
            continue;
        };
        let indexes = |value: Value| {
            let is_private = f[value].kind.access().is_some_and(|access| access.segment == Segment::Private);
            is_private && depends_on(f, f[value].args[1], count.counter.param, 8) == Some(true)
        };
        let growth = f.instructions(loops.blocks(of)).count() * turns.saturating_sub(1);
        let is_outer = chosen.iter().any(|&(inner, _)| loops.contains(of, loops.all[inner].header));
        if !is_outer && growth <= *budget && f.instructions(loops.blocks(of)).any(indexes) {
            *budget -= growth;
            chosen.push((of, turns));
        }
    }
    if chosen.is_empty() {
        return Ok(false);
    }
    demote(f);
    for (of, turns) in chosen {
        // The last copy finds that the loop is over, which leaves the loop itself unreachable.
        let data = &loops.all[of];
        let mut before = loops.all[of].preheader;
        for _ in 0..=turns {
            let copies = copy(f, loops.blocks(of));
            f.at(before).jump(copies[&data.header]);
            before = copies[&data.latch];
        }
        f.at(before).jump(data.header);
    }
    promote(f)?;
    Ok(true)
}

/// How often a loop gets past its test, if that is known and not too often.
fn turns(f: &Function, Count { counter, tests_next, test, limit }: Count) -> Option<usize> {
    let ty = f[limit].ty;
    let start = f.as_const(counter.start)?;
    let step = counter.constant_step(f)?;
    let limit = f.as_const(limit)?;
    (0..=MAX_TURNS).find(|&turn| {
        let tested = start.wrapping_add((step as u64).wrapping_mul(turn as u64 + u64::from(tests_next))) & ty.ones();
        let Test::Order { below, signed, inclusive } = test else { return tested == limit };
        let order = if signed { ty.signed(tested).cmp(&ty.signed(limit)) } else { tested.cmp(&limit) };
        if order.is_eq() { !inclusive } else { order.is_lt() != below }
    })
}

/// Whether an address depends on a counter. `None` if it would be no constant even with all loops unrolled.
fn depends_on(f: &Function, value: Value, counter: Value, depth: u32) -> Option<bool> {
    match f[value].kind {
        Kind::Param => Some(value == counter),
        Kind::Leaf(Leaf::Const(_) | Leaf::Offset(_)) => Some(false),
        Kind::Op(op) if depth > 0 && op != Op::Select => {
            f[value].args.iter().try_fold(false, |any, &arg| Some(any | depends_on(f, arg, counter, depth - 1)?))
        }
        _ => None,
    }
}

/// Copies blocks whose values stay within them.
fn copy(f: &mut Function, blocks: &[Block]) -> FxHashMap<Block, Block> {
    let copies = FxHashMap::from_iter(blocks.iter().map(|&block| (block, f.add_block())));
    for block in blocks {
        let mut data = f.blocks[*block].clone();
        let mut values = FxHashMap::default();
        for value in &mut data.body {
            let mut inst = f[*value].clone();
            inst.map_operands(|operand| *values.get(&operand).unwrap_or(&operand));
            *value = *values.entry(*value).or_insert(f.insts.push(inst));
        }
        data.end.map_operands(|operand| *values.get(&operand).unwrap_or(&operand));
        data.end.edges_mut().iter_mut().for_each(|edge| edge.block = *copies.get(&edge.block).unwrap_or(&edge.block));
        f.blocks[copies[block]] = data;
    }
    copies
}
