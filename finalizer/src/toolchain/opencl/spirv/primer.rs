//! A way around a fault of llvm-spirv 15.
//!
//! It aborts on a kernel with a sampler among its arguments, if any other function has used a sampler before the first
//! such kernel. So one goes before the source, and loses its entry point afterwards.

use ::spirv::Op;

const NAME: &str = "__gangway_primer";
const HEADER_WORDS: usize = 5;

pub fn source() -> String {
    format!("kernel void {NAME}(sampler_t sampler) {{}}\n")
}

/// The module without the primer's entry point and linkage name.
pub fn remove(module: &[u8]) -> Vec<u8> {
    let (header, mut rest) = module.split_at(module.len().min(4 * HEADER_WORDS));
    let mut kept = header.to_vec();
    while let Some(first) = rest.first_chunk().map(|&bytes| u32::from_ne_bytes(bytes)) {
        let (instruction, after) = rest.split_at((4 * (first >> 16) as usize).clamp(4, rest.len()));
        let is_naming = matches!(Op::from_u32(first & 0xffff), Some(Op::EntryPoint | Op::Decorate));
        if !is_naming || !instruction.windows(NAME.len()).any(|text| text == NAME.as_bytes()) {
            kept.extend(instruction);
        }
        rest = after;
    }
    kept
}
