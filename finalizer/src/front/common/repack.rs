//! The same bits, cut into integers of other widths. The first integer has the lowest bits.

use super::{Parts, Scalar};
use crate::ir::{Builder, Op, Value};

/// Each piece is an integer and its width. Bits past the last piece are zeros.
pub fn repack(b: &mut Builder, pieces: &[(Value, u32)], widths: impl IntoIterator<Item = u32>) -> Parts {
    let mut parts = Parts::new();
    let mut pieces = pieces.iter().peekable();
    // The bits of the first remaining piece that earlier parts have taken.
    let mut taken = 0;
    for width in widths {
        let ty = Scalar::Int(width).ty();
        let mut part = b.constant(ty, 0);
        let mut filled = 0;
        while let Some(&&(piece, piece_width)) = pieces.peek().filter(|_| filled < width) {
            let count = (piece_width - taken).min(width - filled);
            let lowered = b.imm(Op::UShr, piece, taken.into());
            let mut bits = b.resize(ty, lowered, false);
            if taken + count < piece_width {
                bits = b.extend_low(bits, count, false);
                taken += count;
            } else {
                pieces.next();
                taken = 0;
            }
            let raised = b.imm(Op::Shl, bits, filled.into());
            part = b.op(Op::Or, [part, raised]);
            filled += count;
        }
        parts.push(part);
    }
    parts
}

/// Integers of one width as those of another.
pub fn repack_evenly(b: &mut Builder, parts: &[Value], from: u32, to: u32) -> Parts {
    let pieces = Vec::from_iter(parts.iter().map(|&part| (part, from)));
    let count = (parts.len() * from as usize).div_ceil(to as usize);
    repack(b, &pieces, std::iter::repeat_n(to, count))
}
