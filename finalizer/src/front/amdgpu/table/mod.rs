//! The instruction table: each opcode's name, the types of its operands, and what it means.
//!
//! The decoder and the lifter both work from it. Vector instructions stand under their opcodes in the VOP3 encoding.

mod memory;
mod scalar;
mod vector;

pub use memory::{Half, Spread, Transfer};
pub use scalar::{Condition, Control, Logic, Scc};
pub use vector::{Comparison, Exchange, Mix};

use super::alu::Alu;
use crate::ir::{Op, Type, Value};
use gangway_host::sync::SetOnce;
use rustc_hash::FxHashMap;

/// The families of instructions that have opcodes of their own, by the manual's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    /// Also VOP1, VOP2 and VOPC, which are short forms of it.
    Vop3,
    Vop3p,
    Ds,
    Flat,
    Scratch,
    Global,
    Mubuf,
    Mtbuf,
    Mimg,
}

/// How an operand's bits are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    U16,
    I16,
    /// The bits of a half. A constant is one too.
    B16,
    U24,
    I24,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

/// How a result follows from up to three operands. Integers come extended to 32 bits, and halves as `F32`s.
#[derive(Clone, Copy)]
pub enum Formula {
    Same,
    Apply(Op),
    /// With the two operands exchanged.
    Reversed(Op),
    /// The first operation on the first two operands, and the second on that and the third.
    Then(Op, Op),
    /// From the operand's type to the result's. An integer saturates.
    Convert,
    Custom(fn(&mut Alu, [Value; 3]) -> Value),
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Scalar(Formula, Scc),
    /// These four keep a mask a mask.
    Move,
    MoveIfScc,
    Logic(Logic),
    /// Applies the logic to its operand and EXEC, and writes that to EXEC. It gives EXEC as it was, or else as it is.
    SetExec {
        logic: Logic,
        gives_old: bool,
    },
    /// A link in a chain of additions or subtractions, with the carry in SCC.
    ScalarCarry {
        op: Op,
        takes_carry: bool,
    },
    ScalarCompare(Comparison),
    Control(Control),
    Vector(Formula),
    /// The same on both halves of its operands.
    Packed(Formula),
    /// A fused multiply-add of floats or halves.
    Mixed(Mix),
    /// A link in a chain, with the carries in masks.
    VectorCarry {
        op: Op,
        takes_carry: bool,
        is_reversed: bool,
    },
    /// A product of words and a sum in 64 bits, with a mask of carries.
    WideMultiplyAdd,
    /// Its operand, and an empty mask. See [`Alu::divide`].
    DivisionScale,
    /// Writes a mask, or EXEC.
    Compare {
        comparison: Comparison,
        writes_exec: bool,
    },
    SelectByMask,
    Swap,
    /// A move whose source, destination or both are M0 registers further on.
    MoveRelative {
        source: bool,
        destination: bool,
    },
    Exchange(Exchange),
    Memory(Transfer),
    /// What only a GPU's pipeline, caches or debugger would notice.
    Nothing,
    Lacking,
}

/// An operand that a short encoding has no field for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Implied {
    Nothing,
    /// The last operand is the destination.
    Accumulator,
    /// The operand with this number is a literal.
    Literal(usize),
}

pub struct Row {
    pub name: String,
    pub operands: &'static [Ty],
    pub result: Option<Ty>,
    pub implied: Implied,
    pub meaning: Meaning,
}

#[derive(Default)]
pub struct Table(FxHashMap<(Format, u16), Row>);

pub fn table() -> &'static Table {
    static TABLE: SetOnce<Table> = SetOnce::new();
    TABLE.get_or_init(|| {
        let mut table = Table::default();
        scalar::add_rows(&mut table);
        vector::add_rows(&mut table);
        memory::add_rows(&mut table);
        table
    })
}

/// Adds rows of the form `opcode name(operands) -> result: meaning;`.
macro_rules! rows {
    ($table:ident, $format:ident; $(
        $opcode:literal $name:ident($($operand:ident),*) $(-> $result:ident)? $([$implied:expr])?: $meaning:expr;
    )*) => {$(
        $table.add(Format::$format, $opcode, Row {
            name: stringify!($name).into(),
            operands: &[$(Ty::$operand),*],
            result: None$(.or(Some(Ty::$result)))?,
            implied: None$(.or(Some($implied)))?.unwrap_or(Implied::Nothing),
            meaning: $meaning,
        });
    )*};
}
use rows;

impl Table {
    pub fn get(&self, format: Format, opcode: u16) -> Option<&Row> {
        self.0.get(&(format, opcode))
    }

    fn add(&mut self, format: Format, opcode: u16, row: Row) {
        self.0.insert((format, opcode), row);
    }

    /// Adds a row whose operands have no types.
    fn add_plain(&mut self, format: Format, opcode: u16, name: impl Into<String>, meaning: Meaning) {
        let row = Row { name: name.into(), operands: &[], result: None, implied: Implied::Nothing, meaning };
        self.add(format, opcode, row);
    }

    /// Adds such rows with one meaning. The names have spaces between them, and consecutive opcodes.
    fn add_run(&mut self, format: Format, first: u16, names: &str, meaning: Meaning) {
        (first..).zip(names.split(' ')).for_each(|(opcode, name)| self.add_plain(format, opcode, name, meaning));
    }
}

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Ty::U16 | Ty::I16 | Ty::B16 | Ty::F16 => 16,
            Ty::U24 | Ty::I24 => 24,
            Ty::U32 | Ty::I32 | Ty::F32 => 32,
            Ty::U64 | Ty::I64 | Ty::F64 => 64,
        }
    }

    pub fn registers(self) -> u16 {
        self.bits().div_ceil(32) as u16
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Ty::I16 | Ty::I24 | Ty::I32 | Ty::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::F16 | Ty::F32 | Ty::F64)
    }

    /// What a formula takes it as.
    pub fn held_as(self) -> Type {
        let integer = if self.bits() == 64 { Type::I64 } else { Type::I32 };
        if self.is_float() { integer.as_float() } else { integer }
    }
}

impl Row {
    /// Whether it writes a mask of carries beside its result.
    pub fn gives_carry(&self) -> bool {
        matches!(self.meaning, Meaning::VectorCarry { .. } | Meaning::WideMultiplyAdd | Meaning::DivisionScale)
    }
}

/// The names of the gfx1030 instructions that can be translated, in alphabetical order.
pub fn amdgpu_instructions() -> Vec<&'static str> {
    let supported = table().0.values().filter(|row| !matches!(row.meaning, Meaning::Lacking));
    let mut names = Vec::from_iter(supported.map(|row| row.name.as_str()));
    names.sort_unstable();
    names
}
