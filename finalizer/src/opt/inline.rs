//! Replaces calls with copies of their callees. This runs on a front end's output, whose blocks have no parameters.

use crate::ir::{Block, End, Function, FunctionId, Kind, Leaf, Type, Unit, Value, Var};
use crate::{Result, limits};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use std::collections::BTreeSet;

/// A kernel or function with all its callees inlined but those that are kept. Its parameters become leaves.
pub fn inline(unit: &Unit, root: FunctionId, kept: &BTreeSet<FunctionId>) -> Result<Function> {
    let mut f = Function::default();
    let source = &unit.routines[root].function;
    let leaves = std::iter::once(Leaf::StackStart).chain((0..).map(Leaf::Argument));
    let args: Vec<Value> =
        leaves.take(source.blocks[source.entry].params.len()).map(|leaf| f.leaf(leaf, Type::I32)).collect();
    let end = f.add_block();
    let mut waiting = splice(&mut f, source, &args, end);
    f.at(f.entry).jump(waiting[0]);
    while let Some(block) = waiting.pop() {
        // From the end of the block, so that no instruction moves twice.
        while let Some((at, callee)) = last_call(&f, block, kept) {
            let routine = &unit.routines[callee];
            limits::check_growth(f.insts.len() + f.blocks.len() + routine.function.insts.len())?;
            let after = f.add_block();
            f.blocks[after].body = f.blocks[block].body.split_off(at + 1);
            f.blocks[after].end = std::mem::take(&mut f.blocks[block].end);
            let args = f.blocks[block].body.pop().map(|call| f[call].args.to_vec()).unwrap_or_default();
            let blocks = splice(&mut f, &routine.function, &args, after);
            f.at(block).jump(blocks[0]);
            waiting.extend(blocks);
        }
    }
    Ok(f)
}

fn last_call(f: &Function, block: Block, kept: &BTreeSet<FunctionId>) -> Option<(usize, FunctionId)> {
    f.blocks[block].body.iter().enumerate().rev().find_map(|(at, &value)| match f[value].kind {
        Kind::Call(callee) if !kept.contains(&callee) => Some((at, callee)),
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
