//! Puts the private segments of a gang's lanes into one block of memory.
//!
//! If nothing can tell, they are interleaved, so that the same element in each lane makes one contiguous vector.

use super::Layout;
use crate::analysis::Alignments;
use crate::analysis::alignment::Zeros;
use crate::analysis::dataflow::raise;
use crate::ir::{Builder, Function, FunctionId, Kind, Leaf, Op, Rewrite, Segment, Slot, Type, Value};
use crate::lower::frame::Frame;
use crate::opt::parameters::passed_arguments;
use cranelift_entity::SecondaryMap;

/// How the lanes share the memory.
#[derive(Clone, Copy)]
pub enum Sharing {
    /// One lane's whole segment after the other's.
    Consecutive,
    /// The lanes take turns, in pieces of so many bytes.
    Interleaved(u32),
}

/// `functions` are the kernel and all that it calls, each before its callees.
///
/// Lanes can take turns if no flat address reaches their memory, and every access is sure to be aligned: one that is not
/// would run on into the next lane's piece.
pub fn choose_sharing(functions: &[(FunctionId, &Function)], frame: &Frame, has_provenance: bool) -> Sharing {
    let shows_address = functions.iter().any(|(_, f)| takes_flat_address(f));
    let may_follow_address = |kind: &Kind| {
        matches!(kind, Kind::Request(_)) || kind.access().is_some_and(|access| access.segment == Segment::Flat)
    };
    // In C, nothing can be told from the value of a private address but where it points.
    if shows_address && (!has_provenance || functions.iter().any(|(_, f)| f.contains(may_follow_address))) {
        return Sharing::Consecutive;
    }
    let mut parameters = SecondaryMap::<FunctionId, SecondaryMap<Slot, Option<Zeros>>>::new();
    let mut piece = 1;
    for &(id, f) in functions {
        let alignments = Alignments::new(f, &parameters[id]);
        for (offset, bytes) in private_accesses(f) {
            if !alignments.is_multiple(offset, bytes) {
                return Sharing::Consecutive;
            }
            piece = piece.max(bytes);
        }
        for (callee, slot, arg) in passed_arguments(f) {
            raise(&mut parameters[callee][slot], alignments.zeros(arg));
        }
    }
    if frame.has_stack || frame.private_size.is_multiple_of(piece) {
        Sharing::Interleaved(piece)
    } else {
        Sharing::Consecutive
    }
}

/// The offset and the size of each.
fn private_accesses(f: &Function) -> Vec<(Value, u32)> {
    let describe = |value: Value| {
        let access = f[value].kind.access().filter(|access| access.segment == Segment::Private)?;
        Some((f[value].args[1], access.width.bytes()))
    };
    f.instructions(&f.reachable()).filter_map(describe).collect()
}

/// Whether the segment's flat address is more than the base of private accesses.
fn takes_flat_address(f: &Function) -> bool {
    let is_base = |value: &Value| f.as_leaf(*value) == Some(Leaf::PrivateBase);
    let uses = f.reachable().into_iter().flat_map(|block| f.uses(block)).filter(is_base).count();
    uses != private_accesses(f).len()
}

pub fn share_private(f: &mut Function, frame: &Frame, sharing: Sharing, layout: Layout) {
    let size = if frame.has_stack { Leaf::PrivateSegmentSize } else { Leaf::Const(frame.private_size.into()) };
    let size = f.leaf(size, Type::I32);
    let start = f.leaf(Leaf::GangPrivate, Type::I64);
    let lane = f.leaf(Leaf::Lane, Type::I32);
    f.rewrite(|b, value| {
        if let Some(access) = b.f[value].kind.access().filter(|access| access.segment == Segment::Private) {
            let offset = b.f[value].args[1];
            let index = match sharing {
                Sharing::Consecutive => b.multiply_add(lane, size, offset),
                Sharing::Interleaved(piece) => interleaved_index(b, offset, access.width.bytes(), piece, layout),
            };
            b.f.insts[value].args[..2].copy_from_slice(&[start, index]);
        }
        Rewrite::Keep
    });
    f.map_leaves(|b, leaf| match (leaf, sharing) {
        (Leaf::PrivateBase, Sharing::Consecutive) => {
            let [lane, size] = [lane, size].map(|value| b.resize(Type::I64, value, false));
            Some(b.multiply_add(lane, size, start))
        }
        (Leaf::PrivateBase, Sharing::Interleaved(_)) => Some(start),
        _ => None,
    });
}

fn interleaved_index(b: &mut Builder, offset: Value, bytes: u32, piece: u32, layout: Layout) -> Value {
    let within_piece = b.imm(Op::And, offset, if bytes < piece { u64::from(piece - 1) } else { 0 });
    let piece_start = b.op(Op::Sub, [offset, within_piece]);
    let lanes = b.constant(Type::I32, layout.size().into());
    let first_lanes = b.multiply_add(piece_start, lanes, within_piece);
    let lane = b.leaf(Leaf::Lane, Type::I32);
    let own = b.imm(Op::Mul, lane, piece.into());
    b.op(Op::Add, [own, first_lanes])
}
