//! The scalar constants whose bits are known as soon as they are declared, as an array's length has to be.

use super::instruction::{Instruction, Opcode};
use super::types::{Form, Types};
use super::{Id, integers, invalid};
use crate::Result;
use crate::front::common::{Integer, Scalar};
use crate::ir::{Function, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Literal {
    bits: u64,
    scalar: Scalar,
}

#[derive(Default)]
pub struct Literals {
    scalars: FxHashMap<Id, Literal>,
    /// Where each composite constant is defined.
    composites: FxHashMap<Id, usize>,
}

impl Literals {
    pub fn get(&self, id: Id) -> Result<u64> {
        match self.scalars.get(&id) {
            Some(literal) => Ok(literal.bits),
            None => invalid(format!("%{id} is no plain constant")),
        }
    }

    /// Takes note of a constant or a variable, if it is such a constant.
    pub fn declare(&mut self, inst: Instruction, types: &Types, module: &[u32]) -> Result<()> {
        use Opcode::*;
        let [ty, id] = inst.first()?;
        if matches!(inst.opcode, ConstantComposite | SpecConstantComposite) {
            self.composites.insert(id, inst.offset);
        }
        let Ok(&Form::Scalar(scalar)) = types.get(ty).map(|ty| &ty.form) else { return Ok(()) };
        let bits = match (inst.opcode, inst.from(2)) {
            (Constant | SpecConstant, words) => Some(join_words(words)),
            (ConstantTrue | SpecConstantTrue, _) => Some(1),
            (ConstantFalse | SpecConstantFalse | ConstantNull, _) => Some(0),
            (SpecConstantOp, &[opcode, composite, ref indexes @ ..]) if opcode == CompositeExtract as u32 => {
                self.member(composite, indexes, module)
            }
            (SpecConstantOp, &[opcode, ref operands @ ..]) => self.compute(opcode, operands, scalar),
            _ => None,
        };
        if let Some(bits) = bits {
            self.scalars.insert(id, Literal { bits: bits & u64::MAX >> (64 - scalar.bits()), scalar });
        }
        Ok(())
    }

    fn member(&self, mut id: Id, indexes: &[u32], module: &[u32]) -> Option<u64> {
        for &index in indexes {
            let composite = Instruction::at(module, *self.composites.get(&id)?).ok()?;
            id = *composite.from(2).get(index as usize)?;
        }
        self.get(id).ok()
    }

    /// Builds the operation on constants, which folds it.
    fn compute(&self, opcode: u32, ids: &[Id], result: Scalar) -> Option<u64> {
        let operands: Vec<Literal> = ids.iter().map(|id| self.scalars.get(id).copied()).collect::<Option<_>>()?;
        let f = &mut Function::default();
        let b = &mut f.at(f.entry);
        let values: Vec<Value> = operands.iter().map(|operand| b.constant(operand.scalar.ty(), operand.bits)).collect();
        let value = match (Opcode::from_u32(opcode)?, operands.first()?.scalar, &values[..]) {
            (Opcode::Select, Scalar::Bool, &[condition, yes, no]) => b.select(condition, yes, no),
            (opcode @ (Opcode::UConvert | Opcode::SConvert), Scalar::Int(bits), &[x]) => {
                Integer::new(bits, x).resize(b, result.bits(), opcode == Opcode::SConvert).limbs[0]
            }
            (opcode, Scalar::Bool, _) => integers::logic(b, opcode, &values)?,
            (opcode, Scalar::Int(bits), _) => integers::arithmetic(b, opcode, &values, bits)?,
            (_, Scalar::Float(_) | Scalar::Pointer(_), _) => return None,
        };
        b.f.as_const(value)
    }
}

/// A number of one or two words, the low one first.
pub fn join_words(words: &[u32]) -> u64 {
    words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
}
