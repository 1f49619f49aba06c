//! Unrolls short loops completely: those that the source marks, those whose counters index private arrays, so that the
//! elements can become values, those over a stencil's neighbours, so that its tests for the edges become bounds, and those
//! whose counters name a shuffle's lanes.

use super::canonicalize;
use super::copy::copy_blocks;
use super::promote::{demote, promote};
use crate::Result;
use crate::analysis::Loop;
use crate::analysis::induction::{Count, Counting, Test};
use crate::ir::{Function, Kind, LaneOp, Leaf, Op, Segment, Value};

const MAX_TURNS: usize = 64;
const MAX_STENCIL_WIDTH: usize = 9;
/// The most instructions that a hint alone may add. Programs mark long loops for processors whose branches cost more.
const MAX_HINTED_GROWTH: usize = 400;

/// Which loops to unroll.
#[derive(Clone, Copy)]
pub enum Reason {
    Hint,
    PrivateIndex,
    Stencil,
    LaneNumber,
}

/// Unrolls loops that hold no other such loop, and takes what that adds off the `budget` of instructions. Returns
/// whether there was any.
pub fn unroll(f: &mut Function, reason: Reason, budget: &mut usize) -> Result<bool> {
    let (cfg, loops) = canonicalize(f);
    let counting = Counting::new(f, &cfg, &loops);
    let mut chosen: Vec<(Loop, usize)> = Vec::new();
    for of in loops.all.keys() {
        let Some(count) = counting.count(of) else { continue };
        let Some(turns) = turns(f, count) else { continue };
        let growth = f.instructions(loops.blocks(of)).count() * turns.saturating_sub(1);
        let is_outer = chosen.iter().any(|&(inner, _)| loops.contains(of, loops.all[inner].header));
        let pays = match reason {
            Reason::Hint => growth <= MAX_HINTED_GROWTH && is_hinted(&counting, of),
            Reason::PrivateIndex => indexes_private_memory(&counting, of, count.counter.param),
            Reason::LaneNumber => growth <= MAX_HINTED_GROWTH && names_a_lane(&counting, of, count.counter.param),
            Reason::Stencil => turns <= MAX_STENCIL_WIDTH && tests_a_neighbour(&counting, of, count.counter.param),
        };
        if pays && !is_outer && growth <= *budget {
            *budget -= growth;
            chosen.push((of, turns));
        }
    }
    if chosen.is_empty() {
        return Ok(false);
    }
    for &(of, _) in &chosen {
        for &block in loops.blocks(of).iter().filter(|&&block| loops.innermost[block] == Some(of)) {
            let Function { blocks, insts, .. } = f;
            blocks[block].body.retain(|&value| insts[value].kind != Kind::UnrollHint);
        }
    }
    demote(f);
    for (of, turns) in chosen {
        // The last copy finds that the loop is over, which leaves the loop itself unreachable.
        let data = &loops.all[of];
        let mut before = data.preheader;
        for _ in 0..=turns {
            let copies = copy_blocks(f, loops.blocks(of));
            f.at(before).jump(copies[&data.header]);
            before = copies[&data.latch];
        }
        f.at(before).jump(data.header);
    }
    promote(f)?;
    Ok(true)
}

pub fn remove_hints(f: &mut Function) {
    let Function { blocks, insts, .. } = f;
    for data in blocks.values_mut() {
        data.body.retain(|&value| insts[value].kind != Kind::UnrollHint);
    }
}

fn is_hinted(counting: &Counting, of: Loop) -> bool {
    let Counting { f, loops, .. } = counting;
    let own_blocks = loops.blocks(of).iter().filter(|&&block| loops.innermost[block] == Some(of));
    own_blocks.flat_map(|&block| &f.blocks[block].body).any(|&value| f[value].kind == Kind::UnrollHint)
}

fn indexes_private_memory(counting: &Counting, of: Loop, counter: Value) -> bool {
    let f = counting.f;
    let is_private = |&value: &Value| f[value].kind.access().is_some_and(|access| access.segment == Segment::Private);
    let mut accesses = f.instructions(counting.loops.blocks(of)).filter(is_private);
    accesses.any(|access| depends_on(f, f[access].args[1], counter, 8) == Some(true))
}

fn names_a_lane(counting: &Counting, of: Loop, counter: Value) -> bool {
    let f = counting.f;
    let is_shuffle = |&value: &Value| f[value].kind == Kind::Across(LaneOp::Shuffle);
    let mut shuffles = f.instructions(counting.loops.blocks(of)).filter(is_shuffle);
    shuffles.any(|shuffle| depends_on(f, f[shuffle].args[1], counter, 8) == Some(true))
}

/// Whether a loop compares or clamps the sum of an ID and its counter.
fn tests_a_neighbour(counting: &Counting, of: Loop, counter: Value) -> bool {
    let f = counting.f;
    let is_id = |term| matches!(f.as_leaf(term), Some(Leaf::AbsoluteId(..2)));
    let is_neighbour = |&sum: &Value| has_term(f, sum, &is_id, 5) && has_term(f, sum, &|term| term == counter, 5);
    f.instructions(counting.loops.blocks(of)).any(|value| match f.as_op(value) {
        Some((Op::SLt | Op::ULt | Op::SMin | Op::SMax | Op::UMin | Op::UMax, args)) => args.iter().any(is_neighbour),
        _ => false,
    })
}

fn has_term(f: &Function, sum: Value, is_wanted: &impl Fn(Value) -> bool, depth: u32) -> bool {
    match f.as_op(sum).filter(|_| depth > 0) {
        Some((Op::Add | Op::Sub | Op::Trunc | Op::SExt | Op::ZExt, terms)) => {
            terms.iter().any(|&term| has_term(f, term, is_wanted, depth - 1))
        }
        _ => is_wanted(sum),
    }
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
        Kind::Leaf(Leaf::Const(_) | Leaf::Offset(_) | Leaf::SubGroupLane) => Some(false),
        Kind::Op(op) if depth > 0 && op != Op::Select => {
            f[value].args.iter().try_fold(false, |any, &arg| Some(any | depends_on(f, arg, counter, depth - 1)?))
        }
        _ => None,
    }
}
