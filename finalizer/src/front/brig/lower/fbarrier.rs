//! Fine-grain barriers. One thread runs a whole work-group, so an fbarrier is three plain counters in group memory.

use super::body::Body;
use crate::Result;
use crate::front::brig::entries::{Instruction, Operand};
use crate::front::brig::format::{DataType, Space};
use crate::ir::{End, Kind, Op, Type, Value, Width};
use gangway_code_object::probe::{Probe, mark};

const MEMBERS: u32 = 0;
const ARRIVED: u32 = 4;
/// How often the fbarrier has been satisfied. A work-item waits for it to change.
const ROUND: u32 = 8;

impl Body<'_, '_> {
    /// `ldf`
    pub fn load_fbarrier(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, fbarrier] = inst.operands()?;
        let address = self.fbarrier_address(fbarrier)?;
        self.write(destination, inst.ty, address)
    }

    pub fn fbarrier(&mut self, inst: &Instruction) -> Result<()> {
        let [fbarrier] = inst.operands()?;
        let at = self.fbarrier_address(fbarrier)?;
        if matches!(inst.name, "arrivefbar" | "waitfbar") {
            self.probe(Probe::Synchronize, mark::RELEASES | mark::NARROW, &[at]);
        }
        match inst.name {
            "initfbar" | "releasefbar" => {
                let zero = self.b.constant(Type::I32, 0);
                [MEMBERS, ARRIVED, ROUND].into_iter().for_each(|counter| self.set_counter(at, counter, zero));
            }
            "joinfbar" => self.count(at, MEMBERS, 1),
            "leavefbar" => self.count(at, MEMBERS, -1),
            "arrivefbar" => self.count(at, ARRIVED, 1),
            _ => {
                let round = self.counter(at, ROUND);
                self.count(at, ARRIVED, 1);
                self.end_block(|next| End::Jump(next.into()));
                let test = self.b.block;
                let wait = self.b.f.add_block();
                let now = self.counter(at, ROUND);
                let is_same = self.b.op(Op::Eq, [now, round]);
                self.end_block(|next| End::Branch(is_same, [wait.into(), next.into()]));
                self.b.f.at(wait).effect(Kind::Pause, &[]);
                self.b.f.at(wait).jump(test);
                self.probe(Probe::Synchronize, mark::ACQUIRES | mark::NARROW, &[at]);
            }
        }
        Ok(())
    }

    fn fbarrier_address(&mut self, operand: &Operand) -> Result<Value> {
        let Operand::Code(entry) = *operand else { return self.read(operand, DataType::U32) };
        let address = self.lowering.address(self.module_index, &self.module.fbarrier(entry)?)?;
        Ok(self.b.leaf(address, Type::I32))
    }

    /// Changes a counter, and starts the next round if that leaves nobody to wait for.
    fn count(&mut self, at: Value, counter: u32, by: i64) {
        let old = self.counter(at, counter);
        let new = self.b.imm(Op::Add, old, by as u64);
        self.set_counter(at, counter, new);
        let [members, arrived, round] = [MEMBERS, ARRIVED, ROUND].map(|counter| self.counter(at, counter));
        let is_satisfied = self.b.op(Op::Eq, [arrived, members]);
        let next = self.b.imm(Op::Add, round, 1);
        let arrived = self.b.select_constant(is_satisfied, 0, arrived);
        let round = self.b.select(is_satisfied, next, round);
        self.set_counter(at, ARRIVED, arrived);
        self.set_counter(at, ROUND, round);
    }

    fn counter(&mut self, at: Value, counter: u32) -> Value {
        let (access, place) = self.access(Space::Group, Width::Word, at, counter);
        self.b.push(Kind::Load(access), Type::I32, &place)
    }

    fn set_counter(&mut self, at: Value, counter: u32, value: Value) {
        let (access, [base, index]) = self.access(Space::Group, Width::Word, at, counter);
        self.b.effect(Kind::Store(access), &[base, index, value]);
    }
}
