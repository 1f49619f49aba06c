//! Vector arithmetic, comparisons and moves.

use super::Lifter;
use crate::front::amdgpu::alu::Alu;
use crate::front::amdgpu::alu::compare::compare;
use crate::front::amdgpu::decode::{Destination, EXEC, Instruction, M0, Operand, Part, Rest, Source, VCC};
use crate::front::amdgpu::table::{Comparison, Format, Formula, Mix, Ty};
use crate::ir::{Op, Type, Value, WaveOp};

/// The most registers in a value that a compiler indexes by M0.
const MAX_INDEXED: u16 = 32;

impl Lifter<'_> {
    fn evaluate(&mut self, it: &Instruction, formula: Formula, bits: [Value; 3]) -> Value {
        let operands = self.take(it, bits);
        let alu = &mut self.alu(it);
        let value = alu.compute(formula, operands);
        alu.give(value, it.destination.scale)
    }

    fn write_result(&mut self, it: &Instruction, bits: Value, lanes: Value) {
        self.write(it.destination, it.row.result.unwrap_or(Ty::U32), bits, lanes);
    }

    fn write_mask(&mut self, operand: Operand, condition: Value, lanes: Value) {
        let bit = self.b.op(Op::And, [lanes, condition]);
        let mask = self.mask(bit);
        self.set_scalar(operand, mask);
    }

    pub fn vector(&mut self, it: &Instruction, formula: Formula) {
        let mut inputs = self.inputs(it);
        if it.format == Format::Vop3p {
            // A dot product picks and negates the halves of its factors as a packed instruction does.
            let ty = if it.row.result == Some(Ty::F32) { Ty::F16 } else { Ty::U16 };
            for (bits, source) in inputs.bits.iter_mut().zip(&it.sources[..2]) {
                let halves = [*source, source.upper()].map(|half| self.read_source(half, ty));
                *bits = self.b.wave(WaveOp::Pack, halves);
            }
        }
        let bits = self.evaluate(it, formula, inputs.bits);
        self.write_result(it, bits, inputs.lanes);
    }

    pub fn packed(&mut self, it: &Instruction, formula: Formula) {
        let lower = self.inputs(it);
        let upper = self.inputs(&Instruction { sources: it.sources.map(Source::upper), ..it.clone() });
        let halves = [lower.bits, upper.bits].map(|bits| self.evaluate(it, formula, bits));
        let word = self.b.wave(WaveOp::Pack, halves);
        self.write_words(it.destination.operand, &[word], lower.lanes);
    }

    /// The bits that would be for the upper half say here which operands are halves, and which are absolute.
    pub fn mixed(&mut self, it: &Instruction, mix: Mix) {
        let operands = it.sources.map(|source| {
            let ty = if source.takes_upper { Ty::F16 } else { Ty::F32 };
            let part = source.part.filter(|_| source.takes_upper);
            let bits = self.read_source(Source { part, is_absolute: source.negates_upper, ..source }, ty);
            self.alu(it).take(bits, ty)
        });
        let sum = Alu { result: Ty::F32, ..self.alu(it) }.apply(Op::Fma, &operands);
        let bits = self.alu(it).give(sum, 0);
        let part = match mix {
            Mix::Float => None,
            Mix::LowHalf => Some((Part::LOW_HALF, Rest::Kept)),
            Mix::HighHalf => Some((Part::HIGH_HALF, Rest::Kept)),
        };
        let lanes = self.exec();
        self.write(Destination { part, ..it.destination }, Ty::U32, bits, lanes);
    }

    pub fn vector_carry(&mut self, it: &Instruction, op: Op, takes_carry: bool, is_reversed: bool) {
        let inputs = self.inputs(it);
        let [x, y, _] = inputs.bits;
        let carry = takes_carry.then(|| self.read_mask(it.sources[2].operand));
        let [mut sum, carry] = self.link(op, if is_reversed { [y, x] } else { [x, y] }, carry);
        if it.destination.clamps {
            sum = self.b.select_constant(carry, if op == Op::Add { u64::MAX } else { 0 }, sum);
        }
        self.write_result(it, sum, inputs.lanes);
        self.write_mask(it.carry, carry, inputs.lanes);
    }

    pub fn wide_multiply_add(&mut self, it: &Instruction) {
        let is_signed = it.row.result == Some(Ty::I64);
        let inputs = self.inputs(it);
        let [x, y, term] = inputs.bits;
        let b = &mut self.b;
        let factors = [x, y].map(|factor| b.resize(Type::I64, factor, is_signed));
        let product = b.op(Op::Mul, factors);
        let sum = b.op(Op::Add, [product, term]);
        let mut carry = b.op(Op::ULt, [sum, term]);
        if is_signed {
            // It is the sign of the sum in 65 bits.
            let signs = b.op(Op::Xor, [product, term]);
            let signs_differ = b.imm(Op::SLt, signs, 0);
            carry = b.op(Op::Xor, [carry, signs_differ]);
        }
        let words = if it.destination.clamps {
            let clamped = b.saturating(Op::Add, [product, term], 64, is_signed);
            b.words(clamped)
        } else {
            // Compilers use this for 32 bits too, with anything in the term's high word.
            let [low_term, _] = b.words(term);
            let low = b.multiply_add(x, y, low_term);
            [b.wave(WaveOp::Low, [sum, low]), b.wave(WaveOp::High, [sum])]
        };
        self.write_words(it.destination.operand, &words, inputs.lanes);
        self.write_mask(it.carry, carry, inputs.lanes);
    }

    pub fn division_scale(&mut self, it: &Instruction) {
        let inputs = self.inputs(it);
        self.write_result(it, inputs.bits[0], inputs.lanes);
        let never = self.b.constant(Type::Bool, 0);
        self.write_mask(it.carry, never, inputs.lanes);
    }

    pub fn compare(&mut self, it: &Instruction, comparison: Comparison, writes_exec: bool) {
        let inputs = self.inputs(it);
        let holds = compare(&mut self.alu(it), comparison, [inputs.bits[0], inputs.bits[1]]);
        let destination = if writes_exec { Operand::Scalar(EXEC) } else { it.destination.operand };
        self.write_mask(destination, holds, inputs.lanes);
    }

    pub fn select_by_mask(&mut self, it: &Instruction) {
        let inputs = self.inputs(it);
        let condition = self.read_mask(it.sources[2].operand);
        let picked = self.b.select(condition, inputs.bits[1], inputs.bits[0]);
        self.write_result(it, picked, inputs.lanes);
    }

    pub fn swap(&mut self, it: &Instruction) {
        let registers = [it.sources[0].operand, it.destination.operand];
        let [first, second] = registers.map(|register| self.read_word(register, Ty::U32));
        let lanes = self.exec();
        self.write_words(registers[1], &[first], lanes);
        self.write_words(registers[0], &[second], lanes);
    }

    /// This serves scalar registers too.
    pub fn move_relative(&mut self, it: &Instruction, moves_source: bool, moves_destination: bool) {
        let ty = it.row.operands[0];
        let index = self.scalar_word(M0);
        let lanes = self.exec();
        let mut words = self.read_words(it.sources[0].operand, ty);
        for distance in (1..MAX_INDEXED).filter(|_| moves_source) {
            let is_meant = self.b.imm(Op::Eq, index, distance.into());
            let further = self.read_words(it.sources[0].operand.plus(distance), ty);
            words = self.select_words(is_meant, &further, &words);
        }
        if !moves_destination {
            return self.write_words(it.destination.operand, &words, lanes);
        }
        for distance in 0..MAX_INDEXED {
            let is_meant = self.b.imm(Op::Eq, index, distance.into());
            let register = it.destination.operand.plus(distance);
            if register == Operand::Scalar(VCC) {
                break;
            }
            let before = self.read_words(register, ty);
            let after = self.select_words(is_meant, &words, &before);
            self.write_words(register, &after, lanes);
        }
    }

    fn select_words(&mut self, condition: Value, yes: &[Value], no: &[Value]) -> Vec<Value> {
        yes.iter().zip(no).map(|(&yes, &no)| self.b.select(condition, yes, no)).collect()
    }
}
