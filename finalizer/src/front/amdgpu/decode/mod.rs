//! From the words of one instruction to its row of the table and its operands.

mod operand;
#[cfg(test)]
mod tests;
mod vector;

pub use operand::*;
pub use vector::Dpp;

use super::table::{Format, Implied, Row, Ty, table};

/// The longest instruction that is decoded has two words and a literal.
const MAX_WORDS: usize = 3;
/// In the field for a scalar base, this says that the vector address is not used either.
const NO_ADDRESS: u32 = 0x7f;

#[derive(Clone)]
pub struct Instruction {
    pub format: Format,
    pub row: &'static Row,
    /// In the image.
    pub address: u64,
    pub size: u32,
    pub destination: Destination,
    /// Where a mask of carries goes.
    pub carry: Operand,
    /// For memory: the vector address, the data, and then the scalar base or the LDS's second data.
    pub sources: [Source; 3],
    /// A distance, an offset, or the bits that choose what it does.
    pub immediate: i32,
    pub dpp: Option<Dpp>,
    pub addressing: Addressing,
}

/// The further fields of a memory instruction.
#[derive(Clone, Copy, Default)]
pub struct Addressing {
    /// GLC: a load misses the nearest cache, and an atomic gives the old value.
    pub is_coherent: bool,
    pub scalar_offset: Operand,
    /// Whether the vector address of a buffer has an index, and then whether it has an offset.
    pub has_index: bool,
    pub has_offset: bool,
}

/// Why words are no instruction that can be lifted.
pub enum Refusal {
    CutShort,
    Unknown(u32),
    /// Names an instruction, and what is special about this one.
    Unusual(&'static str, &'static str),
}

type Decoded<T = ()> = Result<T, Refusal>;

/// An instruction's words, as one row of bits.
struct Reader {
    bits: u128,
    /// Those of its encoding.
    words: u32,
    has_literal: bool,
}

/// `code` starts at `address`.
pub fn decode(code: &[u8], address: u64) -> Decoded<Instruction> {
    let mut bytes = [0; size_of::<u128>()];
    let length = code.len().min(4 * MAX_WORDS);
    bytes[..length].copy_from_slice(&code[..length]);
    let mut reader = Reader { bits: u128::from_le_bytes(bytes), words: 1, has_literal: false };
    let mut instruction = reader.instruction()?;
    instruction.address = address;
    instruction.size = 4 * (reader.words + u32::from(reader.has_literal));
    if instruction.size as usize > length { Err(Refusal::CutShort) } else { Ok(instruction) }
}

impl Instruction {
    pub fn next(&self) -> u64 {
        self.address + u64::from(self.size)
    }

    /// Where a branch goes.
    pub fn target(&self) -> u64 {
        self.next().wrapping_add_signed(4 * i64::from(self.immediate))
    }
}

impl Reader {
    fn field(&self, first: u32, count: u32) -> u32 {
        (self.bits >> first) as u32 & (u32::MAX >> (32 - count))
    }

    fn signed(&self, first: u32, count: u32) -> i32 {
        (self.field(first, count) << (32 - count)) as i32 >> (32 - count)
    }

    fn flag(&self, bit: u32) -> bool {
        self.field(bit, 1) != 0
    }

    fn instruction(&mut self) -> Decoded<Instruction> {
        if !self.flag(31) {
            return self.short_vector();
        }
        if !self.flag(30) {
            return self.scalar();
        }
        self.words = 2;
        match self.field(26, 4) {
            0b0011 => self.packed(),
            0b0101 => self.long_vector(),
            0b0110 => self.group(),
            0b0111 => self.flat(),
            0b1000 => self.buffer(),
            0b1010 => self.start(Format::Mtbuf, self.field(16, 3) | self.field(53, 1) << 3),
            0b1100 => self.image(),
            0b1101 => self.scalar_memory(),
            _ => Err(Refusal::Unknown(self.field(0, 32))),
        }
    }

    /// An instruction that has no operands yet.
    fn start(&self, format: Format, opcode: u32) -> Decoded<Instruction> {
        let row = table().get(format, opcode as u16).ok_or(Refusal::Unknown(self.field(0, 32)))?;
        Ok(Instruction {
            format,
            row,
            address: 0,
            size: 0,
            destination: Destination::default(),
            carry: Operand::None,
            sources: [Source::default(); 3],
            immediate: 0,
            dpp: None,
            addressing: Addressing::default(),
        })
    }

    fn literal(&mut self) -> Operand {
        self.has_literal = true;
        Operand::Literal(self.field(32 * self.words, 32))
    }

    /// `code` has nine bits.
    fn operand(&mut self, code: u32) -> Decoded<Operand> {
        if code == LITERAL {
            return Ok(self.literal());
        }
        Operand::from_code(code).ok_or(Refusal::Unknown(self.field(0, 32)))
    }

    fn scalar_register(&self, first: u32) -> Operand {
        Operand::scalar(self.field(first, 7))
    }

    fn vector_register(&self, first: u32) -> Operand {
        Operand::Vector(self.field(first, 8) as u16)
    }

    /// Gives the instruction its sources: those that its row implies, and for the others these in their order.
    fn fill(&mut self, instruction: &mut Instruction, codes: &[u32]) -> Decoded {
        let Row { operands, implied, .. } = *instruction.row;
        let mut codes = codes.iter();
        for index in 0..operands.len() {
            instruction.sources[index].operand = match implied {
                Implied::Accumulator if index + 1 == operands.len() => instruction.destination.operand,
                Implied::Literal(at) if at == index => self.literal(),
                Implied::Nothing | Implied::Accumulator | Implied::Literal(_) => match codes.next() {
                    Some(&code) => self.operand(code)?,
                    None => Operand::Scalar(VCC),
                },
            };
        }
        Ok(())
    }

    fn scalar(&mut self) -> Decoded<Instruction> {
        let (format, opcode) = match self.field(23, 7) {
            0x7d => (Format::Sop1, self.field(8, 8)),
            0x7e => (Format::Sopc, self.field(16, 7)),
            0x7f => (Format::Sopp, self.field(16, 7)),
            opcode @ 0x60.. => (Format::Sopk, opcode - 0x60),
            opcode => (Format::Sop2, opcode),
        };
        let mut instruction = self.start(format, opcode)?;
        let row = instruction.row;
        instruction.immediate = self.signed(0, 16);
        if row.result.is_some() {
            instruction.destination.operand = self.scalar_register(16);
        }
        if format != Format::Sopk {
            self.fill(&mut instruction, &[self.field(0, 8), self.field(8, 8)])?;
            return Ok(instruction);
        }
        self.fill(&mut instruction, &[self.field(16, 7); 2])?;
        let constant = match row.operands {
            [Ty::U32, Ty::U32] => Operand::Integer(self.field(0, 16) as i32),
            _ => Operand::Integer(instruction.immediate),
        };
        match (row.operands.len(), row.result) {
            (1.., Some(_)) => instruction.sources[0].operand = constant,
            (2, None) => instruction.sources[1].operand = constant,
            _ => {}
        }
        Ok(instruction)
    }

    fn scalar_memory(&mut self) -> Decoded<Instruction> {
        let mut instruction = self.start(Format::Smem, self.field(18, 8))?;
        instruction.destination.operand = self.scalar_register(6);
        instruction.sources[2].operand = Operand::scalar(2 * self.field(0, 6));
        instruction.immediate = self.signed(32, 21);
        instruction.addressing.scalar_offset = self.scalar_register(57);
        instruction.addressing.is_coherent = self.flag(16);
        Ok(instruction)
    }

    fn group(&mut self) -> Decoded<Instruction> {
        let mut instruction = self.start(Format::Ds, self.field(18, 8))?;
        if self.flag(17) {
            return Err(Refusal::Unusual(&instruction.row.name, "on the global data share"));
        }
        instruction.immediate = self.field(0, 16) as i32;
        instruction.sources = [32, 40, 48].map(|first| Source::plain(self.vector_register(first)));
        instruction.destination.operand = self.vector_register(56);
        Ok(instruction)
    }

    fn flat(&mut self) -> Decoded<Instruction> {
        let format = [Format::Flat, Format::Scratch, Format::Global].get(self.field(14, 2) as usize);
        let format = *format.ok_or(Refusal::Unknown(self.field(0, 32)))?;
        let mut instruction = self.start(format, self.field(18, 7))?;
        if self.flag(13) {
            return Err(Refusal::Unusual(&instruction.row.name, "into the LDS"));
        }
        let has_no_address = self.field(48, 7) == NO_ADDRESS;
        let base = if format == Format::Flat || has_no_address { Operand::None } else { self.scalar_register(48) };
        let lacks_vector = format == Format::Scratch && (has_no_address || base != Operand::None);
        let address = if lacks_vector { Operand::None } else { self.vector_register(32) };
        instruction.sources = [address, self.vector_register(40), base].map(Source::plain);
        instruction.destination.operand = self.vector_register(56);
        instruction.immediate = if format == Format::Flat { self.field(0, 11) as i32 } else { self.signed(0, 12) };
        instruction.addressing.is_coherent = self.flag(16);
        Ok(instruction)
    }

    fn buffer(&mut self) -> Decoded<Instruction> {
        let mut instruction = self.start(Format::Mubuf, self.field(18, 8))?;
        if self.flag(16) || self.flag(55) {
            return Err(Refusal::Unusual(&instruction.row.name, "into the LDS or with a status"));
        }
        let descriptor = Operand::scalar(4 * self.field(48, 5));
        instruction.sources = [self.vector_register(32), self.vector_register(40), descriptor].map(Source::plain);
        instruction.destination.operand = self.vector_register(40);
        instruction.immediate = self.field(0, 12) as i32;
        instruction.addressing = Addressing {
            is_coherent: self.flag(14),
            scalar_offset: self.operand(self.field(56, 8))?,
            has_index: self.flag(13),
            has_offset: self.flag(12),
        };
        Ok(instruction)
    }

    fn image(&mut self) -> Decoded<Instruction> {
        let opcode = self.field(18, 7) | self.field(0, 1) << 7;
        self.start(Format::Mimg, opcode).or(Err(Refusal::Unusual("an instruction", "on an image")))
    }
}
