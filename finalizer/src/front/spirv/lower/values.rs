//! Operands, results and constants: what an ID stands for, with its type checked.

use super::Decoder;
use crate::Result;
use crate::front::common::{Image, Integer, Parts, Scalar, null, one};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::literals::join_words;
use crate::front::spirv::{Id, invalid};
use crate::ir::{Type, Value};

/// How deep constants may be made of others.
const MAX_DEPTH: u32 = 128;

/// Its parts are as many, and of such types, as its own type says.
#[derive(Clone)]
pub struct Operand {
    pub ty: Id,
    pub parts: Parts,
}

impl Decoder<'_, '_> {
    pub(super) fn operand(&mut self, id: Id) -> Result<Operand> {
        if let Some(known) = self.values.get(&id).or_else(|| self.constants.get(&id)) {
            return Ok(known.clone());
        }
        let inst = self.module.global(id)?;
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
                let address = match self.module.decorations(id).built_in {
                    Some(built_in) => self.built_in_address(built_in, ty)?,
                    None => self.body.variable_address(id)?,
                };
                self.typed(ty, one(address))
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

    pub(super) fn evaluate(&mut self, inst: &Instruction) -> Result<Operand> {
        let parts = self.compute(inst)?;
        self.typed(inst.first::<1>()?[0], parts)
    }

    pub(super) fn typed(&self, ty: Id, parts: Parts) -> Result<Operand> {
        let wanted = self.module.types.cells(ty)?;
        match wanted.iter().map(|(_, scalar)| scalar.ty()).eq(parts.iter().map(|&part| self.body.b.ty(part))) {
            true => Ok(Operand { ty, parts }),
            false => invalid("its operands do not fit its type"),
        }
    }

    /// An operand, counted from the one after the result.
    pub(super) fn argument(&mut self, inst: &Instruction, index: usize) -> Result<Operand> {
        inst.from(2 + index).first().map_or_else(|| invalid("it has too few operands"), |&id| self.operand(id))
    }

    pub(super) fn element(&self, operand: &Operand) -> Result<Scalar> {
        self.module.types.element(operand.ty)
    }

    pub(super) fn result_element(&self, inst: &Instruction) -> Result<Scalar> {
        self.module.types.element(inst.first::<1>()?[0])
    }

    pub(super) fn scalar(&mut self, id: Id) -> Result<(Value, Scalar)> {
        let operand = self.operand(id)?;
        match operand.parts[..] {
            [value] => Ok((value, self.element(&operand)?)),
            _ => invalid(format!("%{id} is no scalar")),
        }
    }

    /// An integer in the width of `ty`.
    pub(super) fn integer(&mut self, id: Id, ty: Type, signed: bool) -> Result<Value> {
        let (value, Scalar::Int(bits)) = self.scalar(id)? else { return invalid(format!("%{id} is no integer")) };
        Ok(Integer::new(bits, value).to_value(&mut self.body.b, ty, signed))
    }

    /// Applies `each` to the elements of scalars or vectors. A scalar among vectors counts for all elements.
    pub(super) fn elementwise(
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
    pub(super) fn literal(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty] = inst.first()?;
        let bits = match inst.opcode {
            Opcode::Constant | Opcode::SpecConstant => join_words(inst.from(2)),
            Opcode::ConstantTrue | Opcode::SpecConstantTrue => 1,
            _ => 0,
        };
        let b = &mut self.body.b;
        // An undefined narrow integer still has to be extended with zeros, so none is left undefined.
        let each = |(_, scalar): (u64, Scalar)| match bits {
            0 => null(b, scalar),
            _ => b.constant(scalar.ty(), bits & u64::MAX >> (64 - scalar.bits())),
        };
        Ok(self.module.types.cells(ty)?.into_iter().map(each).collect())
    }

    /// A composite is written member by member, since it may be too large for a value.
    pub fn write_constant(&mut self, id: Id, offset: u64, image: &mut Image) -> Result<()> {
        let inst = self.module.global(id)?;
        let types = &self.module.types;
        let [ty] = inst.first()?;
        match inst.opcode {
            Opcode::ConstantNull | Opcode::Undef => {}
            _ if types.get(ty)?.parts == 0 => {}
            Opcode::ConstantComposite | Opcode::SpecConstantComposite => {
                for (&member, index) in inst.from(2).iter().zip(0..) {
                    let (wanted, at, _) = types.member(ty, index)?;
                    if self.module.global(member)?.first()? != [wanted] {
                        return invalid(format!("member {index} of %{id} has the wrong type"));
                    }
                    self.write_constant(member, offset + at, image)?;
                }
            }
            _ => {
                for ((at, scalar), part) in types.cells(ty)?.into_iter().zip(self.operand(id)?.parts) {
                    image.write(&mut self.body.b, offset + at, scalar, part)?;
                }
            }
        }
        Ok(())
    }
}
