//! BRIG's numbering of entries, opcodes, types and segments.

use super::invalid;
use crate::Result;

pub mod kind {
    pub const NONE: u16 = 0;
    pub const CONTROL: u16 = 0x1003;
    pub const EXTENSION: u16 = 0x1004;
    pub const FBARRIER: u16 = 0x1005;
    pub const FUNCTION: u16 = 0x1006;
    pub const INDIRECT_FUNCTION: u16 = 0x1007;
    pub const KERNEL: u16 = 0x1008;
    pub const LABEL: u16 = 0x1009;
    pub const LOC: u16 = 0x100a;
    pub const MODULE: u16 = 0x100b;
    pub const SIGNATURE: u16 = 0x100d;
    pub const VARIABLE: u16 = 0x100e;

    pub const INSTRUCTIONS: std::ops::Range<u16> = 0x2000..0x2012;
    pub const INST_ADDR: u16 = 0x2000;
    pub const INST_ATOMIC: u16 = 0x2001;
    pub const INST_BASIC: u16 = 0x2002;
    pub const INST_CMP: u16 = 0x2004;
    pub const INST_CVT: u16 = 0x2005;
    pub const INST_IMAGE: u16 = 0x2006;
    pub const INST_MEM: u16 = 0x2008;
    pub const INST_MEM_FENCE: u16 = 0x2009;
    pub const INST_MOD: u16 = 0x200a;
    pub const INST_QUERY_IMAGE: u16 = 0x200b;
    pub const INST_QUERY_SAMPLER: u16 = 0x200c;
    pub const INST_QUEUE: u16 = 0x200d;
    pub const INST_SEG: u16 = 0x200e;
    pub const INST_SEG_CVT: u16 = 0x200f;
    pub const INST_SIGNAL: u16 = 0x2010;
    pub const INST_SOURCE_TYPE: u16 = 0x2011;

    pub const ADDRESS: u16 = 0x3000;
    pub const ALIGN: u16 = 0x3001;
    pub const CODE_LIST: u16 = 0x3002;
    pub const CODE_REF: u16 = 0x3003;
    pub const CONSTANT_BYTES: u16 = 0x3004;
    pub const CONSTANT_IMAGE: u16 = 0x3006;
    pub const CONSTANT_LIST: u16 = 0x3007;
    pub const CONSTANT_SAMPLER: u16 = 0x3008;
    pub const OPERAND_LIST: u16 = 0x3009;
    pub const REGISTER: u16 = 0x300a;
    pub const WAVESIZE: u16 = 0x300c;

    /// The least size of an entry, or `None` for a kind that BRIG does not have.
    pub fn size(kind: u16) -> Option<usize> {
        let sizes: &[u8] = match kind >> 12 {
            0 => &[4],
            1 => &[4, 4, 8, 12, 8, 12, 28, 28, 28, 8, 16, 20, 8, 28, 28],
            2 => &[16, 20, 12, 16, 20, 16, 20, 16, 20, 16, 16, 16, 16, 16, 16, 16, 16, 16],
            3 => &[20, 8, 8, 8, 12, 4, 44, 12, 12, 8, 8, 8, 4],
            _ => &[],
        };
        sizes.get(usize::from(kind & 0xfff)).map(|&size| size.into())
    }
}

#[rustfmt::skip]
const OPCODES: [&str; 137] = [
    "nop", "abs", "add", "borrow", "carry", "ceil", "copysign", "div", "floor", "fma", "fract", "mad", "max", "min",
    "mul", "mulhi", "neg", "rem", "rint", "sqrt", "sub", "trunc", "mad24", "mad24hi", "mul24", "mul24hi", "shl", "shr",
    "and", "not", "or", "popcount", "xor", "bitextract", "bitinsert", "bitmask", "bitrev", "bitselect", "firstbit",
    "lastbit", "combine", "expand", "lda", "mov", "shuffle", "unpackhi", "unpacklo", "pack", "unpack", "cmov", "class",
    "ncos", "nexp2", "nfma", "nlog2", "nrcp", "nrsqrt", "nsin", "nsqrt", "bitalign", "bytealign", "packcvt",
    "unpackcvt", "lerp", "sad", "sadhi", "segmentp", "ftos", "stof", "cmp", "cvt", "ld", "st", "atomic", "atomicnoret",
    "signal", "signalnoret", "memfence", "rdimage", "ldimage", "stimage", "imagefence", "queryimage", "querysampler",
    "cbr", "br", "sbr", "barrier", "wavebarrier", "arrivefbar", "initfbar", "joinfbar", "leavefbar", "releasefbar",
    "waitfbar", "ldf", "activelanecount", "activelaneid", "activelanemask", "activelanepermute", "call", "scall",
    "icall", "ret", "alloca", "currentworkgroupsize", "currentworkitemflatid", "dim", "gridgroups", "gridsize",
    "packetcompletionsig", "packetid", "workgroupid", "workgroupsize", "workitemabsid", "workitemflatabsid",
    "workitemflatid", "workitemid", "cleardetectexcept", "getdetectexcept", "setdetectexcept", "addqueuewriteindex",
    "casqueuewriteindex", "ldqueuereadindex", "ldqueuewriteindex", "stqueuereadindex", "stqueuewriteindex", "clock",
    "cuid", "debugtrap", "groupbaseptr", "kernargbaseptr", "laneid", "maxcuid", "maxwaveid", "nullptr", "waveid",
];

const FIRST_VENDOR: u16 = 0x8000;

/// The extension `amd:gcn`, the only one with instructions that a module may declare.
#[rustfmt::skip]
const GCN: [&str; 31] = [
    "gcn_madu", "gcn_mads", "gcn_max3", "gcn_min3", "gcn_med3", "gcn_fldexp", "gcn_frexp_exp", "gcn_frexp_mant",
    "gcn_trig_preop", "gcn_bfm", "gcn_ld", "gcn_st", "gcn_atomic", "gcn_atomicnoret", "gcn_sleep", "gcn_priority",
    "gcn_region_alloc", "gcn_msad", "gcn_qsad", "gcn_mqsad", "gcn_mqsad4", "gcn_sadw", "gcn_sadd", "gcn_consume",
    "gcn_append", "gcn_b4xchg", "gcn_b32xchg", "gcn_max", "gcn_min", "gcn_divrelaxed", "gcn_divrelaxednarrow",
];

/// An opcode's name in HSAIL.
pub fn opcode(number: u16) -> Result<&'static str> {
    match OPCODES.get(usize::from(number)) {
        Some(name) => Ok(name),
        None if number >= FIRST_VENDOR => {
            Ok(GCN.get(usize::from(number - FIRST_VENDOR)).unwrap_or(&"an unknown extension"))
        }
        None => invalid(format!("there is no opcode {number}")),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    None,
    Unsigned,
    Signed,
    Float,
    Bits,
    /// The handle of a signal, an image or a sampler.
    Handle(&'static str),
}

/// A type of HSAIL, or the element type of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataType {
    pub class: Class,
    /// Of one element.
    pub bits: u32,
    /// More than 1 for a packed type.
    pub elements: u32,
}

impl DataType {
    pub const B1: DataType = DataType::new(Class::Bits, 1);
    pub const U32: DataType = DataType::new(Class::Unsigned, 32);
    pub const U64: DataType = DataType::new(Class::Unsigned, 64);

    pub const fn new(class: Class, bits: u32) -> DataType {
        DataType { class, bits, elements: 1 }
    }

    pub fn decode(code: u16) -> Result<DataType> {
        let base = u32::from(code & 31);
        let (class, bits) = match base {
            0 => (Class::None, 0),
            1..=4 => (Class::Unsigned, 4 << base),
            5..=8 => (Class::Signed, 4 << (base - 4)),
            9..=11 => (Class::Float, 8 << (base - 8)),
            12 => (Class::Bits, 1),
            13..=17 => (Class::Bits, 4 << (base - 12)),
            18..=21 => (Class::Handle(["samp", "roimg", "woimg", "rwimg"][base as usize - 18]), 64),
            22 => (Class::Handle("sig32"), 64),
            23 => (Class::Handle("sig64"), 64),
            _ => return invalid(format!("there is no type {code}")),
        };
        let elements = match code >> 5 & 3 {
            0 => 1,
            pack if (1..=11).contains(&base) && 16 << pack > bits => (16 << pack) / bits,
            _ => return invalid(format!("there is no type {code}")),
        };
        Ok(DataType { class, bits, elements })
    }

    pub fn element(self) -> DataType {
        DataType { elements: 1, ..self }
    }

    pub fn is_half(self) -> bool {
        self.is_float() && self.bits == 16
    }

    pub fn total_bits(self) -> u32 {
        self.bits * self.elements
    }

    pub fn bytes(self) -> u32 {
        self.total_bits().div_ceil(8)
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }
}

impl std::fmt::Display for DataType {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let letter = match self.class {
            Class::None => return out.write_str("none"),
            Class::Handle(name) => return out.write_str(name),
            Class::Unsigned => 'u',
            Class::Signed => 's',
            Class::Float => 'f',
            Class::Bits => 'b',
        };
        write!(out, "{letter}{}", self.bits)?;
        if self.elements > 1 { write!(out, "x{}", self.elements) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Flat,
    Global,
    Readonly,
    Kernarg,
    Group,
    Private,
    Spill,
    Arg,
}

impl Space {
    pub fn decode(code: u8) -> Result<Space> {
        use Space::*;
        match [Flat, Global, Readonly, Kernarg, Group, Private, Spill, Arg].get(usize::from(code).wrapping_sub(1)) {
            Some(&space) => Ok(space),
            None => invalid(format!("there is no segment {code}")),
        }
    }

    /// The type of an address, in the large machine model.
    pub fn address(self) -> DataType {
        match self {
            Space::Flat | Space::Global | Space::Readonly | Space::Kernarg => DataType::U64,
            Space::Group | Space::Private | Space::Spill | Space::Arg => DataType::U32,
        }
    }
}

/// An alignment in bytes. One that is not given counts as 1.
pub fn alignment(code: u8) -> Result<u32> {
    match code {
        0..=9 => Ok(1 << code.saturating_sub(1)),
        _ => invalid(format!("there is no alignment {code}")),
    }
}
