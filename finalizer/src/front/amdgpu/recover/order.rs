//! The order of a wave's accesses to memory.

use crate::ir::{AtomicOp, Function, Kind, Scope, Segment, Value};

/// All lanes of a wave finish an access before any starts the next.
///
/// So they meet between two accesses, unless both only load, and at the first one of a block. A fence on each side of a
/// run of stores keeps the passes from reasoning as if a lane were alone.
pub fn keep_lockstep(f: &mut Function) {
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
