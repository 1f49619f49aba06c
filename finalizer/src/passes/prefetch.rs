//! Fetches ahead in loops that jump through memory, as grid-stride loops and walks down a column do. The processor
//! follows only short steps by itself.

use super::canonicalize;
use super::induction::{Counting, Induction};
use super::shape::analyze;
use crate::ir::{Builder, Function, Kind, Op, Rewrite, Segment, Type, Value};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

/// How many turns ahead.
const DISTANCE: u64 = 6;
/// Steps of up to this many bytes need no help.
const SHORT_STEP: u64 = 512;

/// How much a value grows on each turn, as a sum of products of values that the loop does not change.
type Step = Vec<(i64, Vec<Value>)>;

pub fn prefetch(f: &mut Function) {
    let (cfg, loops) = canonicalize(f);
    let shapes = analyze(f, Some(&loops), &mut PrimaryMap::new());
    let counting = Counting::new(f, &cfg, &loops);
    let mut steps = FxHashMap::<Value, Step>::default();
    for (of, _) in loops.all.iter().filter(|(_, data)| data.is_innermost) {
        let counters = Induction::all(f, &loops, of);
        let is_invariant = |value| counting.is_invariant(of, value, 4);
        for load in f.instructions(loops.blocks(of)) {
            let Kind::Load(access) = f[load].kind else { continue };
            let [address, index] = [0, 1].map(|operand| f[load].args[operand]);
            let is_contiguous =
                shapes[address].linear() == Some(access.width.bytes().into()) && f.as_const(index).is_some();
            if is_contiguous && !matches!(access.segment, Segment::Group | Segment::Private) {
                steps.extend(step(f, &counters, &is_invariant, address, 8).map(|step| (load, step)));
            }
        }
    }
    // The loop may compute a step only after the load, so it has to be one that can be computed anywhere.
    let is_at_hand = |&factor: &Value| shapes[factor].is_flat() && f.is_formula(factor, &mut 8, &|_| true);
    steps.retain(|_, step| step.iter().flat_map(|(_, factors)| factors).all(is_at_hand));
    let original = f.clone();
    f.rewrite(|b, load| {
        if let Some(step) = steps.get(&load).map(|step| build(b, &original, step))
            && b.f.as_signed(step).is_none_or(|bytes| bytes.unsigned_abs() > SHORT_STEP)
        {
            let distance = b.constant(Type::I64, DISTANCE);
            let ahead = b.multiply_add(step, distance, b.f[load].args[0]);
            b.effect(Kind::Prefetch, &[ahead]);
        }
        Rewrite::Keep
    });
}

fn step(
    f: &Function,
    counters: &[Induction],
    is_invariant: &impl Fn(Value) -> bool,
    value: Value,
    depth: u32,
) -> Option<Step> {
    if let Some(counter) = counters.iter().find(|counter| counter.param == value) {
        return Some(vec![(if counter.subtracts { -1 } else { 1 }, vec![counter.step])]);
    }
    if is_invariant(value) {
        return Some(Step::new());
    }
    let of = |part| step(f, counters, is_invariant, part, depth.checked_sub(1)?);
    let times = |step: Step, constant: i64, factor: Option<Value>| {
        step.into_iter()
            .map(|(own, factors)| (own.wrapping_mul(constant), factors.into_iter().chain(factor).collect()))
            .collect()
    };
    Some(match f.as_op(value)? {
        (op @ (Op::Add | Op::Sub), &[a, b]) => {
            [of(a)?, times(of(b)?, if op == Op::Add { 1 } else { -1 }, None)].concat()
        }
        (Op::Mul, &[moving, fixed] | &[fixed, moving]) if is_invariant(fixed) => times(of(moving)?, 1, Some(fixed)),
        (Op::Shl, &[a, by]) => times(of(a)?, 1i64.wrapping_shl(f.as_const(by)? as u32), None),
        _ => return None,
    })
}

fn build(b: &mut Builder, original: &Function, step: &Step) -> Value {
    step.iter().fold(b.constant(Type::I64, 0), |sum, (constant, factors)| {
        let product = factors.iter().fold(b.constant(Type::I64, *constant as u64), |product, &factor| {
            let factor = b.import(original, factor);
            b.op(Op::Mul, [factor, product])
        });
        b.op(Op::Add, [product, sum])
    })
}
