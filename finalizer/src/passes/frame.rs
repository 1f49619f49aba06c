//! The group and private segments: which objects become values, and where the others are.

use super::alignment::Alignments;
use super::{Callee, Layout, promote};
use crate::ir::{Builder, Function, Kind, Leaf, Object, ObjectData, Op, Rewrite, Segment, Type, Value, Var, Width};
use crate::{Error, Result};
use cranelift_entity::PrimaryMap;
use gangway_code_object::abi::Request;
use std::collections::BTreeMap;

const MAX_GROUP_SIZE: u64 = 1 << 30;
/// With this, the private memory of the widest gang has 32-bit offsets.
const MAX_PRIVATE_SIZE: u64 = 1 << 22;

/// Bytes for each work-group and for each work-item.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub group_size: u32,
    pub private_size: u32,
    /// The largest of any private object, on the stack or not.
    pub private_alignment: u32,
    /// Whether private memory goes on past that, as a stack whose size the dispatch gives.
    pub has_stack: bool,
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

type Offsets = BTreeMap<Object, u64>;

/// The objects that a function still uses.
fn used_objects(f: &Function) -> Offsets {
    f.reachable().into_iter().flat_map(|block| f.uses(block)).filter_map(|value| constant_place(f, value)).collect()
}

/// Places the objects of one segment in the order of their declarations. Returns their size and their alignment.
fn lay_out(offsets: &mut Offsets, objects: &PrimaryMap<Object, ObjectData>, segment: Segment) -> Result<(u32, u32)> {
    let limit = if segment == Segment::Group { MAX_GROUP_SIZE } else { MAX_PRIVATE_SIZE };
    let mut end = 0u64;
    let mut alignment = 1;
    for (&object, offset) in offsets.iter_mut().filter(|(object, _)| objects[**object].segment == segment) {
        *offset = end.next_multiple_of(objects[object].alignment.into());
        end = *offset + objects[object].size;
        alignment = objects[object].alignment.max(alignment);
        if end > limit {
            return Err(Error::Failed(format!("its {segment:?} segment is past the limit of {limit} bytes")));
        }
    }
    Ok((end as u32, alignment))
}

/// Places the objects of a kernel and of the functions that it still calls. Their local ones go on the stack.
pub fn assign_offsets(
    kernel: &mut Function,
    functions: &mut [Callee],
    objects: &PrimaryMap<Object, ObjectData>,
) -> Result<Frame> {
    let mut offsets = used_objects(kernel);
    offsets
        .extend(functions.iter().flat_map(|(_, f)| used_objects(f)).filter(|&(object, _)| !objects[object].is_local));
    let (group_size, _) = lay_out(&mut offsets, objects, Segment::Group)?;
    let (size, alignment) = lay_out(&mut offsets, objects, Segment::Private)?;
    let own_size = size.next_multiple_of(alignment);
    let has_stack = kernel.contains(|kind| kind.is_call() || *kind == Kind::Request(Request::StackOverflow));
    kernel.map_leaves(|b, leaf| match leaf {
        Leaf::Offset(object) => Some(b.constant(Type::I32, offsets[&object])),
        Leaf::StackStart => Some(b.constant(Type::I32, own_size.into())),
        Leaf::PrivateSegmentSize if !has_stack => Some(b.constant(Type::I32, own_size.into())),
        _ => None,
    });
    let mut private_size = own_size;
    let mut private_alignment = alignment;
    for (_, f) in functions {
        let locals = used_objects(f).into_keys().filter(|&object| objects[object].is_local);
        private_alignment = locals.map(|object| objects[object].alignment).fold(private_alignment, u32::max);
        private_size = (private_size + open_frame(f, &offsets, objects)?).min(MAX_PRIVATE_SIZE as u32);
    }
    Ok(Frame { group_size, private_size, private_alignment, has_stack })
}

/// Makes a function take its local objects from the stack, or fault if there is no room. Returns the bytes it takes.
pub fn open_frame(f: &mut Function, fixed: &Offsets, objects: &PrimaryMap<Object, ObjectData>) -> Result<u32> {
    let (mut locals, others): (Offsets, Offsets) =
        used_objects(f).into_iter().partition(|&(object, _)| objects[object].is_local);
    if !others.keys().all(|object| fixed.contains_key(object)) {
        let cause = "it reaches a group variable, an fbarrier or a module's private variable";
        return Err(Error::InvalidModule(cause.into()));
    }
    let (size, alignment) = lay_out(&mut locals, objects, Segment::Private)?;
    let body = f.entry;
    let entry = f.add_block();
    let location = f.first_location();
    let mut b = Builder { location, ..f.at(entry) };
    // Recursion may go on for as long as a loop.
    b.effect(Kind::Poll, &[]);
    let [free, limit] = [Leaf::CallerStack, Leaf::PrivateSegmentSize].map(|leaf| b.leaf(leaf, Type::I32));
    let start = b.align_up(free, alignment);
    let end = b.imm(Op::Add, start, size.into());
    let signs = [b.op(Op::ULt, [limit, end]), b.leaf(Leaf::NativeStackIsFull, Type::Bool)];
    let overflows = b.op(Op::Or, signs);
    let wanted = b.constant(Type::I32, size.into());
    b.fault_if(overflows, Request::StackOverflow, wanted);
    b.jump(body);
    f.entry = entry;
    f.map_leaves(|b, leaf| match leaf {
        Leaf::Offset(object) if objects[object].is_local => Some(b.imm(Op::Add, start, locals[&object])),
        Leaf::Offset(object) => Some(b.constant(Type::I32, fixed[&object])),
        Leaf::StackStart => Some(end),
        _ => None,
    });
    Ok(size + alignment - 1)
}

/// Puts the private segments of a gang's lanes into one block of memory.
///
/// If nothing can tell, they are interleaved, so that the same element in each lane makes one contiguous vector.
pub fn share_private(f: &mut Function, frame: &Frame, layout: Layout) {
    // A function that is called lane by lane needs to know the lane's work-item.
    f.rewrite(|b, value| {
        if b.f[value].kind.is_call() {
            let ids = [0, 1, 2].map(|dimension| b.leaf(Leaf::LocalId(dimension), Type::I32));
            let base = b.leaf(Leaf::PrivateBase, Type::I64);
            b.f.insts[value].args.extend(ids.into_iter().chain([base]));
        }
        Rewrite::Keep
    });
    let granule = interleaving(f, frame);
    let size = if frame.has_stack { Leaf::PrivateSegmentSize } else { Leaf::Const(frame.private_size.into()) };
    let size = f.leaf(size, Type::I32);
    f.rewrite(|b, value| {
        let Some(access) = b.f[value].kind.access().filter(|access| access.segment == Segment::Private) else {
            return Rewrite::Keep;
        };
        let mut offset = b.f[value].args[1];
        if let Some(granule) = granule {
            let within =
                b.imm(Op::And, offset, if access.width.bytes() < granule { u64::from(granule - 1) } else { 0 });
            let start = b.op(Op::Sub, [offset, within]);
            let lanes = b.constant(Type::I32, layout.size().into());
            offset = b.multiply_add(start, lanes, within);
        }
        let lane = b.leaf(Leaf::Lane, Type::I32);
        let apart = granule.map_or(size, |bytes| b.constant(Type::I32, bytes.into()));
        let own = b.op(Op::Mul, [lane, apart]);
        let place = [b.leaf(Leaf::GangPrivate, Type::I64), b.op(Op::Add, [own, offset])];
        b.f.insts[value].args[..2].copy_from_slice(&place);
        Rewrite::Keep
    });
    f.map_leaves(|b, leaf| {
        (leaf == Leaf::PrivateBase).then(|| {
            let start = b.leaf(Leaf::GangPrivate, Type::I64);
            let lane = b.leaf(Leaf::Lane, Type::I32);
            let [lane, size] = [lane, size].map(|value| b.resize(Type::I64, value, false));
            b.multiply_add(lane, size, start)
        })
    });
}

/// The size of the pieces in which lanes can take turns. That is possible if no flat address is taken, and every access
/// is sure to be aligned: one that is not would run on into the next lane's piece.
fn interleaving(f: &Function, frame: &Frame) -> Option<u32> {
    let order = f.reachable();
    let private = |value: Value| {
        let access = f[value].kind.access().filter(|access| access.segment == Segment::Private)?;
        Some((f[value].args[1], access.width.bytes()))
    };
    let accesses = Vec::from_iter(f.instructions(&order).filter_map(private));
    let is_base = |value: &Value| f.as_leaf(*value) == Some(Leaf::PrivateBase);
    if order.iter().flat_map(|&block| f.uses(block)).filter(is_base).count() != accesses.len() {
        return None;
    }
    let granule = accesses.iter().map(|&(_, size)| size).max()?;
    let alignments = Alignments::new(f);
    let is_aligned = accesses.iter().all(|&(offset, size)| alignments.is_multiple(offset, size));
    (is_aligned && (frame.has_stack || frame.private_size.is_multiple_of(granule))).then_some(granule)
}
