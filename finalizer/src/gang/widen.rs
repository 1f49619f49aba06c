//! Computes indexes in 64 bits, under a guard that none of them wraps around in 32.
//!
//! An extended index is linear only while no lane wraps, which costs a check at each access and hides from GCC how the
//! address moves in a loop. The guard is checked once, before a work-group starts.

use super::Guard;
use crate::analysis::induction::Counting;
use crate::analysis::range::{Exact, Ranges};
use crate::analysis::shape::{Shapes, analyze};
use crate::ir::{Block, Builder, Function, Kind, Leaf, Op, Rewrite, Slot, Type, Value};
use crate::opt::canonicalize;
use crate::opt::simplify::simplify;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

/// Returns the guard, and the headers of the loops that it shows to end.
pub fn widen(f: &mut Function) -> (Option<Guard>, Vec<Block>) {
    simplify(f);
    let (cfg, loops) = canonicalize(f);
    let shapes = analyze(f, Some(&loops), &mut PrimaryMap::new());
    let mut ranges = Ranges::new(Counting::new(f, &cfg, &loops));
    let mut holds = ranges.b().constant(Type::Bool, 1);
    // The extensions and the accesses whose operand is widened.
    let mut users = FxHashMap::<Value, Value>::default();
    for (user, index, signed) in indexes(f, &cfg.order, &shapes) {
        let Some(range) = ranges.of(index) else { continue };
        let fits = if signed { range.holds } else { ranges.at_least(range.low, 0) };
        holds = [range.holds, fits].into_iter().fold(holds, |all, condition| ranges.b().op(Op::And, [all, condition]));
        users.insert(user, index);
    }
    let plan = needed(f, &ranges, users.values().copied().collect());
    let guard = finish(ranges.guard, holds);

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

/// The extensions that are part of an address, and the accesses that have an index, where that is no vector. Each
/// comes with the 32-bit value and whether it is signed.
fn indexes(f: &Function, order: &[Block], shapes: &Shapes) -> Vec<(Value, Value, bool)> {
    let mut found = Vec::new();
    let mut waiting = Vec::new();
    for value in f.instructions(order).filter(|&value| f[value].kind.access().is_some()) {
        waiting.push(f[value].args[0]);
        found.push((value, f[value].args[1], true));
    }
    let mut passed = SecondaryMap::<Value, Vec<Value>>::new();
    for edge in order.iter().flat_map(|&block| f.blocks[block].end.edges()) {
        edge.args.iter().zip(&f.blocks[edge.block].params).for_each(|(&arg, &param)| passed[param].push(arg));
    }
    let mut seen = SecondaryMap::<Value, bool>::new();
    while let Some(value) = waiting.pop() {
        match f[value].kind {
            _ if std::mem::replace(&mut seen[value], true) || f[value].ty != Type::I64 => {}
            Kind::Op(op @ (Op::SExt | Op::ZExt)) => found.push((value, f[value].args[0], op == Op::SExt)),
            Kind::Op(Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Select) => waiting.extend(&f[value].args),
            _ => waiting.extend(&passed[value]),
        }
    }
    // GCC extends a constant of the dispatch only once.
    found.retain(|&(_, index, _)| {
        !shapes[index].is_vector() && !f.is_formula(index, &mut 16, &Leaf::is_dispatch_constant)
    });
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

/// Drops from the guard all that `holds` does not need. `None` if it always holds.
fn finish(mut function: Function, holds: Value) -> Option<Guard> {
    let entry = function.entry;
    function.at(entry).effect(Kind::Save(Slot::new(0)), &[holds]);
    simplify(&mut function);
    let holds = function.blocks[entry].body.pop().map_or(holds, |save| function[save].args[0]);
    (function.as_const(holds) != Some(1)).then_some(Guard { function, holds })
}
