//! Instructions and their operands, decoded from a module's entries.

use super::format::{self, DataType, kind};
use super::invalid;
use super::module::{Entry, Module};
use crate::Result;

const MAX_OPERANDS: usize = 6;
const MAX_VECTOR: usize = 4;

pub struct Instruction<'m> {
    pub entry: Entry<'m>,
    pub name: &'static str,
    pub ty: DataType,
    pub operands: Vec<Operand<'m>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register {
    /// 1, 32, 64 or 128.
    pub bits: u32,
    pub number: u16,
}

pub enum Operand<'m> {
    Register(Register),
    Constant(&'m [u8]),
    Vector(Vec<Operand<'m>>),
    Address {
        symbol: Option<Entry<'m>>,
        register: Option<Register>,
        offset: u64,
    },
    Code(Entry<'m>),
    /// Where the list is in the data section.
    CodeList(u32),
    /// One that no instruction takes.
    Other,
}

impl Instruction<'_> {
    /// The entry, if it has the format that this opcode needs.
    pub fn format(&self, kind: u16) -> Result<Entry<'_>> {
        if self.entry.kind == kind { Ok(self.entry) } else { invalid("it has the wrong format for its opcode") }
    }

    /// The second type of an instruction in one of the formats that have one.
    pub fn source_type(&self, kind: u16) -> Result<DataType> {
        DataType::decode(self.format(kind)?.u16(12))
    }
}

impl Module {
    pub(super) fn instruction<'m>(&'m self, entry: Entry<'m>) -> Result<Instruction<'m>> {
        let name = format::opcode(entry.u16(4))?;
        let ty = DataType::decode(entry.u16(6))?;
        Ok(Instruction { entry, name, ty, operands: self.operand_list(entry.u32(8))? })
    }

    pub(super) fn operand_list(&self, list: u32) -> Result<Vec<Operand<'_>>> {
        let offsets = self.list(list)?;
        if offsets.len() > MAX_OPERANDS {
            return invalid(format!("an instruction has {} operands", offsets.len()));
        }
        offsets.map(|offset| self.operand(self.operand_entry(offset)?, true)).collect()
    }

    fn operand<'m>(&'m self, entry: Entry<'m>, may_be_vector: bool) -> Result<Operand<'m>> {
        Ok(match entry.kind {
            kind::REGISTER => Operand::Register(register(entry)?),
            kind::CONSTANT_BYTES => Operand::Constant(self.data(entry.u32(8))?),
            // The agent's wavefront size is 1, at whatever width.
            kind::WAVESIZE => Operand::Constant(&[1, 0, 0, 0, 0, 0, 0, 0]),
            kind::OPERAND_LIST if may_be_vector => {
                // One element too many is enough for the instruction's decoder to refuse it, with its name.
                let elements = self.list(entry.u32(4))?.take(MAX_VECTOR + 1);
                Operand::Vector(elements.map(|at| self.operand(self.operand_entry(at)?, false)).collect::<Result<_>>()?)
            }
            kind::ADDRESS => Operand::Address {
                symbol: present(entry.u32(4)).map(|at| self.code(at)).transpose()?,
                register: present(entry.u32(8)).map(|at| register(self.operand_entry(at)?)).transpose()?,
                offset: entry.u64(12),
            },
            kind::CODE_REF => Operand::Code(self.code(entry.u32(4))?),
            kind::CODE_LIST => Operand::CodeList(entry.u32(4)),
            _ => Operand::Other,
        })
    }
}

pub(super) fn present(offset: u32) -> Option<u32> {
    (offset != 0).then_some(offset)
}

fn register(entry: Entry) -> Result<Register> {
    match [1, 32, 64, 128].get(usize::from(entry.u16(4))) {
        Some(&bits) if entry.kind == kind::REGISTER => Ok(Register { bits, number: entry.u16(6) }),
        _ => invalid(format!("the operand at offset {} is no register", entry.offset)),
    }
}
