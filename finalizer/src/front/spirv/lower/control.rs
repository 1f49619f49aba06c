//! Blocks, branches and `OpPhi`.

use super::Parts;
use super::body::Body;
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, invalid};
use crate::ir::{Block, End, Op, Value, Var};
use rustc_hash::FxHashMap;

impl Body<'_, '_> {
    /// Lowers each block that can be reached, after one that leads to it and so after all that dominate it. Not
    /// every compiler writes them in such an order.
    pub fn blocks(&mut self, code: &[Instruction]) -> Result<()> {
        let mut blocks = FxHashMap::<Block, (Id, &[Instruction])>::default();
        for block in code.chunk_by(|_, next| next.opcode != Opcode::Label) {
            let ([label], own) = (block[0].first()?, self.b.f.add_block());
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
        self.b.jump(waiting[0]);
        while let Some(block) = waiting.pop() {
            let Some((label, code)) = blocks.remove(&block) else { continue };
            let Some(end) = code.iter().position(Instruction::ends_block) else {
                return invalid(format!("the block %{label} has no end"));
            };
            self.b.block = block;
            self.constants.clear();
            code[..end].iter().try_for_each(|inst| self.lower(inst))?;
            for (phi, value) in passed.remove(&label).unwrap_or_default() {
                let parts = self.operand(value)?.parts;
                self.merge(phi)?.into_iter().zip(parts).for_each(|(var, part)| self.b.set(var, part));
            }
            // A switch leaves through blocks of its own.
            let (last, added) = (self.b.block, self.b.f.blocks.len());
            self.lower(&code[end])?;
            let f = &*self.b.f;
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
        let add = || cells.iter().map(|(_, scalar)| self.b.f.vars.push(scalar.ty())).collect();
        Ok(self.merges.entry(id).or_insert_with(add).clone())
    }

    pub fn merged(&mut self, phi: &Instruction) -> Result<Parts> {
        Ok(self.merge(phi)?.into_iter().map(|var| self.b.get(var)).collect())
    }

    pub fn end_block(&mut self, inst: &Instruction) -> Result<()> {
        match (inst.opcode, inst.words) {
            (Opcode::Branch, &[target]) => self.b.jump(self.label(target)?),
            (Opcode::BranchConditional, &[condition, yes, no, ..]) => {
                let (condition, _) = self.scalar(condition)?;
                self.b.branch(condition, self.label(yes)?, self.label(no)?);
            }
            (Opcode::Switch, &[selector, default, ref cases @ ..]) => {
                let (selector, scalar) = self.scalar(selector)?;
                let words = scalar.bits().div_ceil(32) as usize;
                let case = |case: &[u32]| {
                    let bits = case[..words].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
                    Ok((bits & u64::MAX >> (64 - scalar.bits()), self.label(case[words])?))
                };
                let mut cases = cases.chunks_exact(words + 1).map(case).collect::<Result<Vec<_>>>()?;
                cases.sort();
                self.search(selector, &cases, self.label(default)?);
            }
            (Opcode::ReturnValue, &[value]) => self.give_result(value)?,
            (Opcode::Return | Opcode::Unreachable, []) => self.b.end(End::Return),
            _ => return invalid("it has the wrong operands"),
        }
        Ok(())
    }

    /// A binary search among sorted cases.
    fn search(&mut self, selector: Value, cases: &[(u64, Block)], default: Block) {
        match *cases {
            [] => self.b.jump(default),
            [(value, target)] => {
                let matches = self.b.imm(Op::Eq, selector, value);
                self.b.branch(matches, target, default);
            }
            _ => {
                let (low, high) = cases.split_at(cases.len() / 2);
                let (is_low, halves) =
                    (self.b.imm(Op::ULt, selector, high[0].0), [(); 2].map(|()| self.b.f.add_block()));
                self.b.branch(is_low, halves[0], halves[1]);
                for (block, cases) in halves.into_iter().zip([low, high]) {
                    self.b.block = block;
                    self.search(selector, cases, default);
                }
            }
        }
    }
}
