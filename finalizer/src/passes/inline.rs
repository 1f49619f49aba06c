//! Replaces every call with a copy of the callee. This runs on a front end's output, where no value leaves its block.

use crate::ir::{Block, End, Function, FunctionId, Kind, Unit, Value, Var};
use crate::{Error, Result};
use cranelift_entity::{PrimaryMap, SecondaryMap};

/// The most instructions that a kernel may have with its functions inlined.
const MAX_SIZE: usize = 2_000_000;

pub fn inline(unit: &Unit, kernel: FunctionId) -> Result<Function> {
    let mut f = unit.routines[kernel].function.clone();
    // Each copy's function, and the copy that called it.
    let mut copies = vec![(kernel, None)];
    let mut waiting: Vec<(Block, usize)> = f.reachable().into_iter().map(|block| (block, 0)).collect();
    while let Some((block, copy)) = waiting.pop() {
        // From the end of the block, so that no instruction moves twice.
        while let Some((at, callee)) = last_call(&f, block) {
            let routine = &unit.routines[callee];
            if std::iter::successors(Some(copy), |&copy| copies[copy].1).any(|caller| copies[caller].0 == callee) {
                return Err(Error::Failed(format!("the recursive call of {} is not supported", routine.name)));
            }
            if f.insts.len() + f.blocks.len() + routine.function.insts.len() > MAX_SIZE {
                return Err(Error::Failed(format!(
                    "with its functions it is past the limit of {MAX_SIZE} instructions"
                )));
            }
            let after = f.add_block();
            f.blocks[after].body = f.blocks[block].body.split_off(at + 1);
            f.blocks[after].end = std::mem::take(&mut f.blocks[block].end);
            let args = f.blocks[block].body.pop().map(|call| f[call].args.to_vec()).unwrap_or_default();
            let blocks = splice(&mut f, &routine.function, &args, after);
            f.at(block).jump(blocks[0]);
            copies.push((callee, Some(copy)));
            waiting.extend(blocks.into_iter().map(|block| (block, copies.len() - 1)));
        }
    }
    Ok(f)
}

fn last_call(f: &Function, block: Block) -> Option<(usize, FunctionId)> {
    f.blocks[block].body.iter().enumerate().rev().find_map(|(at, &value)| match f[value].kind {
        Kind::Call(callee) => Some((at, callee)),
        _ => None,
    })
}

fn splice(f: &mut Function, callee: &Function, args: &[Value], after: Block) -> Vec<Block> {
    let vars: PrimaryMap<Var, Var> = callee.vars.values().map(|&ty| f.vars.push(ty)).collect();
    let order = callee.reachable();
    let mut copier = Copier::new(f, callee, &order);
    for (&param, &arg) in callee.blocks[callee.entry].params.iter().zip(args) {
        copier.values[param] = Some(arg);
    }
    let copy = |&block| {
        let new = copier.copy(f, block, |var| vars[var]);
        if matches!(f.blocks[new].end, End::Return) {
            f.at(new).jump(after);
        }
        new
    };
    order.iter().map(copy).collect()
}

/// Copies blocks that have no parameters from one function to another.
pub struct Copier<'s> {
    source: &'s Function,
    pub blocks: SecondaryMap<Block, Block>,
    values: SecondaryMap<Value, Option<Value>>,
}

impl<'s> Copier<'s> {
    /// Makes an empty block for each of `blocks`.
    pub fn new(f: &mut Function, source: &'s Function, blocks: &[Block]) -> Copier<'s> {
        let mut copier = Copier { source, blocks: SecondaryMap::new(), values: SecondaryMap::new() };
        for &block in blocks {
            copier.blocks[block] = f.add_block();
        }
        copier
    }

    pub fn copy(&mut self, f: &mut Function, block: Block, var: impl Fn(Var) -> Var) -> Block {
        let mut b = f.at(self.blocks[block]);
        for &value in &self.source.blocks[block].body {
            let mut inst = self.source[value].clone();
            inst.map_operands(|operand| self.values[operand].unwrap_or_else(|| b.import(self.source, operand)));
            if let Kind::Get(own) | Kind::Set(own) = &mut inst.kind {
                *own = var(*own);
            }
            self.values[value] = Some(b.append(inst));
        }
        let mut end = self.source.blocks[block].end.clone();
        end.map_operands(|operand| self.values[operand].unwrap_or_else(|| b.import(self.source, operand)));
        for edge in end.edges_mut() {
            edge.block = self.blocks[edge.block];
        }
        b.end(end);
        b.block
    }
}
