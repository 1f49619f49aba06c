//! Replaces each condition with a constant, or with the first one that is equal to it.
//!
//! After a branch or a loop, machine code puts EXEC together again from masks that it has saved. This finds that it is what
//! it was before.

use super::conditions::{Conditions, condition_params};
use super::diagram::Formula;
use crate::ir::{Block, Function, Kind, Type, Value, WaveOp};
use rustc_hash::FxHashMap;

pub fn settle(f: &mut Function) {
    let (cfg, mut conditions) = Conditions::find(f);
    let mut holders = FxHashMap::<Formula, Vec<(Block, Value)>>::default();
    let mut first_equal = FxHashMap::<Value, Value>::default();
    for &block in &cfg.order {
        let params = condition_params(f, block).map(|(_, param)| param);
        let computed = f.blocks[block].body.iter().copied().filter(|&value| f[value].ty == Type::Bool);
        for value in params.chain(computed) {
            let equals = holders.entry(conditions.of[value]).or_default();
            match equals.iter().rev().take(8).find(|&&(home, _)| cfg.dominates(home, block)) {
                Some(&(_, equal)) => drop(first_equal.insert(value, equal)),
                None => equals.push((block, value)),
            }
        }
    }
    for &block in &cfg.order {
        let facts = conditions.facts[block];
        for value in f.blocks[block].body.clone() {
            if let Some((WaveOp::AnyInMask, &[bit, exec])) = f.as_wave(value)
                && conditions.diagram.implies(conditions.of[bit], conditions.of[exec])
            {
                f.insts[value].kind = Kind::Wave(WaveOp::AnyActive);
                f.insts[value].args.truncate(1);
            }
        }
        f.map_uses(block, |b, value| {
            if b.ty(value) != Type::Bool || b.f.as_const(value).is_some() {
                return value;
            }
            match conditions.diagram.decide(facts, conditions.of[value]) {
                Some(holds) => b.constant(Type::Bool, holds.into()),
                None => first_equal.get(&value).copied().unwrap_or(value),
            }
        });
    }
}
