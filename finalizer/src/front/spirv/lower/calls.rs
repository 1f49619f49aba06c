//! Parameters and calls.

use super::Decoder;
use crate::Result;
use crate::front::builtins::{self, Argument};
use crate::front::common::{Parts, Passing};
use crate::front::spirv::Id;
use crate::front::spirv::instruction::{Instruction, Opcode};

impl Decoder<'_, '_> {
    /// `head` is what a function has before its first block.
    pub(super) fn take_arguments(&mut self, head: &[Instruction]) -> Result<()> {
        let [result] = head[0].first()?;
        let parameters = head.iter().filter(|inst| inst.opcode == Opcode::FunctionParameter);
        let parameters = parameters.map(Instruction::first).collect::<Result<Vec<[Id; 2]>>>()?;
        let passings = parameters.iter().map(|&[ty, id]| self.passing(ty, id)).collect::<Result<Vec<_>>>()?;
        let arguments = self.body.take_arguments(self.module.types.cells(result)?.len(), &passings)?;
        for ([ty, id], parts) in parameters.into_iter().zip(arguments) {
            self.values.insert(id, self.typed(ty, parts)?);
        }
        Ok(())
    }

    fn passing(&self, ty: Id, parameter: Id) -> Result<Passing> {
        let types = &self.module.types;
        let decorations = self.module.decorations(parameter);
        if !decorations.is_by_value {
            return types.cells(ty).map(Passing::Scalars);
        }
        let (segment, pointee) = types.pointer(ty)?;
        let alignment = types.get(pointee)?.alignment.max(decorations.alignment.unwrap_or(1));
        Ok(Passing::ByValue { segment, extent: types.extent(pointee)?, alignment })
    }

    pub(super) fn call(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, _, function] = inst.first()?;
        let ids = inst.from(3);
        match self.body.find_definition(function) {
            Ok(callee) => {
                let mut args = Parts::new();
                for &id in ids {
                    args.extend(self.operand(id)?.parts);
                }
                self.body.call(callee, &args)
            }
            Err(name) => {
                let mut arguments = self.built_in_arguments(ids).map_err(|_| builtins::undefined(&name))?;
                builtins::call_import(&mut self.body, &name, &mut arguments, self.module.types.row(ty))
            }
        }
    }

    pub(super) fn built_in_argument(&mut self, id: Id) -> Result<Argument> {
        let operand = self.operand(id)?;
        let scalar = self.element(&operand)?;
        let geometry = self.module.types.get(operand.ty)?.image;
        Ok(Argument { geometry, ..Argument::new(operand.parts, scalar) })
    }

    pub(super) fn built_in_arguments(&mut self, ids: &[Id]) -> Result<Vec<Argument>> {
        ids.iter().map(|&id| self.built_in_argument(id)).collect()
    }
}
