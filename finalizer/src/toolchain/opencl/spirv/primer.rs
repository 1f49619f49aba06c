//! A way around a fault of llvm-spirv 15.
//!
//! It aborts on a kernel with a sampler among its arguments, if any other function has used a sampler before the first
//! such kernel. So one goes before the source, and loses its entry point afterwards.

use super::words::{HEADER_WORDS, instructions, to_bytes};
use ::spirv::Op;

const NAME: &str = "__gangway_primer";

pub fn source() -> String {
    format!("kernel void {NAME}(sampler_t sampler) {{}}\n")
}

/// The module without the primer's entry point and linkage name.
pub fn remove(module: &[u32]) -> Vec<u32> {
    let mut kept = module[..HEADER_WORDS].to_vec();
    for (opcode, words) in instructions(module) {
        let has_name = || to_bytes(words).windows(NAME.len()).any(|text| text == NAME.as_bytes());
        if !(matches!(opcode, Some(Op::EntryPoint | Op::Decorate)) && has_name()) {
            kept.extend(words);
        }
    }
    kept
}
