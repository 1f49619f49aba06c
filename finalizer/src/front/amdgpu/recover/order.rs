//! The order of a wave's accesses to memory, and their checks.

use crate::analysis::{Loop, Loops};
use crate::ir::{AtomicOp, Block, Builder, Function, Kind, Leaf, Order, Scope, Segment, Type, Value};
use crate::opt::canonicalize;
use cranelift_entity::SecondaryMap;
use gangway_code_object::abi::access;

/// All lanes of a wave finish an access before any starts the next.
///
/// So they meet between two accesses, unless both only load, and at the first one of a block. A fence on each side of a
/// run of stores keeps the passes from reasoning as if a lane were alone.
pub fn keep_lockstep(f: &mut Function) {
    mark_polling_loads(f);
    for block in f.reachable() {
        let body = std::mem::take(&mut f.blocks[block].body);
        let b = &mut f.at(block);
        let mut last: Option<Step> = None;
        for value in body {
            if let Some(step) = Step::of(b.f, value) {
                let follows_store = last.is_some_and(|last| last.writes);
                if last.is_none_or(|last| last != step && (last.writes || step.writes)) {
                    b.converge();
                }
                if step.writes != follows_store {
                    b.effect(Kind::Fence(Scope::Group), &[]);
                }
                last = Some(step);
            }
            b.f.blocks[block].body.push(value);
        }
        if last.is_some_and(|last| last.writes) {
            b.effect(Kind::Fence(Scope::Group), &[]);
        }
    }
}

/// The machine instruction of an access to memory that other lanes may reach.
#[derive(Clone, Copy, PartialEq)]
struct Step {
    address: u32,
    writes: bool,
}

impl Step {
    fn of(f: &Function, value: Value) -> Option<Step> {
        let kind = f[value].kind;
        kind.access().filter(|access| !matches!(access.segment, Segment::Private | Segment::Constant))?;
        let writes = kind.has_effect() && !matches!(kind, Kind::Atomic(_, AtomicOp::Load, _));
        Some(Step { address: f[value].location.offset, writes })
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

fn is_invariant(
    f: &Function,
    homes: &SecondaryMap<Value, Option<Block>>,
    loops: &Loops,
    of: Loop,
    value: Value,
    depth: u32,
) -> bool {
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
