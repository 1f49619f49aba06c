//! Scalar arithmetic and logic.

use super::Lifter;
use super::registers::Dual;
use crate::front::amdgpu::alu::compare::compare;
use crate::front::amdgpu::decode::{EXEC, Instruction, Operand};
use crate::front::amdgpu::table::{Comparison, Formula, Logic, Scc, Ty};
use crate::ir::{Builder, Op, Type, Value, WaveOp};

fn apply(b: &mut Builder, logic: Logic, mut operands: [Value; 2]) -> Value {
    for (operand, _) in operands.iter_mut().zip(logic.inverts).filter(|&(_, inverts)| inverts) {
        *operand = b.not(*operand);
    }
    let result = b.op(logic.op, operands);
    if logic.inverts_result { b.not(result) } else { result }
}

impl Lifter<'_> {
    pub fn scalar(&mut self, it: &Instruction, formula: Formula, scc: Scc) {
        let inputs = self.inputs(it);
        let operands = self.take(it, inputs.bits);
        let alu = &mut self.alu(it);
        let value = alu.compute(formula, operands);
        let bits = alu.give(value, 0);
        let condition = match scc {
            Scc::Keeps => None,
            Scc::NonZero => {
                let is_zero = alu.imm(Op::Eq, bits, 0);
                Some(alu.not(is_zero))
            }
            Scc::From(compute) => Some(compute(alu, [operands[0], operands[1], bits])),
        };
        condition.into_iter().for_each(|condition| self.set_scc(condition));
        let words = self.split(bits);
        self.write_words(it.destination.operand, &words, inputs.lanes);
    }

    /// The words of the first operand and of the last, in pairs.
    fn dual_operands(&mut self, it: &Instruction) -> Vec<(Dual, Dual)> {
        let types = it.row.operands;
        let [first, last] = [0, types.len() - 1].map(|index| self.read_duals(it.sources[index].operand, types[index]));
        first.into_iter().zip(last).collect()
    }

    fn write_duals(&mut self, first: Operand, duals: Vec<Dual>) {
        (0..).zip(duals).for_each(|(count, dual)| self.set_scalar(first.plus(count), dual));
    }

    pub fn copy(&mut self, it: &Instruction) {
        let duals = self.read_duals(it.sources[0].operand, it.row.operands[0]);
        self.write_duals(it.destination.operand, duals);
    }

    pub fn copy_by_scc(&mut self, it: &Instruction) {
        let scc = self.scc();
        let duals = self.dual_operands(it).into_iter().map(|(yes, no)| self.choose(scc, yes, no)).collect();
        self.write_duals(it.destination.operand, duals);
    }

    fn combine(&mut self, logic: Logic, x: Dual, y: Dual) -> Dual {
        Dual { word: apply(&mut self.b, logic, [x.word, y.word]), bit: apply(&mut self.b, logic, [x.bit, y.bit]) }
    }

    pub fn logic(&mut self, it: &Instruction, logic: Logic) {
        let duals = Vec::from_iter(self.dual_operands(it).into_iter().map(|(x, y)| self.combine(logic, x, y)));
        let mut scc = self.b.constant(Type::Bool, 0);
        for &dual in &duals {
            let is_set = self.is_not_zero(dual);
            scc = self.b.op(Op::Or, [is_set, scc]);
        }
        self.set_scc(scc);
        self.write_duals(it.destination.operand, duals);
    }

    pub fn set_exec(&mut self, it: &Instruction, logic: Logic, gives_old: bool) {
        let operand = self.read_duals(it.sources[0].operand, Ty::U32)[0];
        let old = self.scalar_register(EXEC);
        // With EXEC first in a conjunction, the other operand is known to matter only in active lanes.
        let [inverts_operand, inverts_exec] = logic.inverts;
        let new = self.combine(Logic { inverts: [inverts_exec, inverts_operand], ..logic }, old, operand);
        let scc = self.is_not_zero(new);
        self.set_scc(scc);
        self.set_scalar(it.destination.operand, if gives_old { old } else { new });
        self.set_scalar(Operand::Scalar(EXEC), new);
    }

    /// The result of one link in a chain of additions or subtractions, and its carry.
    pub fn link(&mut self, op: Op, [x, y]: [Value; 2], carry: Option<Value>) -> [Value; 2] {
        let b = &mut self.b;
        let first_carry = b.wave(WaveOp::Carry(op), [x, y]);
        let Some(carry) = carry else { return [b.wave(WaveOp::Sum(op), [x, y]), first_carry] };
        let partial = b.op(op, [x, y]);
        let is_at_end = b.imm(Op::Eq, partial, if op == Op::Add { u64::MAX } else { 0 });
        let second_carry = b.op(Op::And, [carry, is_at_end]);
        [b.wave(WaveOp::SumWithCarry(op), [x, y, carry]), b.op(Op::Or, [first_carry, second_carry])]
    }

    pub fn scalar_carry(&mut self, it: &Instruction, op: Op, takes_carry: bool) {
        let inputs = self.inputs(it);
        let carry = takes_carry.then(|| self.scc());
        let [sum, carry] = self.link(op, [inputs.bits[0], inputs.bits[1]], carry);
        self.set_scc(carry);
        self.write_words(it.destination.operand, &[sum], inputs.lanes);
    }

    pub fn scalar_compare(&mut self, it: &Instruction, comparison: Comparison) {
        let [x, y, _] = self.inputs(it).bits;
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
        let holds = if is_equality && self.b.ty(y) == Type::I32 && self.b.f.as_const(y) == Some(0) {
            let register = self.read_duals(it.sources[0].operand, Ty::U32)[0];
            let is_set = self.is_not_zero(register);
            if comparison == Comparison::Equal { self.b.not(is_set) } else { is_set }
        } else {
            compare(&mut self.alu(it), comparison, [x, y])
        };
        self.set_scc(holds);
    }
}
