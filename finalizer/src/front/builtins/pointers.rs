//! The questions about a generic pointer.

use super::group::GLOBAL_FENCE;
use super::{Call, Outcome, Refusal};
use crate::front::common::{Body, Scalar, one};
use crate::ir::Segment;

/// `CLK_LOCAL_MEM_FENCE`
const LOCAL_FENCE: u32 = 1;

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let [pointer] = call.arguments else { return Err(Refusal::NoMatch) };
    let pointer = pointer.pointer_to(Scalar::Int(8))?;
    Ok(one(match call.name {
        "to_global" => body.try_cast_pointer(pointer, Segment::Global),
        "to_local" => body.try_cast_pointer(pointer, Segment::Group),
        "to_private" => body.try_cast_pointer(pointer, Segment::Private),
        "get_fence" => body.by_memory(pointer, LOCAL_FENCE, GLOBAL_FENCE as u32),
        _ => return Err(Refusal::NoMatch),
    }))
}
