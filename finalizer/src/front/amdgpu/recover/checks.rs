//! Marks the accesses of a checked run. Machine code says little of them, so the marks claim as little.

use crate::ir::{AtomicOp, Block, Claims, Function, Kind, Op, Rewrite, Segment, Site, Type, Value};
use crate::opt::canonicalize;
use cranelift_entity::SecondaryMap;
use gangway_code_object::probe::{Probe, mark};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many operations may lie between a load and a store that copies it.
const MAX_STEPS: u32 = 4;

pub fn mark_accesses(f: &mut Function) {
    let polls = find_polls(f);
    let mut stores = FxHashMap::<u32, u32>::default();
    for value in f.instructions(&f.reachable()).filter(|&value| matches!(f[value].kind, Kind::Store(_))) {
        *stores.entry(f[value].location.offset).or_default() += 1;
    }
    f.rewrite(|b, value| {
        let inst = b.f[value].clone();
        b.f.insts[value].kind = match inst.kind {
            Kind::Load(access) => Kind::Load(access.with(Claims::new(0, 1))),
            // The `polling` pass has to suspect many a plain load.
            Kind::Atomic(access, AtomicOp::Load, _) if access.segment == Segment::Group && !polls.contains(&value) => {
                Kind::Load(access.with(Claims::new(0, 1)))
            }
            Kind::Atomic(access, op, order) => {
                let alignment = if op == AtomicOp::Load { 1 } else { access.width.bytes() };
                let marks = if polls.contains(&value) { mark::ACQUIRES } else { 0 };
                Kind::Atomic(access.with(Claims::new(marks, alignment)), op, order)
            }
            // One of several words may be a structure's padding.
            Kind::Store(access) => {
                let copies = stores[&inst.location.offset] > 1 || is_from_global_memory(b.f, inst.args[2], MAX_STEPS);
                Kind::Store(access.with(Claims::new(if copies { mark::COPIES } else { mark::MERGES }, 1)))
            }
            kind => kind,
        };
        Rewrite::Keep
    });
}

/// For the fences of the code itself, before `lockstep` adds its own.
pub fn note_fences(f: &mut Function) {
    f.rewrite(|b, value| {
        if matches!(b.f[value].kind, Kind::Fence(_) | Kind::Barrier) {
            b.probe(Site::marked(Probe::Fence, mark::RELEASES), &[]);
        }
        Rewrite::Keep
    });
}

/// The loads that a loop repeats at the same addresses until it likes what they give. With no store or barrier in the
/// loop, a compiler would have hoisted them unless they were volatile or atomic.
fn find_polls(f: &mut Function) -> FxHashSet<Value> {
    let (_, loops) = canonicalize(f);
    let passed = f.passed_arguments();
    let homes = f.homes(&loops.order);
    let mut polls = FxHashSet::default();
    for (of, data) in &loops.all {
        let blocks = loops.blocks(of);
        if f.instructions(blocks).any(|value| matches!(f[value].kind, Kind::Barrier | Kind::Store(_))) {
            continue;
        }
        let is_inside = |value: Value| homes[value].is_some_and(|home| loops.contains(of, home));
        let leaves = |block: &&Block| f.successors(**block).any(|to| !loops.contains(of, to));
        let exit_tests = blocks.iter().filter(leaves).filter_map(|&block| f.blocks[block].end.condition());
        for load in sources(f, &passed, exit_tests.collect(), is_inside) {
            if matches!(f[load].kind, Kind::Atomic(_, AtomicOp::Load, _)) {
                let of_address = sources(f, &passed, f[load].args.to_vec(), is_inside);
                let moves_on = |param: &Value| f[*param].ty != Type::Bool && of_address.contains(param);
                polls.extend((!f.blocks[data.header].params.iter().any(moves_on)).then_some(load));
            }
        }
    }
    polls
}

/// The values and all that they are computed from, as far as that `is_inside`.
fn sources(
    f: &Function,
    passed: &SecondaryMap<Value, Vec<Value>>,
    mut waiting: Vec<Value>,
    is_inside: impl Fn(Value) -> bool,
) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    while let Some(value) = waiting.pop() {
        if is_inside(value) && found.insert(value) {
            waiting.extend(f[value].args.iter().chain(&passed[value]));
        }
    }
    found
}

/// Whether a store only moves what was loaded, as the kernels do with which HIP copies buffers.
fn is_from_global_memory(f: &Function, value: Value, steps: u32) -> bool {
    match f.as_op(value) {
        Some((Op::Expose | Op::Bitcast | Op::Trunc | Op::ZExt | Op::And | Op::UShr | Op::Shl | Op::Or, args)) => {
            let mut variables = args.iter().filter(|&&arg| f.as_const(arg).is_none());
            steps > 0 && variables.all(|&arg| is_from_global_memory(f, arg, steps - 1))
        }
        _ => matches!(f[value].kind, Kind::Load(from) if !from.segment.is_own()),
    }
}
