//! Orders independent chains of arithmetic so that those in flight fit the registers.
//!
//! An operation on a `float16` is sixteen on vectors, each of another chain. In that order GCC spills at every step.

use super::Layout;
use crate::analysis::Shapes;
use crate::ir::{Function, Kind, Value};
use rustc_hash::FxHashMap;

pub fn schedule(f: &mut Function, shapes: &Shapes, layout: Layout, registers: u32) {
    let registers = registers / layout.vectors();
    for block in f.reachable() {
        let mut body = std::mem::take(&mut f.blocks[block].body);
        for run in body.split_mut(|&value| !matches!(f[value].kind, Kind::Op(_))).filter(|run| run.len() > 1) {
            let batches = batches(f, shapes, run, registers);
            run.sort_by_key(|value| batches.get(value));
        }
        f.blocks[block].body = body;
    }
}

/// The batch of each operation that takes or gives a vector. The others come first.
fn batches(f: &Function, shapes: &Shapes, run: &[Value], registers: u32) -> FxHashMap<Value, usize> {
    let chains = chains(f, shapes, run);
    let needs = Vec::from_iter(chains.iter().map(|chain| pressure(f, shapes, chain)));
    let total: u32 = needs.iter().sum();
    // Batches of one size each have enough chains to hide the latency.
    let share = total.div_ceil(total.div_ceil(registers.max(1)).max(1));
    let mut batches = FxHashMap::default();
    let mut before = 0;
    for (chain, need) in chains.iter().zip(needs) {
        batches.extend(chain.iter().map(|&value| (value, (before / share.max(1)) as usize)));
        before += need;
    }
    batches
}

/// Groups of operations, each in order, of which none uses another's results.
fn chains(f: &Function, shapes: &Shapes, run: &[Value]) -> Vec<Vec<Value>> {
    let mut parents = Vec::from_iter(0..run.len());
    let mut indexes = FxHashMap::default();
    let root = |parents: &mut [usize], mut index: usize| {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    };
    for (index, &value) in run.iter().enumerate() {
        let used = Vec::from_iter(f[value].args.iter().filter_map(|arg| indexes.get(arg).copied()));
        if shapes[value].is_vector() || !used.is_empty() {
            indexes.insert(value, index);
        }
        for other in used {
            let roots = [index, other].map(|each| root(&mut parents, each));
            parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
        }
    }
    let mut chains = vec![Vec::new(); run.len()];
    for (index, &value) in run.iter().enumerate().filter(|(_, value)| indexes.contains_key(value)) {
        chains[root(&mut parents, index)].push(value);
    }
    chains.retain(|chain| !chain.is_empty());
    chains
}

/// The most registers that a chain's own results take at once.
fn pressure(f: &Function, shapes: &Shapes, chain: &[Value]) -> u32 {
    let size = |value: Value| if shapes[value].is_vector() { f[value].ty.bits() / 32 } else { 0 };
    let mut last_users = FxHashMap::default();
    for &value in chain {
        for &arg in &f[value].args {
            last_users.entry(arg).and_modify(|user| *user = value);
        }
        last_users.insert(value, value);
    }
    let mut live = 0;
    let mut most = 0;
    for &value in chain {
        let ended = f[value].args.iter().filter(|&arg| last_users.get(arg) == Some(&value));
        live = (live + size(value)).saturating_sub(ended.map(|&arg| size(arg)).sum());
        most = most.max(live);
    }
    most
}
