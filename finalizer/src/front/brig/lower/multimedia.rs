//! The multimedia instructions.

use super::body::Body;
use super::operands::wrong_type;
use super::packed::Packing;
use crate::Result;
use crate::front::brig::entries::Instruction;
use crate::front::brig::format::{Class, DataType, kind};
use crate::ir::{Op, Type};

const BYTES: DataType = DataType { class: Class::Unsigned, bits: 8, elements: 4 };
const F32: DataType = DataType::new(Class::Float, 32);

impl Body<'_, '_> {
    /// `bitalign` and `bytealign`
    pub fn align(&mut self, inst: &Instruction) -> Result<()> {
        self.elementwise(inst, &[DataType::U32; 3], Packing::default(), |this, sources| {
            let b = &mut this.b;
            let shift = b.imm(Op::Mul, sources[2], if inst.name == "bytealign" { 8 } else { 1 });
            // In two steps, since a shift by 32 would be one by nothing.
            let doubled = b.imm(Op::Shl, sources[1], 1);
            let rest = b.not(shift);
            let halves = [b.op(Op::UShr, [sources[0], shift]), b.op(Op::Shl, [doubled, rest])];
            Ok(b.op(Op::Or, halves))
        })
    }

    pub fn lerp(&mut self, inst: &Instruction) -> Result<()> {
        self.elementwise(inst, &[BYTES; 3], Packing::default(), |this, sources| {
            let b = &mut this.b;
            let terms = [b.op(Op::Add, [sources[0], sources[1]]), b.imm(Op::And, sources[2], 1)];
            let sum = b.op(Op::Add, terms);
            Ok(b.imm(Op::UShr, sum, 1))
        })
    }

    pub fn pack_and_convert(&mut self, inst: &Instruction) -> Result<()> {
        let (destination, sources) = inst.split(4)?;
        let mut bytes = Vec::new();
        for source in sources {
            let float = self.read(source, F32)?;
            let whole = self.b.op(Op::Rint, [float]);
            bytes.push(self.b.saturate_to_int(whole, 8, false));
        }
        self.write_elements(destination, BYTES, &bytes)
    }

    pub fn unpack_and_convert(&mut self, inst: &Instruction) -> Result<()> {
        self.elementwise(inst, &[DataType::U32; 2], Packing::default(), |this, sources| {
            let b = &mut this.b;
            let shift = b.imm(Op::Shl, sources[1], 3);
            let moved = b.op(Op::UShr, [sources[0], shift]);
            let byte = b.extend_low(moved, 8, false);
            Ok(b.convert(Op::SToF, Type::F32, byte))
        })
    }

    /// `sad` and `sadhi`
    pub fn sum_differences(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, first, second, start] = inst.operands()?;
        let from = inst.source_type(kind::INST_SOURCE_TYPE)?;
        if from.total_bits() != 32 {
            return wrong_type(from);
        }
        let pairs = self.read_elements(first, from)?.into_iter().zip(self.read_elements(second, from)?);
        let start = self.read(start, DataType::U32)?;
        let b = &mut self.b;
        let sum = pairs.fold(start, |sum, (x, y)| {
            let ordered = [Op::UMax, Op::UMin].map(|op| b.op(op, [x, y]));
            let difference = b.op(Op::Sub, ordered);
            let placed = b.imm(Op::Shl, difference, if inst.name == "sadhi" { 16 } else { 0 });
            b.op(Op::Add, [sum, placed])
        });
        self.write(destination, DataType::U32, sum)
    }
}
