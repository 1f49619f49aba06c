//! Lets a cancellation stop loops that may not end.

use crate::analysis::induction::{Count, Counting, Test};
use crate::analysis::{Loop, LoopData};
use crate::ir::{Block, Function, Kind, Op, Type, Value};
use crate::opt::canonicalize;
use cranelift_entity::SecondaryMap;

/// The most simple instructions in a loop that a poll would slow.
const MAX_UNPOLLED: usize = 64;

/// Polls for a cancellation on each turn of a loop, or only before a short innermost one that is sure to end within
/// 2^32 turns. The headers of some such loops are already known. A barrier polls by itself.
pub fn poll_loops(f: &mut Function, bounded: &[Block]) {
    let (cfg, loops) = canonicalize(f);
    let counting = Counting::new(f, &cfg, &loops);
    let has_barrier = |block| f.instructions(&[block]).any(|value| f[value].kind == Kind::Barrier);
    let mut sizes = SecondaryMap::<Loop, usize>::new();
    for (block, each) in cfg.order.iter().filter_map(|&block| Some((block, loops.innermost[block]?))) {
        let size = |value| match f[value].kind {
            Kind::Op(op) => op.cost() as usize,
            Kind::Rounded(..) | Kind::Math(_) | Kind::Request(_) | Kind::Probe(_) => MAX_UNPOLLED,
            Kind::Library(_) if f.always_calls_library(value) => MAX_UNPOLLED,
            kind if kind.is_call() => MAX_UNPOLLED,
            _ => 1,
        };
        sizes[each] += f.instructions(&[block]).map(size).sum::<usize>();
    }
    let place = |(each, data): (Loop, &LoopData)| {
        let ends = bounded.contains(&data.header)
            || counting.count(each).is_some_and(|count| always_ends(f, count))
            || ends_by_halving(&counting, each);
        if counting.every_turn(each).any(has_barrier) {
            None
        } else if data.is_innermost && ends && sizes[each] <= MAX_UNPOLLED {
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

/// Whether a loop divides a number on each turn, as a binary search does, and ends once nothing is left of that.
fn ends_by_halving(counting: &Counting, of: Loop) -> bool {
    let Counting { f, loops, .. } = counting;
    let data = &loops.all[of];
    let next_values = &f.blocks[data.latch].end.edges()[0].args;
    let tests = Vec::from_iter(counting.every_turn(of).filter_map(|block| counting.exit_test(of, block)));
    f.blocks[data.header].params.iter().zip(next_values).any(|(&param, &next)| {
        let leaves_at = |rest: &u64, &(condition, stays): &(Value, bool)| {
            evaluate(f, condition, [param, next], *rest) == Some(u64::from(!stays))
        };
        let rests = final_values(f, param, next);
        !rests.is_empty() && rests.iter().all(|rest| tests.iter().any(|test| leaves_at(rest, test)))
    })
}

/// The values at which a number stays after enough steps, if a step divides it.
fn final_values(f: &Function, number: Value, step: Value) -> Vec<u64> {
    let Some((op, &[dividend, by])) = f.as_op(step).filter(|(_, args)| args[0] == number) else { return Vec::new() };
    match (op, f.as_signed(by)) {
        (Op::UShr, Some(1..32)) | (Op::UDivConst | Op::SDivConst, Some(2..)) => vec![0],
        (Op::SShr, Some(1..32)) => vec![0, f[dividend].ty.ones()],
        _ => Vec::new(),
    }
}

/// A comparison with a constant, when the `known` values have these bits.
fn evaluate(f: &Function, condition: Value, known: [Value; 2], bits: u64) -> Option<u64> {
    let operand = |value| if known.contains(&value) { Some(bits) } else { f.as_const(value) };
    let (op @ (Op::Eq | Op::ULt | Op::SLt), &[left, right]) = f.as_op(condition)? else { return None };
    op.evaluate(f[left].ty, operand(left)?, operand(right)?)
}
