//! The group and private segments: which objects become values, and where the others are.

use super::{Layout, promote};
use crate::ir::{Builder, Function, Kind, Leaf, Object, ObjectData, Op, Rewrite, Segment, Type, Value, Var, Width};
use crate::{Error, Result};
use cranelift_entity::PrimaryMap;
use std::collections::BTreeMap;

const MAX_GROUP_SIZE: u64 = 1 << 30;
/// With this, the private memory of the widest gang has 32-bit offsets.
const MAX_PRIVATE_SIZE: u64 = 1 << 22;

/// Bytes for each work-group and for each work-item.
#[derive(Clone, Copy)]
pub struct Frame {
    pub group_size: u32,
    pub private_size: u32,
}

/// The object and the constant offset into it that make up an address.
fn constant_place(f: &Function, address: Value) -> Option<(Object, u64)> {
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
/// Returns whether there was any.
pub fn promote_objects(f: &mut Function, objects: &PrimaryMap<Object, ObjectData>) -> bool {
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
    cells.retain(|(object, _), _| stays.binary_search(object).is_err());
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
    promote(f);
    !vars.is_empty()
}

/// Places the objects that are still in use, in the order of their declarations.
pub fn assign_offsets(f: &mut Function, objects: &PrimaryMap<Object, ObjectData>) -> Result<Frame> {
    let mut offsets = BTreeMap::<Object, u64>::new();
    for block in f.reachable() {
        offsets.extend(f.uses(block).filter_map(|value| constant_place(f, value)));
    }
    let mut lay_out = |segment, limit: u64, keeps_alignment: bool| {
        let (mut end, mut alignment) = (0u64, 1);
        for (&object, offset) in offsets.iter_mut().filter(|(object, _)| objects[**object].segment == segment) {
            *offset = end.next_multiple_of(objects[object].alignment.into());
            end = *offset + objects[object].size;
            alignment = objects[object].alignment.max(alignment);
            if end > limit {
                return Err(Error::Failed(format!("its {segment:?} segment is past the limit of {limit} bytes")));
            }
        }
        Ok((end as u32).next_multiple_of(if keeps_alignment { alignment } else { 1 }))
    };
    let group_size = lay_out(Segment::Group, MAX_GROUP_SIZE, false)?;
    let private_size = lay_out(Segment::Private, MAX_PRIVATE_SIZE, true)?;
    f.map_leaves(|b, leaf| match leaf {
        Leaf::Offset(object) => Some(b.constant(Type::I32, offsets[&object])),
        Leaf::PrivateSegmentSize => Some(b.constant(Type::I32, private_size.into())),
        _ => None,
    });
    Ok(Frame { group_size, private_size })
}

/// Puts the private segments of a gang's lanes into one block of memory.
///
/// If nothing can tell, they are interleaved, so that the same element in each lane makes one contiguous vector.
pub fn share_private(f: &mut Function, frame: &Frame, layout: Layout) {
    let granule = interleaving(f, frame);
    let times_lane = |b: &mut Builder, factor: u32| {
        let lane = b.leaf(Leaf::Lane, Type::I32);
        b.imm(Op::Mul, lane, factor.into())
    };
    f.rewrite(|b, value| {
        let Some(access) = b.f[value].kind.access().filter(|access| access.segment == Segment::Private) else {
            return Rewrite::Keep;
        };
        let mut offset = b.f[value].args[1];
        if let Some(granule) = granule {
            let within =
                b.imm(Op::And, offset, if access.width.bytes() < granule { u64::from(granule - 1) } else { 0 });
            let (start, lanes) = (b.op(Op::Sub, [offset, within]), b.constant(Type::I32, layout.size().into()));
            offset = b.multiply_add(start, lanes, within);
        }
        let own = times_lane(b, granule.unwrap_or(frame.private_size));
        let place = [b.leaf(Leaf::GangPrivate, Type::I64), b.op(Op::Add, [own, offset])];
        b.f.insts[value].args[..2].copy_from_slice(&place);
        Rewrite::Keep
    });
    f.map_leaves(|b, leaf| {
        (leaf == Leaf::PrivateBase).then(|| {
            let (start, lane) = (b.leaf(Leaf::GangPrivate, Type::I64), b.leaf(Leaf::Lane, Type::I32));
            let (lane, size) = (b.resize(Type::I64, lane, false), b.constant(Type::I64, frame.private_size.into()));
            b.multiply_add(lane, size, start)
        })
    });
}

/// The size of the pieces in which lanes can take turns: possible if no flat address is taken and all is aligned.
fn interleaving(f: &Function, frame: &Frame) -> Option<u32> {
    let order = f.reachable();
    let (mut accesses, mut granule) = (0, 1);
    for value in f.instructions(&order) {
        if let Some(access) = f[value].kind.access().filter(|access| access.segment == Segment::Private) {
            let size = access.width.bytes();
            if access.alignment < size && f.trailing_zeros(f[value].args[1]) < size.ilog2() {
                return None;
            }
            (accesses, granule) = (accesses + 1, size.max(granule));
        }
    }
    let uses =
        order.iter().flat_map(|&block| f.uses(block)).filter(|&value| f.as_leaf(value) == Some(Leaf::PrivateBase));
    (uses.count() == accesses && frame.private_size.is_multiple_of(granule)).then_some(granule)
}
