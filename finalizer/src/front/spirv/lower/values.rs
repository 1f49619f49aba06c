//! Operands and results: what an ID stands for, with its type checked.

use super::body::Body;
use super::pointers::SEGMENT_NULL;
use super::{Parts, Place};
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::types::Scalar;
use crate::front::spirv::{Id, invalid};
use crate::ir::{Leaf, Segment, Type, Value};

/// How deep constants may be made of others.
const MAX_DEPTH: u32 = 128;

/// Its parts are as many, and of such types, as its own type says.
#[derive(Clone)]
pub struct Operand {
    pub ty: Id,
    pub parts: Parts,
}

impl<'p> Body<'_, 'p> {
    pub fn global(&self, id: Id) -> Result<Instruction<'p>> {
        self.module
            .globals
            .get(&id)
            .map_or_else(|| invalid(format!("%{id} is not defined")), |&offset| self.module.at(offset))
    }

    pub fn operand(&mut self, id: Id) -> Result<Operand> {
        if let Some(known) = self.values.get(&id).or_else(|| self.constants.get(&id)) {
            return Ok(known.clone());
        }
        let inst = self.global(id)?;
        if self.depth == MAX_DEPTH {
            return invalid(format!("its constants are nested past the limit of {MAX_DEPTH}"));
        }
        self.depth += 1;
        let constant = self.constant(&inst)?;
        self.depth -= 1;
        self.constants.insert(id, constant.clone());
        Ok(constant)
    }

    fn constant(&mut self, inst: &Instruction) -> Result<Operand> {
        match (inst.opcode, inst.words) {
            (Opcode::Variable, &[ty, id, ..]) => {
                let address = self.lowering.address(Place { module: self.module_index, id })?;
                let address =
                    self.b.leaf(address, if matches!(address, Leaf::Offset(_)) { Type::I32 } else { Type::I64 });
                self.typed(ty, Parts::from_elem(address, 1))
            }
            (Opcode::SpecConstantOp, &[ty, id, opcode, ref operands @ ..]) => {
                let Some(opcode) = Opcode::from_u32(opcode) else {
                    return invalid(format!("there is no opcode {opcode}"));
                };
                self.evaluate(&Instruction { opcode, words: &[&[ty, id], operands].concat(), ..*inst })
            }
            _ => self.evaluate(inst),
        }
    }

    pub fn evaluate(&mut self, inst: &Instruction) -> Result<Operand> {
        let parts = self.compute(inst)?;
        self.typed(inst.first::<1>()?[0], parts)
    }

    pub fn typed(&self, ty: Id, parts: Parts) -> Result<Operand> {
        let wanted = self.module.types.cells(ty)?;
        match wanted.iter().map(|(_, scalar)| scalar.ty()).eq(parts.iter().map(|&part| self.b.ty(part))) {
            true => Ok(Operand { ty, parts }),
            false => invalid("its operands do not fit its type"),
        }
    }

    /// An operand, counted from the one after the result.
    pub fn argument(&mut self, inst: &Instruction, index: usize) -> Result<Operand> {
        inst.from(2 + index).first().map_or_else(|| invalid("it has too few operands"), |&id| self.operand(id))
    }

    pub fn element(&self, operand: &Operand) -> Result<Scalar> {
        self.module.types.element(operand.ty)
    }

    pub fn result_element(&self, inst: &Instruction) -> Result<Scalar> {
        self.module.types.element(inst.first::<1>()?[0])
    }

    pub fn scalar(&mut self, id: Id) -> Result<(Value, Scalar)> {
        let operand = self.operand(id)?;
        match operand.parts[..] {
            [value] => Ok((value, self.element(&operand)?)),
            _ => invalid(format!("%{id} is no scalar")),
        }
    }

    /// An integer in the width of `ty`.
    pub fn integer(&mut self, id: Id, ty: Type, signed: bool) -> Result<Value> {
        let (value, Scalar::Int(bits)) = self.scalar(id)? else { return invalid(format!("%{id} is no integer")) };
        let value = self.b.extend_low(value, if signed { bits } else { 64 }, signed);
        Ok(self.b.resize(ty, value, signed))
    }

    /// Applies `each` to the elements of scalars or vectors. A scalar among vectors counts for all elements.
    pub fn elementwise(
        &mut self,
        ids: &[Id],
        mut each: impl FnMut(&mut Self, &[Value], &[Scalar]) -> Result<Value>,
    ) -> Result<Parts> {
        let operands = ids.iter().map(|&id| self.operand(id)).collect::<Result<Vec<_>>>()?;
        let scalars = operands.iter().map(|operand| self.element(operand)).collect::<Result<Vec<_>>>()?;
        let count = operands.iter().map(|operand| operand.parts.len()).max().unwrap_or_default();
        if operands.iter().any(|operand| ![1, count].contains(&operand.parts.len())) {
            return invalid("its vectors differ in length");
        }
        let column =
            |index: usize| Parts::from_iter(operands.iter().map(|operand| operand.parts[index % operand.parts.len()]));
        (0..count).map(|index| each(self, &column(index), &scalars)).collect()
    }

    /// A constant that is not made of others.
    pub fn literal(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, id] = inst.first()?;
        let bits = match inst.opcode {
            Opcode::Constant | Opcode::SpecConstant => self.module.literal(id)?,
            Opcode::ConstantTrue | Opcode::SpecConstantTrue => 1,
            _ => 0,
        };
        // An undefined narrow integer still has to be extended with zeros, so none is left undefined.
        let each = |(_, scalar): (u64, Scalar)| match scalar {
            Scalar::Pointer(Segment::Group | Segment::Private) => self.b.constant(scalar.ty(), SEGMENT_NULL),
            _ => self.b.constant(scalar.ty(), bits & u64::MAX >> (64 - scalar.bits())),
        };
        Ok(self.module.types.cells(ty)?.into_iter().map(each).collect())
    }
}
