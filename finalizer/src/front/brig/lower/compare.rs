//! `cmp` and `class`.

use super::body::Body;
use super::operands::{value_type, wrong_type};
use super::packed::Packing;
use crate::Result;
use crate::front::brig::entries::Instruction;
use crate::front::brig::format::{DataType, kind};
use crate::front::brig::invalid;
use crate::ir::{Builder, HALF_INFINITY, HALF_MIN_NORMAL, HALF_ONE, Op, Type, Value};

/// The quiet comparison that gives the same result as each signalling one, from BRIG's number 14 on.
const QUIET: [u8; 14] = [0, 1, 2, 3, 4, 5, 11, 6, 7, 8, 9, 12, 13, 10];

impl Body<'_, '_> {
    pub fn compare(&mut self, inst: &Instruction) -> Result<()> {
        let from = inst.source_type(kind::INST_CMP)?;
        let ftz = inst.entry.u8(14) & 1 != 0;
        let code = inst.entry.u8(15);
        let flushes = self.must_flush(from.element(), ftz, true);
        self.elementwise(inst, &[from; 2], Packing::default(), |this, bits| {
            let mut x = this.number(bits[0], from.element(), flushes)?;
            let mut y = this.number(bits[1], from.element(), flushes)?;
            if ftz && !flushes && from.is_float() {
                // GCC would take a subnormal constant for more than zero, in this comparison or by way of another.
                x = this.b.op(Op::Opaque, [x]);
                if this.b.f.as_const(y).is_none_or(|bits| is_subnormal(bits, from)) {
                    y = this.b.op(Op::Opaque, [y]);
                }
            }
            this.raise_on_nans(&[x, y], code >= 14);
            let b = &mut this.b;
            let holds = match (b.ty(x), code) {
                (Type::F32 | Type::F64, 0..14) => compare_floats(b, code, x, y),
                (Type::F32 | Type::F64, 14..28) => compare_floats(b, QUIET[usize::from(code - 14)], x, y),
                (Type::I32 | Type::I64, 0..6) | (Type::Bool, 0..2) => compare_ints(b, code, x, y, from.is_signed()),
                _ => return invalid(format!("there is no comparison {code} of {from}")),
            };
            this.spread(holds, inst.ty.element(), true)
        })
    }

    /// A condition as a number: 1.0 or 0.0, or 0 and either all ones or 1.
    pub fn spread(&mut self, condition: Value, to: DataType, all_ones: bool) -> Result<Value> {
        let ty = value_type(to)?;
        let yes = match to.is_float() {
            true if to.is_half() => self.b.constant(ty, HALF_ONE),
            true => self.b.float(ty, 1.0),
            false => self.b.constant(ty, if all_ones { !0 } else { 1 }),
        };
        let no = self.b.constant(ty, 0);
        Ok(self.b.select(condition, yes, no))
    }

    pub fn classify(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, x, wanted] = inst.operands()?;
        let from = inst.source_type(kind::INST_SOURCE_TYPE)?;
        let (smallest_normal, infinity) = match value_type(from)? {
            _ if from.is_half() => (HALF_MIN_NORMAL << 16, HALF_INFINITY << 16),
            Type::F32 => (f32::MIN_POSITIVE.to_bits().into(), f32::INFINITY.to_bits().into()),
            Type::F64 => (f64::MIN_POSITIVE.to_bits(), f64::INFINITY.to_bits()),
            _ => return wrong_type(from),
        };
        let x = self.read_bits(x, from)?[0];
        let wanted = self.read(wanted, DataType::U32)?;
        let b = &mut self.b;
        let x = b.imm(Op::Shl, x, if from.is_half() { 16 } else { 0 });
        let magnitude = b.imm(Op::And, x, !b.ty(x).sign_bit());
        let negative = b.imm(Op::SLt, x, 0);
        // From the quiet NaNs down: where each class ends, and its bit for a negative and for a positive number.
        let classes = [
            (infinity | smallest_normal >> 1, 0x001, 0x001),
            (infinity + 1, 0x004, 0x200),
            (infinity, 0x008, 0x100),
            (smallest_normal, 0x010, 0x080),
            (1, 0x020, 0x040),
        ];
        let mut class = b.constant(Type::I32, 0x002);
        for (end, if_negative, if_positive) in classes {
            let within = b.imm(Op::SLt, magnitude, end);
            let positive = b.constant(Type::I32, if_positive);
            let bit = b.select_constant(negative, if_negative, positive);
            class = b.select(within, bit, class);
        }
        let matching = b.op(Op::And, [class, wanted]);
        let none = b.imm(Op::Eq, matching, 0);
        let holds = b.not(none);
        self.write(destination, inst.ty, holds)
    }
}

fn is_subnormal(bits: u64, ty: DataType) -> bool {
    if ty.bits == 32 { f32::from_bits(bits as u32).is_subnormal() } else { f64::from_bits(bits).is_subnormal() }
}

/// BRIG numbers the comparisons eq, ne, lt, le, gt, ge.
fn compare_ints(b: &mut Builder, code: u8, x: Value, y: Value, signed: bool) -> Value {
    let less = if signed { Op::SLt } else { Op::ULt };
    let (result, inverted) = match code {
        0 | 1 if b.ty(x) == Type::Bool => (b.op(Op::Xor, [x, y]), code == 0),
        0 | 1 => (b.op(Op::Eq, [x, y]), code == 1),
        2 | 5 => (b.op(less, [x, y]), code == 5),
        _ => (b.op(less, [y, x]), code == 3),
    };
    if inverted { b.not(result) } else { result }
}

/// After those six come their unordered forms, and then num and nan.
fn compare_floats(b: &mut Builder, code: u8, x: Value, y: Value) -> Value {
    match code {
        0 => b.op(Op::FEq, [x, y]),
        1 => b.differ(x, y),
        2 => b.op(Op::FLt, [x, y]),
        3 => b.op(Op::FLe, [x, y]),
        4 => b.op(Op::FLt, [y, x]),
        5 => b.op(Op::FLe, [y, x]),
        12 => {
            let numbers = [b.op(Op::FEq, [x, x]), b.op(Op::FEq, [y, y])];
            b.op(Op::And, numbers)
        }
        _ => {
            let opposite = compare_floats(b, [1, 0, 5, 4, 3, 2, 12, 12][usize::from(code - 6)], x, y);
            b.not(opposite)
        }
    }
}
