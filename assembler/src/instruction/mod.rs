//! What an instruction's name says: its entry in BRIG, and the operands that have to follow.
//!
//! `table` has a row for each opcode. The row names a function of this folder that reads the modifiers and the types.

mod arithmetic;
mod control;
mod image;
mod memory;
mod mnemonic;
mod synchronization;
mod table;

pub use image::{GEOMETRIES, Geometry};
pub use mnemonic::{Mnemonic, Part, alignment};

use crate::error::Result;
use crate::segment::Segment;
use crate::types::Type;
use crate::writer::{Fields, Kind};

/// How an instruction uses a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It writes a register.
    Destination,
    /// It reads a register.
    Register,
    /// It reads a register or a constant.
    Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    /// `call &f (results) (arguments)`
    Named,
    /// `scall index (results) (arguments) [&f, &g]`
    Switched,
    /// `icall handle (results) (arguments) &signature`
    Indirect,
}

/// What one operand has to be.
#[derive(Clone, Copy)]
pub enum Operand {
    /// With a length above 1, that many in parentheses.
    Value {
        role: Role,
        ty: Type,
        length: usize,
    },
    /// A `u32` that is known when the module is assembled.
    Constant {
        most: u32,
    },
    /// With the number of bytes that the instruction reads or writes there, which may be 0.
    Address {
        segment: Segment,
        bytes: usize,
    },
    Label,
    /// `[@a, @b]`, with no comma before it.
    Labels,
    /// Its name, or a register with its address.
    Fbarrier,
    FbarrierName,
}

impl Operand {
    fn destination(ty: Type) -> Operand {
        Operand::Value { role: Role::Destination, ty, length: 1 }
    }

    fn register(ty: Type) -> Operand {
        Operand::Value { role: Role::Register, ty, length: 1 }
    }

    fn source(ty: Type) -> Operand {
        Operand::Value { role: Role::Source, ty, length: 1 }
    }
}

pub enum Operands {
    List(Vec<Operand>),
    Call(Callee),
}

/// An instruction but for its opcode and the values of its operands.
pub struct Form {
    pub kind: Kind,
    pub ty: Type,
    /// The fields after those that all instructions have.
    pub rest: Fields,
    pub operands: Operands,
}

impl Form {
    fn new(kind: Kind, ty: Type, rest: Fields, operands: Vec<Operand>) -> Form {
        Form { kind, ty, rest, operands: Operands::List(operands) }
    }
}

pub struct Instruction {
    pub opcode: u16,
    pub form: Form,
    /// The extension that the module has to name.
    pub extension: Option<&'static str>,
}

pub fn decode(mut mnemonic: Mnemonic) -> Result<Instruction> {
    let (opcode, row) = table::find(&mut mnemonic)?;
    let form = (row.read)(&mut mnemonic, row)?;
    mnemonic.finish()?;
    let for_types = mnemonic.has_image_type.then_some("IMAGE");
    Ok(Instruction { opcode, form, extension: row.extension.or(for_types) })
}
