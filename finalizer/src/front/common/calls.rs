//! Arguments, calls and results.
//!
//! The caller passes the address of a private *frame*: 8 bytes for each scalar of the result, and then the same for the
//! arguments. Once the call is inlined, those become values like any other private variable.

use super::body::Arguments;
use super::{Body, Cells, Extent, Id, Parts, Pointer, Scalar, Symbol, from_stored, one};
use crate::error::invalid;
use crate::ir::{End, Kind, Leaf, Segment, Type, Value, Width};
use crate::{Error, Result};
use gangway_code_object::{AddressSpace, Argument};

/// The types of the scalars that a function gives and takes.
pub struct Signature {
    pub result: Vec<Type>,
    pub parameters: Vec<Type>,
}

/// How a function takes one parameter.
pub enum Passing {
    Scalars(Cells),
    /// As a pointer into `segment`, to a structure of which the function gets a copy of its own.
    ByValue {
        segment: Segment,
        extent: Extent,
        alignment: u32,
    },
}

/// How scalars of these types lie in a frame, from slot `first` on.
fn slots(first: usize, types: impl IntoIterator<Item = Type>) -> Cells {
    let scalar = |ty: Type| match ty {
        Type::Bool => Scalar::Bool,
        Type::F32 | Type::F64 => Scalar::Float(ty.bits()),
        Type::I32 | Type::I64 | Type::Void | Type::Tuple => Scalar::Int(ty.bits()),
    };
    (8 * first as u64..).step_by(8).zip(types.into_iter().map(scalar)).collect()
}

impl Body<'_> {
    /// The value of each parameter. The function's result has `result_parts` scalars.
    pub fn take_arguments(&mut self, result_parts: usize, parameters: &[Passing]) -> Result<Vec<Parts>> {
        let mut slot = result_parts;
        let mut values = Vec::new();
        for (index, passing) in parameters.iter().enumerate() {
            let parts = match self.arguments {
                Arguments::Kernarg(kernargs) => self.kernel_argument(&kernargs[index], passing)?,
                Arguments::Frame(frame) => self.frame_argument(Pointer::private(frame, 8), slot, passing)?,
            };
            slot += parts.len();
            values.push(parts);
        }
        Ok(values)
    }

    fn frame_argument(&mut self, frame: Pointer, slot: usize, passing: &Passing) -> Result<Parts> {
        match passing {
            Passing::Scalars(cells) => Ok(self.read(frame, &slots(slot, cells.iter().map(|(_, scalar)| scalar.ty())))),
            &Passing::ByValue { segment, ref extent, alignment } => {
                let address = self.read(frame, &slots(slot, [Scalar::Pointer(segment).ty()]))[0];
                let copy = self.allocate(extent.size, alignment)?;
                self.copy(copy, Pointer { segment, address, alignment: 1 }, extent)?;
                Ok(one(copy.address))
            }
        }
    }

    fn kernel_argument(&mut self, argument: &Argument, passing: &Passing) -> Result<Parts> {
        if argument.declaration.as_ref().is_some_and(|declared| declared.space == AddressSpace::Local) {
            return Ok(one(self.b.leaf(Leaf::Kernarg(argument.offset, Width::Word), Type::I32)));
        }
        match passing {
            Passing::Scalars(cells) => Ok(self.read_kernarg(argument, cells)),
            Passing::ByValue { extent, alignment, .. } => {
                let cells = extent.covering_cells(*alignment);
                let parts = self.read_kernarg(argument, &cells);
                let copy = self.allocate(extent.size, *alignment)?;
                self.write(copy, &cells, &parts);
                Ok(one(copy.address))
            }
        }
    }

    fn read_kernarg(&mut self, argument: &Argument, cells: &Cells) -> Parts {
        let mut parts = Parts::new();
        for &(offset, scalar) in cells {
            let leaf = Leaf::Kernarg(argument.offset + offset as u32, scalar.width());
            let bits = self.b.leaf(leaf, scalar.width().ty());
            parts.push(from_stored(&mut self.b, bits, scalar));
        }
        parts
    }

    /// Ends the block.
    pub fn give_result(&mut self, parts: &[Value]) -> Result<()> {
        match self.arguments {
            Arguments::Kernarg(_) if !parts.is_empty() => return invalid("a kernel has no result"),
            Arguments::Kernarg(_) => {}
            Arguments::Frame(frame) => {
                let cells = slots(0, parts.iter().map(|&part| self.b.ty(part)));
                self.write(Pointer::private(frame, 8), &cells, parts);
            }
        }
        self.b.end(End::Return);
        Ok(())
    }

    /// The definition of something that this module names. If no module has one, the error is its name.
    pub fn find_definition(&self, id: Id) -> Result<Symbol, String> {
        let program = &self.lowering.program;
        program.resolve(self.symbol(id)).ok_or_else(|| program.imported_name(self.symbol(id)).into())
    }

    pub fn call(&mut self, callee: Symbol, args: &[Value]) -> Result<Parts> {
        let home = &self.lowering.program.modules[callee.module];
        let Signature { result, parameters } = home.signature(callee.id)?;
        if !args.iter().map(|&arg| self.b.ty(arg)).eq(parameters.iter().copied()) {
            return Err(Error::SymbolMismatch(format!("{} takes other arguments", home.name(callee.id))));
        }
        let frame = self.allocate(8 * (result.len() + args.len()) as u64, 8)?;
        self.write(frame, &slots(result.len(), parameters), args);
        let function = self.lowering.function(callee);
        let free = self.b.get(self.stack);
        self.b.effect(Kind::Call(function), &[free, frame.address]);
        Ok(self.read(frame, &slots(0, result)))
    }
}
