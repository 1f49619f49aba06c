//! Computes indexes in 64 bits, under a guard that none of them wraps around in 32.
//!
//! An extended index is linear only while no lane wraps, which costs a check at each access and hides from GCC how the
//! address moves in a loop. The guard is checked once, before a work-group starts.

use super::guard::Guard;
use crate::analysis::induction::{Counting, Induction};
use crate::analysis::range::{Exact, Ranges};
use crate::analysis::shape::{Shapes, analyze};
use crate::ir::{Block, Builder, Function, Kind, Leaf, Op, Rewrite, Type, Value};
use crate::opt::canonicalize;
use crate::opt::simplify::simplify;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

/// Returns the guard, and the headers of the loops that it shows to end. If the body `may_space`, indexes whose lanes
/// are evenly spaced are widened too, and not only linear ones.
pub fn widen(f: &mut Function, may_space: bool) -> (Guard, Vec<Block>) {
    simplify(f);
    let (cfg, loops) = canonicalize(f);
    let shapes = analyze(f, Some(&loops), &mut PrimaryMap::new());
    let counting = Counting::new(f, &cfg, &loops);
    let evenly_spaced = if may_space { evenly_spaced(&counting, &shapes) } else { SecondaryMap::new() };
    let mut ranges = Ranges::new(counting);
    let mut holds = ranges.b().constant(Type::Bool, 1);
    // The extensions and the accesses whose operand is widened.
    let mut users = FxHashMap::<Value, Value>::default();
    for (user, index, signed) in indexes(f, &cfg.order, &shapes, &evenly_spaced) {
        let Some(range) = ranges.of(index) else { continue };
        let fits = if signed { range.holds } else { ranges.at_least(range.low, 0) };
        holds = [range.holds, fits].into_iter().fold(holds, |all, condition| ranges.b().op(Op::And, [all, condition]));
        users.insert(user, index);
    }
    let plan = needed(f, &ranges, users.values().copied().collect());
    let guard = Guard { function: ranges.guard, holds };

    let mut wide = SecondaryMap::<Value, Option<Value>>::new();
    let counters: Vec<_> = (plan.values().flatten())
        .filter_map(
            |exact| if let Exact::Counter(of, counter) = *exact { Some((&loops.all[of], counter)) } else { None },
        )
        .collect();
    for (data, counter) in &counters {
        wide[counter.param] = Some(f.add_param(data.header, Type::I64));
    }
    f.rewrite(|b, value| {
        if let (Some(Exact::Arithmetic), Some((op, &[x, y]))) = (plan[value], b.f.as_op(value)) {
            let args = [x, y].map(|arg| exact(b, &plan, &wide, arg));
            wide[value] = Some(b.op(op, args));
        }
        let Some(index) = users.get(&value).map(|&index| exact(b, &plan, &wide, index)) else { return Rewrite::Keep };
        if b.f[value].kind.access().is_some() {
            let place = [b.op(Op::Add, [b.f[value].args[0], index]), b.constant(Type::I32, 0)];
            b.f.insts[value].args[..2].copy_from_slice(&place);
            return Rewrite::Keep;
        }
        Rewrite::Replace(index)
    });
    for (data, counter) in &counters {
        let start = exact(&mut f.at(data.preheader), &plan, &wide, counter.start);
        f.pass(data.preheader, data.header, start);
        let b = &mut f.at(data.latch);
        let args = [counter.param, counter.step].map(|value| exact(b, &plan, &wide, value));
        let next = b.op(if counter.subtracts { Op::Sub } else { Op::Add }, args);
        f.pass(data.latch, data.header, next);
    }
    (guard, counters.iter().map(|(data, _)| data.header).collect())
}

/// The vectors in which each lane has the same amount more than the one before it, unless they wrap around.
fn evenly_spaced(counting: &Counting, shapes: &Shapes) -> SecondaryMap<Value, bool> {
    let Counting { f, cfg, loops, .. } = counting;
    let mut even = SecondaryMap::<Value, bool>::new();
    let is_flat = |value: Value| shapes[value].is_flat();
    for &block in &cfg.order {
        for counter in loops.headed_by(block).into_iter().flat_map(|of| Induction::all(f, loops, of)) {
            even[counter.param] = even[counter.start] && is_flat(counter.step);
        }
        for &value in &f.blocks[block].body {
            let is_even = |operand: Value| even[operand] || !shapes[operand].is_vector();
            let is_found = match f.as_op(value) {
                Some((Op::Add | Op::Sub | Op::SExt | Op::ZExt, args)) => args.iter().copied().all(is_even),
                Some((Op::Mul | Op::Shl, &[a, b])) if is_flat(b) => is_even(a),
                Some((Op::Mul, &[a, b])) if is_flat(a) => is_even(b),
                _ => false,
            };
            even[value] = is_found;
        }
    }
    even
}

/// The extensions that are part of an address, and the accesses that have an index. Each comes with the 32-bit value
/// and whether it is signed. That is no vector, unless the whole address is evenly spaced.
fn indexes(
    f: &Function,
    order: &[Block],
    shapes: &Shapes,
    evenly_spaced: &SecondaryMap<Value, bool>,
) -> Vec<(Value, Value, bool)> {
    let passed = f.passed_arguments();
    let is_even = |part: &Value| evenly_spaced[*part] || !shapes[*part].is_vector();
    let is_spaced =
        |&access: &Value| !matches!(f[access].kind, Kind::Atomic(..)) && f[access].args[..2].iter().all(is_even);
    let accesses = f.instructions(order).filter(|&value| f[value].kind.access().is_some());
    let (spaced, others): (Vec<Value>, Vec<Value>) = accesses.partition(is_spaced);
    let mut seen = SecondaryMap::new();
    let mut found = indexes_of(f, &spaced, &passed, &mut seen);
    found.extend(indexes_of(f, &others, &passed, &mut seen).into_iter().filter(|it| !shapes[it.1].is_vector()));
    // GCC extends a constant of the dispatch only once.
    found.retain(|&(_, index, _)| !f.is_formula(index, &mut 16, &Leaf::is_dispatch_constant));
    found
}

/// `passed` has the arguments of each block parameter.
fn indexes_of(
    f: &Function,
    accesses: &[Value],
    passed: &SecondaryMap<Value, Vec<Value>>,
    seen: &mut SecondaryMap<Value, bool>,
) -> Vec<(Value, Value, bool)> {
    let mut found = Vec::from_iter(accesses.iter().map(|&access| (access, f[access].args[1], true)));
    let mut waiting = Vec::from_iter(accesses.iter().map(|&access| f[access].args[0]));
    while let Some(value) = waiting.pop() {
        match f[value].kind {
            _ if std::mem::replace(&mut seen[value], true) || f[value].ty != Type::I64 => {}
            Kind::Op(op @ (Op::SExt | Op::ZExt)) => found.push((value, f[value].args[0], op == Op::SExt)),
            Kind::Op(Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Select) => waiting.extend(&f[value].args),
            _ => waiting.extend(&passed[value]),
        }
    }
    found
}

/// How to compute the exact value of each of `waiting`, and of all that those need.
fn needed(f: &Function, ranges: &Ranges, mut waiting: Vec<Value>) -> SecondaryMap<Value, Option<Exact>> {
    let mut plan = SecondaryMap::<Value, Option<Exact>>::new();
    while let Some(value) = waiting.pop() {
        let exact = ranges.known.get(&value).copied().flatten().map(|(_, exact)| exact);
        match (std::mem::replace(&mut plan[value], exact), exact) {
            (None, Some(Exact::Arithmetic)) => waiting.extend(&f[value].args),
            (None, Some(Exact::Counter(_, counter))) => waiting.extend([counter.start, counter.step]),
            _ => {}
        }
    }
    plan
}

fn exact(
    b: &mut Builder,
    plan: &SecondaryMap<Value, Option<Exact>>,
    wide: &SecondaryMap<Value, Option<Value>>,
    value: Value,
) -> Value {
    wide[value]
        .unwrap_or_else(|| b.resize(Type::I64, value, matches!(plan[value], Some(Exact::Extended { signed: true }))))
}
