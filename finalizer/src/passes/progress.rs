//! Loops that may not end by themselves: those that wait for another work-item, and those that a cancellation must stop.

use super::canonicalize;
use super::induction::{Count, Counting, Test};
use crate::ir::{AtomicOp, Block, Function, Kind, Loop, LoopData, Loops, Op, Segment, Type, Value};
use cranelift_entity::SecondaryMap;

/// Makes each loop whose end depends on what another work-item writes let the others run. Returns whether there is one.
pub fn pause_spin_loops(f: &mut Function) -> bool {
    let (cfg, loops) = canonicalize(f);
    let counting = Counting::new(f, &cfg, &loops);
    let spinning: Vec<Loop> =
        loops.all.keys().filter(|&each| counting.count(each).is_none() && waits(f, &loops, each)).collect();
    spinning.iter().for_each(|&each| f.at(loops.all[each].latch).effect(Kind::Pause, &[]));
    !spinning.is_empty()
}

/// Follows what atomics read, through values and through the branches on them, to the loop's exits.
fn waits(f: &Function, loops: &Loops, of: Loop) -> bool {
    let blocks = loops.blocks(of);
    let mut watched = SecondaryMap::<Value, bool>::new();
    loop {
        let mut found = Vec::new();
        // The blocks up to this place may or may not run, depending on a watched value.
        let mut decided_until = None;
        for &block in blocks {
            let data = &f.blocks[block];
            let position = loops.position(block);
            if decided_until.is_some_and(|end| position <= end) {
                found.extend(&data.params);
            }
            for &value in &data.body {
                let uses_watched = f[value].operands().any(|operand| watched[operand]);
                match f[value].kind {
                    Kind::Store(access)
                        if uses_watched && matches!(access.segment, Segment::Private | Segment::Flat) =>
                    {
                        return true;
                    }
                    Kind::Atomic(_, op, _) if observes(f, op, value) => found.push(value),
                    _ if uses_watched && !is_retry_test(f, value, &watched) => found.push(value),
                    _ => {}
                }
            }
            let is_decided =
                decided_until.is_some_and(|end| position < end) || data.end.condition().is_some_and(|c| watched[c]);
            for edge in data.end.edges() {
                if is_decided && !loops.contains(of, edge.block) {
                    return true;
                }
                decided_until = decided_until.max(is_decided.then(|| loops.position(edge.block)));
                let passed = edge.args.iter().zip(&f.blocks[edge.block].params);
                found.extend(passed.filter(|(arg, _)| watched[**arg]).map(|(_, param)| param));
            }
        }
        found.retain(|&value| !std::mem::replace(&mut watched[value], true));
        if found.is_empty() {
            return false;
        }
    }
}

/// Whether an atomic can serve to wait. Drawing the next number from a counter waits for nobody.
fn observes(f: &Function, op: AtomicOp, atomic: Value) -> bool {
    match op {
        AtomicOp::Apply(Op::Add | Op::Sub) => f.as_const(f[atomic].args[2]) == Some(0),
        AtomicOp::WrapIncrement | AtomicOp::WrapDecrement | AtomicOp::Store => false,
        _ => true,
    }
}

/// Whether `value` asks if a compare-and-swap found a value that was itself just read. Of the work-items that try at
/// once, one then always succeeds.
fn is_retry_test(f: &Function, value: Value, watched: &SecondaryMap<Value, bool>) -> bool {
    let bare = |value| f.as_op(value).filter(|&(op, _)| op == Op::Bitcast).map_or(value, |(_, args)| args[0]);
    let is_try = |old: Value, expected| {
        matches!(f[old].kind, Kind::Atomic(_, AtomicOp::CompareExchange, _))
            && bare(f[old].args[2]) == expected
            && is_fresh(f, expected, watched)
    };
    matches!(f.as_op(value), Some((Op::Eq | Op::FEq, &[a, b])) if is_try(bare(a), bare(b)) || is_try(bare(b), bare(a)))
}

/// Whether a value was just read from memory, or is passed on from something that was.
fn is_fresh(f: &Function, value: Value, watched: &SecondaryMap<Value, bool>) -> bool {
    watched[value] || matches!(f[value].kind, Kind::Param | Kind::Atomic(_, AtomicOp::Load, _))
}

/// Polls for a cancellation on each turn of a loop, or only before an innermost one that is sure to end within 2^32
/// turns. The headers of some such loops are already known. A barrier polls by itself.
pub fn poll_loops(f: &mut Function, bounded: &[Block]) {
    let (cfg, loops) = canonicalize(f);
    let counting = Counting::new(f, &cfg, &loops);
    let has_barrier = |block| f.instructions(&[block]).any(|value| f[value].kind == Kind::Barrier);
    let place = |(each, data): (Loop, &LoopData)| {
        let ends = bounded.contains(&data.header) || counting.count(each).is_some_and(|count| always_ends(f, count));
        if counting.every_turn(each).any(has_barrier) {
            None
        } else if data.is_innermost && ends {
            data.parent.is_none().then_some(data.preheader)
        } else {
            Some(data.latch)
        }
    };
    let polled: Vec<Block> = loops.all.iter().filter_map(place).collect();
    polled.into_iter().for_each(|block| f.at(block).effect(Kind::Poll, &[]));
}

/// An odd step reaches every 32-bit number, and only an inclusive test can hold for all of them.
fn always_ends(f: &Function, count: Count) -> bool {
    f[count.limit].ty == Type::I32
        && count.counter.constant_step(f).is_some_and(|step| step % 2 != 0)
        && !matches!(count.test, Test::Order { inclusive: true, .. })
}
