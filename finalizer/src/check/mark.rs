//! The probes that have to be there before any pass runs.

use crate::ir::{Builder, Function, FunctionId, Kind, Leaf, Location, Object, Rewrite, Segment, Site, Type, Unit};
use crate::opt::objects::Objects;
use gangway_code_object::probe::Probe;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

pub fn mark_unit(unit: &mut Unit) {
    let with_barriers = reach_barriers(unit);
    let kernels = FxHashSet::from_iter(unit.kernels.iter().map(|kernel| kernel.function));
    for (id, routine) in &mut unit.routines {
        let f = &mut routine.function;
        forget_variables(f, &unit.objects, kernels.contains(&id));
        mark_branches(f);
        if !unit.has_one_barrier {
            number_barriers(f, id, &with_barriers);
        }
    }
}

/// A function's own variables are uninitialized when it starts, and a module's when a kernel does.
fn forget_variables(f: &mut Function, objects: &Objects, is_kernel: bool) {
    let leaves = f.reachable().into_iter().flat_map(|block| f.uses(block)).filter_map(|value| f.as_leaf(value));
    let used = leaves.filter_map(|leaf| if let Leaf::Offset(object) = leaf { Some(object) } else { None });
    let mut own: BTreeSet<Object> = used.filter(|&object| objects[object].is_local).collect();
    if is_kernel {
        own.extend(
            objects.iter().filter(|(_, data)| data.segment == Segment::Private && !data.is_local).map(|it| it.0),
        );
    }
    let location = f.first_location();
    f.prepend(f.entry, |b| {
        b.location = location;
        for object in own {
            let address = b.leaf(Leaf::Offset(object), Type::I32);
            let size = b.constant(Type::I64, objects[object].size);
            b.forget(address, size);
        }
    });
}

/// The probe's operand is the condition, until that has a shadow.
fn mark_branches(f: &mut Function) {
    let mut location = f.first_location();
    for block in f.reachable() {
        let places = f.blocks[block].body.iter().map(|&value| f[value].location);
        location = places.rev().find(|&place| place != Location::default()).unwrap_or(location);
        let Some(condition) = f.blocks[block].end.condition().filter(|&it| f.as_leaf(it).is_none()) else { continue };
        Builder { location, ..f.at(block) }.probe(Site::new(Probe::Branch), &[condition]);
    }
}

fn is_barrier(kind: &Kind) -> bool {
    *kind == Kind::Barrier || matches!(kind, Kind::Probe(site) if site.probe == Probe::Barrier)
}

/// The functions whose calls may lead to a barrier.
fn reach_barriers(unit: &Unit) -> FxHashSet<FunctionId> {
    let mut callers = FxHashMap::<FunctionId, Vec<FunctionId>>::default();
    let mut waiting = Vec::new();
    for (id, routine) in &unit.routines {
        let f = &routine.function;
        for value in f.instructions(&f.reachable()) {
            if let Kind::Call(callee) = f[value].kind {
                callers.entry(callee).or_default().push(id);
            }
        }
        waiting.extend(f.contains(|kind| is_barrier(kind) || *kind == Kind::CallIndirect).then_some(id));
    }
    let mut found = FxHashSet::default();
    while let Some(id) = waiting.pop() {
        if found.insert(id) {
            waiting.extend(callers.remove(&id).unwrap_or_default());
        }
    }
    found
}

/// A barrier in a function is another barrier for each call that leads to it, so the agent hears of those calls too.
fn number_barriers(f: &mut Function, id: FunctionId, with_barriers: &FxHashSet<FunctionId>) {
    f.rewrite(|b, value| {
        let kind = b.f[value].kind;
        let may_wait = kind == Kind::CallIndirect || matches!(kind, Kind::Call(it) if with_barriers.contains(&it));
        if !may_wait && !is_barrier(&kind) {
            return Rewrite::Keep;
        }
        let number = b.constant(Type::I64, u64::from(id.as_u32()) << 32 | u64::from(value.as_u32()));
        if may_wait {
            b.probe(Site::new(Probe::EnterCall), &[number]);
            b.append(b.f[value].clone());
            b.probe(Site::new(Probe::LeaveCall), &[]);
        } else {
            let site = if let Kind::Probe(site) = kind { site } else { Site::new(Probe::Barrier) };
            b.probe(site, &[number]);
        }
        Rewrite::Remove
    });
}
