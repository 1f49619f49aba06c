//! The checks of a checked run.

use crate::ir::{AtomicOp, Builder, Function, Kind, Leaf, Type, Value};
use gangway_code_object::abi::access;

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
