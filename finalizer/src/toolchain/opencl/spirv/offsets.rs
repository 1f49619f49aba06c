//! Pointers into the middle of a variable, in initializers.
//!
//! Clang writes `&array[3]` there as a number of bytes to add. From version 17 on, llvm-spirv does not cast the base to
//! a pointer to bytes first, so that the number counts whole arrays.

use super::words::{BOUND, HEADER_WORDS, instructions};
use ::spirv::Op;
use std::collections::HashMap;

/// Casts the base of each constant access chain that only steps, and yet claims to change the pointer's type.
pub fn cast_bases(module: &[u32]) -> Vec<u32> {
    let is_pointer_source = |opcode| matches!(opcode, Some(Op::Variable | Op::SpecConstantOp));
    let types = HashMap::<u32, u32>::from_iter(instructions(module).filter_map(|(opcode, words)| match *words {
        [_, kind, id, ..] if is_pointer_source(opcode) => Some((id, kind)),
        _ => None,
    }));
    let mut mended = module[..HEADER_WORDS].to_vec();
    for (opcode, words) in instructions(module) {
        if opcode == Some(Op::SpecConstantOp)
            && let [first, kind, id, operation, base, step] = *words
            && matches!(Op::from_u32(operation), Some(Op::PtrAccessChain | Op::InBoundsPtrAccessChain))
            && types.get(&base).is_some_and(|&base_kind| base_kind != kind)
        {
            let cast = mended[BOUND];
            mended[BOUND] = cast.saturating_add(1);
            mended.extend([5 << 16 | Op::SpecConstantOp as u32, kind, cast, Op::Bitcast as u32, base]);
            mended.extend([first, kind, id, operation, cast, step]);
        } else {
            mended.extend(words);
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    fn instruction(opcode: Op, operands: &[u32]) -> Vec<u32> {
        [&[(operands.len() as u32 + 1) << 16 | opcode as u32], operands].concat()
    }

    #[test]
    fn a_step_in_bytes_gets_a_base_of_bytes() {
        let [to_array, to_byte, array, twelve, result, bound] = [1, 2, 3, 4, 5, 6];
        let header = |bound| vec![::spirv::MAGIC_NUMBER, 0x10000, 0, bound, 0];
        let variable = instruction(Op::Variable, &[to_array, array, 5]);
        let step = |base| instruction(Op::SpecConstantOp, &[to_byte, result, Op::PtrAccessChain as u32, base, twelve]);
        let cast = instruction(Op::SpecConstantOp, &[to_byte, bound, Op::Bitcast as u32, array]);
        let wrong = [header(bound), variable.clone(), step(array)].concat();
        let right = [header(bound + 1), variable, cast, step(bound)].concat();
        assert_eq!(cast_bases(&wrong), right);
        assert_eq!(cast_bases(&right), right);
    }
}
