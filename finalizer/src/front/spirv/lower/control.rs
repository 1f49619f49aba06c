//! Blocks, branches and `OpPhi`.

use super::Decoder;
use crate::Result;
use crate::front::common::{Parts, switch};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::literals::join_words;
use crate::front::spirv::{Id, invalid};
use crate::ir::{Block, End, Var};
use rustc_hash::FxHashMap;

impl Decoder<'_, '_> {
    /// Lowers each block that can be reached, after one that leads to it and so after all that dominate it. Not
    /// every compiler writes them in such an order.
    pub(super) fn blocks(&mut self, code: &[Instruction]) -> Result<()> {
        let mut blocks = FxHashMap::<Block, (Id, &[Instruction])>::default();
        for block in code.chunk_by(|_, next| next.opcode != Opcode::Label) {
            let [label] = block[0].first()?;
            let own = self.body.b.f.add_block();
            self.labels.insert(label, own);
            blocks.insert(own, (label, &block[1..]));
        }
        // For each block, the `OpPhi`s to which it gives a value, and that value.
        let mut passed = FxHashMap::<Id, Vec<(&Instruction, Id)>>::default();
        for phi in code.iter().filter(|inst| inst.opcode == Opcode::Phi) {
            phi.from(2)
                .as_chunks()
                .0
                .iter()
                .for_each(|&[value, from]| passed.entry(from).or_default().push((phi, value)));
        }
        let mut waiting = vec![self.label(code[0].first::<1>()?[0])?];
        self.body.b.jump(waiting[0]);
        while let Some(block) = waiting.pop() {
            let Some((label, code)) = blocks.remove(&block) else { continue };
            let Some(end) = code.iter().position(Instruction::ends_block) else {
                return invalid(format!("the block %{label} has no end"));
            };
            self.body.b.block = block;
            self.constants.clear();
            code[..end].iter().try_for_each(|inst| self.lower(inst))?;
            for (phi, value) in passed.remove(&label).unwrap_or_default() {
                let parts = self.operand(value)?.parts;
                self.merge(phi)?.into_iter().zip(parts).for_each(|(var, part)| self.body.b.set(var, part));
            }
            // A switch leaves through blocks of its own.
            let last = self.body.b.block;
            let added = self.body.b.f.blocks.len();
            self.lower(&code[end])?;
            let f = &*self.body.b.f;
            waiting.extend(f.blocks.keys().skip(added).chain([last]).flat_map(|from| f.successors(from)));
        }
        Ok(())
    }

    fn label(&self, id: Id) -> Result<Block> {
        self.labels.get(&id).copied().map_or_else(|| invalid(format!("%{id} is no block of this function")), Ok)
    }

    fn merge(&mut self, phi: &Instruction) -> Result<Vec<Var>> {
        let [ty, id] = phi.first()?;
        let cells = self.module.types.cells(ty)?;
        let add = || cells.iter().map(|(_, scalar)| self.body.b.f.vars.push(scalar.ty())).collect();
        Ok(self.merges.entry(id).or_insert_with(add).clone())
    }

    pub(super) fn merged(&mut self, phi: &Instruction) -> Result<Parts> {
        Ok(self.merge(phi)?.into_iter().map(|var| self.body.b.get(var)).collect())
    }

    pub(super) fn end_block(&mut self, inst: &Instruction) -> Result<()> {
        match (inst.opcode, inst.words) {
            (Opcode::Branch, &[target]) => self.body.b.jump(self.label(target)?),
            (Opcode::BranchConditional, &[condition, yes, no, ..]) => {
                let (condition, _) = self.scalar(condition)?;
                self.body.b.branch(condition, self.label(yes)?, self.label(no)?);
            }
            (Opcode::Switch, &[selector, default, ref cases @ ..]) => {
                let (selector, scalar) = self.scalar(selector)?;
                let words = scalar.bits().div_ceil(32) as usize;
                let case = |case: &[u32]| {
                    let bits = join_words(&case[..words]);
                    Ok((bits & u64::MAX >> (64 - scalar.bits()), self.label(case[words])?))
                };
                let cases = cases.chunks_exact(words + 1).map(case).collect::<Result<Vec<_>>>()?;
                let default = self.label(default)?;
                switch(&mut self.body.b, selector, cases, default);
            }
            (Opcode::ReturnValue, &[value]) => {
                let parts = self.operand(value)?.parts;
                self.body.give_result(&parts)?;
            }
            (Opcode::Return | Opcode::Unreachable, []) => self.body.b.end(End::Return),
            _ => return invalid("it has the wrong operands"),
        }
        Ok(())
    }
}
