//! Whether the lanes of a wave may pass values to each other through memory.
//!
//! On the chip they need no instruction for that, so a fence for one wave leaves no trace in the code.

use crate::Result;
use crate::analysis::affine::{Affine, Distance};
use crate::analysis::{Shapes, Slots, shape};
use crate::ir::{AtomicOp, Function, Kind, Leaf, Op, Segment, Type, Value};
use crate::opt::canonical::close_loops;
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many operations of an address are looked through.
const MAX_STEPS: usize = 64;

/// `has_rows` says whether a wave may hold work-items that differ in y.
pub fn may_share(f: &Function, has_rows: bool) -> Result<bool> {
    let synchronizes = f.contains(|kind| {
        matches!(kind, Kind::Barrier | Kind::Fence(_) | Kind::Atomic(_, AtomicOp::Load, _))
            || kind.access().is_some_and(|access| matches!(access.segment, Segment::Group | Segment::Flat))
    });
    if synchronizes {
        return Ok(true);
    }
    let f = &mut f.clone();
    let loops = close_loops(f)?;
    let shapes = shape::analyze(f, Some(&loops), &mut Slots::new());
    let passed = f.passed_arguments();
    let mut by_buffer = FxHashMap::<Option<Leaf>, Vec<Value>>::default();
    let is_global = |&value: &Value| f[value].kind.access().is_some_and(|access| access.segment == Segment::Global);
    for access in f.instructions(&loops.order).filter(is_global) {
        buffers(f, &passed, f[access].args[0])
            .into_iter()
            .for_each(|start| by_buffer.entry(start).or_default().push(access));
    }
    let operands = f.instructions(&loops.order).flat_map(|value| f[value].operands());
    let edges = loops.order.iter().flat_map(|&block| f.blocks[block].end.edges());
    let used = operands.chain(edges.flat_map(|edge| edge.args.iter().copied())).collect();
    Ok(by_buffer.values().any(|accesses| has_order(f, &used, accesses) && !keep_apart(f, &shapes, accesses, has_rows)))
}

/// The arguments that an address may be derived from. `None` stands for any pointer that is loaded.
fn buffers(f: &Function, passed: &SecondaryMap<Value, Vec<Value>>, address: Value) -> FxHashSet<Option<Leaf>> {
    let mut found = FxHashSet::default();
    let mut seen = FxHashSet::default();
    let mut waiting = vec![address];
    while let Some(value) = waiting.pop() {
        match f[value].kind {
            _ if f[value].ty != Type::I64 || !seen.insert(value) => {}
            _ if seen.len() > MAX_STEPS => drop(found.insert(None)),
            Kind::Leaf(leaf @ (Leaf::Kernarg(..) | Leaf::Image)) => drop(found.insert(Some(leaf))),
            Kind::Op(Op::Add | Op::Sub | Op::Select) => waiting.extend(&f[value].args),
            Kind::Param => waiting.extend(&passed[value]),
            Kind::Load(_) => drop(found.insert(None)),
            _ => {}
        }
    }
    if found.is_empty() {
        found.insert(None);
    }
    found
}

/// Whether several instructions make these accesses, and not all of them load or all only accumulate.
fn has_order(f: &Function, used: &FxHashSet<Value>, accesses: &[Value]) -> bool {
    let loads = |&access: &Value| matches!(f[access].kind, Kind::Load(_));
    let accumulates = |access: &Value| matches!(f[*access].kind, Kind::Atomic(..)) && !used.contains(access);
    let are_several = accesses.iter().any(|&access| f[access].location != f[accesses[0]].location);
    are_several && !accesses.iter().all(loads) && !accesses.iter().all(accumulates)
}

/// Whether they all stay in one element of an array, of which each lane has its own.
fn keep_apart(f: &Function, shapes: &Shapes, accesses: &[Value], has_rows: bool) -> bool {
    let first = Affine::of(f, accesses[0]);
    let mut span = 0..0;
    for &access in accesses {
        let (Distance::Exactly(start) | Distance::UnlessWrapped(start)) = Affine::of(f, access).distance(&first) else {
            return false;
        };
        let bytes = f[access].kind.access().map_or(0, |access| access.width.bytes());
        span = span.start.min(start)..span.end.max(start + i64::from(bytes));
    }
    let address = f[accesses[0]].args[0];
    let fits = stride(f, shapes, address, MAX_STEPS.ilog2())
        .is_some_and(|bytes| bytes.saturating_abs() >= span.end - span.start);
    fits && (shapes[address].by_row || !has_rows)
}

/// What each lane has more than the one before it, unless an index wraps around.
fn stride(f: &Function, shapes: &Shapes, value: Value, depth: u32) -> Option<i64> {
    if let Some(stride) = shapes[value].linear() {
        return Some(stride);
    }
    let of = |operand| stride(f, shapes, operand, depth - 1);
    match f.as_op(value).filter(|_| depth > 0)? {
        (Op::SExt | Op::ZExt, &[narrow]) => of(narrow),
        (Op::Add, &[x, y]) => of(x)?.checked_add(of(y)?),
        (Op::Mul, &[x, factor]) => of(x)?.checked_mul(f.as_signed(factor)?),
        (Op::Shl, &[x, by]) => of(x)?.checked_mul(1 << f.as_const(by).filter(|&by| by < 32)?),
        _ => None,
    }
}
