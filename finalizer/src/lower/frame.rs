//! The group and private segments: where their objects are.

use crate::ir::{Builder, Callee, Function, Kind, Leaf, Object, ObjectData, Op, Segment, Type};
use crate::{Error, Result};
use cranelift_entity::PrimaryMap;
use gangway_code_object::abi::Request;
use std::collections::BTreeMap;

pub const MAX_GROUP_SIZE: u64 = 1 << 30;
/// With this, the private memory of the widest gang has 32-bit offsets.
pub const MAX_PRIVATE_SIZE: u64 = 1 << 22;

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

type Offsets = BTreeMap<Object, u64>;

/// The objects that a function still uses.
fn used_objects(f: &Function) -> Offsets {
    let leaves = f.reachable().into_iter().flat_map(|block| f.uses(block)).filter_map(|value| f.as_leaf(value));
    leaves.filter_map(|leaf| if let Leaf::Offset(object) = leaf { Some((object, 0)) } else { None }).collect()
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

/// Where the functions that a kernel calls have their local objects.
#[derive(Clone, Copy, PartialEq)]
pub enum Locals {
    /// Each call has its own.
    OnStack,
    /// At places of their own, which is enough without recursion.
    Fixed,
}

/// Places the objects of a kernel and of the functions that it still calls.
pub fn assign_offsets(
    kernel: &mut Function,
    functions: &mut [Callee],
    objects: &PrimaryMap<Object, ObjectData>,
    locals: Locals,
) -> Result<Frame> {
    let mut offsets = used_objects(kernel);
    let is_fixed = |(object, _): &(Object, u64)| locals == Locals::Fixed || !objects[*object].is_local;
    offsets.extend(functions.iter().flat_map(|(_, f)| used_objects(f)).filter(is_fixed));
    let (group_size, _) = lay_out(&mut offsets, objects, Segment::Group)?;
    let (size, private_alignment) = lay_out(&mut offsets, objects, Segment::Private)?;
    let private_size = size.next_multiple_of(private_alignment);
    let uses_stack =
        |kind: &Kind| matches!(kind, Kind::Call(_) | Kind::CallIndirect | Kind::Request(Request::StackOverflow));
    let fixed = Frame { group_size, private_size, private_alignment, has_stack: kernel.contains(uses_stack) };
    use_offsets(kernel, &offsets, &fixed);
    let mut frame = fixed;
    for (_, f) in functions {
        if locals == Locals::Fixed {
            use_offsets(f, &offsets, &fixed);
            continue;
        }
        let own = used_objects(f).into_keys().filter(|&object| objects[object].is_local);
        frame.private_alignment = own.map(|object| objects[object].alignment).fold(frame.private_alignment, u32::max);
        frame.private_size = (frame.private_size + open_frame(f, &offsets, objects)?).min(MAX_PRIVATE_SIZE as u32);
    }
    Ok(Frame { private_size: frame.private_size.next_multiple_of(frame.private_alignment), ..frame })
}

fn use_offsets(f: &mut Function, offsets: &Offsets, frame: &Frame) {
    f.map_leaves(|b, leaf| match leaf {
        Leaf::Offset(object) => Some(b.constant(Type::I32, offsets[&object])),
        Leaf::StackStart => Some(b.constant(Type::I32, frame.private_size.into())),
        Leaf::PrivateSegmentSize if !frame.has_stack => Some(b.constant(Type::I32, frame.private_size.into())),
        _ => None,
    });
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
