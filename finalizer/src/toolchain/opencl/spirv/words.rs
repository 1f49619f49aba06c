//! The translator's output as words and instructions.

use ::spirv::Op;

pub const HEADER_WORDS: usize = 5;
/// The place in the header of the first ID that is free.
pub const BOUND: usize = 3;

/// `None` unless there is a header in the host's byte order.
pub fn from_bytes(module: &[u8]) -> Option<Vec<u32>> {
    let words = Vec::from_iter(module.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)));
    (words.len() >= HEADER_WORDS && words[0] == ::spirv::MAGIC_NUMBER).then_some(words)
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

/// Each instruction's opcode, and all of its words.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let length = (first as usize >> 16).clamp(1, rest.len());
        Some((Op::from_u32(first & 0xffff), rest.split_off(..length)?))
    })
}
