//! Each opcode, with its types and its operands.

use super::arithmetic::{self, basic, two_types};
use super::{Form, Mnemonic, Operand, control, image, memory, synchronization};
use crate::error::{Result, refuse};
use crate::types::*;
use Slot::*;
use std::collections::HashMap;
use std::sync::LazyLock;

/// An operand, before the instruction's types are known.
#[derive(Clone, Copy)]
pub enum Slot {
    /// A destination of the first type.
    Dest,
    /// A source of the first type.
    First,
    /// A source of the second type.
    Second,
    /// A source that is a `u32`.
    Word,
    /// A source that is a `b1`.
    Bit,
    Exactly(Operand),
}

type Reader = fn(&mut Mnemonic, &Row) -> Result<Form>;

pub struct Row {
    name: &'static str,
    /// Reads the modifiers and the types. Where those depend on each other, it has the rules and the row has none.
    pub read: Reader,
    pub types: Option<Types>,
    pub second_types: Option<Types>,
    slots: &'static [Slot],
    pub extension: Option<&'static str>,
}

impl Row {
    /// Takes the first type, if the opcode has one.
    pub fn first_type(&self, mnemonic: &mut Mnemonic) -> Result<Type> {
        self.types.map_or(Ok(Type::NONE), |types| mnemonic.ty(types))
    }

    /// Takes the second type, if the opcode has one.
    pub fn second_type(&self, mnemonic: &mut Mnemonic) -> Result<Type> {
        self.second_types.map_or(Ok(Type::NONE), |types| mnemonic.ty(types))
    }

    pub fn operands(&self, first: Type, second: Type) -> Vec<Operand> {
        let fill = |slot: &Slot| match *slot {
            Dest => Operand::destination(first),
            First => Operand::source(first),
            Second => Operand::source(second),
            Word => Operand::source(Type::U32),
            Bit => Operand::source(Type::B1),
            Exactly(operand) => operand,
        };
        self.slots.iter().map(fill).collect()
    }

    const fn of(self, types: Types) -> Row {
        Row { types: Some(types), ..self }
    }

    const fn from(self, types: Types) -> Row {
        Row { second_types: Some(types), ..self }
    }

    const fn takes(self, slots: &'static [Slot]) -> Row {
        Row { slots, ..self }
    }

    const fn needs(self, extension: &'static str) -> Row {
        Row { extension: Some(extension), ..self }
    }
}

const fn row(name: &'static str, read: Reader) -> Row {
    Row { name, read, types: None, second_types: None, slots: &[], extension: None }
}

const NULLARY: &[Slot] = &[Dest];
const UNARY: &[Slot] = &[Dest, First];
const BINARY: &[Slot] = &[Dest, First, First];
const TERNARY: &[Slot] = &[Dest, First, First, First];
const CONVERSION: &[Slot] = &[Dest, Second];
const DIMENSION: &[Slot] = &[Dest, Exactly(Operand::Constant { most: 2 })];
const FBARRIER: &[Slot] = &[Exactly(Operand::Fbarrier)];
const ANY_CONSTANT: Slot = Exactly(Operand::Constant { most: u32::MAX });

const INT32: Types = U32.or(S32);
pub const UNSIGNED: Types = U32.or(U64);
pub const INTS: Types = INT32.or(U64).or(S64);
const PACKED_INTS: Types = INTS.or(INTEGERS.packed());
const PACKED_FLOATS: Types = FLOATS.or(FLOATS.packed());
const NUMBERS: Types = PACKED_INTS.or(PACKED_FLOATS);
const WITH_SIGN: Types = S32.or(S64).or(SIGNED.packed()).or(PACKED_FLOATS);
pub const WORDS: Types = B32.or(B64);
const LOGICAL: Types = B1.or(WORDS);
const SHORT_PACKED: Types = INTEGERS.or(FLOATS).packed_in(32).or(INTEGERS.or(FLOATS).packed_in(64));
const U8X4: Types = U8.packed_in(32);
const U16X2: Types = U16.packed_in(32);
const IN_MEMORY: Types = INTEGERS.or(FLOATS).or(B128).or(HANDLES);

/// In the order of BRIG's numbers.
#[rustfmt::skip]
static CORE: [Row; 137] = [
    row("nop", basic),
    row("abs", arithmetic::packed).of(WITH_SIGN).takes(UNARY),
    row("add", arithmetic::saturating).of(NUMBERS).takes(BINARY),
    row("borrow", basic).of(INTS).takes(BINARY),
    row("carry", basic).of(INTS).takes(BINARY),
    row("ceil", arithmetic::flushing).of(PACKED_FLOATS).takes(UNARY),
    row("copysign", arithmetic::packed).of(PACKED_FLOATS).takes(BINARY),
    row("div", arithmetic::rounding).of(INTS.or(PACKED_FLOATS)).takes(BINARY),
    row("floor", arithmetic::flushing).of(PACKED_FLOATS).takes(UNARY),
    row("fma", arithmetic::rounding).of(FLOATS).takes(TERNARY),
    row("fract", arithmetic::rounding).of(PACKED_FLOATS).takes(UNARY),
    row("mad", arithmetic::rounding).of(INTS.or(FLOATS)).takes(TERNARY),
    row("max", arithmetic::flushing).of(NUMBERS).takes(BINARY),
    row("min", arithmetic::flushing).of(NUMBERS).takes(BINARY),
    row("mul", arithmetic::saturating).of(NUMBERS).takes(BINARY),
    row("mulhi", arithmetic::packed).of(PACKED_INTS).takes(BINARY),
    row("neg", arithmetic::packed).of(WITH_SIGN).takes(UNARY),
    row("rem", basic).of(INTS).takes(BINARY),
    row("rint", arithmetic::flushing).of(PACKED_FLOATS).takes(UNARY),
    row("sqrt", arithmetic::rounding).of(PACKED_FLOATS).takes(UNARY),
    row("sub", arithmetic::saturating).of(NUMBERS).takes(BINARY),
    row("trunc", arithmetic::flushing).of(PACKED_FLOATS).takes(UNARY),
    row("mad24", basic).of(INT32).takes(TERNARY),
    row("mad24hi", basic).of(INT32).takes(TERNARY),
    row("mul24", basic).of(INT32).takes(BINARY),
    row("mul24hi", basic).of(INT32).takes(BINARY),
    row("shl", basic).of(PACKED_INTS).takes(&[Dest, First, Word]),
    row("shr", basic).of(PACKED_INTS).takes(&[Dest, First, Word]),
    row("and", basic).of(LOGICAL).takes(BINARY),
    row("not", basic).of(LOGICAL).takes(UNARY),
    row("or", basic).of(LOGICAL).takes(BINARY),
    row("popcount", two_types).of(U32).from(WORDS).takes(CONVERSION),
    row("xor", basic).of(LOGICAL).takes(BINARY),
    row("bitextract", basic).of(INTS).takes(&[Dest, First, Word, Word]),
    row("bitinsert", basic).of(INTS).takes(&[Dest, First, First, Word, Word]),
    row("bitmask", basic).of(WORDS).takes(&[Dest, Word, Word]),
    row("bitrev", basic).of(WORDS).takes(UNARY),
    row("bitselect", basic).of(WORDS).takes(TERNARY),
    row("firstbit", two_types).of(U32).from(INTS).takes(CONVERSION),
    row("lastbit", two_types).of(U32).from(INTS).takes(CONVERSION),
    row("combine", arithmetic::combine).of(B64.or(B128)).from(WORDS),
    row("expand", arithmetic::expand).of(WORDS).from(B64.or(B128)),
    row("lda", memory::load_address),
    row("mov", basic).of(LOGICAL.or(B128).or(INTS).or(FLOATS).or(HANDLES)).takes(UNARY),
    row("shuffle", basic).of(SHORT_PACKED).takes(&[Dest, First, First, ANY_CONSTANT]),
    row("unpackhi", basic).of(SHORT_PACKED).takes(BINARY),
    row("unpacklo", basic).of(SHORT_PACKED).takes(BINARY),
    row("pack", arithmetic::pack).of(PACKED).from(INTS.or(FLOATS)).takes(&[Dest, First, Second, Word]),
    row("unpack", arithmetic::pack).of(INTS.or(FLOATS)).from(PACKED).takes(&[Dest, Second, Word]),
    row("cmov", arithmetic::choose).of(LOGICAL.or(PACKED)),
    row("class", two_types).of(B1).from(FLOATS).takes(&[Dest, Second, Word]),
    row("ncos", basic).of(F32).takes(UNARY),
    row("nexp2", basic).of(F32).takes(UNARY),
    row("nfma", basic).of(FLOATS).takes(TERNARY),
    row("nlog2", basic).of(F32).takes(UNARY),
    row("nrcp", basic).of(FLOATS).takes(UNARY),
    row("nrsqrt", basic).of(FLOATS).takes(UNARY),
    row("nsin", basic).of(F32).takes(UNARY),
    row("nsqrt", basic).of(FLOATS).takes(UNARY),
    row("bitalign", basic).of(B32).takes(TERNARY),
    row("bytealign", basic).of(B32).takes(TERNARY),
    row("packcvt", two_types).of(U8X4).from(F32).takes(&[Dest, Second, Second, Second, Second]),
    row("unpackcvt", two_types).of(F32).from(U8X4).takes(&[Dest, Second, Exactly(Operand::Constant { most: 3 })]),
    row("lerp", basic).of(U8X4).takes(TERNARY),
    row("sad", two_types).of(U32).from(U32.or(U16X2).or(U8X4)).takes(&[Dest, Second, Second, First]),
    row("sadhi", two_types).of(U16X2).from(U8X4).takes(&[Dest, Second, Second, First]),
    row("segmentp", memory::test_segment).takes(CONVERSION),
    row("ftos", memory::flat_to_segment).takes(CONVERSION),
    row("stof", memory::segment_to_flat).takes(CONVERSION),
    row("cmp", arithmetic::compare).takes(&[Dest, Second, Second]),
    row("cvt", arithmetic::convert).of(B1.or(INTEGERS).or(FLOATS)).from(B1.or(INTEGERS).or(FLOATS)).takes(CONVERSION),
    row("ld", memory::load).of(IN_MEMORY),
    row("st", memory::store).of(IN_MEMORY),
    row("atomic", synchronization::atomic),
    row("atomicnoret", synchronization::atomic_without_result),
    row("signal", synchronization::signal),
    row("signalnoret", synchronization::signal_without_result),
    row("memfence", synchronization::fence),
    row("rdimage", image::read).needs("IMAGE"),
    row("ldimage", image::load).needs("IMAGE"),
    row("stimage", image::store).needs("IMAGE"),
    row("imagefence", basic).needs("IMAGE"),
    row("queryimage", image::query_image).needs("IMAGE"),
    row("querysampler", image::query_sampler).needs("IMAGE"),
    row("cbr", control::branch).of(B1).takes(&[First, Exactly(Operand::Label)]),
    row("br", control::jump).takes(&[Exactly(Operand::Label)]),
    row("sbr", control::branch).of(UNSIGNED).takes(&[First, Exactly(Operand::Labels)]),
    row("barrier", control::barrier),
    row("wavebarrier", control::wave_barrier),
    row("arrivefbar", control::fbarrier).takes(FBARRIER),
    row("initfbar", basic).takes(FBARRIER),
    row("joinfbar", control::fbarrier).takes(FBARRIER),
    row("leavefbar", control::fbarrier).takes(FBARRIER),
    row("releasefbar", basic).takes(FBARRIER),
    row("waitfbar", control::fbarrier).takes(FBARRIER),
    row("ldf", basic).of(U32).takes(&[Dest, Exactly(Operand::FbarrierName)]),
    row("activelanecount", control::lanes).of(U32).from(B1).takes(CONVERSION),
    row("activelaneid", control::lanes).of(U32).takes(NULLARY),
    row("activelanemask", control::lane_mask).of(B64).from(B1),
    row("activelanepermute", control::lanes).of(LOGICAL.or(B128)).takes(&[Dest, First, Word, First, Bit]),
    row("call", control::call),
    row("scall", control::switched_call).of(UNSIGNED),
    row("icall", control::indirect_call),
    row("ret", basic),
    row("alloca", memory::allocate).of(U32).takes(UNARY),
    row("currentworkgroupsize", basic).of(U32).takes(DIMENSION),
    row("currentworkitemflatid", basic).of(U32).takes(NULLARY),
    row("dim", basic).of(U32).takes(NULLARY),
    row("gridgroups", basic).of(U32).takes(DIMENSION),
    row("gridsize", basic).of(UNSIGNED).takes(DIMENSION),
    row("packetcompletionsig", basic).of(SIGNALS).takes(NULLARY),
    row("packetid", basic).of(U64).takes(NULLARY),
    row("workgroupid", basic).of(U32).takes(DIMENSION),
    row("workgroupsize", basic).of(U32).takes(DIMENSION),
    row("workitemabsid", basic).of(UNSIGNED).takes(DIMENSION),
    row("workitemflatabsid", basic).of(UNSIGNED).takes(NULLARY),
    row("workitemflatid", basic).of(U32).takes(NULLARY),
    row("workitemid", basic).of(U32).takes(DIMENSION),
    row("cleardetectexcept", basic).of(U32).takes(&[ANY_CONSTANT]),
    row("getdetectexcept", basic).of(U32).takes(NULLARY),
    row("setdetectexcept", basic).of(U32).takes(&[ANY_CONSTANT]),
    row("addqueuewriteindex", synchronization::update_queue).takes(&[First]),
    row("casqueuewriteindex", synchronization::update_queue).takes(&[First, First]),
    row("ldqueuereadindex", synchronization::load_queue),
    row("ldqueuewriteindex", synchronization::load_queue),
    row("stqueuereadindex", synchronization::store_queue).takes(&[First]),
    row("stqueuewriteindex", synchronization::store_queue).takes(&[First]),
    row("clock", basic).of(U64).takes(NULLARY),
    row("cuid", basic).of(U32).takes(NULLARY),
    row("debugtrap", basic).of(U32).takes(&[First]),
    row("groupbaseptr", basic).of(U32).takes(NULLARY),
    row("kernargbaseptr", memory::kernarg_base).takes(NULLARY),
    row("laneid", basic).of(U32).takes(NULLARY),
    row("maxcuid", basic).of(U32).takes(NULLARY),
    row("maxwaveid", basic).of(U32).takes(NULLARY),
    row("nullptr", memory::null).takes(NULLARY),
    row("waveid", basic).of(U32).takes(NULLARY),
];

/// What the finalizer has of the extension `amd:gcn`, with BRIG's numbers. Their names start with `amd_gcn_`.
#[rustfmt::skip]
static GCN: [(u16, Row); 3] = [
    (0x801b, row("max", basic).of(INT32.or(FLOATS)).takes(BINARY).needs("amd:gcn")),
    (0x801c, row("min", basic).of(INT32.or(FLOATS)).takes(BINARY).needs("amd:gcn")),
    (0x801d, row("divrelaxed", arithmetic::flushing).of(F32).takes(BINARY).needs("amd:gcn")),
];

static BY_NAME: LazyLock<HashMap<&str, (u16, &Row)>> =
    LazyLock::new(|| CORE.iter().zip(0..).map(|(row, number)| (row.name, (number, row))).collect());

/// An opcode's number and its row.
pub fn find(mnemonic: &mut Mnemonic) -> Result<(u16, &'static Row)> {
    let opcode = mnemonic.opcode;
    if let Some(&found) = BY_NAME.get(opcode.name) {
        return Ok(found);
    }
    if opcode.name != "amd" {
        refuse!(opcode.at, "there is no instruction `{}`", opcode.name);
    }
    let is_gcn = mnemonic.extend_opcode() == Some("gcn");
    let name = mnemonic.extend_opcode();
    match GCN.iter().find(|(_, row)| is_gcn && Some(row.name) == name) {
        Some((number, row)) => Ok((*number, row)),
        None => refuse!(
            opcode.at,
            "of AMD's instructions, only amd_gcn_min, amd_gcn_max and amd_gcn_divrelaxed are supported"
        ),
    }
}
