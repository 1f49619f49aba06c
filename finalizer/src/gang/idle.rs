//! Makes a condition on the work-item's ID a bound on the loop over gangs.
//!
//! In a tree reduction, most gangs find that `id < half` holds for none of their lanes, and do nothing. Every later
//! gang of the row would find the same, so the first such gang ends the row.

use crate::Result;
use crate::analysis::{Shapes, SlotData};
use crate::ir::{End, Function, Kind, Leaf, Op, Slot, Type, Value};
use crate::opt::promote;
use cranelift_entity::PrimaryMap;

/// Takes a linearized region. Returns whether it changed.
pub fn end_idle_rows(f: &mut Function, shapes: &Shapes, slots: &PrimaryMap<Slot, SlotData>) -> Result<bool> {
    let order = f.reachable();
    // What only some gangs have set looks uniform, but the others keep something else in its place.
    let is_partly_set =
        |value| matches!(f[value].kind, Kind::Restore(slot) if !slots[slot].is_shared) && shapes[value].is_uniform();
    if f.instructions(&order).any(is_partly_set) {
        return Ok(false);
    }
    let is_bound = |f: &Function, test: Value| f[test].kind == Kind::Any && only_falls(f, shapes, f[test].args[0], 4);
    if !order.iter().filter_map(|&block| f.blocks[block].end.condition()).any(|test| is_bound(f, test)) {
        return Ok(false);
    }
    // Set by a gang that did something of its own, or went a way that later ones might not.
    let busy = f.vars.push(Type::Bool);
    let [no, yes] = [0, 1].map(|bit| f.leaf(Leaf::Const(bit), Type::Bool));
    f.prepend(f.entry, |b| b.set(busy, no));
    for block in order {
        let data = &f.blocks[block];
        let mut is_busy = data.body.iter().any(|&value| match f[value].kind {
            Kind::Save(slot) => !slots[slot].is_shared,
            Kind::Set(_) | Kind::Resume(_) | Kind::Poll | Kind::Fence(_) | Kind::Collect(_) => false,
            kind => kind.has_effect(),
        });
        let end = data.end.clone();
        match &end {
            End::Branch(test, [some, _]) if is_bound(f, *test) => f.prepend(some.block, |b| b.set(busy, yes)),
            End::Branch(test, _) => is_busy |= !shapes[*test].is_uniform(),
            _ => {}
        }
        let b = &mut f.at(block);
        if is_busy {
            b.set(busy, yes);
        }
        if matches!(end, End::Return) {
            let goes_on = b.get(busy);
            b.effect(Kind::ContinueRow, &[goes_on]);
        }
    }
    promote(f)?;
    Ok(true)
}

/// Whether a condition that is false in all of a gang's lanes is false for every work-item to their right.
fn only_falls(f: &Function, shapes: &Shapes, condition: Value, depth: u32) -> bool {
    let is_fixed = |value| shapes[value].is_uniform();
    // A local ID is far too small for this to wrap around.
    let rises = |value| match f.as_op(value) {
        Some((Op::Shl, &[id, by])) => {
            f.as_leaf(id) == Some(Leaf::LocalId(0)) && f.as_const(by).is_some_and(|by| by < 16)
        }
        _ => f.as_leaf(value) == Some(Leaf::LocalId(0)),
    };
    match f.as_op(condition) {
        Some((Op::SLt | Op::ULt, &[id, bound])) => rises(id) && is_fixed(bound),
        Some((Op::Eq, &[id, zero])) => rises(id) && f.as_const(zero) == Some(0),
        Some((Op::Not, &[opposite])) => {
            matches!(f.as_op(opposite), Some((Op::SLt | Op::ULt, &[bound, id])) if rises(id) && is_fixed(bound))
        }
        Some((Op::And, both)) => depth > 0 && both.iter().all(|&part| only_falls(f, shapes, part, depth - 1)),
        _ => f.as_leaf(condition) == Some(Leaf::Active) || !shapes[condition].by_gang && shapes[condition].is_flat(),
    }
}
