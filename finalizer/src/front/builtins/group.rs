//! The work-item functions, and what the work-items of a group do together.

use super::work_item::{self, Query};
use super::{Argument, Call, Outcome, Refusal};
use crate::Result;
use crate::front::common::{Body, CountedLoop, Extent, Parts, Pointer, Scalar, from_stored, one, pick, to_stored};
use crate::ir::{Builder, Kind, Op, Scope, Segment, Semantics, Site, Type, Value};
use gangway_code_object::probe::Probe;

/// `CLK_LOCAL_MEM_FENCE`
const LOCAL_FENCE: u64 = 1;
/// `CLK_GLOBAL_MEM_FENCE`
pub(super) const GLOBAL_FENCE: u64 = 2;
/// `memory_scope_device` and `memory_scope_all_devices`
const WIDE_SCOPES: [u64; 2] = [2, 3];
/// Those of `memory_order`.
const RELAXED: u64 = 0;
const ACQUIRE: u64 = 2;
const RELEASE: u64 = 3;

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let b = &mut body.b;
    match (call.name, call.arguments) {
        ("get_work_dim", []) => return Ok(one(work_item::dimensions(b))),
        ("get_global_linear_id", []) => return Ok(one(work_item::global_linear_id(b))),
        ("get_local_linear_id", []) => {
            let id = work_item::local_linear_id(b);
            return Ok(one(b.resize(Type::I64, id, false)));
        }
        (name, [dimension]) if let Some(query) = query(name) => return Ok(one(answer(b, query, dimension.integer()?))),
        ("wait_group_events", [count, events]) => {
            check_wait(body, count.integer()?, events.pointer_to(Scalar::EVENT)?);
            body.barrier();
        }
        ("barrier" | "work_group_barrier", [flags]) => barrier(body, flags.integer()?),
        ("work_group_barrier", [flags, scope]) => {
            fence_for_scope(body, scope.integer()?);
            barrier(body, flags.integer()?);
        }
        // `mem_fence` has the scope of a work-group, yet programs rely on it between groups.
        ("mem_fence" | "read_mem_fence" | "write_mem_fence", [flags]) => {
            let fences_global = fence_for_flags(b, flags.integer()?);
            body.note_old_fence(fences_global);
        }
        ("atomic_work_item_fence", [flags, order, scope]) => {
            let fences_global = fence_for_flags(b, flags.integer()?);
            let given = semantics(b, Some(order.integer()?), Some(scope.integer()?));
            body.note_fence(Semantics { is_narrow: given.is_narrow || !fences_global, ..given });
        }
        ("async_work_group_copy", [to, from, count, event]) => {
            let stride = b.constant(Type::I64, 1);
            return copy_arguments(body, [to, from, count, event], stride);
        }
        ("async_work_group_strided_copy", [to, from, count, stride, event]) => {
            return copy_arguments(body, [to, from, count, event], stride.integer()?);
        }
        _ => return Err(Refusal::NoMatch),
    }
    Ok(Parts::new())
}

fn barrier(body: &mut Body, flags: Value) {
    let flags = body.b.f.as_const(flags).unwrap_or(LOCAL_FENCE | GLOBAL_FENCE);
    body.barrier_with_fences(flags & LOCAL_FENCE != 0, flags & GLOBAL_FENCE != 0);
}

fn query(name: &str) -> Option<Query> {
    Some(match name {
        "get_global_id" => Query::GlobalId,
        "get_global_offset" => Query::GlobalOffset,
        "get_global_size" => Query::GlobalSize,
        "get_local_id" => Query::LocalId,
        "get_local_size" => Query::LocalSize,
        "get_enqueued_local_size" => Query::EnqueuedLocalSize,
        "get_group_id" => Query::GroupId,
        "get_num_groups" => Query::GroupCount,
        _ => return None,
    })
}

fn answer(b: &mut Builder, query: Query, dimension: Value) -> Value {
    if let Some(known @ 0..3) = b.f.as_const(dimension) {
        return work_item::answer(b, query, known as usize);
    }
    let answers = [0, 1, 2].map(|dimension| work_item::answer(b, query, dimension));
    let beyond = b.constant(Type::I64, query.beyond());
    pick(b, dimension, &answers, beyond)
}

/// Orders memory for all work-groups. Within one there is nothing to do, since a single thread runs it.
pub fn fence(b: &mut Builder) {
    b.effect(Kind::Fence(Scope::System), &[]);
}

/// Tells whether the flags may name global memory.
fn fence_for_flags(b: &mut Builder, flags: Value) -> bool {
    let fences_global = b.f.as_const(flags).is_none_or(|flags| flags & GLOBAL_FENCE != 0);
    if fences_global {
        fence(b);
    }
    fences_global
}

/// From a `memory_order` and a `memory_scope`. One that is missing or no constant counts as the strongest.
pub(super) fn semantics(b: &Builder, order: Option<Value>, scope: Option<Value>) -> Semantics {
    let [order, scope] = [order, scope].map(|given| b.f.as_const(given?));
    Semantics {
        acquires: !matches!(order, Some(RELAXED | RELEASE)),
        releases: !matches!(order, Some(RELAXED | ACQUIRE)),
        is_narrow: scope.is_some_and(|scope| !WIDE_SCOPES.contains(&scope)),
    }
}

/// The fence of a barrier with a memory scope, if that may be wider than the work-group.
pub(super) fn fence_for_scope(body: &mut Body, scope: Value) {
    if body.b.f.as_const(scope).is_none_or(|scope| WIDE_SCOPES.contains(&scope)) {
        fence(&mut body.b);
        body.note_fence(Semantics::STRONGEST);
    }
}

fn copy_arguments(body: &mut Body, [to, from, count, event]: [&Argument; 4], stride: Value) -> Outcome {
    let element = to.pointee.ok_or(Refusal::NoMatch)?;
    let extent = Extent { size: element.size(), cells: Some(element.scalar.row(element.length)) };
    let aligned = |pointer| Pointer { alignment: element.size() as u32, ..pointer };
    let to = aligned(to.pointer_to(Scalar::Int(8))?);
    let from = aligned(from.pointer_to(Scalar::Int(8))?);
    Ok(copy(body, [to, from], [count.integer()?, stride], &extent, &event.parts)?)
}

/// An asynchronous copy, which gives its event. That says nothing, unless the run is checked.
pub fn copy(
    body: &mut Body,
    ends: [Pointer; 2],
    [count, stride]: [Value; 2],
    element: &Extent,
    event: &Parts,
) -> Result<Parts> {
    let Some(&joined) = event.first().filter(|&&event| body.options().check && body.b.ty(event) == Scalar::EVENT.ty())
    else {
        return share_copy(body, ends, count, stride, element).map(|()| event.clone());
    };
    let joined = to_stored(&mut body.b, joined, Scalar::EVENT);
    body.expect_agreement(&[ends[0].address, ends[1].address, count, stride, joined]);
    let event = body.b.probe(Site::new(Probe::BeginCopy), &[joined]);
    share_copy(body, ends, count, stride, element)?;
    body.probe(Site::new(Probe::EndCopy), &[]);
    Ok(one(from_stored(&mut body.b, event, Scalar::EVENT)))
}

/// In a checked run, tells which events a work-item waits for.
pub fn check_wait(body: &mut Body, count: Value, events: Pointer) {
    if !body.options().check {
        return;
    }
    let count = body.b.resize(Type::I32, count, false);
    body.expect_agreement(&[count]);
    let each = CountedLoop::up_to(&mut body.b, count);
    let place = body.advance(events, each.index, Scalar::EVENT.bytes());
    let event = body.load(place, &Scalar::Int(64).row(1))[0];
    body.expect_agreement(&[event]);
    body.probe(Site::new(Probe::Wait), &[event]);
    each.close(&mut body.b);
}

/// The work-items share out the elements, so waiting for them is a barrier.
fn share_copy(body: &mut Body, [to, from]: [Pointer; 2], count: Value, stride: Value, element: &Extent) -> Result<()> {
    let b = &mut body.b;
    // No more elements than that fit in local memory.
    let count = b.resize(Type::I32, count, false);
    let stride = b.resize(Type::I64, stride, false);
    let first = work_item::local_linear_id(b);
    let items = b.group_items();

    let each = CountedLoop::open(b, first, count);
    let wide = b.resize(Type::I64, each.index, true);
    let spread = b.op(Op::Mul, [wide, stride]);
    let index_in = |at: Pointer| if at.segment == Segment::Group { each.index } else { spread };
    let [to, from] = [to, from].map(|at| body.advance(at, index_in(at), element.size));
    body.copy(to, from, element)?;
    each.close_with_step(&mut body.b, items);
    Ok(())
}
