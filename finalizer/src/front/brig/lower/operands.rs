//! Reading and writing operands, and the instructions that only move them.

use super::body::Body;
use crate::Result;
use crate::front::brig::entries::{Instruction, Operand, Register};
use crate::front::brig::format::{Class, DataType, kind};
use crate::front::brig::invalid;
use crate::front::brig::module::field;
use crate::ir::{Kind, Op, Shown, ShownRegister, Type, Value, Var};
use gangway_code_object::Debug;
use smallvec::SmallVec;

/// The bits of an operand: one value, or two for 128 bits.
pub type Parts = SmallVec<[Value; 2]>;

/// The type of each part of a register that holds `ty`.
pub fn part_type(ty: DataType) -> Type {
    match ty.total_bits() {
        1 => Type::Bool,
        0..=32 => Type::I32,
        _ => Type::I64,
    }
}

pub fn part_count(ty: DataType) -> usize {
    if ty.total_bits() == 128 { 2 } else { 1 }
}

/// The IR's type for a plain operand. That of an `f16` holds its bits.
pub fn value_type(ty: DataType) -> Result<Type> {
    match (ty.class, ty.bits) {
        _ if ty.elements > 1 => wrong_type(ty),
        (Class::Float, 32 | 64) => Ok(part_type(ty).as_float()),
        (_, 1..=64) => Ok(part_type(ty)),
        _ => wrong_type(ty),
    }
}

pub fn wrong_type<T>(ty: DataType) -> Result<T> {
    invalid(format!("it cannot take the type {ty}"))
}

impl<'m> Instruction<'m> {
    pub fn operands<const N: usize>(&self) -> Result<&[Operand<'m>; N]> {
        self.operands.as_slice().try_into().or_else(|_| self.wrong_count(N))
    }

    /// The destination and `count` sources.
    pub fn split(&self, count: usize) -> Result<(&Operand<'m>, &[Operand<'m>])> {
        self.operands
            .split_first()
            .filter(|(_, sources)| sources.len() == count)
            .map_or_else(|| self.wrong_count(count + 1), Ok)
    }

    fn wrong_count<T>(&self, wanted: usize) -> Result<T> {
        invalid(format!("it has {} operands, not {wanted}", self.operands.len()))
    }
}

impl<'m> Operand<'m> {
    /// The elements of a vector operand, or the operand itself.
    pub fn elements(&self) -> Result<&[Operand<'m>]> {
        match self {
            Operand::Vector(elements) if (2..=4).contains(&elements.len()) => Ok(elements),
            Operand::Vector(_) => invalid("a vector operand must have 2 to 4 elements"),
            single => Ok(std::slice::from_ref(single)),
        }
    }
}

impl Body<'_, '_> {
    fn variables(&mut self, register: Register, ty: DataType) -> Result<SmallVec<[Var; 2]>> {
        let part = part_type(ty);
        if register.bits != part.bits() * part_count(ty) as u32 {
            return invalid(format!("a register of {} bits cannot hold {ty}", register.bits));
        }
        let var = |index| *self.registers.entry((register, index)).or_insert_with(|| self.b.f.vars.push(part));
        Ok((0..part_count(ty)).map(var).collect())
    }

    pub fn read_bits(&mut self, operand: &Operand, ty: DataType) -> Result<Parts> {
        match *operand {
            Operand::Register(register) => {
                Ok(self.variables(register, ty)?.iter().map(|&var| self.b.get(var)).collect())
            }
            Operand::Constant(bytes) if bytes.len() >= ty.bytes() as usize => {
                Ok((0..part_count(ty)).map(|part| self.b.constant(part_type(ty), field(bytes, 8 * part, 8))).collect())
            }
            _ => invalid(format!("a source is neither a register nor a constant of type {ty}")),
        }
    }

    pub fn write_bits(&mut self, operand: &Operand, ty: DataType, parts: &[Value]) -> Result<()> {
        let Operand::Register(register) = *operand else { return invalid("its destination is no register") };
        for ((var, &part), half) in self.variables(register, ty)?.into_iter().zip(parts).zip(0..) {
            if self.b.ty(part) != self.b.f.vars[var] {
                return wrong_type(ty);
            }
            self.b.set(var, part);
            if self.lowering.options.debug == Debug::Full {
                let letter = match register.bits {
                    1 => 'c',
                    32 => 's',
                    64 => 'd',
                    _ => 'q',
                };
                let half = (letter == 'q').then_some(half);
                let name = ShownRegister { letter, number: register.number, half };
                self.b.effect(Kind::Show(Shown::Register(name)), &[part]);
            }
        }
        Ok(())
    }

    /// An operand as a number. A narrow integer is extended.
    pub fn read(&mut self, operand: &Operand, ty: DataType) -> Result<Value> {
        let as_type = value_type(ty)?;
        let bits = self.read_bits(operand, ty)?[0];
        let bits = self.narrow(bits, ty);
        Ok(self.b.bitcast(as_type, bits))
    }

    pub fn write(&mut self, operand: &Operand, ty: DataType, value: Value) -> Result<()> {
        value_type(ty)?;
        let bits = self.b.bits(value);
        let bits = self.narrow(bits, ty);
        self.write_bits(operand, ty, &[bits])
    }

    pub fn narrow(&mut self, bits: Value, ty: DataType) -> Value {
        if matches!(ty.bits, 8 | 16) { self.b.extend_low(bits, ty.bits, ty.is_signed()) } else { bits }
    }

    /// `mov`
    pub fn copy(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source] = inst.operands()?;
        let parts = self.read_bits(source, inst.ty)?;
        self.write_bits(destination, inst.ty, &parts)
    }

    /// `cmov`
    pub fn choose(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, condition, yes, no] = inst.operands()?;
        self.write_choice(inst, [destination, condition, yes, no])
    }

    pub fn write_choice(&mut self, inst: &Instruction, [destination, condition, yes, no]: [&Operand; 4]) -> Result<()> {
        let condition = self.read(condition, DataType::B1)?;
        let yes = self.read_bits(yes, inst.ty)?;
        let no = self.read_bits(no, inst.ty)?;
        let parts: Parts = yes.into_iter().zip(no).map(|(yes, no)| self.b.select(condition, yes, no)).collect();
        self.write_bits(destination, inst.ty, &parts)
    }

    /// `combine` and `expand`
    pub fn regroup(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source] = inst.operands()?;
        let destinations = destination.elements()?;
        let sources = source.elements()?;
        let from = inst.source_type(kind::INST_SOURCE_TYPE)?;
        let total = |ty: DataType, count: usize| (ty.total_bits() >= 32).then_some(ty.total_bits() as usize * count);
        if total(from, sources.len()).is_none_or(|bits| Some(bits) != total(inst.ty, destinations.len())) {
            return invalid("its sources and its destinations differ in size");
        }
        let mut parts = Vec::new();
        for source in sources {
            parts.extend(self.read_bits(source, from)?);
        }
        let b = &mut self.b;
        let parts: Vec<Value> = match (part_type(from), part_type(inst.ty)) {
            (Type::I32, Type::I64) => parts.chunks(2).map(|pair| b.join_halves([pair[0], pair[1]])).collect(),
            (Type::I64, Type::I32) => parts
                .iter()
                .flat_map(|&whole| [whole, b.imm(Op::UShr, whole, 32)].map(|half| b.resize(Type::I32, half, false)))
                .collect(),
            _ => parts,
        };
        let mut pairs = destinations.iter().zip(parts.chunks(part_count(inst.ty)));
        pairs.try_for_each(|(destination, parts)| self.write_bits(destination, inst.ty, parts))
    }
}
