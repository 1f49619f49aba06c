//! What an instruction reads and writes.

/// The scalar registers with names. In waves of 32, each mask is one register.
pub const VCC: u16 = 106;
pub const M0: u16 = 124;
pub const EXEC: u16 = 126;
pub const SCALAR_REGISTERS: u16 = 128;
pub const VECTOR_REGISTERS: u16 = 256;

/// The code of an operand that is the word after the instruction.
pub const LITERAL: u32 = 255;
/// The code of the scalar register that reads as zero and drops what is written.
const NULL: u32 = 125;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Operand {
    /// It reads as zero.
    #[default]
    None,
    Scalar(u16),
    Vector(u16),
    /// These two are constants in the operand's code, and take its width.
    Integer(i32),
    Float(f64),
    Literal(u32),
    /// The first flat address of the group segment or of the private one, or the last.
    Aperture { is_private: bool, is_limit: bool },
    VccIsZero,
    ExecIsZero,
    Scc,
}

/// Some bits of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub first: u32,
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Source {
    pub operand: Operand,
    /// What SDWA or `op_sel` picks, and whether that is extended by its sign.
    pub part: Option<Part>,
    pub extends_sign: bool,
    /// These two act on the sign bit.
    pub is_absolute: bool,
    pub is_negated: bool,
    /// For the upper half of a packed result: whether that takes the upper half too, and whether it negates that.
    pub takes_upper: bool,
    pub negates_upper: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Destination {
    pub operand: Operand,
    pub part: Option<(Part, Rest)>,
    pub clamps: bool,
    /// The power of two by which a float is multiplied.
    pub scale: i32,
}

/// What becomes of the bits around a destination's part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    Zero,
    /// Those above get its sign, and those below are zero.
    Sign,
    Kept,
}

impl Operand {
    pub(super) fn scalar(code: u32) -> Operand {
        if code == NULL { Operand::None } else { Operand::Scalar(code as u16) }
    }

    pub(super) fn from_code(code: u32) -> Option<Operand> {
        // The chip's 1/(2π) in 64 bits is not the nearest one.
        let floats = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f64::from_bits(0x3fc4_5f30_6dc9_c882)];
        Some(match code {
            0..128 => Operand::scalar(code),
            128..=192 => Operand::Integer(code as i32 - 128),
            193..=208 => Operand::Integer(192 - code as i32),
            235..=238 => Operand::Aperture { is_private: code >= 237, is_limit: code.is_multiple_of(2) },
            240..=248 => Operand::Float(floats[code as usize - 240]),
            251 => Operand::VccIsZero,
            252 => Operand::ExecIsZero,
            253 => Operand::Scc,
            256.. => Operand::Vector(code as u16 - 256),
            _ => return None,
        })
    }

    /// The register so many further on, or nothing past the last one.
    pub fn plus(self, count: u16) -> Operand {
        match self {
            Operand::Scalar(first) if first + count < SCALAR_REGISTERS => Operand::scalar((first + count).into()),
            Operand::Vector(first) if first + count < VECTOR_REGISTERS => Operand::Vector(first + count),
            _ if count == 0 => self,
            _ => Operand::None,
        }
    }
}

impl Part {
    pub const LOW_HALF: Part = Part { first: 0, bits: 16 };
    pub const HIGH_HALF: Part = Part { first: 16, bits: 16 };
}

impl Source {
    pub fn plain(operand: Operand) -> Source {
        Source { operand, ..Source::default() }
    }

    /// The same for the upper half of a packed result.
    pub fn upper(self) -> Source {
        Source { part: self.takes_upper.then_some(Part::HIGH_HALF), is_negated: self.negates_upper, ..self }
    }
}
