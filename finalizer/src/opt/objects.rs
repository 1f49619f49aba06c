//! Turns private objects into values.

use super::promote;
use crate::Result;
use crate::ir::{Function, Kind, Leaf, Object, ObjectData, Op, Rewrite, Segment, Value, Var, Width};
use cranelift_entity::PrimaryMap;
use std::collections::BTreeMap;

/// The object and the constant offset into it that make up an address.
pub fn constant_place(f: &Function, address: Value) -> Option<(Object, u64)> {
    let (start, offset) = match f.as_op(address) {
        Some((Op::Add, &[start, offset])) => (start, f.as_const(offset)?),
        _ => (address, 0),
    };
    match f.as_leaf(start)? {
        Leaf::Offset(object) => Some((object, offset)),
        _ => None,
    }
}

/// The place and width of a private load or store at a constant place.
fn private_cell(f: &Function, value: Value) -> Option<((Object, u64), Width)> {
    match f[value].kind {
        Kind::Load(access) | Kind::Store(access) if access.segment == Segment::Private => {
            Some((constant_place(f, f[value].args[1])?, access.width))
        }
        _ => None,
    }
}

/// Turns into values each private object that is only loaded and stored, at constant places that do not overlap.
/// Unless the function `is_alone`, others may reach those that are not local. Returns whether there was any.
pub fn promote_objects(f: &mut Function, objects: &PrimaryMap<Object, ObjectData>, is_alone: bool) -> Result<bool> {
    let order = f.reachable();
    let mut cells = BTreeMap::<(Object, u64), Width>::new();
    let mut stays: Vec<Object> = Vec::new();
    let object_of = |address| constant_place(f, address).map(|(object, _)| object);
    stays.extend(order.iter().flat_map(|&block| f.blocks[block].end.operands()).filter_map(object_of));
    for value in f.instructions(&order).filter(|&value| constant_place(f, value).is_none()) {
        let mut operands = f[value].args.as_slice();
        if let Some((place, width)) = private_cell(f, value) {
            let is_inside = place.1 + u64::from(width.bytes()) <= objects[place.0].size;
            if !is_inside || cells.insert(place, width).is_some_and(|other| other.bytes() != width.bytes()) {
                stays.push(place.0);
            }
            operands = &operands[2..];
        }
        stays.extend(operands.iter().copied().filter_map(object_of));
    }
    for ((&(object, offset), width), &(next, next_offset)) in cells.iter().zip(cells.keys().skip(1)) {
        if object == next && offset + u64::from(width.bytes()) > next_offset {
            stays.push(object);
        }
    }
    stays.sort();
    cells.retain(|&(object, _), _| stays.binary_search(&object).is_err() && (is_alone || objects[object].is_local));
    let vars: BTreeMap<_, Var> = cells.into_iter().map(|(place, width)| (place, f.vars.push(width.ty()))).collect();
    f.rewrite(|b, value| {
        let Some((&var, width)) = private_cell(b.f, value).and_then(|(place, width)| Some((vars.get(&place)?, width)))
        else {
            return Rewrite::Keep;
        };
        if let Some(&stored) = b.f[value].args.get(2) {
            let bits = b.bits(stored);
            b.set(var, bits);
            return Rewrite::Remove;
        }
        let bits = b.get(var);
        let extended = b.extend_low(bits, 8 * width.bytes(), width.is_signed());
        Rewrite::Replace(b.bitcast(b.ty(value), extended))
    });
    promote(f)?;
    Ok(!vars.is_empty())
}
