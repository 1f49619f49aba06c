//! Packed types. An operand is taken apart into its elements, and a plain one is the case of a single element.

use super::body::Body;
use super::operands::{Parts, part_type, wrong_type};
use crate::Result;
use crate::front::brig::entries::{Instruction, Operand};
use crate::front::brig::format::{DataType, kind};
use crate::front::brig::invalid;
use crate::ir::{Op, Type, Value};

/// A packing control.
#[derive(Clone, Copy, Default)]
pub struct Packing {
    /// For the first two sources, whether the lowest element stands for all.
    broadcasts: [bool; 2],
    /// Whether only the destination's lowest element changes.
    is_scalar: bool,
    pub saturates: bool,
}

impl Packing {
    /// BRIG numbers pp, ps, sp, ss, s and p from 1, and then their saturating forms.
    pub fn decode(code: u8) -> Result<Packing> {
        let (broadcasts, is_scalar) = match code {
            0 | 1 | 6 | 7 | 12 => ([false, false], false),
            2 | 8 => ([false, true], false),
            3 | 9 => ([true, false], false),
            4 | 5 | 10 | 11 => ([true, true], true),
            _ => return invalid(format!("there is no packing control {code}")),
        };
        Ok(Packing { broadcasts, is_scalar, saturates: code > 6 })
    }
}

impl Instruction<'_> {
    /// The bytes of ftz, rounding and packing. The basic format has the defaults.
    pub fn modifiers(&self) -> Result<(bool, u8, Packing)> {
        if self.entry.kind == kind::INST_BASIC {
            return Ok((false, 0, Packing::default()));
        }
        let entry = self.format(kind::INST_MOD)?;
        Ok((entry.u8(12) & 1 != 0, entry.u8(13), Packing::decode(entry.u8(14))?))
    }
}

impl Body<'_, '_> {
    /// The bits of each element, the lowest first. Narrow ones are extended.
    pub fn read_elements(&mut self, operand: &Operand, ty: DataType) -> Result<Vec<Value>> {
        if ty.bits > 64 || ty.bits == 0 {
            return wrong_type(ty);
        }
        let parts = self.read_bits(operand, ty)?;
        let part_bits = part_type(ty).bits();
        let element = |index: u32| {
            let start = index * ty.bits;
            let moved = self.b.imm(Op::UShr, parts[(start / part_bits) as usize], (start % part_bits).into());
            let low = self.b.resize(part_type(ty.element()), moved, false);
            self.narrow(low, ty)
        };
        Ok(if ty.bits == 1 { parts.to_vec() } else { (0..ty.elements).map(element).collect() })
    }

    pub fn write_elements(&mut self, operand: &Operand, ty: DataType, elements: &[Value]) -> Result<()> {
        if elements.len() != ty.elements as usize
            || elements.iter().any(|&bits| self.b.ty(bits) != part_type(ty.element()))
        {
            return wrong_type(ty);
        }
        if let [only] = *elements {
            let bits = self.narrow(only, ty);
            return self.write_bits(operand, ty, &[bits]);
        }
        let b = &mut self.b;
        let part = part_type(ty);
        let join = |run: &[Value]| {
            run.iter().zip((0..).step_by(ty.bits as usize)).fold(b.constant(part, 0), |joined, (&element, shift)| {
                let low = b.extend_low(element, ty.bits, false);
                let wide = b.resize(part, low, false);
                let moved = b.imm(Op::Shl, wide, shift);
                b.op(Op::Or, [moved, joined])
            })
        };
        let parts: Parts = elements.chunks((part.bits() / ty.bits) as usize).map(join).collect();
        self.write_bits(operand, ty, &parts)
    }

    /// Computes each element of the destination from those of the sources. A plain source serves for every element.
    pub fn elementwise(
        &mut self,
        inst: &Instruction,
        types: &[DataType],
        packing: Packing,
        compute: impl Fn(&mut Self, &[Value]) -> Result<Value>,
    ) -> Result<()> {
        let (destination, sources) = inst.split(types.len())?;
        let mut columns = Vec::new();
        for (index, (source, &ty)) in sources.iter().zip(types).enumerate() {
            if ![1, inst.ty.elements].contains(&ty.elements) {
                return wrong_type(ty);
            }
            let mut elements = self.read_elements(source, ty)?;
            elements.truncate(if packing.broadcasts.get(index) == Some(&true) { 1 } else { usize::MAX });
            columns.push(elements);
        }
        let mut results = if packing.is_scalar { self.read_elements(destination, inst.ty)? } else { Vec::new() };
        let mut computed = Vec::new();
        for index in 0..if packing.is_scalar { 1 } else { inst.ty.elements as usize } {
            let result = compute(self, &columns.iter().map(|column| column[index % column.len()]).collect::<Vec<_>>())?;
            computed.push(self.b.bits(result));
        }
        results.splice(..computed.len().min(results.len()), computed);
        self.write_elements(destination, inst.ty, &results)
    }

    /// `cmov` on a packed type
    pub fn choose_elements(&mut self, inst: &Instruction) -> Result<()> {
        self.elementwise(inst, &[inst.ty; 3], Packing::default(), |this, sources| {
            let is_false = this.b.imm(Op::Eq, sources[0], 0);
            Ok(this.b.select(is_false, sources[2], sources[1]))
        })
    }

    /// `shuffle`, `unpacklo`, `unpackhi`, `pack` and `unpack`
    pub fn rearrange(&mut self, inst: &Instruction) -> Result<()> {
        let has_source_type = matches!(inst.name, "pack" | "unpack");
        let from = if has_source_type { inst.source_type(kind::INST_SOURCE_TYPE)? } else { inst.ty };
        let packed = if inst.name == "unpack" { from } else { inst.ty };
        if packed.elements == 1 || part_type(from.element()) != part_type(inst.ty.element()) {
            return wrong_type(from);
        }
        let (destination, sources) = inst.split(if matches!(inst.name, "shuffle" | "pack") { 3 } else { 2 })?;
        let first = self.read_elements(&sources[0], packed)?;
        let count = first.len();
        let half = first.len() / 2;
        let results = match inst.name {
            "unpack" => {
                let index = self.read(&sources[1], DataType::U32)?;
                vec![self.pick(&first, index, 0)]
            }
            "pack" => {
                let new = self.read_elements(&sources[1], from)?[0];
                let index = self.read(&sources[2], DataType::U32)?;
                let index = self.b.imm(Op::And, index, count as u64 - 1);
                let replace = |(old, at)| {
                    let is_here = self.b.imm(Op::Eq, index, at);
                    self.b.select(is_here, new, old)
                };
                first.into_iter().zip(0..).map(replace).collect()
            }
            "shuffle" => {
                let second = self.read_elements(&sources[1], packed)?;
                let control = self.read(&sources[2], DataType::U32)?;
                let from = |at: usize| if at < half { &first } else { &second };
                (0..count).map(|at| self.pick(from(at), control, at as u32 * count.ilog2())).collect()
            }
            _ => {
                let second = self.read_elements(&sources[1], packed)?;
                let start = if inst.name == "unpackhi" { half } else { 0 };
                (start..start + half).flat_map(|at| [first[at], second[at]]).collect()
            }
        };
        self.write_elements(destination, inst.ty, &results)
    }

    /// The element whose index is in the bits of `control` from `lowest` on.
    fn pick(&mut self, elements: &[Value], control: Value, lowest: u32) -> Value {
        if let [only] = *elements {
            return only;
        }
        let bit = self.b.imm(Op::And, control, 1 << (lowest % Type::I32.bits()));
        let is_even = self.b.imm(Op::Eq, bit, 0);
        let halved: Vec<Value> = elements.chunks(2).map(|pair| self.b.select(is_even, pair[0], pair[1])).collect();
        self.pick(&halved, control, lowest + 1)
    }
}
