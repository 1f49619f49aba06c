//! Lays out a BRIG module: a header, and the sections for data, code and operands.

use crate::symbols::Id;
use std::collections::HashMap;

const HEADER_SIZE: usize = 104;
const SECTION_ALIGNMENT: usize = 16;

/// The kinds of entries, with BRIG's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    ArgBlockEnd = 0x1000,
    ArgBlockStart = 0x1001,
    Control = 0x1003,
    Extension = 0x1004,
    Fbarrier = 0x1005,
    Function = 0x1006,
    IndirectFunction = 0x1007,
    Kernel = 0x1008,
    Label = 0x1009,
    Loc = 0x100a,
    Module = 0x100b,
    Pragma = 0x100c,
    Signature = 0x100d,
    Variable = 0x100e,

    InstAddr = 0x2000,
    InstAtomic,
    InstBasic,
    InstBr,
    InstCmp,
    InstCvt,
    InstImage,
    InstLane,
    InstMem,
    InstMemFence,
    InstMod,
    InstQueryImage,
    InstQuerySampler,
    InstQueue,
    InstSeg,
    InstSegCvt,
    InstSignal,
    InstSourceType,

    Address = 0x3000,
    Align = 0x3001,
    CodeList = 0x3002,
    CodeRef = 0x3003,
    ConstantBytes = 0x3004,
    ConstantImage = 0x3006,
    ConstantList = 0x3007,
    ConstantSampler = 0x3008,
    OperandList = 0x3009,
    Register = 0x300a,
    String = 0x300b,
    Wavesize = 0x300c,
}

/// The fields of an entry, after its size and its kind. Each follows the one before with no gap.
#[derive(Default)]
pub struct Fields(Vec<u8>);

pub fn fields() -> Fields {
    Fields::default()
}

impl Fields {
    pub fn u8(self, value: u8) -> Fields {
        self.bytes(&[value])
    }

    pub fn u16(self, value: u16) -> Fields {
        self.bytes(&value.to_le_bytes())
    }

    pub fn u32(self, value: u32) -> Fields {
        self.bytes(&value.to_le_bytes())
    }

    pub fn u64(self, value: u64) -> Fields {
        self.bytes(&value.to_le_bytes())
    }

    pub fn and(self, more: Fields) -> Fields {
        self.bytes(&more.0)
    }

    fn bytes(mut self, bytes: &[u8]) -> Fields {
        self.0.extend(bytes);
        self
    }
}

/// BRIG's number for an alignment or a width, which is a power of two.
pub fn power_code(power: u64) -> u8 {
    power.trailing_zeros() as u8 + 1
}

struct Section {
    bytes: Vec<u8>,
    /// The words that are to hold the offset of a symbol's directive.
    references: Vec<(u32, Id)>,
}

impl Section {
    fn new(name: &str) -> Section {
        // The name is followed by at least eight zeros, as other assemblers have it.
        let header_size = (16 + name.len() + 8).next_multiple_of(4);
        let mut bytes = fields().u64(0).u32(header_size as u32).u32(name.len() as u32).bytes(name.as_bytes()).0;
        bytes.resize(header_size, 0);
        Section { bytes, references: Vec::new() }
    }

    fn end(&self) -> u32 {
        self.bytes.len() as u32
    }

    fn append(&mut self, head: Fields, rest: &[u8]) -> u32 {
        let offset = self.end();
        self.bytes.extend(head.0);
        self.bytes.extend(rest);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        offset
    }

    fn entry(&mut self, kind: Kind, rest: Fields) -> u32 {
        let size = 4 + rest.0.len().next_multiple_of(4);
        self.append(fields().u16(size as u16).u16(kind as u16), &rest.0)
    }

    fn data(&mut self, bytes: &[u8]) -> u32 {
        self.append(fields().u32(bytes.len() as u32), bytes)
    }

    fn overwrite(&mut self, at: u32, new: Fields) {
        self.bytes[at as usize..][..new.0.len()].copy_from_slice(&new.0);
    }

    fn finish(mut self, offset_of: &impl Fn(Id) -> u32) -> Vec<u8> {
        for (at, symbol) in std::mem::take(&mut self.references) {
            self.overwrite(at, fields().u32(offset_of(symbol)));
        }
        self.overwrite(0, fields().u64(self.end().into()));
        self.bytes
    }
}

/// Each method that adds something returns its offset in its section.
pub struct Writer {
    data: Section,
    code: Section,
    operands: Section,
    strings: HashMap<Vec<u8>, u32>,
}

impl Writer {
    pub fn new() -> Writer {
        Writer {
            data: Section::new("hsa_data"),
            code: Section::new("hsa_code"),
            operands: Section::new("hsa_operand"),
            strings: HashMap::new(),
        }
    }

    /// A name, a string or the bytes of a constant. Equal ones are stored once.
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) -> u32 {
        let bytes = bytes.as_ref();
        if let Some(&offset) = self.strings.get(bytes) {
            return offset;
        }
        let offset = self.data.data(bytes);
        self.strings.insert(bytes.to_vec(), offset);
        offset
    }

    /// A list of the offsets of operands.
    pub fn list(&mut self, offsets: &[u32]) -> u32 {
        self.data.data(&Vec::from_iter(offsets.iter().flat_map(|offset| offset.to_le_bytes())))
    }

    pub fn code(&mut self, kind: Kind, fields: Fields) -> u32 {
        self.code.entry(kind, fields)
    }

    /// Where the next directive or instruction goes.
    pub fn code_end(&self) -> u32 {
        self.code.end()
    }

    /// Replaces the fields of a directive with as many others.
    pub fn rewrite(&mut self, directive: u32, fields: Fields) {
        self.code.overwrite(directive + 4, fields);
    }

    pub fn operand(&mut self, kind: Kind, fields: Fields) -> u32 {
        self.operands.entry(kind, fields)
    }

    /// An operand whose first field refers to a symbol, or is 0.
    pub fn reference(&mut self, kind: Kind, symbol: Option<Id>, rest: Fields) -> u32 {
        let offset = self.operand(kind, fields().u32(0).and(rest));
        self.operands.references.extend(symbol.map(|symbol| (offset + 4, symbol)));
        offset
    }

    /// An operand that is a list of symbols.
    pub fn references(&mut self, symbols: &[Id]) -> u32 {
        let list = self.list(&vec![0; symbols.len()]);
        let words = (list + 4..).step_by(4);
        self.data.references.extend(words.zip(symbols.iter().copied()));
        self.operand(Kind::CodeList, fields().u32(list))
    }

    pub fn finish(self, offset_of: impl Fn(Id) -> u32) -> Vec<u8> {
        let sections = [self.data, self.code, self.operands];
        let section_count = sections.len();
        let mut module = vec![0; HEADER_SIZE + 8 * section_count];
        let mut index = fields();
        for section in sections {
            index = index.u64(module.len() as u64);
            module.extend(section.finish(&offset_of));
            module.resize(module.len().next_multiple_of(SECTION_ALIGNMENT), 0);
        }
        let version = fields().u32(1).u32(0);
        let hash_and_reserved = [0; 68];
        let header = fields().bytes(b"HSA BRIG").and(version).u64(module.len() as u64).bytes(&hash_and_reserved);
        let header = header.u32(section_count as u32).u64(HEADER_SIZE as u64).and(index);
        module[..header.0.len()].copy_from_slice(&header.0);
        module
    }
}
