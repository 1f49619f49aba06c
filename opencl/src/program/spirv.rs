//! The little that the driver knows of SPIR-V: where instructions start, and how to set a specialization constant.

use crate::error::{Result, require};
use opencl_sys::{CL_INVALID_SPEC_ID, CL_INVALID_VALUE};

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

const OP_TYPE_INT: u16 = 21;
const OP_TYPE_FLOAT: u16 = 22;
const OP_SPEC_CONSTANT_TRUE: u16 = 48;
const OP_SPEC_CONSTANT_FALSE: u16 = 49;
const OP_SPEC_CONSTANT: u16 = 50;
const OP_DECORATE: u16 = 71;
const DECORATION_SPEC_ID: u32 = 1;

/// Words in the host's order, whose instructions end where the module does.
pub struct Module {
    words: Vec<u32>,
    starts: Vec<usize>,
}

impl Module {
    pub fn parse(bytes: &[u8]) -> Option<Module> {
        let (words, []) = bytes.as_chunks() else { return None };
        let is_swapped = u32::from_ne_bytes(*words.first()?) != MAGIC;
        let words = words.iter().map(|&word| u32::from_ne_bytes(word));
        let words = Vec::from_iter(words.map(|word| if is_swapped { word.swap_bytes() } else { word }));
        let mut starts = Vec::new();
        let mut next = HEADER_WORDS;
        while let Some(length) = words.get(next).map(|word| word >> 16).filter(|&length| length != 0) {
            starts.push(next);
            next += length as usize;
        }
        (words[0] == MAGIC && next == words.len()).then_some(Module { words, starts })
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_ne_bytes()).collect()
    }

    /// Each instruction's start, opcode and operands.
    fn instructions(&self) -> impl Iterator<Item = (usize, u16, &[u32])> {
        let words = &self.words;
        self.starts.iter().map(|&at| (at, words[at] as u16, &words[at + 1..at + (words[at] >> 16) as usize]))
    }

    /// The bytes of a type of numbers.
    fn size_of(&self, kind: u32) -> Option<usize> {
        self.instructions().find_map(|(_, opcode, operands)| match (opcode, operands) {
            (OP_TYPE_INT | OP_TYPE_FLOAT, &[id, bits, ..]) if id == kind => Some(bits as usize / 8),
            _ => None,
        })
    }

    /// Makes a value the default of every constant with this ID.
    pub fn specialize(&mut self, id: u32, value: &[u8]) -> Result {
        let targets =
            Vec::from_iter(self.instructions().filter_map(|(_, opcode, operands)| match (opcode, operands) {
                (OP_DECORATE, &[target, DECORATION_SPEC_ID, found]) if found == id => Some(target),
                _ => None,
            }));
        let mut patches = Vec::new();
        for (at, opcode, operands) in self.instructions() {
            match (opcode, operands) {
                (OP_SPEC_CONSTANT_TRUE | OP_SPEC_CONSTANT_FALSE, [_, result]) if targets.contains(result) => {
                    require(value.len() == 1, CL_INVALID_VALUE)?;
                    let opcode = if value[0] == 0 { OP_SPEC_CONSTANT_FALSE } else { OP_SPEC_CONSTANT_TRUE };
                    patches.push((at, self.words[at] & !0xffff | u32::from(opcode)));
                }
                (OP_SPEC_CONSTANT, [kind, result, literal @ ..]) if targets.contains(result) => {
                    let fits = self.size_of(*kind) == Some(value.len()) && literal.len() == value.len().div_ceil(4);
                    require(fits, CL_INVALID_VALUE)?;
                    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
                    patches.extend((at + 3..).zip(value.chunks(4).map(word)));
                }
                _ => {}
            }
        }
        require(!patches.is_empty(), CL_INVALID_SPEC_ID)?;
        patches.into_iter().for_each(|(at, word)| self.words[at] = word);
        Ok(())
    }
}
