//! The words of one instruction.

use super::invalid;
use crate::Result;
use crate::error::one_line;
pub use ::spirv::Op as Opcode;

#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    pub opcode: Opcode,
    /// All but the first.
    pub words: &'m [u32],
    /// In words, from the module's start.
    pub offset: usize,
}

impl<'m> Instruction<'m> {
    pub fn at(module: &'m [u32], offset: usize) -> Result<Instruction<'m>> {
        let first = module.get(offset).copied().unwrap_or_default();
        let Some(words) = module.get(offset + 1..offset + (first >> 16) as usize) else {
            return invalid(format!("the instruction at offset {} is truncated", 4 * offset));
        };
        match Opcode::from_u32(first & 0xffff) {
            Some(opcode) => Ok(Instruction { opcode, words, offset }),
            None => invalid(format!("there is no opcode {}, at offset {}", first & 0xffff, 4 * offset)),
        }
    }

    pub fn end(&self) -> usize {
        self.offset + 1 + self.words.len()
    }

    pub fn ends_block(&self) -> bool {
        use Opcode::*;
        matches!(self.opcode, Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable)
    }

    pub fn first<const N: usize>(&self) -> Result<[u32; N]> {
        self.words.first_chunk().copied().map_or_else(|| invalid(format!("Op{:?} is too short", self.opcode)), Ok)
    }

    pub fn from(&self, index: usize) -> &'m [u32] {
        self.words.get(index..).unwrap_or_default()
    }

    /// The string that starts at a word, and the words after it.
    pub fn string(&self, index: usize) -> Result<(String, &'m [u32])> {
        let bytes: Vec<u8> =
            self.from(index).iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        match self.from(index).get(bytes.len() / 4 + 1..) {
            Some(rest) => Ok((one_line(&String::from_utf8_lossy(&bytes)), rest)),
            None => invalid(format!("a string of Op{:?} has no end", self.opcode)),
        }
    }
}
