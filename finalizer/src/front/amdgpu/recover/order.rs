//! The order of a wave's accesses to memory, and their checks.

use crate::analysis::{Loop, Loops};
use crate::ir::{AtomicOp, Block, Builder, Function, Kind, Leaf, Order, Scope, Segment, Type, Value};
use crate::opt::canonicalize;
use cranelift_entity::SecondaryMap;
use gangway_code_object::abi::access;

/// Whether lanes may pass values through memory. Plain global accesses that did would be a race, on a GPU too.
pub fn shares_memory(f: &Function) -> bool {
    f.contains(|kind| {
        matches!(kind, Kind::Barrier | Kind::Fence(_) | Kind::Atomic(_, AtomicOp::Load, _))
            || kind.access().is_some_and(|access| matches!(access.segment, Segment::Group | Segment::Flat))
    })
}

/// All lanes of a wave finish an access before any starts the next. So they meet around each run of stores.
pub fn keep_lockstep(f: &mut Function) {
    mark_polling_loads(f);
    let meet = |b: &mut Builder| {
        b.converge();
        b.effect(Kind::Fence(Scope::Group), &[]);
    };
    for block in f.reachable() {
        let mut is_in_run = false;
        for value in std::mem::take(&mut f.blocks[block].body) {
            let kind = f[value].kind;
            let is_shared = kind.access().is_some_and(|it| !matches!(it.segment, Segment::Private | Segment::Constant));
            if is_shared && std::mem::replace(&mut is_in_run, kind.has_effect()) != is_in_run {
                meet(&mut f.at(block));
            }
            f.blocks[block].body.push(value);
        }
        if is_in_run {
            meet(&mut f.at(block));
        }
    }
}

/// Nothing marks a volatile or atomic load from the LDS. But one that a loop repeats at one address may wait for another wave.
fn mark_polling_loads(f: &mut Function) {
    let (cfg, loops) = canonicalize(f);
    let homes = f.homes(&cfg.order);
    for &block in &cfg.order {
        let Some(around) = loops.innermost[block] else { continue };
        for value in f.blocks[block].body.clone() {
            if let Kind::Load(access) = f[value].kind
                && access.segment == Segment::Group
                && !access.width.is_signed()
                && is_invariant(f, &homes, &loops, around, f[value].args[1], 3)
            {
                f.insts[value].kind = Kind::Atomic(access, AtomicOp::Load, Order::Relaxed);
            }
        }
    }
}

fn is_invariant(f: &Function, homes: &SecondaryMap<Value, Option<Block>>, loops: &Loops, of: Loop, value: Value, depth: u32) -> bool {
    if homes[value].is_none_or(|home| !loops.contains(of, home)) {
        return true;
    }
    let operands = f.as_op(value).filter(|_| depth > 0).map(|(_, operands)| operands);
    operands.is_some_and(|all| all.iter().all(|&operand| is_invariant(f, homes, loops, of, operand, depth - 1)))
}

pub fn check_accesses(f: &mut Function) {
    for block in f.reachable() {
        let body = std::mem::take(&mut f.blocks[block].body);
        let end = std::mem::take(&mut f.blocks[block].end);
        let b = &mut f.at(block);
        for value in body {
            b.location = b.f[value].location;
            check(b, value);
            b.f.blocks[b.block].body.push(value);
        }
        b.end(end);
    }
}

fn check(b: &mut Builder, value: Value) {
    let kind = b.f[value].kind;
    let Some(reached) = kind.access() else { return };
    let about = match kind {
        Kind::Store(_) => access::STORE,
        Kind::Atomic(_, op, _) if op != AtomicOp::Load => access::ATOMIC,
        _ => 0,
    };
    let address = b.f[value].args[usize::from(reached.segment.is_own())];
    let size = b.leaf(Leaf::PrivateSegmentSize, Type::I32);
    b.check_access(reached.segment, address, reached.width.bytes(), about, size);
}
