//! Arguments, calls and results.
//!
//! The caller passes the address of a private *frame*: 8 bytes for each scalar of the result, and then the same for the
//! arguments. Once the call is inlined, those become values like any other private variable.

use super::body::Body;
use super::memory::Pointer;
use super::values::Operand;
use super::{Parts, Place};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::types::{Cells, Scalar};
use crate::front::spirv::{Id, invalid};
use crate::ir::{End, Kind, Leaf, Segment, Type, Value, Width};
use crate::{Error, Result};
use gangway_code_object::{AddressSpace, Argument};

/// How scalars of these types lie in a frame, from slot `first` on.
fn slots(first: usize, types: impl IntoIterator<Item = Type>) -> Cells {
    let scalar = |ty: Type| match ty {
        Type::Bool => Scalar::Bool,
        _ if ty.is_float() => Scalar::Float(ty.bits()),
        _ => Scalar::Int(ty.bits()),
    };
    (8 * first as u64..).step_by(8).zip(types.into_iter().map(scalar)).collect()
}

impl Body<'_, '_> {
    fn part_types(&self, module: usize, ty: Id) -> Result<Vec<Type>> {
        Ok(self.lowering.module(module)?.types.cells(ty)?.iter().map(|(_, scalar)| scalar.ty()).collect())
    }

    /// `head` is what a function has before its first block.
    pub fn take_arguments(&mut self, head: &[Instruction], kernargs: Option<&[Argument]>) -> Result<()> {
        if kernargs.is_none() {
            let [stack, frame] = [(); 2].map(|()| self.b.f.add_param(self.b.block, Type::I32));
            (self.stack, self.frame) = (stack, Some(frame));
        }
        let mut slot = self.part_types(self.module_index, head[0].first::<1>()?[0])?.len();
        for (index, inst) in head.iter().filter(|inst| inst.opcode == Opcode::FunctionParameter).enumerate() {
            let [ty, id] = inst.first()?;
            let (decorations, types) = (self.module.decorations(id), &self.module.types);
            let pointee = decorations.is_by_value.then(|| types.pointer(ty)).transpose()?.map(|(_, pointee)| pointee);
            let copy = pointee.map(|pointee| self.allocate(pointee, decorations.alignment)).transpose()?;
            let mut parts = match (self.frame, kernargs) {
                (Some(frame), _) => {
                    let cells = slots(slot, self.part_types(self.module_index, ty)?);
                    slot += cells.len();
                    self.read(Pointer::private(frame, 8), &cells)
                }
                (_, kernargs) => {
                    self.kernel_argument(&kernargs.unwrap_or_default()[index], pointee.unwrap_or(ty), copy)?
                }
            };
            if let Some((pointee, copy)) = pointee.zip(copy) {
                if self.frame.is_some() {
                    let original = Pointer { segment: types.pointer(ty)?.0, address: parts[0], alignment: 1 };
                    self.copy(copy, original, types.get(pointee)?.size, Some(pointee))?;
                }
                parts = Parts::from_elem(copy.address, 1);
            }
            self.values.insert(id, self.typed(ty, parts)?);
        }
        Ok(())
    }

    /// A structure goes to its `copy`, padding included.
    fn kernel_argument(&mut self, argument: &Argument, ty: Id, copy: Option<Pointer>) -> Result<Parts> {
        if argument.declaration.as_ref().is_some_and(|declared| declared.space == AddressSpace::Local) {
            return Ok(Parts::from_elem(self.b.leaf(Leaf::Kernarg(argument.offset, Width::Word), Type::I32), 1));
        }
        let cells = if copy.is_some() { self.covering_cells(ty)? } else { self.module.types.cells(ty)? };
        let each = |&(offset, scalar): &(u64, Scalar)| {
            let bits = self.b.leaf(Leaf::Kernarg(argument.offset + offset as u32, scalar.width()), scalar.width().ty());
            self.of_stored(bits, scalar)
        };
        let parts: Parts = cells.iter().map(each).collect();
        copy.into_iter().for_each(|copy| self.write(copy, &cells, &parts));
        Ok(parts)
    }

    pub fn give_result(&mut self, value: Id) -> Result<()> {
        let (Operand { parts, .. }, Some(frame)) = (self.operand(value)?, self.frame) else {
            return invalid("a kernel has no result");
        };
        let cells = slots(0, parts.iter().map(|&part| self.b.ty(part)));
        self.write(Pointer::private(frame, 8), &cells, &parts);
        self.b.end(End::Return);
        Ok(())
    }

    pub fn call(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, id] = inst.first()?;
        let mut args = Parts::new();
        for &argument in inst.from(3) {
            args.extend(self.operand(argument)?.parts);
        }
        self.call_with(self.lowering.resolve(Place { module: self.module_index, id })?, &args)
    }

    fn call_with(&mut self, callee: Place, args: &[Value]) -> Result<Parts> {
        let home = self.lowering.module(callee.module)?;
        let (result, parameters) = home.signature(callee.id)?;
        let result = self.part_types(callee.module, result)?;
        let parameters = parameters.into_iter().map(|ty| self.part_types(callee.module, ty));
        let parameters = parameters.collect::<Result<Vec<_>>>()?.concat();
        if !args.iter().map(|&arg| self.b.ty(arg)).eq(parameters.iter().copied()) {
            return Err(Error::SymbolMismatch(format!("{} takes other arguments", home.name(callee.id))));
        }
        let frame = self.lowering.object(Segment::Private, 8 * (result.len() + args.len()) as u64, 8)?;
        let frame = Pointer::private(self.b.leaf(frame, Type::I32), 8);
        self.write(frame, &slots(result.len(), parameters), args);
        let (function, operands) = (self.lowering.function(callee)?, [self.stack, frame.address]);
        let number = self.checks().then(|| self.number());
        self.b.enter_call(number);
        self.b.effect(Kind::Call(function), &operands);
        self.b.leave_call(number);
        Ok(self.read(frame, &slots(0, result)))
    }
}
