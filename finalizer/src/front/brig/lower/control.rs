//! Branches and barriers.

use super::body::Body;
use super::integer::word_type;
use crate::Result;
use crate::front::brig::entries::{Instruction, Operand};
use crate::front::brig::format::DataType;
use crate::front::brig::invalid;
use crate::front::brig::module::Entry;
use crate::ir::{Block, End, Kind, Op, Value};

impl<'p> Body<'_, 'p> {
    pub fn control(&mut self, inst: &Instruction) -> Result<()> {
        match (inst.name, inst.operands.as_slice()) {
            ("ret", []) => self.end_block(|_| End::Return),
            ("barrier", []) => self.b.effect(Kind::Barrier, &[]),
            ("br", [Operand::Code(label)]) => {
                let target = self.label(label)?;
                self.end_block(|_| End::Jump(target.into()));
            }
            ("cbr", [condition, Operand::Code(label)]) => {
                let condition = self.read(condition, DataType::B1)?;
                let target = self.label(label)?;
                self.end_block(|next| End::Branch(condition, [target.into(), next.into()]));
            }
            ("sbr", [index, Operand::CodeList(labels)]) => {
                let targets =
                    self.code_list(*labels)?.iter().map(|label| self.label(label)).collect::<Result<Vec<_>>>()?;
                self.switch(inst, index, &targets)?;
            }
            _ => return invalid("it has the wrong operands"),
        }
        Ok(())
    }

    fn label(&self, label: &Entry) -> Result<Block> {
        self.labels.get(&label.offset).copied().map_or_else(|| invalid("its target is no label of this body"), Ok)
    }

    pub fn code_list(&self, list: u32) -> Result<Vec<Entry<'p>>> {
        self.module.list(list)?.map(|offset| self.module.code(offset)).collect()
    }

    pub fn switch(&mut self, inst: &Instruction, index: &Operand, targets: &[Block]) -> Result<()> {
        word_type(inst.ty)?;
        if targets.is_empty() {
            return invalid("its list is empty");
        }
        self.read(index, inst.ty).map(|index| self.search(index, 0, targets))
    }

    /// A binary search for `index` among the targets from number `first` on. An index past them takes the last.
    fn search(&mut self, index: Value, first: usize, targets: &[Block]) {
        if targets.iter().all(|&target| target == targets[0]) {
            return self.end_block(|_| End::Jump(targets[0].into()));
        }
        let (low, high) = targets.split_at(targets.len() / 2);
        let is_low = self.b.imm(Op::ULt, index, (first + low.len()) as u64);
        let high_block = self.b.f.add_block();
        self.end_block(|next| End::Branch(is_low, [next.into(), high_block.into()]));
        self.search(index, first, low);
        self.b.block = high_block;
        self.search(index, first + low.len(), high);
    }
}
