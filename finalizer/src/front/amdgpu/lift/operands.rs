//! Reading operands and writing results, with their modifiers.

use super::Lifter;
use super::registers::Dual;
use crate::front::amdgpu::decode::{Destination, Instruction, Operand, Part, Rest, Source, VCC};
use crate::front::amdgpu::table::Ty;
use crate::ir::{HALF_SIGN, Op, Type, Value, WaveOp};
use gangway_code_object::amdgpu::{GROUP_APERTURE, PRIVATE_APERTURE};

/// An instruction's operands as bits, and the lanes that write its result.
pub struct Inputs {
    pub bits: [Value; 3],
    pub lanes: Value,
}

/// The bits of one of the constants that have a code, which are all normal.
fn half_bits(constant: f64) -> u32 {
    let float = (constant as f32).to_bits();
    let magnitude = ((float & i32::MAX as u32) + (1 << 12) - ((127 - 15) << 23)) >> 13;
    float >> 31 << 15 | magnitude
}

impl Lifter<'_> {
    /// An operand of one register. A constant may depend on its type.
    pub fn read_word(&mut self, operand: Operand, ty: Ty) -> Value {
        let condition = match operand {
            Operand::Scalar(number) => return self.scalar_word(number),
            Operand::Vector(number) => return self.vector_register(number),
            Operand::None | Operand::Aperture { is_limit: false, .. } => return self.word(0),
            Operand::Aperture { is_limit: true, .. } => return self.word(u32::MAX),
            Operand::Integer(value) => return self.word(value as u32),
            Operand::Literal(bits) => return self.word(bits),
            Operand::Float(value) if matches!(ty, Ty::F16 | Ty::B16) => return self.word(half_bits(value)),
            Operand::Float(value) => return self.word((value as f32).to_bits()),
            Operand::Scc => self.scc(),
            Operand::VccIsZero => {
                let vcc = self.scalar_register(VCC);
                let is_set = self.is_not_zero(vcc);
                self.b.not(is_set)
            }
            Operand::ExecIsZero => {
                let exec = self.exec();
                let is_set = self.b.wave(WaveOp::AnyInMask, [exec, exec]);
                self.b.not(is_set)
            }
        };
        let zero = self.word(0);
        self.b.select_constant(condition, 1, zero)
    }

    /// The words of an operand of any width, the low one first.
    pub fn read_words(&mut self, operand: Operand, ty: Ty) -> Vec<Value> {
        if ty.registers() == 1 {
            return vec![self.read_word(operand, ty)];
        }
        let constant = match operand {
            Operand::Integer(value) => i64::from(value) as u64,
            Operand::Float(value) => value.to_bits(),
            Operand::Literal(bits) if ty.is_float() => u64::from(bits) << 32,
            Operand::Literal(bits) if ty.is_signed() => i64::from(bits as i32) as u64,
            Operand::Aperture { is_private, is_limit } => {
                let high = if is_private { PRIVATE_APERTURE } else { GROUP_APERTURE };
                u64::from(high) << 32 | if is_limit { u32::MAX.into() } else { 0 }
            }
            Operand::None | Operand::Scalar(_) | Operand::Vector(_) | Operand::Literal(_) => {
                return self.read_registers(operand, 2);
            }
            Operand::VccIsZero | Operand::ExecIsZero | Operand::Scc => return self.read_registers(operand, 2),
        };
        vec![self.word(constant as u32), self.word((constant >> 32) as u32)]
    }

    pub fn read_registers(&mut self, first: Operand, count: u16) -> Vec<Value> {
        (0..count).map(|number| self.read_word(first.plus(number), Ty::U32)).collect()
    }

    /// One word, or two as one value.
    pub fn join(&mut self, words: &[Value]) -> Value {
        if let [low, high] = *words { self.b.wave(WaveOp::Join, [low, high]) } else { words[0] }
    }

    pub fn split(&mut self, bits: Value) -> Vec<Value> {
        if self.b.ty(bits) == Type::I64 { self.b.words(bits).into() } else { vec![bits] }
    }

    pub fn read_bits(&mut self, operand: Operand, ty: Ty) -> Value {
        let words = self.read_words(operand, ty);
        self.join(&words)
    }

    /// Both forms of each of an operand's words.
    pub fn read_duals(&mut self, operand: Operand, ty: Ty) -> Vec<Dual> {
        let mut duals = Vec::new();
        for (count, word) in (0..).zip(self.read_words(operand, ty)) {
            let register = operand.plus(count);
            duals.push(if let Operand::Scalar(number) = register {
                self.scalar_register(number)
            } else {
                self.number(word)
            });
        }
        duals
    }

    pub fn read_mask(&mut self, operand: Operand) -> Value {
        self.read_duals(operand, Ty::U32)[0].bit
    }

    pub fn is_not_zero(&mut self, register: Dual) -> Value {
        let exec = self.exec();
        self.b.wave(WaveOp::NonZero, [register.word, register.bit, exec])
    }

    pub fn read_source(&mut self, source: Source, ty: Ty) -> Value {
        let bits = self.read_bits(source.operand, ty);
        self.modify(bits, source, ty)
    }

    fn modify(&mut self, mut bits: Value, source: Source, ty: Ty) -> Value {
        let b = &mut self.b;
        if let Some(part) = source.part {
            let shifted = b.imm(Op::UShr, bits, part.first.into());
            bits = b.extend_low(shifted, part.bits, source.extends_sign);
        }
        if ty.bits() == 16 {
            let magnitude = if source.is_absolute { b.imm(Op::And, bits, HALF_SIGN - 1) } else { bits };
            let half = b.extend_low(magnitude, 16, false);
            return if source.is_negated { b.imm(Op::Xor, half, HALF_SIGN) } else { half };
        }
        for (applies, op) in [(source.is_absolute, Op::FAbs), (source.is_negated, Op::FNeg)] {
            if applies {
                let float = b.bitcast(b.ty(bits).as_float(), bits);
                let changed = b.op(op, [float]);
                bits = b.bits(changed);
            }
        }
        bits
    }

    pub fn inputs(&mut self, it: &Instruction) -> Inputs {
        let mut inputs = Inputs { bits: [self.undefined(); 3], lanes: self.exec() };
        for (index, (&source, &ty)) in it.sources.iter().zip(it.row.operands).enumerate() {
            let mut bits = self.read_bits(source.operand, ty);
            if let Some(dpp) = it.dpp.as_ref().filter(|_| index == 0 && ty.registers() == 1) {
                (bits, inputs.lanes) = self.read_by_dpp(bits, dpp);
            }
            inputs.bits[index] = self.modify(bits, source, ty);
        }
        inputs
    }

    /// The operands as a formula takes them.
    pub fn take(&mut self, it: &Instruction, mut operands: [Value; 3]) -> [Value; 3] {
        let alu = &mut self.alu(it);
        for (operand, &ty) in operands.iter_mut().zip(it.row.operands) {
            *operand = alu.take(*operand, ty);
        }
        operands
    }

    /// A result of 16 bits leaves the register's other half as it is, unless the destination says otherwise.
    pub fn write(&mut self, destination: Destination, ty: Ty, mut bits: Value, lanes: Value) {
        let usual = (ty.bits() == 16).then_some((Part::LOW_HALF, Rest::Kept));
        if let Some((part, rest)) = destination.part.or(usual).filter(|(part, _)| part.bits < 32 && ty.bits() < 64) {
            let before = self.read_word(destination.operand, Ty::U32);
            bits = self.insert(before, bits, part, rest);
        }
        let words = self.split(bits);
        self.write_words(destination.operand, &words, lanes);
    }

    pub fn insert(&mut self, before: Value, bits: Value, part: Part, rest: Rest) -> Value {
        let b = &mut self.b;
        let own = b.extend_low(bits, part.bits, rest == Rest::Sign);
        let placed = b.imm(Op::Shl, own, part.first.into());
        if rest != Rest::Kept {
            placed
        } else if part == Part::LOW_HALF {
            let upper = b.imm(Op::UShr, before, 16);
            b.wave(WaveOp::Pack, [own, upper])
        } else if part == Part::HIGH_HALF {
            b.pack_halves([before, own])
        } else {
            let others = b.imm(Op::And, before, !(0xff << part.first));
            b.op(Op::Or, [others, placed])
        }
    }
}
