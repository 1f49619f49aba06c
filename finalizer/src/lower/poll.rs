//! Lets a cancellation stop loops that may run for long.

use crate::analysis::induction::{Count, Counting, Test};
use crate::analysis::interval::interval;
use crate::analysis::{Loop, LoopData, Loops};
use crate::ir::{Block, End, Function, Kind, Leaf, Op, Value};
use crate::opt::canonicalize;
use std::ops::RangeInclusive;

/// The most simple instructions in a loop that a poll would slow.
const MAX_UNPOLLED: usize = 64;
/// The most turns that such a loop runs without one.
pub const MAX_UNPOLLED_TURNS: u64 = 1 << 20;
/// No size of a work-group has more bits in a packet.
const MAX_GROUP_SIZE: i64 = u16::MAX as i64;

/// Polls for a cancellation on each turn of a loop, or only before a short one that is sure to have few turns. A barrier
/// polls by itself. [Laps](super::laps) later take the poll out of most other short loops.
///
/// `bounded` has the headers of loops whose counters are known to reach their limits, whatever their steps.
pub fn poll_loops(f: &mut Function, bounded: &[Block]) {
    let (cfg, loops) = canonicalize(f);
    let counting = Counting::new(f, &cfg, &loops);
    let has_barrier = |block| f.instructions(&[block]).any(|value| f[value].kind == Kind::Barrier);
    let place = |(each, data): (Loop, &LoopData)| {
        let is_bounded = bounded.contains(&data.header);
        let ends_soon =
            |count| has_few_turns(&counting, count, is_bounded) || starts_near_limit(&counting, data, count);
        if counting.every_turn(each).any(has_barrier) {
            None
        } else if is_short(f, &loops, each)
            && (counting.count(each).is_some_and(ends_soon) || ends_by_halving(&counting, each))
        {
            data.parent.is_none().then_some(data.preheader)
        } else {
            Some(data.latch)
        }
    };
    let polled: Vec<Block> = loops.all.iter().filter_map(place).collect();
    polled.into_iter().for_each(|block| f.at(block).effect(Kind::Poll, &[]));
}

/// Whether a loop has no other in it, and so little else that a poll would slow it.
pub fn is_short(f: &Function, loops: &Loops, of: Loop) -> bool {
    let size = |value| match f[value].kind {
        Kind::Poll => 0,
        Kind::Op(op) => op.cost() as usize,
        Kind::Rounded(..) | Kind::Math(_) | Kind::Request(_) | Kind::Probe(_) => MAX_UNPOLLED,
        Kind::Library(_) if f.always_calls_library(value) => MAX_UNPOLLED,
        kind if kind.is_call() => MAX_UNPOLLED,
        _ => 1,
    };
    loops.all[of].is_innermost && f.instructions(loops.blocks(of)).map(size).sum::<usize>() <= MAX_UNPOLLED
}

fn has_few_turns(counting: &Counting, count: Count, is_bounded: bool) -> bool {
    let few = 1..=MAX_UNPOLLED_TURNS as i64;
    let step = count.counter.constant_step(counting.f);
    if let Some(turns) = exact_turns(counting.f, count) {
        return few.contains(&turns);
    }
    let Test::Order { below, signed, inclusive } = count.test else { return false };
    let [Some(start), Some(limit)] = [count.counter.start, count.limit].map(|value| values_of(counting, value)) else {
        return false;
    };
    let distance = if below { limit.end() - start.start() } else { start.end() - limit.start() };
    let approaches = match step {
        _ if is_bounded => true,
        None => false,
        Some(step) if below => few.contains(&step),
        // Without a sign, the counter could step past zero.
        Some(step) => few.contains(&step.wrapping_neg()) && (signed || step == -1 && !inclusive && !count.tests_next),
    };
    let is_ordered = signed || *start.start() >= 0 && *limit.start() >= 0;
    approaches && is_ordered && distance <= *few.end()
}

/// For a counter that goes by ones to a limit at a constant distance, as from `x - 1` to `x + 2`.
fn exact_turns(f: &Function, Count { counter, test, limit, .. }: Count) -> Option<i64> {
    let step = counter.constant_step(f).filter(|step| step.unsigned_abs() == 1)?;
    let hits_limit = match test {
        Test::Differs => true,
        Test::Order { below, inclusive, .. } => below == (step > 0) && !inclusive,
    };
    let split = |value| match (f.as_const(value), f.split_constant(value)) {
        (Some(constant), _) => (None, constant),
        (None, (base, constant)) => (Some(base), constant),
    };
    let (start_base, start) = split(counter.start);
    let (limit_base, end) = split(limit);
    let turns = f[limit].ty.signed(end.wrapping_sub(start)).wrapping_mul(step);
    (hits_limit && start_base == limit_base).then_some(turns)
}

/// Whether a loop that counts up by ones starts only once its counter is near the limit, as the one behind
/// [joined turns](crate::gang::join_turns) does.
fn starts_near_limit(counting: &Counting, data: &LoopData, count: Count) -> bool {
    let Counting { f, cfg, .. } = counting;
    let Test::Order { below: true, signed, inclusive: false } = count.test else { return false };
    let [before] = cfg.predecessors[data.preheader][..] else { return false };
    let End::Branch(condition, [if_less, _]) = &f.blocks[before].end else { return false };
    let less = if signed { Op::SLt } else { Op::ULt };
    let Some((_, &[tested, bound])) = f.as_op(*condition).filter(|&(op, _)| op == less) else { return false };
    let starts_at_bound = tested == count.counter.start && if_less.block != data.preheader;
    let cannot_miss_limit = count.counter.constant_step(f) == Some(1) && !count.tests_next;
    let is_near = margin_below(f, count.limit, bound, signed).is_some_and(|margin| margin <= MAX_UNPOLLED_TURNS);
    starts_at_bound && cannot_miss_limit && is_near
}

/// How far `bound` is below `limit` at most, if the subtraction that makes it cannot wrap around.
fn margin_below(f: &Function, limit: Value, bound: Value, signed: bool) -> Option<u64> {
    let ty = f[limit].ty;
    let least = if signed { ty.sign_bit() } else { 0 };
    let height = |constant| f.as_const(constant).map(|bits| bits.wrapping_sub(least) & ty.ones());
    if let (Some(limit), Some(bound)) = (height(limit), height(bound)) {
        return limit.checked_sub(bound);
    }
    let (clamped, added) = f.split_constant(bound);
    let margin = added.wrapping_neg() & ty.ones();
    let higher = if signed { Op::SMax } else { Op::UMax };
    let (op, &[value, floor]) = f.as_op(clamped)? else { return None };
    (op == higher && value == limit && height(floor)? >= margin).then_some(margin)
}

/// What an integer can be, if that is so small that nothing near it wraps around.
fn values_of(counting: &Counting, value: Value) -> Option<RangeInclusive<i64>> {
    let f = counting.f;
    if let Some(constant) = f.as_signed(value) {
        return (constant.unsigned_abs() < 1 << 30).then_some(constant..=constant);
    }
    if matches!(f.as_leaf(value), Some(Leaf::LocalId(_) | Leaf::GroupExtent(_) | Leaf::GroupSize(_))) {
        return Some(0..=MAX_GROUP_SIZE);
    }
    interval(f, Some(counting), value).map(|it| it.low as i64..=it.high as i64)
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
